#pragma once

#include <string_view>

namespace weft::detail::opencl {

inline constexpr std::string_view elements_kernel = R"(
typedef struct { long length, packs_per_line, packs, packs_per_thread, teams; } element_grid;

kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void elements(PARAMETERS, STEP_PARAMETERS, element_grid grid) {
    START_WRITING;
    const int thread = get_local_id(0);
    const long first = get_group_id(0) * grid.packs_per_thread * TEAM_SIZE;
    const long last = min(grid.packs, first + grid.packs_per_thread * TEAM_SIZE);
    const bool one_line = RANK < 2 || grid.packs == grid.packs_per_line;

    for (long item = first + thread; item < last; item += TEAM_SIZE) {
        const long line = one_line ? 0 : item / grid.packs_per_line;
        long j = (item - line * grid.packs_per_line) * PACK;
        if (PACK == 1 || j + PACK <= grid.length) {
            write_pack(ARGUMENTS, line, j, &total, &fault);
        } else {
            for (; j < grid.length; ++j) write_one(ARGUMENTS, line, j, &total, &fault);
        }
    }
    FINISH_WRITING;
}
)";

}  // namespace weft::detail::opencl
