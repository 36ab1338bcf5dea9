#pragma once

#include <string_view>

// Elementwise work and whole reductions: see elements.hpp and tiles.hpp in backends/kokkos/cuda/.

namespace weft::detail::opencl {

inline constexpr std::string_view element_helpers = R"(
typedef struct { long length, packs_per_line, packs, packs_per_thread, teams, lane_step; int has_bases; divisor bases[3]; } element_grid;
typedef struct { long length, height, across, down, teams; } tile_grid;

// Writes a pack, or as much of it as lies before `length`.
INLINE void write_up_to(PARAMETERS, long length, long line, long j, long apart, running_totals* total, index_fault* fault) {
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
    const long first = get_group_id(0) * grid.packs_per_thread * TEAM_SIZE;
    const long last = min(grid.packs, first + grid.packs_per_thread * TEAM_SIZE);
    const bool one_line = RANK < 2 || grid.packs == grid.packs_per_line;

    for (long item = first + thread; item < last; item += TEAM_SIZE) {
        const long line = one_line ? 0 : grid.has_bases ? quotient(grid.bases[0], item) : item / grid.packs_per_line;
        const long j = (item - line * grid.packs_per_line) * (LANE_STEP == 1 ? PACK : 1);
        write_up_to(ARGUMENTS, grid.length, line, j, LANE_STEP == 1 ? 1 : grid.lane_step, &total, &fault);
    }
    FINISH_WRITING;
}
)";

inline constexpr std::string_view tiles_kernel = R"(
kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void tiles(PARAMETERS, STEP_PARAMETERS, tile_grid grid) {
    START_WRITING;
    const int thread = get_local_id(0);
    const int warps_across = TILE_PACKS / PATCH_PACKS;
    const int warp = thread / (PATCH_PACKS * PATCH_LINES);
    const int lane = thread % (PATCH_PACKS * PATCH_LINES);
    const uint tile = get_group_id(0), across = grid.across, down = grid.down;
    const long plane = tile / across / down * grid.height;
    const long line = (long)(tile / across % down) * TILE_LINES + warp / warps_across * PATCH_LINES + lane / PATCH_PACKS;
    const int pack = warp % warps_across * PATCH_PACKS + lane % PATCH_PACKS;
    const long j = (long)(tile % across) * TILE_PACKS * PACK + pack * (LANE_STEP == 1 ? PACK : 1);

    if (line < grid.height) write_up_to(ARGUMENTS, grid.length, plane + line, j, LANE_STEP, &total, &fault);
    FINISH_WRITING;
}
)";

}  // namespace weft::detail::opencl
