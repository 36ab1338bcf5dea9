#pragma once

#include <weft/backends/kokkos/teams/writer.hpp>

namespace weft::detail::kokkos {

/// Elementwise work with transposed operands. Each warp takes a patch of several short lines, so that it uses
/// whole sectors of every operand. The cache does the rest, and nothing passes through shared memory.
template <int N, class Output>
struct team_tiles {
    static constexpr const char* name = "weft::tiles";
    static constexpr int resident_teams = 4;
    using shared_memory = typename team_output<Output>::shared_memory;

    tile_grid grid;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        constexpr int warps_across = tile_packs / patch_packs;
        constexpr int lines_at_once = team_size / tile_packs;
        const int warp = team.thread() / warp_size;
        const int lane = team.thread() % warp_size;
        const auto tile = static_cast<unsigned>(team.number());
        const auto across = static_cast<unsigned>(grid.across);
        const auto down = static_cast<unsigned>(grid.down);

        team_writer<Output> writer(to);
        auto position = start_of_line(tile / across / down * grid.height, to.output.extents);
        const int64_t top = int64_t{tile / across % down} * tile_lines;
        const int64_t j = (int64_t{tile % across} * tile_packs + warp % warps_across * patch_packs + lane % patch_packs) * N;
        for (int line = warp / warps_across * patch_lines + lane / patch_packs; line < tile_lines; line += lines_at_once) {
            position[1] = top + line;
            if (position[1] < grid.height) writer.template write_up_to<N>(grid.length, position, j, any_strides{});
        }
        writer.finish(team, shared);
    }
};

}  // namespace weft::detail::kokkos
