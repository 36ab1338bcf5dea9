#pragma once

#include <weft/backends/kokkos/cuda/look_back.hpp>
#include <weft/backends/kokkos/cuda/tile_scan.hpp>

namespace weft::detail::kokkos {

/// A scan of long lines in one pass: see look_back.hpp. A team keeps its chunk in shared memory, where each
/// thread scans a run.
template <class Walk>
struct team_chained_scan {
    static constexpr const char* name = "weft::scan";
    static constexpr int resident_teams = 5;
    using T = typename Walk::value_type;
    using operation = typename Walk::operation;
    using quick = typename team_tile_scan<Walk>::quick;
    using slot = typename team_tile_scan<Walk>::slot;
    static constexpr int terms = smaller(static_cast<int>(chained_run_bytes / sizeof(slot)), int{warp_size});

    struct shared_memory {
        slot runs[team_size * (terms + 1)];  ///< padded against bank conflicts
        T of_warps[team_size / warp_size];
        T of_levels[team_size / warp_size];
        unsigned ticket;
    };

    axis_grid grid;
    Walk walk;
    std::uint64_t* chain;  ///< where lines are cut: a counter of tickets, and then the published totals
    wide_divisor chunks = wide_divisor::of(grid.chunks);
    line_numbers<Walk::rank> strands = line_numbers<Walk::rank>::of(walk.strand_extents);

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        const int thread = team.thread();
        const int64_t unit = number_of(team, shared);
        int64_t strand = unit;
        const int64_t chunk = chunks.take_digit(strand);
        const int count = static_cast<int>(smaller(grid.extent - chunk * grid.chunk, grid.chunk)) - thread;
        per_axis<stepped_mark + Walk::rank> position{strands.start_of(strand), 0, 0};
        position.start[0] = chunk * grid.chunk + thread;

        // Neighbouring threads load and store neighbouring terms.
        slot* const spread = shared.runs + thread + thread / terms;
        constexpr int apart = team_size + team_size / terms;
        fault_note fault;
        const auto line = open_line(walk.value, position, fault);
        for_terms(count, [&](int i, bool is_inside) {
            spread[i * apart].term =
                is_inside ? quick::template read<1>(line, static_cast<std::uint32_t>(i * team_size), fault,
                                                    unit_strides{})
                          : identity_of<operation, typename quick::type>();
        });
        fault.report(walk.faults);
        team.barrier();

        slot* const run = shared.runs + thread * (terms + 1);
        T own = identity_of<operation, T>();
        WEFT_UNROLL
        for (int i = 0; i < terms; ++i)
            own = operation::apply(own, quick::template completed<1>(run[i].term));
        T start = total_before<operation>(team, shared.of_warps, thread, team_size, own);
        if (grid.chunks > 1) {
            T whole = shared.of_warps[0];
            for (int warp = 1; thread == 0 && warp < team_size / warp_size; ++warp)
                whole = operation::apply(whole, shared.of_warps[warp]);
            auto* const published = reinterpret_cast<published_total<T>*>(chain + 2) + 2 * (unit - chunk);
            start = operation::apply(looked_back<operation>(team, published, chunk, whole, shared.of_levels),
                                     start);
        }
        own = identity_of<operation, T>();
        WEFT_UNROLL
        for (int i = 0; i < terms; ++i) {
            own = operation::apply(own, quick::template completed<1>(run[i].term));
            run[i].result = walk.result.template finished<1>(operation::apply(start, own));
        }
        team.barrier();

        const auto results = walk.target.place_of(position);
        for_terms(count, [&](int i, bool is_inside) {
            if (is_inside)
                store_pack<1>(results.element(static_cast<std::uint32_t>(i * team_size)),
                              spread[i * apart].result);
        });
    }

private:
    /// A team may wait only for those that have started, so they take their numbers as they do.
    template <class Team>
    WEFT_KERNEL_FUNCTION int64_t number_of(const Team& team, shared_memory& shared) const {
        if (grid.chunks == 1) return team.number();
        if (team.thread() == 0) shared.ticket = team.next_ticket(reinterpret_cast<unsigned*>(chain));
        team.barrier();
        return shared.ticket;
    }

    /// A whole chunk takes no test for each term, so that its loads are in flight together.
    template <class Use>
    WEFT_KERNEL_FUNCTION static void for_terms(int count, const Use& use) {
        if ((terms - 1) * team_size < count) {
            WEFT_UNROLL
            for (int i = 0; i < terms; ++i) use(i, true);
        } else {
            WEFT_NO_UNROLL
            for (int i = 0; i < terms; ++i) use(i, i * team_size < count);
        }
    }
};

}  // namespace weft::detail::kokkos
