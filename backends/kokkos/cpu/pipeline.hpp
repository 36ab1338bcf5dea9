#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>
#include <vector>

// Running rows that depend on earlier rows on several threads, without changing their order in memory.
//
// The rows are cut into chunks, each of which starts with a row that needs nothing near it, as a plane of a
// grid does. Each thread takes a strip: the same part of every chunk, which it starts once the thread before
// it has finished its own. So what a row needs from the last chunk is mostly in its own core's cache.

namespace weft::detail::kokkos {

/// Works on rows [first, last), in order. It must not throw.
using row_function = function_ref<void(int64_t first, int64_t last)>;

class row_pipeline {
public:
    /// `rows.terms(row)` counts a row's dependencies. `rows.last_before(row, bound)` is the last of them
    /// below `bound`, or -1.
    template <class Rows>
    row_pipeline(int64_t count, const Rows& rows) {
        cut_into_chunks(count, rows);
        std::vector<int64_t> costs(steps_.size());
        run_blocks("weft::find_waits", chunks(),
                   block_function([&](int64_t chunk) { find_waits(chunk, rows, costs.data()); }));
        useful_threads_ = threads_worth_having(costs);
    }

    [[nodiscard]] bool is_parallel() const { return useful_threads_ > 1; }

    /// `work` gets the same ranges whatever the number of threads. Rows that go `backwards` through memory
    /// are given to the threads in the opposite order, so that each meets the same memory in both directions.
    void run(std::string_view name, row_function work, bool backwards = false) const {
        if (!is_parallel()) {
            const auto whole = [&](int64_t /*block*/) { work(0, starts_.back().row); };
            return run_blocks(name, 1, block_function(whole));
        }
        shared_state state(smaller<int64_t>(useful_threads_, worker_count()));
        run_team(name, std::ssize(state.reached), team_function([&](int worker, int workers) {
                     if (worker == 0) state.strips = workers;
                     take_strip(state, backwards ? workers - 1 - worker : worker, workers, work);
                 }));
        if (!state.is_abandoned) return;
        [[maybe_unused]] const keeping_subnormals scope;
        for (int64_t chunk = 0; chunk < chunks(); ++chunk) {
            for (int strip = 0; strip < state.strips; ++strip) {
                const int64_t end = start_of_part(chunk, strip + 1, state.strips);
                int64_t row =
                    larger(start_of_part(chunk, strip, state.strips), state.reached_by(strip).load());
                for (; row < end; row += step_rows) work(row, smaller(row + step_rows, end));
            }
        }
    }

private:
    static constexpr int64_t step_rows = 256;
    static constexpr int64_t least_chunk_rows = 3 * step_rows;
    static constexpr int64_t ample_chunk_rows = 16 * step_rows;
    /// The terms that a thread could have added while another's progress reaches it.
    static constexpr int64_t handover_terms = 128;
    static constexpr int spins_before_yielding = 1024;
    /// If no strip advances for so long, a thread has lost its core.
    static constexpr std::chrono::microseconds longest_standstill{500};

    struct chunk_start {
        int64_t row;
        int64_t step;
    };

    /// What must be done before a step starts.
    struct step_needs {
        int64_t row = 0;     ///< the chunk before must have reached this
        int64_t chunks = 0;  ///< so many must be finished
    };

    struct alignas(128) counter {
        std::atomic<int64_t> value{0};
    };

    struct shared_state {
        explicit shared_state(int64_t threads) : reached(static_cast<std::size_t>(threads)) {}

        std::atomic<int64_t>& reached_by(int strip) { return reached.begin()[strip].value; }

        [[nodiscard]] int64_t progress() const {
            int64_t total = 0;
            for (const counter& each : reached) total += each.value.load(std::memory_order_relaxed);
            return total;
        }

        std::vector<counter> reached;  ///< the end of each strip's last step
        int strips = 0;
        /// Threads that lack cores would wait a time slice for every chunk, so they leave the rest to one.
        std::atomic<bool> is_abandoned{false};
    };

    [[nodiscard]] int64_t chunks() const { return std::ssize(starts_) - 1; }
    [[nodiscard]] const chunk_start& start_of(int64_t chunk) const { return starts_.begin()[chunk]; }

    template <class Rows>
    void cut_into_chunks(int64_t count, const Rows& rows) {
        const auto cut_at = [&](int64_t row) {
            starts_.push_back({row, starts_.back().step + divide_up(row - starts_.back().row, step_rows)});
        };
        for (int64_t row = least_chunk_rows; row < count; ++row) {
            const int64_t gap = row - rows.last_before(row, row);
            const int64_t length = row - starts_.back().row;
            // A chunk may grow while all that its next row needs lies well before it.
            if (gap < least_chunk_rows || (gap > 2 * length && length < ample_chunk_rows)) continue;
            cut_at(row);
            row += least_chunk_rows - 1;
        }
        cut_at(count);
        steps_.resize(static_cast<std::size_t>(starts_.back().step));
    }

