#pragma once

#include <weft/backends/kokkos/cuda/writer.hpp>

namespace weft::detail::kokkos {

/// Elementwise work with transposed operands. Each warp takes a patch of several short lines, so that it uses
/// whole sectors of every operand. The cache does the rest, and nothing passes through shared memory.
template <int N, bool Spaced, class Output>
struct team_tiles {
    static constexpr const char* name = "weft::tiles";
    static constexpr int resident_teams = 4;
    using shared_memory = typename team_output<Output>::shared_memory;

    tile_grid grid;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        constexpr tile_shape shape = shape_of_tiles(Spaced);
        constexpr int warps_across = shape.packs / shape.patch_packs;
        const int warp = team.thread() / warp_size;
        const int lane = team.thread() % warp_size;
        const auto tile = static_cast<unsigned>(team.number());
        const auto across = static_cast<unsigned>(grid.across);
        const auto down = static_cast<unsigned>(grid.down);

        team_writer<Output> writer(to);
        auto position = start_of_line(tile / across / down * grid.height, to.output.extents);
        position[1] = int64_t{tile / across % down} * shape.lines() +
                      warp / warps_across * shape.patch_lines() + lane / shape.patch_packs;
        const int pack = warp % warps_across * shape.patch_packs + lane % shape.patch_packs;
        const int64_t j = int64_t{tile % across} * shape.packs * N + pack * (Spaced ? 1 : N);
        using scope = std::conditional_t<Spaced, spaced_lanes<shape.packs>, any_strides>;
        if (position[1] < grid.height) writer.template write_up_to<N>(grid.length, position, j, scope{});
        writer.finish(team, shared);
    }
};

}  // namespace weft::detail::kokkos
