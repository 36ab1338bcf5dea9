#pragma once

#include <weft/backends/kokkos/cuda/boxes.hpp>
#include <weft/backends/kokkos/kernel/lower.hpp>

namespace weft::detail::kokkos {

/// A reduction or a scan of a few terms. One walk keeps too few loads in flight, so a thread takes several
/// side by side.
template <class Walk, bool Scans>
struct team_short_walks {
    static constexpr const char* name = Scans ? "weft::scan" : "weft::reduce_axis";
    static constexpr int resident_teams = 4;
    static constexpr bool threads_work_alone = true;
    using T = typename Walk::value_type;
    using operation = typename Walk::operation;
    using position = per_axis<stepped_mark + narrow_mark + Walk::rank>;
    static constexpr int walks = short_walks_side_by_side(sizeof(T));

    struct shared_memory {};

    team_box_grid<Walk::rank> grid;
    Walk walk;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& /*shared*/) const {
        const auto own = grid.part_of(team);
        if (own.reach == 0) return;
        position places[walks];
        bool are_wanted[walks];
        T totals[walks];
        WEFT_UNROLL
        for (int i = 0; i < walks; ++i) {
            const std::uint32_t steps = static_cast<std::uint32_t>(i) * grid.step;
            are_wanted[i] = steps < own.reach;
            places[i] = {own.first, static_cast<int>(grid.walked_axis), 0};
            for_axes<Walk::rank>([&](std::size_t axis) {
                places[i].start[axis] +=
                    axis == grid.step_axis && are_wanted[i] ? static_cast<int>(steps) : 0;
            });
            totals[i] = identity_of<operation, T>();
        }

        fault_note fault;
        WEFT_NO_UNROLL
        for (std::uint32_t k = 0; k < grid.terms; k += 2) {
            // The last of an odd number is read twice, since a branch would hold back the next load.
            const bool has_second = k + 1 < grid.terms;
            T terms[walks][2];
            WEFT_UNROLL
            for (int i = 0; i < walks; ++i) {
                terms[i][0] = term_at(places[i], k, fault);
                terms[i][1] = term_at(places[i], has_second ? k + 1 : k, fault);
            }
            WEFT_UNROLL
            for (int i = 0; i < walks; ++i) {
                totals[i] = operation::apply(totals[i], terms[i][0]);
                if (Scans && are_wanted[i]) store_at(places[i], k, totals[i]);
                const T both = operation::apply(totals[i], terms[i][1]);
                if (has_second) totals[i] = both;
                if (Scans && are_wanted[i] && has_second) store_at(places[i], k + 1, both);
            }
        }
        WEFT_UNROLL
        for (int i = 0; i < walks; ++i) {
            if (!Scans && are_wanted[i]) store_at(places[i], 0, totals[i]);
        }
        fault.report(walk.faults);
    }

private:
    WEFT_KERNEL_FUNCTION T term_at(position at, std::uint32_t steps, fault_note& fault) const {
        at.steps = steps;
        return open_line(walk.value, at, fault).template read<1>(0, fault, unit_strides{});
    }

    WEFT_KERNEL_FUNCTION void store_at(position at, std::uint32_t steps, const T& total) const {
        at.steps = steps;
        walk.store(at, 0, total);
    }
};

}  // namespace weft::detail::kokkos
