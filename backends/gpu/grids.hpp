#pragma once

#include <weft/backends/gpu/divisor.hpp>
#include <weft/backends/gpu/merge_path_grid.hpp>
#include <weft/backends/gpu/tuning.hpp>
#include <weft/backends/gpu/variant.hpp>
#include <weft/detail/core/shape.hpp>
#include <weft/detail/core/team.hpp>
#include <weft/detail/runtime/axis_rounds.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

// Launch geometry: how each GPU kernel's work is divided among teams. A team is a thread block (a work-group
// in OpenCL), and a pack is the adjacent elements that one thread loads at once. The cuda and opencl
// skeletons take these structs as kernel arguments, and must declare the same layouts.

namespace weft::detail {

inline int64_t power_of_two_from(int64_t n) {
    return static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
}

/// Where distant parts of a domain read the same memory, consecutive teams take a piece of each in turn.
struct team_order {
    divisor ways;
    std::uint32_t run = 0;  ///< the teams of each way. Those that are left over keep their numbers

    static team_order of(int64_t teams, int64_t ways) {
        return {divisor::of(ways), static_cast<std::uint32_t>(teams / ways)};
    }

    [[nodiscard]] WEFT_KERNEL_FUNCTION std::uint32_t piece_of(std::uint32_t team) const {
        std::uint32_t step = team;
        const std::uint32_t way = ways.take_digit(step);
        return step < run ? way * run + step : team;
    }
};

struct element_grid {
    int64_t length = 0;  ///< of a line, which runs along the innermost axis
    int64_t packs_per_line = 0;
    int64_t packs = 0;
    int64_t packs_per_thread = 0;
    int lane_step = 1;  ///< the columns from one of a pack's elements to the next
    std::int16_t is_interleaved = 0;
    std::int16_t is_banded = 0;  ///< the warps of a team take neighbouring lines, whose operands they share
    team_order order;
    /// A pack's number has a digit in each of these, from the innermost axis on.
    divisor bases[most_slab_rank];
    int64_t teams = 0;  ///< last, since an OpenCL kernel is not given it
};

/// The elements of a `spaced` pack are spread evenly over its line. Each is then loaded alone, at any offset
/// and stride, while a warp's loads still coalesce and a thread still has several in flight. In long
/// contiguous lines they are `interleaved` instead: they lie a warp apart, which takes no arithmetic for
/// each.
inline element_grid make_element_grid(any_shape domain, const team_variant& variant, bool reduces) {
    const int pack = variant.pack;
    const bool interleaved = variant.interleaved;
    element_grid grid;
    const int64_t count = element_count(domain);
    grid.length = extent_of(domain, 0);
    grid.packs_per_line = divide_up(grid.length, pack);
    if (interleaved) grid.packs_per_line = divide_up(grid.packs_per_line, warp_size) * warp_size;
    if (variant.spaced) grid.lane_step = interleaved ? warp_size : static_cast<int>(grid.packs_per_line);
    grid.is_interleaved = interleaved ? 1 : 0;
    grid.packs = count == 0 ? 0 : count / grid.length * grid.packs_per_line;
    // A reduction's threads take several, to amortize combining their totals. A small one is bound by the
    // latency of one thread's loads.
    grid.packs_per_thread = reduces ? std::clamp<int64_t>(grid.packs / (teams_to_fill_gpu * team_size), 2, 16)
                            : pack == 1 ? elements_side_by_side
                                        : variant.items;
    grid.teams = std::max<int64_t>(1, divide_up(grid.packs, team_size * grid.packs_per_thread));
    for (std::size_t axis = 0; axis != smaller(domain.size(), most_slab_rank); ++axis)
        grid.bases[axis] = divisor::of(axis == 0 ? grid.packs_per_line : extent_of(domain, axis));
    return grid;
}

/// For a scatter-add into few elements, whose atomic additions would wait for one another. Each team sums in
/// shared memory, and then adds its sums to the target. Neighbouring threads use different copies of each
/// element, which lie side by side and so in different banks.
struct bin_grid {
    int64_t first_bin = 0;  ///< the target's lowest element, in its buffer
    int bins = 0;
    int copies = 1;
    element_grid elements;
};

/// For transposed operands. A team takes a tile in one pass, a pack to a thread. A warp takes several of its
/// lines, so that its accesses fill whole cache sectors along either axis. `spaced` is for a thread that
/// works solo, on lines that allow no packs. A pack's elements are then strided across the tile.
WEFT_KERNEL_FUNCTION constexpr int packs_across_tile(bool spaced) { return spaced ? 16 : 4; }

struct tile_grid {
    int64_t length = 0;  ///< of a line
    int64_t height = 0;  ///< the lines in a plane of the two innermost axes
    team_order order;
    divisor bases[most_slab_rank];  ///< of a tile's number, likewise
    int64_t teams = 1;
};

inline tile_grid make_tile_grid(any_shape domain, const team_variant& variant) {
    tile_grid grid{extent_of(domain, 0), extent_of(domain, 1), {}, {}};
    const int64_t lines = team_size / packs_across_tile(variant.spaced);
    for (std::size_t axis = 0; axis != domain.size(); ++axis) {
        const int64_t side = axis == 0 ? team_size / lines * variant.pack : axis == 1 ? lines : 1;
        const int64_t tiles = divide_up(extent_of(domain, axis), side);
        if (axis < most_slab_rank) grid.bases[axis] = divisor::of(tiles);
        grid.teams *= tiles;
    }
    return grid;
}

/// Each thread takes at least 4 terms of a total if there are that many, and at most 32 unless they are
/// single and `are_narrow`. Where that would idle threads or share a few terms, and there are columns enough,
/// each has a total to itself. If an operand `crosses` the lines, a warp takes a patch of them.
inline axis_grid cut_for_reduction(axis_grid grid, int pack, bool crosses, bool are_narrow) {
    const int64_t terms = grid.axis == 0 ? grid.extent / pack : grid.extent;
    const int64_t packs = grid.axis == 0 ? 1 : grid.width / pack;
    constexpr int64_t patch_side = 8;
    const bool is_small = grid.strands * grid.width * grid.extent <= most_terms_of_small_reduction;
    const int64_t least_lanes =
        is_small ? 1 : power_of_two_from(std::min<int64_t>(packs, crosses ? patch_side : warp_size));
    grid.sharers = std::min(power_of_two_from(terms / 8 + 1), team_size / least_lanes);
    // Finding a line and combining its total would take longer than a few single terms.
    if (grid.axis == 0 && pack == 1)
        grid.sharers = std::min(grid.sharers, std::max(patch_side, power_of_two_from(terms / 32 + 1)));
    // The same holds across narrow lines, and for longer with narrow elements, while there are threads
    // enough.
    int64_t shared_terms = 32;
    if (pack == 1 && !crosses && (are_narrow || packs < patch_side)) {
        if (are_narrow)
            shared_terms =
                std::clamp(power_of_two_from(grid.strands * packs * terms / (4 * least_box_threads())),
                           shared_terms, most_terms_of_lone_thread);
        const int64_t fewest = std::max(least_reducing_run / power_of_two_from(packs),
                                        power_of_two_from(terms / shared_terms + 1));
        if (grid.strands * packs * fewest >= least_box_threads())
            grid.sharers = std::min(grid.sharers, fewest);
    }
    grid.strands_first = grid.axis == 0 && crosses && grid.strands >= patch_side ? 1 : 0;
    if (grid.strands_first != 0) grid.sharers = std::min(grid.sharers, patch_side);
    grid.lanes = std::min(power_of_two_from(packs), team_size / grid.sharers);
    const bool idles = 8 * packs < 7 * divide_up(packs, grid.lanes) * grid.lanes;
    // Narrow lines that follow one another in memory fill a warp's loads together, so long walks across them
    // are cut finely enough to give each thread its own.
    const bool has_narrow_lines = grid.width < 8 && grid.axis > 1;
    const int64_t lone_terms =
        has_narrow_lines && terms > most_terms_of_lone_thread
            ? std::clamp(power_of_two_from(grid.strands * packs * terms / threads_to_fill_gpu),
                         most_terms_of_lone_thread / 4, most_terms_of_lone_thread)
            : most_terms_of_lone_thread;
    const bool works_alone = grid.axis != 0 &&
                             (has_narrow_lines || ((grid.width >= 8 || terms <= 8) &&
                                                   (idles || terms <= most_terms_of_lone_thread))) &&
                             grid.strands * packs * divide_up(terms, lone_terms) >= threads_to_fill_gpu / 2;
    if (works_alone) grid.lanes = grid.sharers = 1;
    if (works_alone && grid.axis > 1) grid.strands_first = 1;
    grid.tiles = divide_up(packs, grid.lanes);
    grid.cut_into(works_alone ? lone_terms : shared_terms * grid.sharers * (grid.axis == 0 ? pack : 1));
    return grid;
}

/// Of `pair_side` by `pair_side` pairs of lines, in bands of four patches.
inline int64_t pair_patches(int64_t down, int64_t across) {
    return divide_up(down, 4 * pair_side) * 4 * divide_up(across, pair_side);
}

struct gemm_grid {
    int64_t rows = 0;
    int64_t cols = 0;
    int64_t depth = 0;
    int64_t across = 0;
    int64_t down = 0;  ///< the tiles of one matrix, whose batch may have more
    int64_t teams = 0;
};

inline gemm_grid make_gemm_grid(any_shape result, int64_t depth) {
    const int64_t across = divide_up(extent_of(result, 0), dense_tile);
    const int64_t down = divide_up(extent_of(result, 1), dense_tile);
    return {
        extent_of(result, 1), extent_of(result, 0), depth, across, down, across * down * matrices_in(result)};
}

/// `width` is 0 for an SpMV.
inline merge_path_grid make_merge_path_grid(int64_t rows, int64_t entries, int64_t longest_row, int64_t width,
                                            int pack, bool stages_values) {
    merge_path_grid grid{.rows = rows, .entries = entries, .longest_row = longest_row};
    if (width == 0) {
        // A task can grow by a row when its start moves back, and must still fit in shared memory. In a small
        // SpMV, leaving room for the longest row costs less than a launch to finish split rows.
        const bool stays_whole = entries <= most_entries_of_small_spmv && longest_row <= staged_entries / 2;
        grid.longest_whole_row =
            stays_whole ? longest_row : std::min<int64_t>(longest_row, staged_entries / 8);
        grid.task_size = staged_entries - grid.longest_whole_row;
    } else {
        grid.width = width;
        grid.lanes = power_of_two_from(std::min<int64_t>(width / pack, warp_size));
        grid.tiles = divide_up(width / pack, grid.lanes);
        // Drop the power of two if it idles over a quarter of the lanes: that is slower than groups that
        // straddle warps.
        if (4 * (width / pack) < 3 * grid.lanes * grid.tiles)
            grid.lanes = divide_up(width / pack, grid.tiles);
        // Enough tasks to fill a large GPU, while each group of lanes has a few entries.
        const int64_t groups = team_size / grid.lanes;
        grid.task_size =
            groups *
            std::clamp<int64_t>(power_of_two_from((rows + entries) / teams_to_fill_gpu / groups), 8, 64);
        if (stages_values) grid.task_size = std::min(grid.task_size, largest_staged_task / groups * groups);
        grid.longest_whole_row = grid.task_size / 2;
    }
    grid.tasks = divide_up(rows + entries, grid.task_size);
    return grid;
}

}  // namespace weft::detail
