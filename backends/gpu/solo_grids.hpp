#pragma once

#include <weft/backends/gpu/grids.hpp>

// Launch geometry for a CPU device under OpenCL. Its threads work "solo": a team is one thread, which takes a
// long contiguous range and shares nothing.

namespace weft::detail {

/// Sums have two levels, to limit rounding error: runs of this many terms, and then this many runs.
inline constexpr int solo_run = 32;

inline constexpr int64_t solo_share = int64_t{solo_run} * solo_run;

/// The packs of columns that a thread sums side by side: in a reduction down an axis, and in an SpMM.
inline constexpr int solo_columns = 512;
inline constexpr int solo_product_columns = 8;

/// Down an axis, so many lines are combined in registers before they meet those sums.
inline constexpr int solo_batch = 8;

inline element_grid for_solo(element_grid grid) {
    grid.packs_per_thread = solo_share;
    grid.teams = std::max<int64_t>(1, divide_up(grid.packs, solo_share));
    return grid;
}

/// Rows are never split between tasks. A thread takes `lanes` packs of the width.
inline merge_path_grid for_solo(merge_path_grid grid, int pack) {
    grid.lanes = solo_share;
    grid.tiles = divide_up(grid.width / pack, grid.lanes);
    grid.longest_whole_row = grid.longest_row;
    grid.task_size = std::max<int64_t>(solo_run, 4 * solo_share / divide_up(grid.width, 16));
    grid.tasks = divide_up(grid.rows + grid.entries, grid.task_size);
    return grid;
}

inline axis_grid cut_for_solo_reduction(axis_grid grid, int pack) {
    const int64_t packs = grid.axis == 0 ? 1 : grid.width / pack;
    grid.lanes = std::min<int64_t>(packs, solo_columns);
    grid.tiles = divide_up(packs, grid.lanes);
    // Longer chunks leave fewer totals to store, and fewer units for the cores to share.
    constexpr int64_t units_wanted = 64;
    const int64_t lines = divide_up(grid.extent * grid.strands * grid.tiles, units_wanted);
    grid.cut_into(grid.axis == 0 ? solo_share * pack
                                 : std::clamp<int64_t>(lines, solo_run, int64_t{solo_run} * solo_batch));
    return grid;
}

inline axis_grid cut_for_solo_scan(axis_grid grid) {
    const int64_t columns = grid.strands * grid.width;
    const int64_t chunks = 4 * columns >= threads_to_fill_gpu ? 1 : divide_up(threads_to_fill_gpu, columns);
    grid.cut_into(grid.axis == 0 ? shortest_scan_chunk
                                 : std::clamp<int64_t>(divide_up(grid.extent, chunks), shortest_scan_chunk,
                                                       std::numeric_limits<int>::max()));
    return grid;
}

/// How many threads share `units` chunks.
inline int64_t solo_walkers(const axis_grid& grid, int64_t units) {
    const int64_t terms = std::clamp<int64_t>(grid.extent, 1, grid.chunk) * grid.lanes;
    return divide_up(units, divide_up(4 * solo_share, terms));
}

}  // namespace weft::detail
