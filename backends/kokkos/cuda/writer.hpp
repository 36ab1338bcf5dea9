#pragma once

#include <weft/backends/gpu/step.hpp>
#include <weft/backends/kokkos/cuda/totals.hpp>
#include <weft/backends/kokkos/kernel/lower.hpp>

#include <cstddef>
#include <utility>

// The skeletons in this folder are kernel bodies, written for one thread of a team. `Team` provides number(),
// count(), thread(), threads(), barrier(), from_lane(value, bits), from_earlier_lane(value, back),
// any_in_warp(flag), next_ticket(counter) and arrives_last(counter, teams), and each skeleton declares its
// `shared_memory`.

namespace weft::detail::kokkos {

/// Where a launch's results go. See `team_step`.
template <class Output>
struct team_output {
    using totals_type = typename Output::template with_totals<thread_totals>;

    struct shared_memory {
        typename totals_type::shared_memory totals;
        bool is_last;
    };

    Output output;
    std::byte* totals;
    int64_t section;
    int64_t first_total;
    unsigned* arrivals;
};

template <class Statement>
auto team_output_of(const kernel& work, const team_step& step) {
    return team_output<output_for<Statement>>{output_of<Statement>(work, step.faults.address()),
                                              static_cast<std::byte*>(step.totals), step.section,
                                              step.first_total, static_cast<unsigned*>(step.arrivals)};
}

/// Even one that is not wanted can be read.
template <class Line>
struct pack_place {
    Line line;
    int column;
    bool is_wanted;
};

/// One thread's epilogue: it applies the fused operations, then stores or reduces the results.
template <class Output>
class team_writer {
public:
    using shared_memory = typename team_output<Output>::shared_memory;
    fault_note fault;

    WEFT_KERNEL_FUNCTION explicit team_writer(const team_output<Output>& to) : to_(to) {}

    template <int N, std::size_t Rank, class Scope>
    WEFT_KERNEL_FUNCTION void write(const per_axis<Rank>& line, int64_t j, const Scope& scope) {
        to_.output.writer.open(line, fault).template write<N>(j, fault, totals_, scope);
    }

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& line) {
        return to_.output.writer.open(line, fault);
    }

    template <int N, class Line, class Scope>
    WEFT_KERNEL_FUNCTION void write_on(const Line& opened, int64_t j, const Scope& scope) {
        opened.template write<N>(j, fault, totals_, scope);
    }

    /// Writes a pack, or as much of it as lies before `length`.
    template <int N, std::size_t Rank, class Scope>
    WEFT_KERNEL_FUNCTION void write_up_to(int length, const per_axis<Rank>& line, std::uint32_t first,
                                          const Scope& scope) {
        if (first >= static_cast<std::uint32_t>(length)) return;
        const auto j = static_cast<int>(first);
        const auto step = static_cast<int>(lane_step_in(scope));
        const auto opened = open(line);
        if ((N - 1) * step < length - j) return write_on<N>(opened, j, scope);
        if constexpr (N > 1 && access_in<Scope>.lane_step != 1 && N <= 8) {
            write_together<1, N - 1>(unit_strides{}, [&](int i) {
                const bool is_inside = i * step < length - j;
                return pack_place<decltype(opened)>{opened, is_inside ? j + i * step : j, is_inside};
            });
        } else if constexpr (N > 1) {
            WEFT_NO_UNROLL
            for (int done = 0; done < length - j; done += step) write_on<1>(opened, j + done, unit_strides{});
        }
    }

