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
    static constexpr int terms = tile_terms(sizeof(T));

    // Terms are exchanged before they are scaled, and results once they are finished: both are smaller then.
    using any_quick = quick_terms<T, line_of<decltype(Walk::value), stepped_mark + Walk::rank>>;
    using quick = std::conditional_t<any_quick::completes_terms, any_quick, quick_terms<T, void>>;
    using Q = typename quick::type;
    using result_type = typename decltype(Walk::target)::value_type;

    union slot {
        Q term;
        result_type result;
    };

    struct shared_memory {
        slot runs[team_size * terms + team_size / 2];  ///< padded against bank conflicts
        T of_warps[team_size / warp_size];
        T totals[team_size];
        result_type* results[team_size];  ///< where each walk's go, if the team `stores_together`
    };

    team_scan_grid<Walk::rank> grid;
    Walk walk;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        const place from = grid.place_of(team, grid.loads);
        const bool leads_walk = from.sharer == 0 && from.number < grid.walks();
        const bool is_cut = grid.cut.chunks > 1;
        const std::uint32_t sharers = grid.sharers.value;
        fault_note fault;
        T low = identity_of<operation, T>();
        T high = low;
        if (is_cut && walk.stores && leads_walk)
            shared.totals[from.number] = from.follows_chunk ? walk.totals[from.total - grid.cut.width] : low;
        if (grid.stores_together != 0 && leads_walk)
            shared.results[from.number] = from.count > 0 ? walk.target.place_of(from.at(0)).element(0) : nullptr;
        const place to =
            grid.has_one_order != 0 || grid.stores_together != 0 ? from : grid.place_of(team, grid.stores);

        auto own_walk = static_cast<std::uint32_t>(team.thread());
        const std::uint32_t sharer = grid.sharers.take_digit(own_walk);
        const bool has_run = own_walk < grid.walks();
        slot* const run = shared.runs + own_walk * grid.pitch + sharer * terms;
        WEFT_NO_UNROLL
        for (std::uint32_t done = 0; done < static_cast<std::uint32_t>(grid.cut.chunk); done += sharers * terms) {
            Q given[terms];
            read_terms(from, done, given, fault);
            T own[terms];
            if (!walk.stores) {
                WEFT_UNROLL
                for (int i = 0; i < terms; ++i) low = operation::apply(low, quick::template completed<1>(given[i]));
                carry<operation, T, 1>(high, low);
                continue;
            }
            if (done > 0) team.barrier();
            if (from.number < grid.walks()) {
                WEFT_UNROLL
                for (std::uint32_t i = 0; i < terms; ++i)
                    slots_of(shared, from)[i * sharers].term = given[i];
            }
            team.barrier();
            if (is_cut && done == 0 && has_run) high = shared.totals[own_walk];
            WEFT_UNROLL
            for (int i = 0; i < terms; ++i)
                own[i] = quick::template completed<1>(has_run ? run[i].term : identity_of<operation, Q>());
            const T start = operation::apply(
                low, total_before<operation>(team, shared.of_warps, static_cast<int>(sharer),
                                             static_cast<int>(sharers), scanned(own)));
            if (has_run) {
                WEFT_UNROLL
                for (int i = 0; i < terms; ++i)
                    run[i].result = walk.result.template finished<1>(
                        operation::apply(high, operation::apply(start, own[i])));
                if (sharer == sharers - 1) shared.totals[own_walk] = operation::apply(start, own[terms - 1]);
            }
            team.barrier();
            grid.stores_together != 0 ? store_together(team, shared) : store_terms(shared, to, done);
            if (has_run) low = shared.totals[own_walk];
            carry<operation, T, 1>(high, low);
        }
        if (!walk.stores) leave_total(team, shared, from, operation::apply(high, low));
        fault.report(walk.faults);
    }

private:
    WEFT_KERNEL_FUNCTION slot* slots_of(shared_memory& shared, const place& own) const {
        return shared.runs + own.number * grid.pitch + own.sharer;
    }

    /// A whole tile takes no test for each term, so that its loads are in flight together.
    WEFT_KERNEL_FUNCTION void read_terms(const place& from, std::uint32_t done, Q (&own)[terms],
                                         fault_note& fault) const {
        const auto term = [&](std::uint32_t i) { return done + i * grid.sharers.value; };
        const auto read = [&](std::uint32_t i) {
            return quick::template read<1>(open_line(walk.value, from.at(term(i)), fault), 0, fault,
                                           unit_strides{});
        };
        if (term(terms - 1) < from.count) {
            WEFT_UNROLL
            for (std::uint32_t i = 0; i < terms; ++i) own[i] = read(i);
        } else {
            WEFT_UNROLL
            for (std::uint32_t i = 0; i < terms; ++i)
                own[i] = term(i) < from.count ? read(i) : identity_of<operation, Q>();
        }
    }

    WEFT_KERNEL_FUNCTION void store_terms(shared_memory& shared, const place& to, std::uint32_t done) const {
        WEFT_UNROLL
        for (std::uint32_t i = 0; i < terms; ++i) {
            const std::uint32_t k = i * grid.sharers.value;
            result_type* const address = walk.target.place_of(to.at(done + k)).element(0);
            if (done + k < to.count) store_pack<1>(address, slots_of(shared, to)[k].result);
        }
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
                store_pack<1>(advanced(first, k, walk.target.strides[0]), shared.runs[line * grid.pitch + k].result);
        }
    }

    template <class Team>
    WEFT_KERNEL_FUNCTION void leave_total(const Team& team, shared_memory& shared, const place& from,
                                          T own) const {
        // A thread without a walk has a place of its own, after those of the walks.
        const bool shares = from.number < grid.walks();
        const auto sharers = static_cast<int>(grid.sharers.value);
        own = combine_across<operation, T, 1>(
            team, shared.totals + (shares ? static_cast<int>(from.number) * sharers : team.thread()),
            shares ? static_cast<int>(from.sharer) : 0, shares ? sharers : 1, 1, own);
        if (from.count > 0 && from.sharer == 0) walk.totals[from.total] = own;
    }

    /// Returns their total.
    WEFT_KERNEL_FUNCTION static T scanned(T (&own)[terms]) {
        WEFT_UNROLL
        for (int i = 1; i < terms; ++i) own[i] = operation::apply(own[i - 1], own[i]);
        return own[terms - 1];
    }
};

}  // namespace weft::detail::kokkos
