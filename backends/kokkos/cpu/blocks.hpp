#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/runtime.hpp>
#include <weft/detail/core/function_ref.hpp>
#include <weft/detail/core/strict_math.hpp>
#include <weft/detail/runtime/memory/recorder.hpp>

#if WEFT_DEFINITIONS
#include <weft/backends/kokkos/cpu/thread_limit.hpp>
#include <weft/backends/kokkos/cpu/work_timer.hpp>
#include <weft/backends/kokkos/kernel/streaming.hpp>

#include <array>
#include <atomic>
#include <exception>

#if defined(_OPENMP)
#include <omp.h>
#endif
#endif

// Running numbered blocks of work on the host's threads.

namespace weft::detail::kokkos {

using block_function = function_ref<void(int64_t block)>;

enum class block_threads { one, limited, all };

/// The threads that a launch has at most. Work may be divided by this: it does not follow the load.
int worker_count();

void launch_blocks(std::string_view name, int64_t count, block_function run_block, block_threads wanted);

/// Runs blocks 0 to count - 1 in one launch.
inline void run_blocks(std::string_view name, int64_t count, block_function run_block) {
    launch_blocks(name, count, run_block, block_threads::limited);
}

/// It must not throw.
using team_function = function_ref<void(int worker, int workers)>;

/// Runs `work` once on each of up to `most` threads.
void run_team(std::string_view name, int64_t most, team_function work);

#if WEFT_DEFINITIONS

/// Gives each thread a range of the blocks, the same at each launch, so that it finds its part of an array in
/// its own caches. It then helps with the others' ranges. Blocks are taken in runs that shrink as a range
/// does, to even out the threads.
class block_queue {
public:
    // NOLINTBEGIN(*-member-init): `divide_among` sets the ranges
    block_queue(int64_t count, const block_function& run_block) : count_(count), run_block_(&run_block) {}
    block_queue(int64_t most, const team_function& team) : count_(most), team_(&team) {}
    // NOLINTEND(*-member-init)

    [[nodiscard]] int64_t count() const { return count_; }

    void divide_among(int workers) {
        used_ = smaller(workers, most_block_ranges);
        for (int each = 0; each != used_; ++each) ranges_.begin()[each].next = end_of(each - 1);
    }

    /// There may be fewer workers than it was divided among.
    void drain(int worker, int workers) {
        [[maybe_unused]] const keeping_subnormals scope;
        if (team_ != nullptr) {
            if (worker < count_) (*team_)(worker, static_cast<int>(smaller<int64_t>(workers, count_)));
        } else if (count_ <= workers) {
            if (worker < count_) run(worker);
        } else {
            for (int turn = 0; turn != used_; ++turn) take_runs((worker + turn) % used_);
        }
        finish_streaming();
    }

    /// The same, for one of several threads whose work is added up.
    void drain_timed(int worker, int workers) {
        const work_timer timer;
        drain(worker, workers);
        work_.fetch_add(timer.worked().count(), std::memory_order_relaxed);
    }

    [[nodiscard]] nanoseconds work() const { return nanoseconds(work_.load(std::memory_order_relaxed)); }

    /// A block may fail to allocate its scratch, and an exception must not leave a parallel region.
    void throw_if_failed() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    /// Unlike a std::atomic, it costs nothing until it is used.
    struct alignas(2 * cache_line) range {
        int64_t next;
    };

    [[nodiscard]] int64_t end_of(int number) const { return count_ * (number + 1) / used_; }

    void take_runs(int number) {
        int64_t* const next = &ranges_.begin()[number].next;
        const int64_t end = end_of(number);
        for (int64_t first = __atomic_load_n(next, __ATOMIC_RELAXED); first < end;) {
            const int64_t last = first + divide_up(end - first, runs_in_range);
            if (!__atomic_compare_exchange_n(next, &first, last, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
                continue;
            for (; first < last; ++first) run(first);
        }
    }

    void run(int64_t block) {
        try {
            (*run_block_)(block);
        } catch (...) {
            if (!failed_.exchange(true)) failure_ = std::current_exception();
        }
    }

    std::atomic<bool> failed_{false};
    std::exception_ptr failure_;
    int64_t count_;
    const block_function* run_block_ = nullptr;
    const team_function* team_ = nullptr;
    int used_ = 0;
    std::atomic<nanoseconds::rep> work_{0};
    std::array<range, most_block_ranges> ranges_;
};

#if defined(_OPENMP) && !defined(KMP_VERSION_MAJOR)
/// In a forked child, GCC's OpenMP would wait for the parent's threads. Once they have ended, both processes
/// start new ones when they need them. LLVM's OpenMP sees to this itself.
inline const int openmp_fork_handler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif

WEFT_OUT_OF_LINE int worker_count() {
    require_running();
#if defined(_OPENMP)
    if constexpr (host_is_serial) return omp_get_max_threads();
#endif
    return instance_of_this_thread<Kokkos::DefaultHostExecutionSpace>().concurrency();
}

/// Inside a parallel region, only as Kokkos allows it: one level deep, where the program has asked for that.
inline bool may_start_threads() {
#if defined(_OPENMP)
    return omp_get_level() == 0 || (omp_get_level() == 1 && omp_get_max_active_levels() > 1);
#else
    return true;
#endif
}

inline void drain_in_parallel(std::string_view name, block_queue& queue, int threads, int available) {
    using host = Kokkos::DefaultHostExecutionSpace;
    if constexpr (!host_is_serial) {
        if (threads == available && !kokkos_owner.is_an_ancestor()) {
            using range = Kokkos::RangePolicy<host, Kokkos::IndexType<int>>;
            return Kokkos::parallel_for(std::string(name), range(instance_of_this_thread<host>(), 0, threads),
                                        [&](int worker) { queue.drain_timed(worker, threads); });
        }
    }
    // Distributions package Kokkos without threads, and one with threads always takes them all.
    const shown_to_tools kernel(name);
#if defined(_OPENMP)
#pragma omp parallel num_threads(threads)
    queue.drain_timed(omp_get_thread_num(), omp_get_num_threads());
#else
    queue.drain_timed(0, 1);
#endif
}

inline constinit thread_limit host_thread_limit;

inline void launch_queue(std::string_view name, block_queue& queue, block_threads wanted) {
    require_no_recording(unrecordable::size_from_data);  // all other work is recorded before it gets here
    require_running();
    const int64_t count = queue.count();
    const int available =
        count > 1 && wanted != block_threads::one && may_start_threads() ? worker_count() : 1;
    const bool is_limited = available > 1 && wanted == block_threads::limited && count < blocks_of_long_work;
    const nanoseconds start = is_limited ? wall_time() : nanoseconds::zero();
    const int threads = is_limited ? host_thread_limit.threads_from(available, start) : available;
    queue.divide_among(threads);
    if (threads == 1) {
        const shown_to_tools kernel(name);
        queue.drain(0, 1);
    } else {
        drain_in_parallel(name, queue, threads, available);
        if (is_limited) host_thread_limit.record(threads, queue.work(), start, wall_time());
    }
    queue.throw_if_failed();
}

WEFT_OUT_OF_LINE void launch_blocks(std::string_view name, int64_t count, block_function run_block,
                                    block_threads wanted) {
    block_queue queue(count, run_block);
    launch_queue(name, queue, wanted);
}

WEFT_OUT_OF_LINE void run_team(std::string_view name, int64_t most, team_function work) {
    block_queue queue(most, work);
    launch_queue(name, queue, block_threads::limited);
}

#endif

}  // namespace weft::detail::kokkos