    /// Writes the pack at each `place_of(i)`, up to the first that is not wanted. Where the statement is one
    /// write, all the loads come first, so that they are in flight together.
    template <int N, int Count, bool ExpectsAll = false, class Scope, class PlaceOf>
    WEFT_KERNEL_FUNCTION void write_together(const Scope& scope, const PlaceOf& place_of) {
        using place = decltype(place_of(0));
        if constexpr (requires(place at) { at.line.value; }) {
            decltype(place_of(0).line.value.template read<N>(0, fault, scope)) values[Count];
            std::remove_const_t<decltype(place::line)> lines[Count];
            int columns[Count];
            bool are_wanted[Count];
            WEFT_UNROLL
            for (int i = 0; i < Count; ++i) {
                const place at = place_of(i);
                lines[i] = at.line;
                columns[i] = at.column;
                are_wanted[i] = at.is_wanted;
            }
            // Reading a pack may branch, which would hold back the next line's index.
            WEFT_UNROLL
            for (int i = 0; i < Count; ++i)
                values[i] = lines[i].value.template read<N>(columns[i], fault, scope);
            const auto put = [&](int i) {
                lines[i].template put<N>(columns[i], fault, totals_, scope, values[i]);
            };
            // Under a branch of its own, each store would work out its address from the start.
            if (ExpectsAll && are_wanted[Count - 1]) {
                WEFT_UNROLL
                for (int i = 0; i < Count; ++i) put(i);
                return;
            }
            WEFT_UNROLL
            for (int i = 0; i < (ExpectsAll ? Count - 1 : Count); ++i) {
                if (are_wanted[i]) put(i);
            }
        } else {
            WEFT_NO_UNROLL
            for (int i = 0; i < Count; ++i) {
                if (const place at = place_of(i); at.is_wanted) write_on<N>(at.line, at.column, scope);
            }
        }
    }

    /// Every thread of the team must call this, last.
    template <class Team>
    WEFT_KERNEL_FUNCTION void finish([[maybe_unused]] const Team& team,
                                     [[maybe_unused]] shared_memory& shared) {
        fault.report(to_.output.faults);
        constexpr std::size_t count = decltype(Output::totals)::size;
        if constexpr (count > 0) finish_totals(team, shared, std::make_index_sequence<count>{});
    }

private:
    using totals_type = typename team_output<Output>::totals_type;

    template <std::size_t Slot>
    using value_type = typename totals_type::template total<Slot>::value_type;

    template <std::size_t Slot>
    using operation = typename totals_type::template total<Slot>::operation;

    template <class Team, std::size_t... Slot>
    WEFT_KERNEL_FUNCTION void finish_totals(const Team& team, shared_memory& shared,
                                            std::index_sequence<Slot...> /*slots*/) {
        (combine_team<Slot>(team, shared, to_.totals == nullptr), ...);
        if (to_.arrivals == nullptr) return;
        if (team.thread() == 0) shared.is_last = team.arrives_last(to_.arrivals, team.count());
        team.barrier();
        if (!shared.is_last) return;
        (take_teams_totals<Slot>(team), ...);
        (combine_team<Slot>(team, shared, true), ...);
    }

    template <std::size_t Slot>
    WEFT_KERNEL_FUNCTION value_type<Slot>* section() const {
        return reinterpret_cast<value_type<Slot>*>(to_.totals + static_cast<int64_t>(Slot) * to_.section);
    }

    template <std::size_t Slot, class Team>
    WEFT_KERNEL_FUNCTION void combine_team(const Team& team, shared_memory& shared, bool is_result) {
        if constexpr (Slot > 0 && totals_type::rooms == 1) team.barrier();
        const auto total_of = [&](int threads) {
            return combine_across<operation<Slot>, value_type<Slot>, 1>(
                team, totals_type::template room_in<Slot>(shared.totals), team.thread(), threads, 1,
                item_of<Slot>(totals_.values));
        };
        // A constant count lets the loops unroll; otherwise their loads wait for one another.
        const auto total = team.threads() == team_size ? total_of(team_size) : total_of(team.threads());
        if (team.thread() != 0) return;
        if (is_result) {
            item_of<Slot>(to_.output.totals).store_total(total);
        } else {
            section<Slot>()[to_.first_total + team.number()] = total;
        }
    }

    /// Run by the last team to arrive. The order is fixed, so the result does not depend on which that is.
    template <std::size_t Slot, class Team>
    WEFT_KERNEL_FUNCTION void take_teams_totals(const Team& team) {
        auto total = identity_of<operation<Slot>, value_type<Slot>>();
        for (int other = team.thread(); other < team.count(); other += team.threads())
            total = operation<Slot>::apply(total, section<Slot>()[other]);
        item_of<Slot>(totals_.values) = total;
    }

    const team_output<Output>& to_;
    totals_type totals_;
};

}  // namespace weft::detail::kokkos