    template <class Rows>
    void find_waits(int64_t chunk, const Rows& rows, int64_t* costs) {
        const int64_t own = start_of(chunk).row;
        const int64_t before = start_of(larger<int64_t>(chunk - 1, 0)).row;
        int64_t row = own;
        for (int64_t step = start_of(chunk).step; step < start_of(chunk + 1).step; ++step) {
            int64_t near = -1;
            int64_t far = -1;
            int64_t cost = 0;
            for (const int64_t end = smaller(row + step_rows, start_of(chunk + 1).row); row < end; ++row) {
                near = larger(near, rows.last_before(row, own));
                far = larger(far, rows.last_before(row, before));
                cost += 1 + rows.terms(row);
            }
            const auto far_end = std::partition_point(
                starts_.begin(), starts_.end(), [&](const chunk_start& each) { return each.row <= far; });
            steps_.begin()[step] = {near < before ? 0 : near + 1, far_end - starts_.begin()};
            costs[step] = cost;
        }
    }

    /// The work over its critical path, which `times` comes to hold in place of each step's cost.
    [[nodiscard]] int64_t threads_worth_having(std::vector<int64_t>& times) const {
        const auto time = times.begin();
        std::vector<int64_t> finished{0};
        int64_t total = 0;
        for (int64_t chunk = 0; chunk < chunks(); ++chunk) {
            int64_t now = 0;
            for (int64_t step = start_of(chunk).step; step < start_of(chunk + 1).step; ++step) {
                const step_needs& needs = steps_.data()[step];
                now = larger(now, finished.begin()[needs.chunks] + handover_terms);
                if (needs.row > 0) {
                    const chunk_start& before = start_of(chunk - 1);
                    now = larger(
                        now, time[before.step + (needs.row - 1 - before.row) / step_rows] + handover_terms);
                }
                total += time[step];
                time[step] = now += time[step];
            }
            finished.push_back(larger(finished.back(), now));
        }
        if (total < 2 * least_block_terms) return 1;
        return std::clamp<int64_t>((2 * total + finished.back()) / (2 * finished.back()), 1,
                                   total / least_block_terms);
    }

    /// Parts are whole steps. The last is never empty, so chunks finish in order.
    [[nodiscard]] int64_t start_of_part(int64_t chunk, int strip, int strips) const {
        const int64_t first = start_of(chunk).row;
        const int64_t length = start_of(chunk + 1).row - first;
        if (strip == strips) return first + length;
        return first + smaller(length * strip / strips + step_rows / 2, length - 1) / step_rows * step_rows;
    }

    /// Returns the row that the strip has then reached, which is less only if the work is abandoned.
    static int64_t await(shared_state& state, int strip, int64_t row) {
        using clock = std::chrono::steady_clock;
        clock::time_point since;
        int64_t progress = -1;
        for (int spins = 0;;) {
            const int64_t seen = state.reached_by(strip).load(std::memory_order_acquire);
            if (seen >= row) return seen;
            if (spins < spins_before_yielding) {
                ++spins;
#if defined(__x86_64__)
                asm volatile("pause");
#endif
                continue;
            }
            if (const int64_t now = state.progress(); std::exchange(progress, now) != now)
                since = clock::now();
            sched_yield();
            if (clock::now() - since > longest_standstill) state.is_abandoned = true;
            if (state.is_abandoned) return seen;
        }
    }

    void take_strip(shared_state& state, int own, int strips, row_function work) const {
        // Reading another thread's counter takes as long as a hundred rows.
        int last_read = -1;
        int64_t seen = 0;
        const auto has_reached = [&](int64_t chunk, int64_t row) {
            int strip = strips - 1;
            while (start_of_part(chunk, strip, strips) >= row) --strip;
            if (std::exchange(last_read, strip) != strip || seen < row) seen = await(state, strip, row);
            return seen >= row;
        };
        step_needs met;
        for (int64_t chunk = 0; chunk < chunks(); ++chunk) {
            const chunk_start& start = start_of(chunk);
            const int64_t first = start_of_part(chunk, own, strips);
            const int64_t end = start_of_part(chunk, own + 1, strips);
            if (first == end) continue;
            if (first > start.row && !has_reached(chunk, first)) return;
            for (int64_t row = first; row < end; row += step_rows) {
                const step_needs& needs = steps_.data()[start.step + (row - start.row) / step_rows];
                if (needs.chunks > met.chunks && !has_reached(needs.chunks - 1, start_of(needs.chunks).row))
                    return;
                if (needs.row > met.row && !has_reached(chunk - 1, needs.row)) return;
                met = {larger(met.row, needs.row), larger(met.chunks, needs.chunks)};
                work(row, smaller(row + step_rows, end));
                state.reached_by(own).store(smaller(row + step_rows, end), std::memory_order_release);
            }
            met.row = end;
        }
    }

    std::vector<chunk_start> starts_{{0, 0}};  ///< and the end of the last chunk
    std::vector<step_needs> steps_;
    int64_t useful_threads_ = 1;
};

}  // namespace weft::detail::kokkos
