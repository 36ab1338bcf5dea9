#pragma once

#include <weft/backends/gpu/grids.hpp>
#include <weft/backends/kokkos/kernel/lower.hpp>

namespace weft::detail::kokkos {

/// A scan along lines: see `cut_for_line_scan`. Neighbouring threads load and store neighbouring terms, and
/// exchange them through shared memory, so that each scans a run of its own.
template <class Walk>
struct team_line_scan {
    static constexpr const char* name = "weft::scan";
    static constexpr int resident_teams = 4;
    using T = typename Walk::value_type;
    using operation = typename Walk::operation;
    static constexpr int terms = scanned_terms(sizeof(T));

    struct shared_memory {
        T runs[team_size * (terms + 1)];  ///< padded against bank conflicts
        T of_threads[team_size];
        T of_groups[team_size / scan_group];
    };

    axis_grid grid;
    Walk walk;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        const auto sharers = static_cast<int>(grid.sharers);
        const int sharer = team.thread() & (sharers - 1);
        const int64_t unit = team.number() * (team_size / sharers) + team.thread() / sharers;
        const int64_t strand = grid.chunks == 1 ? unit : unit / grid.chunks;
        const bool active = strand < grid.strands;
        const int64_t first = (unit - strand * grid.chunks) * grid.chunk;
        const int64_t last = active ? smaller(grid.extent, first + grid.chunk) : 0;
        const auto position = start_of_line(active ? strand : 0, walk.strand_extents);
        fault_note fault;
        const auto line = open_line(walk.value, position, fault);
        T* const runs = shared.runs + (team.thread() - sharer) * (terms + 1);
        T* const own_run = runs + sharer * (terms + 1);
        const auto term_at = [&](int i) -> T& {
            const auto k = static_cast<unsigned>(sharer + i * sharers);
            return runs[k + k / terms];
        };

        T low = identity_of<operation, T>();
        T high = walk.stores && active && first > 0 ? walk.totals[unit - 1] : low;
        for (int64_t tile = first; tile < first + grid.chunk; tile += sharers * terms) {
            const auto count =
                static_cast<int>(smaller<int64_t>(larger<int64_t>(last - tile, 0), sharers * terms));
            T own[terms];
            WEFT_UNROLL
            for (int i = 0; i < terms; ++i) {
                own[i] = sharer + i * sharers < count
                             ? line.template read<1>(tile + sharer + i * sharers, fault, unit_strides{})
                             : identity_of<operation, T>();
            }
            if (walk.stores) {
                WEFT_UNROLL
                for (int i = 0; i < terms; ++i) term_at(i) = own[i];
                team.barrier();
                WEFT_UNROLL
                for (int i = 0; i < terms; ++i) own[i] = own_run[i];
            }
            WEFT_UNROLL
            for (int i = 1; i < terms; ++i) own[i] = operation::apply(own[i - 1], own[i]);
            const auto [before, whole] = totals_around(team, shared, sharer, own[terms - 1]);
            if (walk.stores) {
                const T start = operation::apply(low, before);
                WEFT_UNROLL
                for (int i = 0; i < terms; ++i)
                    own_run[i] = operation::apply(high, operation::apply(start, own[i]));
                team.barrier();
                WEFT_UNROLL
                for (int i = 0; i < terms; ++i) {
                    if (sharer + i * sharers < count)
                        walk.store(position, tile + sharer + i * sharers, term_at(i));
                }
            }
            low = operation::apply(low, whole);
            carry<operation, T, 1>(high, low);
        }
        if (!walk.stores && active && sharer == 0) walk.totals[unit] = operation::apply(high, low);
        fault.report(walk.faults);
    }

private:
    struct tile_totals {
        T before;  ///< of the earlier sharers
        T whole;   ///< of the team, which is the tile's wherever another follows
    };

    template <class Team>
    WEFT_KERNEL_FUNCTION static tile_totals totals_around(const Team& team, shared_memory& shared, int sharer,
                                                          T own) {
        const int thread = team.thread();
        const int group = thread / scan_group;
        shared.of_threads[thread] = own;
        team.barrier();
        T in_group = identity_of<operation, T>();
        WEFT_UNROLL
        for (int back = scan_group - 1; back > 0; --back) {
            if (back <= sharer % scan_group)
                in_group = operation::apply(in_group, shared.of_threads[thread - back]);
        }
        if (thread % scan_group == scan_group - 1) shared.of_groups[group] = operation::apply(in_group, own);
        team.barrier();
        tile_totals found{identity_of<operation, T>(), identity_of<operation, T>()};
        WEFT_UNROLL
        for (int other = 0; other < team_size / scan_group; ++other) {
            if (other == group - sharer / scan_group) found.whole = identity_of<operation, T>();
            if (other == group) found.before = found.whole;
            found.whole = operation::apply(found.whole, shared.of_groups[other]);
        }
        return {operation::apply(found.before, in_group), found.whole};
    }
};

}  // namespace weft::detail::kokkos
