#pragma once

#include <weft/backends/kokkos/cuda/digits.hpp>
#include <weft/backends/kokkos/cuda/writer.hpp>

namespace weft::detail::kokkos {

/// Elementwise work with transposed operands. Each warp takes a patch of several short lines, so that it uses
/// whole sectors of every operand. The cache does the rest, and nothing passes through shared memory.
template <int N, bool Spaced, class Output>
struct team_tiles {
    static constexpr const char* name = "weft::tiles";
    static constexpr bool threads_work_alone = decltype(Output::totals)::size == 0;
    static constexpr int resident_teams = N == 4 && threads_work_alone ? 6 : 4;
    using shared_memory = typename team_output<Output>::shared_memory;

    tile_grid grid;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        constexpr tile_shape shape = shape_of_tiles(Spaced);
        constexpr std::uint32_t patch_lines = shape.patch_lines();
        constexpr std::uint32_t patch_packs = shape.patch_packs;
        constexpr std::uint32_t lane_step = Spaced ? shape.packs : 1;
        constexpr std::uint32_t warps_across = shape.packs / shape.patch_packs;
        const auto thread = static_cast<std::uint32_t>(team.thread());
        const std::uint32_t warp = thread / warp_size;
        const std::uint32_t lane = thread % warp_size;
        const std::uint32_t lines = Spaced ? 1U << grid.line_bits : shape.lines();
        const std::uint32_t packs = Spaced ? std::uint32_t{team_size} >> grid.line_bits : shape.packs;

        team_writer<Output> writer(to);
        auto position = digits_of(grid.order.piece_of(static_cast<std::uint32_t>(team.number())), grid.bases,
                                  to.output.extents);
        const std::uint32_t line =
            static_cast<std::uint32_t>(position[1]) * lines +
            (Spaced ? thread * lines / team_size : warp / warps_across * patch_lines + lane / patch_packs);
        const std::uint32_t pack =
            static_cast<std::uint32_t>(position[0]) * packs +
            (Spaced ? thread & (packs - 1) : warp % warps_across * patch_packs + lane % patch_packs);
        const std::uint32_t j = pack / lane_step * lane_step * N + pack % lane_step;
        position[1] = static_cast<int>(line);
        using scope = std::conditional_t<Spaced, spaced_lanes<shape.packs>, any_strides>;
        if (line < grid.height)
            writer.template write_up_to<N>(static_cast<int>(grid.length), position, j, scope{});
        writer.finish(team, shared);
    }
};

}  // namespace weft::detail::kokkos
