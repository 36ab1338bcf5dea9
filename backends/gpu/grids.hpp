#pragma once

#include <weft/backends/gpu/tuning.hpp>
#include <weft/detail/core/shape.hpp>
#include <weft/detail/core/team.hpp>
#include <weft/detail/runtime/axis_rounds.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

// How work is dealt to teams of threads on a GPU. The cuda and opencl skeletons take these structs as
// kernel arguments, so each field is 64 bits wide.

namespace weft::detail {

inline int64_t power_of_two_from(int64_t n) {
    return static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
}

struct element_grid {
    int64_t length = 0;  ///< of a line
    int64_t packs_per_line = 0;
    int64_t packs = 0;
    int64_t packs_per_thread = 0;
    int64_t teams = 0;
};

/// A reduction takes more, to pay for combining the team's totals; a single element, to fill the bus.
WEFT_KERNEL_FUNCTION constexpr bool takes_one_pack(int pack, bool reduces) { return pack > 1 && !reduces; }

/// Whether packs are only for operands that do not repeat. Testing each stride is a tenth of a kernel that is
/// bound by arithmetic, and vectors seldom repeat.
constexpr bool has_contiguous_packs(std::size_t rank, bool reduces) { return rank == 1 && !reduces; }

inline element_grid make_element_grid(any_shape domain, int pack, bool reduces) {
    element_grid grid;
    const int64_t count = element_count(domain);
    grid.length = extent_of(domain, 0);
    grid.packs_per_line = divide_up(grid.length, pack);
    grid.packs = count == 0 ? 0 : count / grid.length * grid.packs_per_line;
    // A small reduction keeps more teams, since there the time is that of one thread's loads in turn.
    constexpr int64_t ample_teams = 2048;
    grid.packs_per_thread = takes_one_pack(pack, reduces) ? 1
                            : reduces ? std::clamp<int64_t>(grid.packs / (ample_teams * team_size), 2, 16)
                                      : 4;
    grid.teams = std::max<int64_t>(1, divide_up(grid.packs, team_size * grid.packs_per_thread));
    return grid;
}

/// A team takes a tile in one pass, a pack to a thread. A warp takes a patch of it, so that its accesses fill
/// whole sectors of the cache along either axis.
struct tile_shape {
    int patch_packs;
    int packs;

