#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <vector>

// Running rows that depend on earlier rows on several threads, without changing their order in memory.
//
// The rows are cut into chunks, each of which starts with a row that needs nothing near it, as a plane of a
// grid does. Threads take the chunks in turn, and each follows the thread before it a step behind. A thread
// waits only for chunks that were taken before its own, so any number of threads will do.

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

    /// `work` gets the same ranges whatever the number of threads.
    void run(std::string_view name, row_function work) const {
        if (!is_parallel()) {
            const auto whole = [&](int64_t /*block*/) { work(0, starts_.back().row); };
            return run_blocks(name, 1, block_function(whole));
        }
        const auto threads = smaller<int64_t>(useful_threads_, worker_count());
        shared_state state(threads);
        run_blocks(name, threads, block_function([&](int64_t /*block*/) { take_chunks(state, work); }));
    }

private:
    static constexpr int64_t step_rows = 256;
    static constexpr int64_t least_chunk_rows = 3 * step_rows;
    static constexpr int64_t ample_chunk_rows = 16 * step_rows;
    /// The terms that a thread could have added while another's progress reaches it.
    static constexpr int64_t handover_terms = 128;
    static constexpr int spins_before_yielding = 1024;
    /// If no chunk advances for so long, a thread has lost its core.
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

    /// Chunks finish in order, so those under way are consecutive, and take `reached` round-robin.
    struct shared_state {
        explicit shared_state(int64_t threads) : reached(static_cast<std::size_t>(threads)) {}

        counter& reached_by(int64_t chunk) {
            return reached[static_cast<std::size_t>(chunk) % reached.size()];
        }

        [[nodiscard]] int64_t progress() const {
            int64_t total = 0;
            for (const counter& each : reached) total += each.value.load(std::memory_order_relaxed);
            return total;
        }

        std::vector<counter> reached;
        counter taken;
        counter finished;
        counter workers;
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
                const step_needs& needs = steps_.begin()[step];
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

    /// Returns what the counter then holds.
    static int64_t await(const shared_state& state, const counter& awaited, int64_t least,
                         bool& stood_still) {
        using clock = std::chrono::steady_clock;
        clock::time_point since;
        int64_t progress = -1;
        for (int spins = 0;;) {
            const int64_t seen = awaited.value.load(std::memory_order_acquire);
            if (seen >= least) return seen;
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
            stood_still |= clock::now() - since > longest_standstill;
        }
    }

    void take_chunks(shared_state& state, row_function work) const {
        ++state.workers.value;
        for (int64_t chunk = state.taken.value++; chunk < chunks(); chunk = state.taken.value++) {
            bool stood_still = false;
            step_needs met;
            int64_t row = start_of(chunk).row;
            for (int64_t step = start_of(chunk).step; step < start_of(chunk + 1).step; ++step) {
                const step_needs& needs = steps_.begin()[step];
                if (needs.chunks > met.chunks)
                    met.chunks = await(state, state.finished, needs.chunks, stood_still);
                if (needs.row > met.row)
                    met.row = await(state, state.reached_by(chunk - 1), needs.row, stood_still);
                const int64_t end = smaller(row + step_rows, start_of(chunk + 1).row);
                work(std::exchange(row, end), end);
                state.reached_by(chunk).value.store(end, std::memory_order_release);
            }
            await(state, state.finished, chunk, stood_still);
            state.finished.value.store(chunk + 1, std::memory_order_release);
            // Threads that lack cores would wait a time slice for every chunk, so all but one may leave.
            if (stood_still) {
                if (--state.workers.value > 0) return;
                ++state.workers.value;
            }
        }
    }

    std::vector<chunk_start> starts_{{0, 0}};  ///< and the end of the last chunk
    std::vector<step_needs> steps_;
    int64_t useful_threads_ = 1;
};

}  // namespace weft::detail::kokkos
