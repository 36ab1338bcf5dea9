#pragma once

#include <weft/backends/kokkos/cuda/column_scan.hpp>
#include <weft/backends/kokkos/cuda/totals.hpp>
#include <weft/backends/kokkos/kernel/quick_terms.hpp>

namespace weft::detail::kokkos {

/// Of the `sharer` threads just before this one. Every thread must call this. It leaves what each warp has of
/// its last walk.
template <class Combine, class T, class Team>
WEFT_KERNEL_FUNCTION T total_before(const Team& team, T* of_warps, int sharer, int sharers, T total) {
    const int thread = team.thread();
    const int in_warp = smaller(sharer, thread % warp_size);
    WEFT_UNROLL
    for (int back = 1; back < warp_size; back *= 2) {
        if (back >= sharers) break;
        const T earlier = team.from_earlier_lane(total, back);
        if (back <= in_warp) total = Combine::apply(earlier, total);
    }
    if (thread % warp_size == warp_size - 1) of_warps[thread / warp_size] = total;
    total = team.from_earlier_lane(total, 1);
    team.barrier();
    T before = identity_of<Combine, T>();
    WEFT_NO_UNROLL
    for (int warp = (thread - sharer) / warp_size; warp < thread / warp_size; ++warp)
        before = Combine::apply(before, of_warps[warp]);
    return in_warp > 0 ? Combine::apply(before, total) : before;
}

/// A scan whose walks are shared: see backends/gpu/scan_grid.hpp. A team loads a tile in the order of its
/// source, and stores it in that of its result. Between those it lies in shared memory, where each thread
/// scans a run of its own.
template <class Walk>
struct team_tile_scan {
    static constexpr const char* name = "weft::scan";
    static constexpr int resident_teams = 4;
    using T = typename Walk::value_type;
    using operation = typename Walk::operation;
    using place = scan_place<Walk::rank>;

    // Terms are exchanged before they are scaled, and results once they are finished: both are smaller then.
    using any_quick = quick_terms<T, line_of<decltype(Walk::value), stepped_mark + Walk::rank>>;
    using quick = std::conditional_t<any_quick::completes_terms, any_quick, quick_terms<T, void>>;
    using Q = typename quick::type;
    using result_type = typename decltype(Walk::target)::value_type;

    union slot {
        Q term;
        result_type result;
    };

    static constexpr int most_terms = longest_tile_run(sizeof(slot));

    struct shared_memory {
        slot runs[team_size * most_terms + team_size / 2];  ///< padded against bank conflicts
        T of_warps[team_size / warp_size];
        T totals[team_size];
        result_type* results[team_size];  ///< where each walk's go, if the team `stores_together`
    };

    team_scan_grid<Walk::rank> grid;
    Walk walk;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        place from = grid.place_of(team, grid.loads);
        fault_note fault;
        walk.stores ? scan(team, shared, from, fault) : leave_total(team, shared, from, fault);
        fault.report(walk.faults);
    }

private:
    template <class Team>
    WEFT_KERNEL_FUNCTION void scan(const Team& team, shared_memory& shared, place& from,
                                   fault_note& fault) const {
        const bool has_run = from.number < grid.walks();
        const bool is_cut = grid.cut.chunks > 1;
        const std::uint32_t sharers = grid.sharers.value;
        const std::uint32_t tile = sharers * grid.run;
        T low = identity_of<operation, T>();
        T high = low;
        const place to =
            grid.has_one_order != 0 || grid.stores_together != 0 ? from : grid.place_of(team, grid.stores);
        result_type* results = walk.target.place_of(to.at(0)).element(0);
        if (from.sharer == 0 && has_run) {
            if (is_cut)
                shared.totals[from.number] =
                    from.follows_chunk ? walk.totals[from.total - grid.cut.width] : low;
            if (grid.stores_together != 0) shared.results[from.number] = from.count > 0 ? results : nullptr;
        }

        // A thread without a run scans the first one too, and stores nothing.
        auto own_walk = static_cast<std::uint32_t>(has_run ? team.thread() : 0);
        const std::uint32_t sharer = grid.sharers.take_digit(own_walk);
        slot* const run = shared.runs + own_walk * grid.pitch + sharer * grid.run;
        WEFT_NO_UNROLL
        for (std::uint32_t done = 0;; from.skip(tile)) {
            Q given[most_terms];
            read_terms(from, given, fault);
            if (done > 0) team.barrier();
            slot* const slots = slots_of(shared, from);
            if (has_run) for_run([&](std::uint32_t i) { slots[i * sharers].term = given[i]; });
            team.barrier();

            if (is_cut && done == 0) high = shared.totals[own_walk];
            T own = identity_of<operation, T>();
            const auto add = [&](std::uint32_t i) {
                own = operation::apply(own, quick::template completed<1>(run[i].term));
            };
            for_run(add);
            const T start =
                operation::apply(low, total_before<operation>(team, shared.of_warps, static_cast<int>(sharer),
                                                              static_cast<int>(sharers), own));
            if (has_run) {
                own = identity_of<operation, T>();
                for_run([&](std::uint32_t i) {
                    add(i);
                    run[i].result = walk.result.template finished<1>(
                        operation::apply(high, operation::apply(start, own)));
                });
                if (sharer == sharers - 1) shared.totals[own_walk] = operation::apply(start, own);
            }
            team.barrier();

            if (grid.stores_together != 0) return store_together(team, shared);
            const int64_t step = walk.target.template stride_along<int64_t>(to.axis) * sharers;
            const slot* const finished = slots_of(shared, to);
            const std::uint32_t count = to.count - smaller(to.count, done);
            for_run([&](std::uint32_t i) {
                if (i * sharers < count) store_pack<1>(results, finished[i * sharers].result);
                results = advanced(results, 1, step);
            });
            done += tile;
            if (done >= static_cast<std::uint32_t>(grid.cut.chunk)) return;
            low = shared.totals[own_walk];
            carry<operation, T, 1>(high, low);
        }
    }

