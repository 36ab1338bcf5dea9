#pragma once

#include <string_view>

// SpMV and narrow SpMM over a frozen matrix's slices: see backends/kokkos/cuda/spmv_slices.hpp.

namespace weft::detail::opencl {

inline constexpr std::string_view slices_kernel = R"(
typedef struct { long parts, rows, rounds, kind, run, sharers, width; } slice_grid;

enum { STENCIL = 1, DIAGONALS, NARROW, WIDE };

#define FOR_OWN_SLOTS _Pragma("unroll") for (int i = 0; i < IN_FLIGHT; ++i)
#define FOR_OWN_ITEMS _Pragma("unroll") for (int item = 0; item < ITEMS; ++item)
#define SLICE_PARAMETERS slice_grid grid, global const uint* restrict starts, global const int2* restrict slots, \
    global const uint* restrict codes, global const stored_type* restrict values, global const uchar* restrict order
#define ADD_ROW(kind) add_row(ARGUMENTS, grid, starts, slots, codes, values, order, kind, place, j, sum, &fault)
#define READ_OPERAND(column) read_operand(ARGUMENTS, RANK == 1 ? 0 : (column), RANK == 1 ? (column) : j[item], fault)

INLINE void add_row(PARAMETERS, SLICE_PARAMETERS, int kind, uint place, const int* j, sum_pack* sum,
                    index_fault* fault) {
    const uint lane = place % 32;
    const ulong first = starts[place / 32];
    const int run = kind >= NARROW ? grid.run : 1;
    const int pitch = kind == STENCIL ? 1 : run * 32;
    ulong code = first * 32 + lane;
    slots += first;
    values += first * pitch + (kind == STENCIL ? 0 : lane);
    FOR_OWN_ITEMS sum[item] = SPLAT(empty_sum);
    #pragma unroll 1
    for (int count = starts[place / 32 + 1] - (uint)first; count > 0; count -= IN_FLIGHT) {
        int column[IN_FLIGHT];
        bool has_entry[IN_FLIGHT];
        FOR_OWN_SLOTS {
            const int2 own = i < count ? slots[i] : (int2)(0, 0);
            has_entry[i] = ((uint)own.y & 1U << lane) != 0;
            column[i] = own.x + (kind < NARROW ? lane : i >= count ? 0 :
                                 kind == NARROW ? ((global const ushort*)codes)[code + i * 32] : codes[code + i * 32]);
        }
        #pragma unroll 1
        for (int k = 0; k < run; ++k) {
            stored_type stored[IN_FLIGHT];
            sum_pack operand[IN_FLIGHT][ITEMS];
            FOR_OWN_SLOTS stored[i] = values[(i < count ? i * pitch : 0) + k * 32];
            FOR_OWN_SLOTS FOR_OWN_ITEMS operand[i][item] = has_entry[i] ? READ_OPERAND(column[i] + k) : SPLAT(empty_sum);
            FOR_OWN_SLOTS {
                if (has_entry[i]) {
                    const sum_type value = value_from(ARGUMENTS, 0, stored[i], fault);
                    FOR_OWN_ITEMS sum[item] = PLUS(sum[item], TIMES(SPLAT(value), operand[i][item]));
                }
            }
        }
        slots += IN_FLIGHT;
        code += IN_FLIGHT * 32;
        values += IN_FLIGHT * pitch;
    }
}

kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void slices(PARAMETERS, STEP_PARAMETERS, SLICE_PARAMETERS) {
    START_WRITING;
    const int thread = get_local_id(0);
    const uint sharers = RANK == 1 ? 1 : grid.sharers;
    uint part = get_group_id(0) * grid.rounds;
    for (const uint end = min(grid.parts, part + grid.rounds); part < end; ++part) {
        const uint window = part / sharers * TEAM_SIZE;
        const uint in_window = part % sharers * TEAM_SIZE + thread;
        const uint place = window + in_window / sharers;
        const int first = in_window % sharers * PACK;
        int j[ITEMS];
        FOR_OWN_ITEMS j[item] = item > 0 && first + sharers < grid.width ? first + sharers : first;
        const uint row = grid.kind >= NARROW ? window + order[place] : place;
        sum_pack sum[ITEMS];
        if (grid.kind == STENCIL) ADD_ROW(STENCIL);
        else if (grid.kind == DIAGONALS) ADD_ROW(DIAGONALS);
        else if (grid.kind == NARROW) ADD_ROW(NARROW);
        else ADD_ROW(WIDE);
        FOR_OWN_ITEMS if (row < grid.rows && (item == 0 || j[item] != first)) {
            write_pack(ARGUMENTS, RANK == 1 ? 0 : row, RANK == 1 ? row : j[item], sum[item], &total, &fault);
        }
    }
    FINISH_WRITING;
}
)";

}  // namespace weft::detail::opencl
