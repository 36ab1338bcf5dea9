#pragma once

#include <weft/backends/kokkos/cuda/writer.hpp>

namespace weft::detail::kokkos {

/// Its line, and on the innermost axis its number in that line.
template <std::size_t Rank>
WEFT_KERNEL_FUNCTION per_axis<Rank> position_of_pack(int64_t item, [[maybe_unused]] const element_grid& grid,
                                                     [[maybe_unused]] const per_axis<Rank>& extents) {
    per_axis<Rank> position{{item}};
    if constexpr (Rank > 1) {
        if (grid.packs == grid.packs_per_line) return position;
        if constexpr (Rank <= 1 + sizeof grid.bases / sizeof(divisor)) {
            if (grid.has_bases != 0) {
                auto rest = static_cast<std::uint32_t>(item);
                WEFT_UNROLL
                for (std::size_t axis = 0; axis != Rank - 1; ++axis)
                    position[axis] = grid.bases[axis].take_digit(rest);
                position[Rank - 1] = rest;
                return position;
            }
        }
        position = start_of_line(item / grid.packs_per_line, extents);
        position[0] = item % grid.packs_per_line;
    }
    return position;
}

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
        const auto write = [&](int64_t item) {
            const auto position = position_of_pack(item, grid, to.output.extents);
            if constexpr (Spaced) {
                writer.template write_up_to<N>(grid.length, position, position[0],
                                               lanes_apart{grid.lane_step});
            } else {
                writer.template write_up_to<N>(grid.length, position, position[0] * N, scope{});
            }
        };
        if constexpr (takes_one_pack(N, !threads_work_alone)) {
            const int64_t item = team.number() * team_size + team.thread();
            if (item < grid.packs) write(item);
        } else {
            const int64_t first = team.number() * grid.packs_per_thread * team_size;
            const int64_t last = smaller(grid.packs, first + grid.packs_per_thread * team_size);
            for (int64_t item = first + team.thread(); item < last; item += team_size) write(item);
        }
        writer.finish(team, shared);
    }
};

}  // namespace weft::detail::kokkos
