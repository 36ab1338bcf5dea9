#pragma once

#include <string_view>

// SpMV over a frozen matrix's slices: see backends/kokkos/cuda/spmv_slices.hpp.

namespace weft::detail::opencl {

inline constexpr std::string_view slices_kernel = R"(
typedef struct { long rows, rounds, kind, run; } slice_grid;

#define FOR_OWN_STEPS _Pragma("unroll") for (uint i = 0; i < IN_FLIGHT; ++i)
#define SLICE_PARAMETERS slice_grid grid, global const uint* restrict starts, global const int2* restrict slots, \
    global const uint* restrict codes, global const stored_type* restrict values, global const uchar* restrict order

INLINE sum_type add_row(PARAMETERS, SLICE_PARAMETERS, bool is_coded, uint place, index_fault* fault) {
    const uint lane = place % 32;
    const uint end = starts[place / 32 + 1];
    uint slot = starts[place / 32];
    const bool is_constant = !is_coded && grid.kind == STENCIL;
    const uint pitch = is_constant ? 1 : 32;
    const uint run = is_coded ? grid.run : 1;
    global const stored_type* next = values + (ulong)(slot * run) * pitch + (is_constant ? 0 : lane);
    sum_type sum = empty_sum;
    #pragma unroll 1
    for (uint in_run = 0; slot < end; next += IN_FLIGHT * pitch) {
        stored_type stored[IN_FLIGHT];
        int column[IN_FLIGHT];
        bool has_entry[IN_FLIGHT];
        FOR_OWN_STEPS {
            const bool is_inside = slot < end;
            const uint number = is_inside ? slot : end - 1;
            stored[i] = next[is_inside ? i * pitch : 0];
            const int2 own = slots[number];
            has_entry[i] = is_inside && ((uint)own.y >> lane & 1) != 0;
            const ulong at = (ulong)number * 32 + lane;
            column[i] = own.x + (!is_coded ? lane : in_run + (grid.kind == NARROW ? ((global const ushort*)codes)[at] : codes[at]));
            in_run = in_run + 1 == run ? 0 : in_run + 1;
            slot += in_run == 0 ? 1 : 0;
        }
        sum_type operand[IN_FLIGHT];
        FOR_OWN_STEPS operand[i] = has_entry[i] ? read_operand(ARGUMENTS, 0, column[i], fault) : empty_sum;
        FOR_OWN_STEPS {
            if (has_entry[i]) sum = PLUS(sum, TIMES(value_from(ARGUMENTS, 0, stored[i], fault), operand[i]));
        }
    }
    return sum;
}

kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void slices(PARAMETERS, STEP_PARAMETERS, SLICE_PARAMETERS) {
    START_WRITING;
    const int thread = get_local_id(0);
    uint window = get_group_id(0) * grid.rounds * TEAM_SIZE;
    for (const uint end = min(grid.rows, window + grid.rounds * TEAM_SIZE); window < end; window += TEAM_SIZE) {
        const uint place = window + thread;
        const bool is_coded = grid.kind >= NARROW;
        const uint row = is_coded ? window + order[place] : place;
        const sum_type sum = is_coded ? add_row(ARGUMENTS, grid, starts, slots, codes, values, order, true, place, &fault)
                                      : add_row(ARGUMENTS, grid, starts, slots, codes, values, order, false, place, &fault);
        if (row < grid.rows) write_pack(ARGUMENTS, 0, row, sum, &total, &fault);
    }
    FINISH_WRITING;
}
)";

}  // namespace weft::detail::opencl
