#pragma once

#include <weft/backends/kokkos/cuda/digits.hpp>
#include <weft/backends/kokkos/cuda/writer.hpp>

namespace weft::detail::kokkos {

/// Elementwise work with transposed operands. Each warp takes a patch of several short lines, so that it uses
/// whole sectors of every operand. The cache does the rest, and nothing passes through shared memory.
template <int N, class Output>
struct team_tiles {
    static constexpr const char* name = "weft::tiles";
    static constexpr bool threads_work_alone = decltype(Output::totals)::size == 0;
    static constexpr int resident_teams = N == 4 && threads_work_alone ? 6 : 4;
    using shared_memory = typename team_output<Output>::shared_memory;

    tile_grid grid;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        constexpr std::uint32_t packs = packs_across_tile(false);
        const auto thread = static_cast<std::uint32_t>(team.thread());

        team_writer<Output> writer(to);
        auto position = digits_of(grid.order.piece_of(static_cast<std::uint32_t>(team.number())), grid.bases,
                                  to.output.extents);
        const std::uint32_t line =
            static_cast<std::uint32_t>(position[1]) * (team_size / packs) + thread / packs;
        const std::uint32_t pack = static_cast<std::uint32_t>(position[0]) * packs + thread % packs;
        position[1] = static_cast<int>(line);
        if (line < grid.height)
            writer.template write_up_to<N>(static_cast<int>(grid.length), position, pack * N, any_strides{});
        writer.finish(team, shared);
    }
};

}  // namespace weft::detail::kokkos
