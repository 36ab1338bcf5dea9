#pragma once

#include <weft/backends/gpu/grids.hpp>
#include <weft/backends/kokkos/cuda/digits.hpp>
#include <weft/backends/kokkos/kernel/quick_terms.hpp>

namespace weft::detail::kokkos {

/// Of the earlier threads that share this one's line. Every thread must call this. It leaves each warp's
/// total.
template <class Combine, class T, class Team>
WEFT_KERNEL_FUNCTION T total_before(const Team& team, T* of_warps, int sharers, T total) {
    const int thread = team.thread();
    T in_warp = identity_of<Combine, T>();
    WEFT_UNROLL
    for (int bit = 1; bit < warp_size; bit *= 2) {
        if (bit >= sharers) break;
        const T other = team.from_lane(total, bit);
        if ((thread & bit) != 0) in_warp = Combine::apply(other, in_warp);
        total = Combine::apply(total, other);
    }
    if (thread % warp_size == 0) of_warps[thread / warp_size] = total;
    team.barrier();
    T before = identity_of<Combine, T>();
    WEFT_NO_UNROLL
    for (int warp = (thread & -sharers) / warp_size; warp < thread / warp_size; ++warp)
        before = Combine::apply(before, of_warps[warp]);
    return Combine::apply(before, in_warp);
}

/// A scan along whole lines: see `cut_for_line_scan`. Neighbouring threads load and store neighbouring terms,
/// and exchange them through shared memory, so that each scans a run of its own.
template <class Walk>
struct team_line_scan {
    static constexpr const char* name = "weft::scan";
    static constexpr int resident_teams = 4;
    using T = typename Walk::value_type;
    using operation = typename Walk::operation;
    static constexpr int terms = scanned_terms(sizeof(T));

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
        slot runs[team_size * (terms + 1)];  ///< padded against bank conflicts
        T of_warps[team_size / warp_size];
        T of_tile;
        result_type* short_lines[team_size];  ///< where their results go
    };

    axis_grid grid;
    Walk walk;
    int sharer_bits = std::countr_zero(static_cast<unsigned>(grid.sharers));
    divisor length = divisor::of(smaller<int64_t>(grid.extent, team_size));
    line_numbers<Walk::rank> strands = line_numbers<Walk::rank>::of(walk.strand_extents);

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        const auto sharers = static_cast<int>(grid.sharers);
        const int sharer = team.thread() & (sharers - 1);
        const int64_t strand = (team.number() * team_size + team.thread()) >> sharer_bits;
        const bool active = strand < grid.strands;
        const int64_t last = active ? grid.extent : 0;
        const auto position = strands.start_of(active ? strand : 0);
        fault_note fault;
        // Each tile's terms count from its own first, in 32 bits.
        const auto tile_at = [&](int64_t column) {
            per_axis<stepped_mark + Walk::rank> start{position, 0, 0};
            start.start[0] = column;
            return start;
        };
        slot* const runs = shared.runs + (team.thread() - sharer) * (terms + 1);
        slot* const own_run = runs + sharer * (terms + 1);
        const auto slot_at = [&](int i) -> slot& {
            const auto k = static_cast<unsigned>(sharer + i * sharers);
            return runs[k + k / terms];
        };
        T low = identity_of<operation, T>();
        T high = low;
        WEFT_NO_UNROLL
        for (int64_t own_first = sharer; own_first < sharer + grid.extent; own_first += sharers * terms) {
            Q given[terms];
            read_terms(open_line(walk.value, tile_at(own_first), fault), own_first, last, sharers, given,
                       fault);
            WEFT_UNROLL
            for (int i = 0; i < terms; ++i) slot_at(i).term = given[i];
            team.barrier();
            T own[terms];
            WEFT_UNROLL
            for (int i = 0; i < terms; ++i) own[i] = quick::template completed<1>(own_run[i].term);
            const T before = total_before<operation>(team, shared.of_warps, sharers, scanned(own));
            const T start = operation::apply(low, before);
            WEFT_UNROLL
            for (int i = 0; i < terms; ++i)
                own_run[i].result =
                    walk.result.template finished<1>(operation::apply(high, operation::apply(start, own[i])));
            // Only a whole team has a next tile.
            if (team.thread() == team_size - 1) shared.of_tile = operation::apply(start, own[terms - 1]);
            const auto results = walk.target.place_of(tile_at(own_first));
            const bool is_short = sharers <= most_sharers_of_short_line;
            if (is_short && sharer == 0)
                shared.short_lines[team.thread() >> sharer_bits] = active ? results.element(0) : nullptr;
            team.barrier();
            if (is_short) {
                store_short_lines(team, shared, results.stride);
                break;
            }

            const int count = terms_left(own_first, last);
            WEFT_UNROLL
            for (int i = 0; i < terms; ++i) {
                if (i * sharers < count)
                    store_pack<1>(results.element(static_cast<std::uint32_t>(i * sharers)),
                                  slot_at(i).result);
            }
            low = shared.of_tile;
            carry<operation, T, 1>(high, low);
        }
        fault.report(walk.faults);
    }

private:
    /// A line's own few threads would each fill part of a sector, which the memory must read first. So all
    /// the team's threads go through its lines together.
    template <class Team>
    WEFT_KERNEL_FUNCTION void store_short_lines(const Team& team, const shared_memory& shared,
                                                int64_t stride) const {
        const std::uint32_t count = (std::uint32_t{team_size} >> sharer_bits) * length.value;
        for (auto place = static_cast<std::uint32_t>(team.thread()); place < count; place += team_size) {
            std::uint32_t line = place;
            const std::uint32_t k = length.take_digit(line);
            if (result_type* const first = shared.short_lines[line])
                store_pack<1>(advanced(first, k, stride),
                              shared.runs[(line << sharer_bits) * (terms + 1) + k + k / terms].result);
        }
    }

    WEFT_KERNEL_FUNCTION static int terms_left(int64_t first, int64_t last) {
        return static_cast<int>(smaller<int64_t>(larger<int64_t>(last - first, 0), team_size * terms));
    }

    /// A whole tile takes no test for each term, so that its loads are in flight together.
    template <class Line>
    WEFT_KERNEL_FUNCTION static void read_terms(const Line& line, int64_t first, int64_t last, int apart,
                                                Q (&own)[terms], fault_note& fault) {
        const int count = terms_left(first, last);
        const auto read = [&](int i) {
            return quick::template read<1>(line, static_cast<std::uint32_t>(i * apart), fault,
                                           unit_strides{});
        };
        if ((terms - 1) * apart < count) {
            WEFT_UNROLL
            for (int i = 0; i < terms; ++i) own[i] = read(i);
        } else {
            WEFT_UNROLL
            for (int i = 0; i < terms; ++i)
                own[i] = i * apart < count ? read(i) : identity_of<operation, Q>();
        }
    }

    /// Returns their total.
    WEFT_KERNEL_FUNCTION static T scanned(T (&own)[terms]) {
        WEFT_UNROLL
        for (int i = 1; i < terms; ++i) own[i] = operation::apply(own[i - 1], own[i]);
        return own[terms - 1];
    }
};

}  // namespace weft::detail::kokkos