    WEFT_KERNEL_FUNCTION slot* slots_of(shared_memory& shared, const place& own) const {
        return shared.runs + own.number * grid.pitch + own.sharer;
    }

    template <class Use>
    WEFT_KERNEL_FUNCTION void for_run(const Use& use) const {
        WEFT_UNROLL
        for (std::uint32_t i = 0; i < most_terms; ++i) {
            if (i > 1 && i % tile_run_step == 1 && i == grid.run) break;
            use(i);
        }
    }

    /// In place of a term past the end it reads the first, since a branch would hold back the next load. No
    /// result that is stored depends on those.
    WEFT_KERNEL_FUNCTION void read_terms(const place& from, Q (&own)[most_terms], fault_note& fault) const {
        const std::uint32_t count = grid.sharers.quotient(from.count + grid.sharers.value - 1);
        WEFT_UNROLL
        for (Q& each : own) each = identity_of<operation, Q>();
        if (count == 0) return;
        for_run([&](std::uint32_t i) {
            const auto line = open_line(walk.value, from.at(i < count ? i : 0, grid.sharers.value), fault);
            own[i] = quick::template read<1>(line, 0, fault, unit_strides{});
        });
    }

    /// A short line's own few threads would each fill part of a sector, which the memory must read first. So
    /// all the team's threads go through its lines together.
    template <class Team>
    WEFT_KERNEL_FUNCTION void store_together(const Team& team, const shared_memory& shared) const {
        const std::uint32_t count = grid.walks() * grid.short_length.value;
        WEFT_NO_UNROLL
        for (auto item = static_cast<std::uint32_t>(team.thread()); item < count; item += team_size) {
            std::uint32_t line = item;
            const std::uint32_t k = grid.short_length.take_digit(line);
            if (result_type* const first = shared.results[line])
                store_pack<1>(advanced(first, k, walk.target.strides[0]),
                              shared.runs[line * grid.pitch + k].result);
        }
    }

    template <class Team>
    WEFT_KERNEL_FUNCTION void leave_total(const Team& team, shared_memory& shared, place& from,
                                          fault_note& fault) const {
        const bool leaves_total = from.count > 0 && from.sharer == 0;
        T low = identity_of<operation, T>();
        T high = low;
        WEFT_NO_UNROLL
        for (; from.count > 0; from.skip(grid.sharers.value * grid.run)) {
            Q given[most_terms];
            read_terms(from, given, fault);
            for_run([&](std::uint32_t i) {
                const T more = operation::apply(low, quick::template completed<1>(given[i]));
                if (i * grid.sharers.value < from.count) low = more;
            });
            carry<operation, T, 1>(high, low);
        }
        // A thread without a walk has a place of its own, after those of the walks.
        const bool shares = from.number < grid.walks();
        const auto sharers = static_cast<int>(grid.sharers.value);
        const T whole = combine_across<operation, T, 1>(
            team, shared.totals + (shares ? static_cast<int>(from.number) * sharers : team.thread()),
            shares ? static_cast<int>(from.sharer) : 0, shares ? sharers : 1, 1, operation::apply(high, low));
        if (leaves_total) walk.totals[from.total] = whole;
    }
};

}  // namespace weft::detail::kokkos
