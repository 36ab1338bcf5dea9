#pragma once

#include <string_view>

// Elementwise work and whole reductions: see elements.hpp and tiles.hpp in backends/kokkos/cuda/.

namespace weft::detail::opencl {

inline constexpr std::string_view element_helpers = R"(
#define BASES (RANK < 1 ? 1 : RANK > 8 ? 8 : RANK)
typedef struct { divisor ways; uint run; } team_order;
typedef struct { long length, packs_per_line, packs, packs_per_thread; int lane_step; short is_interleaved, is_banded; team_order order; divisor bases[BASES]; } element_grid;
typedef struct { long length, height; team_order order; divisor bases[BASES]; } tile_grid;

INLINE uint own_piece(team_order order) {
    uint step = get_group_id(0);
    const uint way = take_digit(order.ways, &step);
    return step < order.run ? way * order.run + step : get_group_id(0);
}

INLINE uint in_band(divisor length, long packs, uint item) {
    const uint warps = TEAM_SIZE / 32;
    uint band = item / TEAM_SIZE * 32;
    const uint column = take_digit(length, &band) + item % 32;
    return (band + 1) * warps * (long)length.value <= packs ? (band * warps + item / 32 % max(warps, 1U)) * length.value + column : item;
}

// Writes a pack, or as much of it as lies before `length`.
INLINE void write_up_to(PARAMETERS, uint length, uint line, uint j, uint apart, running_totals* total, index_fault* fault) {
    if (j + (PACK - 1) * apart < length) {
        write_pack(ARGUMENTS, line, j, apart, total, fault);
    } else if (PACK > 1) {
        #pragma unroll 1
        for (; j < length; j += apart) write_one(ARGUMENTS, line, j, total, fault);
    }
}
)";

inline constexpr std::string_view elements_kernel = R"(
kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void elements(PARAMETERS, STEP_PARAMETERS, element_grid grid) {
    START_WRITING;
    const int thread = get_local_id(0);
    const uint share = (uint)grid.packs_per_thread * TEAM_SIZE;
    const uint first = own_piece(grid.order) * share;
    for (uint item = first + thread; item < min((uint)grid.packs, first + share); item += TEAM_SIZE) {
        uint line = RANK < 2 ? 0 : LANE_STEP > 1 && grid.is_banded ? in_band(grid.bases[0], grid.packs, item) : item;
        const uint number = RANK < 2 ? item : take_digit(grid.bases[0], &line);
        const uint j = LANE_STEP == 0 ? number : number / max(LANE_STEP, 1) * LANE_STEP * PACK + number % max(LANE_STEP, 1);
        write_up_to(ARGUMENTS, grid.length, line, j, LANE_STEP == 0 ? grid.lane_step : LANE_STEP, &total, &fault);
    }
    FINISH_WRITING;
}
)";

/// The functions before it take `out0` in local memory, and the kernel in global memory.
inline constexpr std::string_view bins_kernel = R"(
typedef struct { long first_bin; int bins, copies; element_grid elements; } bin_grid;

#undef TARGET_SPACE
#define TARGET_SPACE global

kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1))) void bins(PARAMETERS, STEP_PARAMETERS, bin_grid grid) {
    local bin_type sums[BIN_BYTES / sizeof(bin_type)];
    START_WRITING;
    const int thread = get_local_id(0);
    for (int i = thread; i < grid.bins * grid.copies; i += TEAM_SIZE) sums[i] = NOTHING;
    barrier(CLK_LOCAL_MEM_FENCE);

    const element_grid packs = grid.elements;
    const uint first = get_group_id(0) * packs.packs_per_thread * TEAM_SIZE;
    const uint last = min(packs.packs, first + packs.packs_per_thread * TEAM_SIZE);
    for (uint item = first + thread; item < last; item += TEAM_SIZE) {
        local bin_type* out0 = sums + (thread & (grid.copies - 1));
        const uint line = RANK < 2 ? 0 : quotient(packs.bases[0], item);
        write_up_to(ARGUMENTS, packs.length, line, item - line * packs.packs_per_line, packs.lane_step, &total, &fault);
    }
    report(&fault, faults);
    barrier(CLK_LOCAL_MEM_FENCE);

    // Every thread takes every turn: PoCL runs the inner loop for all of them if it does for one.
    for (int turn = 0; turn < grid.bins; turn += TEAM_SIZE) {
        const int bin = min(turn + thread, grid.bins - 1);
        bin_sum sum = NOTHING;
        for (int i = 0; i < grid.copies; ++i) sum += sums[bin * grid.copies + ((bin + i) & (grid.copies - 1))];
        if (turn + thread < grid.bins) ADD_AT(out0 + grid.first_bin + bin, sum);
    }
}
)";

inline constexpr std::string_view tiles_kernel = R"(
kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void tiles(PARAMETERS, STEP_PARAMETERS, tile_grid grid) {
    START_WRITING;
    const int thread = get_local_id(0);
    uint tile = own_piece(grid.order);
    const uint left = take_digit(grid.bases[0], &tile), top = take_digit(grid.bases[1], &tile);
    const uint plane = tile * (uint)grid.height;
    const uint line = top * TILE_LINES + thread / TILE_PACKS, pack = left * TILE_PACKS + thread % TILE_PACKS;
    if (line < grid.height) write_up_to(ARGUMENTS, grid.length, plane + line, pack * PACK, 1, &total, &fault);
    FINISH_WRITING;
}
)";

}  // namespace weft::detail::opencl
