#pragma once

#include <weft/detail/core/numbers.hpp>
#include <weft/detail/core/portability.hpp>
#include <weft/detail/core/team.hpp>

#include <cstdint>
#include <type_traits>

// Items that depend on earlier items, in one launch with no barrier between teams: each thread polls for what
// it needs. Teams draw their items by ticket, so whatever a thread waits for belongs to a team that is
// running. A warp polls in step, so its lanes may also wait for one another.

namespace weft::detail::kokkos {

/// A value that is its own flag, so that neither side needs a fence. Each real part is stored complemented,
/// and zeros mean that it has not come. T is never a negative integer.
template <class T>
struct alignas(sizeof(T)) posted_value {
    using word = std::conditional_t<sizeof(real_part<T>) == 4, std::uint32_t, std::uint64_t>;
    static constexpr int parts = is_complex<T> ? 2 : 1;
    word words[parts];

    WEFT_KERNEL_FUNCTION static posted_value of(const T& value) {
        auto posted = same_bits<posted_value>(value);
        // The NaN of all ones becomes another.
        for (word& each : posted.words) each = ~each == 0 ? 1 : ~each;
        return posted;
    }

    WEFT_KERNEL_FUNCTION bool has_come() const { return words[0] != 0 && words[parts - 1] != 0; }

    WEFT_KERNEL_FUNCTION T value() const {
        posted_value plain = *this;
        for (word& each : plain.words) each = ~each;
        return same_bits<T>(plain);
    }

    WEFT_KERNEL_FUNCTION void poll(const volatile posted_value* from) {
        for (int part = 0; part < parts; ++part) words[part] = from->words[part];
    }

    WEFT_KERNEL_FUNCTION void post(volatile posted_value* to) const {
        for (int part = 0; part < parts; ++part) to->words[part] = words[part];
    }
};

/// The first of the team's next items. `between` runs once all threads have left the last ones.
template <class Team, class Between>
WEFT_KERNEL_FUNCTION int64_t drawn_items(const Team& team, unsigned* tickets, unsigned& shared_ticket,
                                         const Between& between) {
    if (team.thread() == 0) shared_ticket = team.next_ticket(tickets);
    team.barrier();
    const int64_t first = int64_t{shared_ticket} * team_size;
    between();
    team.barrier();
    return first;
}

/// Each item makes one value from those of up to `Work::inputs` others. `work.open(item)` loads what does
/// not depend on them. The result has `input(slot)`, an item or a negative number, and goes to `work.finish`
/// with their values, which are 0 where absent.
template <class Work>
struct value_flow {
    using T = typename Work::value_type;
    using posted = posted_value<T>;

    static constexpr const char* name = Work::name;
    static constexpr int resident_teams = sizeof(T) > 8 ? 1 : 2;

    struct shared_memory {
        posted values[team_size];  ///< a copy, through which a chain runs several times as fast
        unsigned ticket;
    };

    int64_t items;
    unsigned* tickets;  ///< starts as 0
    posted* values;     ///< start as zeros
    Work work;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        for (;;) {
            const int64_t first =
                drawn_items(team, tickets, shared.ticket, [&] { shared.values[team.thread()] = {}; });
            if (first >= items) return;
            const int64_t item = first + team.thread();
            bool is_pending = item < items;
            const auto opened = work.open(smaller(item, items - 1));
            const posted* sources[Work::inputs];
            posted seen[Work::inputs];
            WEFT_UNROLL
            for (int slot = 0; slot < Work::inputs; ++slot) {
                const int64_t input = opened.input(slot);
                sources[slot] =
                    input >= first ? shared.values + (input - first) : values + larger<int64_t>(input, 0);
                seen[slot] = input < 0 ? posted::of(T{}) : posted{};
            }
            while (team.any_in_warp(is_pending)) {
                if (!is_pending || !have_come(sources, seen)) continue;
                T inputs[Work::inputs];
                WEFT_UNROLL
                for (int slot = 0; slot < Work::inputs; ++slot) inputs[slot] = seen[slot].value();
                work.finish(opened, inputs, [&](const T& value) {
                    const posted result = posted::of(value);
                    result.post(values + item);
                    result.post(shared.values + team.thread());
                });
                is_pending = false;
            }
        }
    }

    /// All loads start before any is looked at.
    WEFT_KERNEL_FUNCTION static bool have_come(const posted* const (&sources)[Work::inputs],
                                               posted (&seen)[Work::inputs]) {
        WEFT_UNROLL
        for (int slot = 0; slot < Work::inputs; ++slot) {
            if (!seen[slot].has_come()) seen[slot].poll(sources[slot]);
        }
        bool all = true;
        WEFT_UNROLL
        for (int slot = 0; slot < Work::inputs; ++slot) all &= seen[slot].has_come();
        return all;
    }
};

/// A group of lanes updates a row in place, in a step for each of the rows that it needs.
/// `work.row_at(place)` is a row or a negative number; its steps are `[work.first_step(row),
/// work.last_step(row))`, and `work.take(row, step, lane, lanes)` reads the row `work.needed_by(step)`.
template <class Work>
struct row_flow {
    static constexpr const char* name = Work::name;
    static constexpr int resident_teams = 2;
    /// The steps that one fence may clear.
    static constexpr int steps_polled = 16;

    struct shared_memory {
        unsigned ticket;
    };

    int64_t places;
    int lanes;                   ///< a power of two, up to a warp
    unsigned* tickets;           ///< starts as 0
    volatile unsigned* is_done;  ///< of each row; starts as zeros
    Work work;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        const int lane = team.thread() % lanes;
        for (;;) {
            const int64_t first = drawn_items(team, tickets, shared.ticket, [] {});
            if (first >= places * lanes) return;
            const int64_t place = (first + team.thread()) / lanes;
            const int64_t row = place < places ? work.row_at(place) : -1;
            bool is_pending = row >= 0;
            int64_t step = is_pending ? work.first_step(row) : 0;
            const int64_t last = is_pending ? work.last_step(row) : 0;
            int64_t cleared = step;
            while (team.any_in_warp(is_pending)) {
                const int ready =
                    team.from_lane(lane == 0 && step == cleared ? ready_from(step, last) : 0, lane);
#if defined(__CUDA_ARCH__)
                __syncwarp();  // for what the other lanes wrote in the last step
#endif
                if (ready > 0) fence();
                cleared += ready;
                if (step < cleared) {
                    work.take(row, step, lane, lanes);
                    if (++step == last) fence();
                } else if (is_pending && step == last) {
                    if (lane == 0) is_done[row] = 1;
                    is_pending = false;
                }
            }
        }
    }

    WEFT_KERNEL_FUNCTION int ready_from(int64_t step, int64_t last) const {
        int ready = 0;
        while (ready < steps_polled && step + ready < last && is_done[work.needed_by(step + ready)] != 0)
            ++ready;
        return ready;
    }

    WEFT_KERNEL_FUNCTION static void fence() {
#if defined(__CUDA_ARCH__)
        __threadfence();
#endif
    }
};

}  // namespace weft::detail::kokkos
