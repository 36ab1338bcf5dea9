#pragma once

#include <weft/backends/gpu/box_grid.hpp>
#include <weft/backends/kokkos/cuda/writer.hpp>

#include <algorithm>

// A box to a team: see backends/gpu/box_grid.hpp.

namespace weft::detail::kokkos {

template <std::size_t Rank>
struct team_box_grid : box_steps {
    box_axis axes[Rank];

    /// A thread's first position, and how far from there along the stepped axis its others may lie.
    struct own_part {
        narrow_position<Rank> first;
        std::uint32_t reach;  ///< 0 if it has no positions
    };

    static team_box_grid of(const box_grid& grid) {
        team_box_grid own{grid.steps, {}};
        std::copy_n(grid.axes, Rank, own.axes);
        return own;
    }

    template <class Team>
    WEFT_KERNEL_FUNCTION own_part part_of(const Team& team) const {
        const auto thread = static_cast<std::uint32_t>(team.thread());
        own_part own{{}, steps * step};
        bool is_inside = thread < threads;
        for_axes<Rank>([&](std::size_t i) {
            const box_axis& along = axes[i];
            std::uint32_t place = 0;
            if (along.side < along.extent)
                place = along.of_team.in(static_cast<std::uint32_t>(team.number())) * along.side;
            if (along.of_thread.base.value > 1) place += along.of_thread.in(thread);
            is_inside &= place < along.extent;
            own.first[i] = static_cast<int>(place);
            if (i == step_axis) own.reach = smaller(own.reach, along.extent - place);
        });
        own.reach = is_inside ? own.reach : 0;
        return own;
    }
};

/// Elementwise work and whole reductions.
template <int Widest, class Output>
struct team_boxes {
    static constexpr const char* name = "weft::boxes";
    static constexpr bool threads_work_alone = decltype(Output::totals)::size == 0;
    static constexpr int resident_teams = threads_work_alone && Widest >= 4 ? 6 : 4;
    using shared_memory = typename team_output<Output>::shared_memory;

    team_box_grid<Output::rank> grid;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        const auto own = grid.part_of(team);
        WEFT_NO_UNROLL
        for (std::uint32_t done = 0; done < own.reach; done += elements_side_by_side * grid.step) {
            writer.template write_together<1, elements_side_by_side, true>(unit_strides{}, [&](int i) {
                const std::uint32_t steps = done + static_cast<std::uint32_t>(i) * grid.step;
                const per_axis<stepped_mark + narrow_mark + Output::rank> position{
                    own.first, static_cast<int>(grid.step_axis), steps < own.reach ? steps : done};
                return pack_place<decltype(writer.open(position))>{writer.open(position), 0,
                                                                   steps < own.reach};
            });
        }
        writer.finish(team, shared);
    }
};

}  // namespace weft::detail::kokkos
