#pragma once

#include <weft/backends/kokkos/cuda/digits.hpp>
#include <weft/backends/kokkos/cuda/writer.hpp>

namespace weft::detail::kokkos {

/// Elementwise work and whole reductions. Adjacent threads take adjacent packs, so accesses coalesce.
template <int N, bool Spaced, class Output>
struct team_elements {
    static constexpr const char* name = "weft::elements";
    static constexpr bool threads_work_alone = decltype(Output::totals)::size == 0;

    /// Higher occupancy hides the latency of loads behind costly arithmetic. Wider or spaced elements need
    /// the registers.
    static constexpr int resident_teams = threads_work_alone && N >= 4 && !Spaced ? 6 : 4;

    using scope = std::conditional_t<has_contiguous_packs(Output::rank, !threads_work_alone) && (N > 1),
                                     contiguous, unit_strides>;
    using shared_memory = typename team_output<Output>::shared_memory;

    element_grid grid;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        const auto length = static_cast<std::uint32_t>(grid.length);
        const auto write = [&](std::uint32_t item) {
            const auto position = digits_of(item, grid.bases, to.output.extents);
            const auto j = static_cast<std::uint32_t>(position[0]);
            if constexpr (Spaced) {
                if (grid.is_interleaved != 0)
                    return writer.template write_up_to<N>(
                        length, position, j / warp_size * warp_size * N + j % warp_size, interleaved{});
                writer.template write_up_to<N>(length, position, j,
                                               lanes_apart{static_cast<std::uint32_t>(grid.lane_step)});
            } else {
                writer.template write_up_to<N>(length, position, j * N, scope{});
            }
        };
        const auto packs = static_cast<std::uint32_t>(grid.packs);
        const auto share =
            static_cast<std::uint32_t>(takes_one_pack(N, !threads_work_alone) ? 1 : grid.packs_per_thread) *
            team_size;
        const std::uint32_t first = static_cast<std::uint32_t>(team.number()) * share;
        std::uint32_t item = first + static_cast<std::uint32_t>(team.thread());
        if constexpr (takes_one_pack(N, !threads_work_alone)) {
            if (item < packs) write(item);
        } else {
            for (; item < smaller(packs, first + share); item += team_size) write(item);
        }
        writer.finish(team, shared);
    }
};

}  // namespace weft::detail::kokkos
