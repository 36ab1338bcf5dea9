#pragma once

#include <weft/backends/gpu/slab_launch.hpp>
#include <weft/detail/runtime/whole_lines.hpp>

#include <optional>

namespace weft::detail {

// A few threads take one line through all of a kernel's stages, and keep it in registers. See
// detail/runtime/whole_lines.hpp.

struct line_grid {
    int64_t lines = 0;
    int64_t teams = 0;
    int length = 0;
    int sharer_bits = 0;  ///< 2 to this power of threads share a line
    int lane_bits = 0;    ///< they are 2 to this power apart; those between take neighbouring lines
    int pack = 1;
    divisor bases[most_slab_rank];  ///< of a line's number: 1 for the axis that the lines follow
};

/// The packs of this length that a thread keeps, where its `widest` would be 16 bytes.
constexpr int kept_packs(int pack, int widest) {
    return pack == widest ? packs_in_registers : packs_in_registers * smaller(widest, 4);
}

std::optional<line_grid> make_line_grid(const slab_plan& plan, int widest);

/// The positions between two terms of a line, in row-major order.
inline int64_t lines_side_by_side(const slab_plan& plan) {
    int64_t lines = 1;
    for (std::size_t axis = 0; axis != axis_of_lines(plan); ++axis) lines *= plan.last().extent(axis);
    return lines;
}

/// Whether teams that run at about the same time have one range of the positions in row-major order.
inline bool takes_lines_in_order(const slab_plan& plan) { return lines_side_by_side(plan) <= 16 * team_size; }

#if WEFT_DEFINITIONS

/// Along memory, neighbouring threads share a line. False if it is too long.
inline bool share_along_memory(const slab_plan& plan, int widest, line_grid& grid) {
    bool has_packs = grid.length % widest == 0 && has_contiguous_stages(plan);
    for (const slab_stage& stage : plan.stages())
        has_packs = has_packs && (!stage.runs || allows_packs(*stage.work, widest));
    grid.pack = has_packs ? widest : 1;
    const int64_t terms = grid.length / grid.pack;
    // They should fill a sector or two, but each line's work is repeated by all that share it.
    const int64_t bytes = grid.pack * int64_t{team_pack_bytes} / widest;
    grid.sharer_bits = larger(bits_from(divide_up(terms, kept_packs(grid.pack, widest))),
                              bits_up_to(smaller(terms / 2, 64 / bytes)));
    return 1 << grid.sharer_bits <= team_size;
}

/// Across memory, they take neighbouring lines.
inline bool share_across_memory(const slab_plan& plan, int widest, line_grid& grid) {
    const kernel& last = plan.last();
    grid.sharer_bits = bits_from(divide_up(grid.length, kept_packs(1, widest)));
    grid.lane_bits = smaller(bits_up_to(team_size) - grid.sharer_bits, bits_up_to(warp_size));
    // The terms of a few narrow columns follow one another in memory.
    if (const int64_t columns = lines_side_by_side(plan);
        std::has_single_bit(static_cast<std::uint64_t>(columns)))
        grid.lane_bits = smaller(grid.lane_bits, bits_up_to(columns));
    return grid.length * static_cast<int64_t>(last.type->widest_element) <= longest_kept_column_bytes &&
           1 << grid.sharer_bits <= team_size &&
           std::all_of(plan.stages().begin(), plan.stages().end(),
                       [](const slab_stage& stage) { return fits_one_launch(*stage.work); });
}

WEFT_OUT_OF_LINE std::optional<line_grid> make_line_grid(const slab_plan& plan, int widest) {
    const kernel& last = plan.last();
    if (!has_whole_lines(plan)) return std::nullopt;
    const std::size_t along = axis_of_lines(plan);
    line_grid grid{.lines = last.positions() / last.extent(along),
                   .length = static_cast<int>(last.extent(along)),  // no more than a slab's positions
                   .bases = {}};
    if (!(along == 0 ? share_along_memory : share_across_memory)(plan, widest, grid) ||
        grid.lines > std::numeric_limits<int>::max() - team_size)
        return std::nullopt;
    grid.teams = divide_up(grid.lines, team_size >> grid.sharer_bits);
    for (std::size_t axis = 0; axis != last.rank(); ++axis)
        grid.bases[axis] = divisor::of(axis == along ? 1 : last.extent(axis));
    return grid;
}

#endif

}  // namespace weft::detail