    [[nodiscard]] WEFT_KERNEL_FUNCTION constexpr int patch_lines() const { return warp_size / patch_packs; }
    [[nodiscard]] WEFT_KERNEL_FUNCTION constexpr int lines() const { return team_size / packs; }
};

/// Where lines do not start on a sector, which is two packs, a pack's lanes are spaced out across the tile.
/// Neighbouring threads then still touch neighbouring elements, and each has as many loads in flight.
WEFT_KERNEL_FUNCTION constexpr tile_shape shape_of_tiles(bool spaced) {
    return spaced ? tile_shape{16, 16} : tile_shape{8, 8};
}

struct tile_grid {
    int64_t length = 0;  ///< of a line
    int64_t height = 0;  ///< the lines in a plane of the two innermost axes
    int64_t across = 0;  ///< tiles in a plane
    int64_t down = 0;
    int64_t teams = 0;
};

inline tile_grid make_tile_grid(any_shape domain, int pack, const tile_shape& tile) {
    tile_grid grid{extent_of(domain, 0), extent_of(domain, 1)};
    grid.across = divide_up(grid.length, tile.packs * pack);
    grid.down = divide_up(grid.height, tile.lines());
    grid.teams = grid.across * grid.down * (element_count(domain) / grid.length / grid.height);
    return grid;
}

/// Each thread takes at least 4 terms of a total if there are that many, and at most 32.
inline axis_grid cut_for_reduction(axis_grid grid, int pack) {
    const int64_t terms = grid.axis == 0 ? grid.extent / pack : grid.extent;
    const int64_t packs = grid.axis == 0 ? 1 : grid.width / pack;
    const int64_t least_lanes = power_of_two_from(std::min<int64_t>(packs, warp_size));
    grid.sharers = std::min(power_of_two_from(terms / 8 + 1), team_size / least_lanes);
    grid.lanes = std::min(power_of_two_from(packs), team_size / grid.sharers);
    grid.tiles = divide_up(packs, grid.lanes);
    grid.cut_into(32 * grid.sharers * (grid.axis == 0 ? pack : 1));
    return grid;
}

/// A thread scans a chunk alone. Chunks along a line are short, so that neighbours share cache lines.
inline axis_grid cut_for_scan(axis_grid grid) {
    constexpr int64_t ample_threads = int64_t{1} << 18;
    constexpr int64_t shortest = 16;
    const int64_t chunks = divide_up(ample_threads, grid.strands * grid.width);
    grid.cut_into(grid.axis == 0 ? shortest : std::max(shortest, divide_up(grid.extent, chunks)));
    return grid;
}

struct gemm_grid {
    int64_t rows = 0;
    int64_t cols = 0;
    int64_t depth = 0;
    int64_t across = 0;
    int64_t teams = 0;
};

inline gemm_grid make_gemm_grid(const shape_of_rank<2>& result, int64_t depth) {
    const int64_t across = divide_up(result[1], dense_tile);
    return {result[0], result[1], depth, across, across * divide_up(result[0], dense_tile)};
}

/// The merge path is a matrix's entries and row ends in storage order, divided into tasks of equal size.
/// A task's start moves back to the start of its row, unless that row is long: such a row is split.
struct task_start {
    int64_t row = 0;
    int64_t entry = 0;
};

struct merge_path_grid {
    int64_t rows = 0;
    int64_t entries = 0;
    int64_t width = 1;  ///< of the dense operand
    int64_t longest_row = 0;
    int64_t longest_whole_row = 0;
    int64_t task_size = 0;
    int64_t tasks = 0;
    int64_t lanes = 1;  ///< threads that share a row, one pack each
    int64_t tiles = 1;  ///< teams that share a task, side by side across the width

    [[nodiscard]] bool splits_rows() const { return longest_row > longest_whole_row; }
};

/// `width` is 0 for an SpMV.
inline merge_path_grid make_merge_path_grid(int64_t rows, int64_t entries, int64_t longest_row, int64_t width,
                                            int pack) {
    merge_path_grid grid{.rows = rows, .entries = entries, .longest_row = longest_row};
    if (width == 0) {
        // Tasks leave room for a whole row. In a small product, that costs less than a launch for split ones.
        constexpr int64_t small_entries = int64_t{1} << 20;
        const bool stays_whole = entries <= small_entries && longest_row <= staged_entries / 2;
        grid.longest_whole_row =
            stays_whole ? longest_row : std::min<int64_t>(longest_row, staged_entries / 8);
        grid.task_size = staged_entries - grid.longest_whole_row;
    } else {
        grid.width = width;
        grid.lanes = power_of_two_from(std::min<int64_t>(width / pack, warp_size));
        grid.tiles = divide_up(width / pack, grid.lanes);
        // Groups that straddle warps are slower, but not as much as many idle lanes.
        if (4 * (width / pack) < 3 * grid.lanes * grid.tiles)
            grid.lanes = divide_up(width / pack, grid.tiles);
        // Enough tasks to fill a large GPU, while each group of lanes has a few entries.
        constexpr int64_t ample_tasks = 2048;
        const int64_t groups = team_size / grid.lanes;
        grid.task_size =
            groups * std::clamp<int64_t>(power_of_two_from((rows + entries) / ample_tasks / groups), 8, 64);
        grid.longest_whole_row = grid.task_size / 2;
    }
    grid.tasks = divide_up(rows + entries, grid.task_size);
    return grid;
}

}  // namespace weft::detail
