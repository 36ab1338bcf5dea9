#pragma once

#include <weft/backends/kokkos/cuda/writer.hpp>

namespace weft::detail::kokkos {

/// Elementwise work and whole reductions. Adjacent threads take adjacent packs, so accesses coalesce.
template <int N, class Output>
struct team_elements {
    static constexpr const char* name = "weft::elements";
    static constexpr bool threads_work_alone = decltype(Output::totals)::size == 0;
    /// Higher occupancy hides the latency of loads behind costly arithmetic. Wider elements need the
    /// registers.
    static constexpr int resident_teams = threads_work_alone && N >= 4 ? 6 : 4;
    using scope = std::conditional_t<has_contiguous_packs(Output::rank, !threads_work_alone) && (N > 1),
                                     contiguous, unit_strides>;
    using shared_memory = typename team_output<Output>::shared_memory;

    element_grid grid;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        const auto write = [&](int64_t item) {
            const bool one_line = Output::rank < 2 || grid.packs == grid.packs_per_line;
            const int64_t line = one_line ? 0 : item / grid.packs_per_line;
            writer.template write_up_to<N>(grid.length, start_of_line(line, to.output.extents),
                                           (item - line * grid.packs_per_line) * N, scope{});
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
