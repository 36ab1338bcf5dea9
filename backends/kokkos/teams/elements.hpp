#pragma once

#include <weft/backends/kokkos/teams/writer.hpp>

namespace weft::detail::kokkos {

/// Elementwise work: neighbouring threads take neighbouring packs.
template <int N, class Output>
struct team_elements {
    static constexpr const char* name = "weft::elements";
    static constexpr int resident_teams = 4;
    static constexpr bool threads_work_alone = decltype(Output::totals)::size == 0;
    using shared_memory = typename team_output<Output>::shared_memory;

    element_grid grid;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        const int64_t first = team.number() * grid.packs_per_thread * team_size;
        const int64_t last = smaller(grid.packs, first + grid.packs_per_thread * team_size);
        const bool one_line = Output::rank < 2 || grid.packs == grid.packs_per_line;

        for (int64_t item = first + team.thread(); item < last; item += team_size) {
            const int64_t line = one_line ? 0 : item / grid.packs_per_line;
            const auto position = start_of_line(line, to.output.extents);
            writer.template write_up_to<N>(grid.length, position, (item - line * grid.packs_per_line) * N,
                                           unit_strides{});
        }
        writer.finish(team, shared);
    }
};

}  // namespace weft::detail::kokkos
