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
    int pack = 1;
    divisor bases[most_slab_rank];  ///< of a line's number, from axis 1 on
};

/// The packs of this length that a thread keeps, where its `widest` would be 16 bytes.
constexpr int kept_packs(int pack, int widest) {
    return pack == widest ? packs_in_registers : packs_in_registers * smaller(widest, 4);
}

std::optional<line_grid> make_line_grid(const slab_plan& plan, int widest);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE std::optional<line_grid> make_line_grid(const slab_plan& plan, int widest) {
    const kernel& last = plan.last();
    const int64_t length = last.extent(0);
    if (!has_whole_lines(plan)) return std::nullopt;
    bool has_packs = length % widest == 0 && has_contiguous_stages(plan);
    for (const slab_stage& stage : plan.stages())
        has_packs = has_packs && (!stage.runs || allows_packs(*stage.work, widest));
    line_grid grid{.lines = last.positions() / length, .pack = has_packs ? widest : 1, .bases = {}};
    const int64_t terms = length / grid.pack;
    const int kept = kept_packs(grid.pack, widest);
    if (terms > team_size * kept || grid.lines > std::numeric_limits<int>::max() - team_size)
        return std::nullopt;

    // Neighbouring threads should fill a sector or two, but each line's work is repeated by all that share
    // it.
    const int64_t bytes = grid.pack * int64_t{team_pack_bytes} / widest;
    grid.sharer_bits = larger(bits_from(divide_up(terms, kept)), bits_up_to(smaller(terms / 2, 64 / bytes)));
    grid.length = static_cast<int>(length);
    grid.teams = divide_up(grid.lines, team_size >> grid.sharer_bits);
    for (std::size_t axis = 1; axis != last.rank(); ++axis)
        grid.bases[axis - 1] = divisor::of(last.extent(axis));
    return grid;
}

#endif

}  // namespace weft::detail
