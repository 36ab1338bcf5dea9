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

#if WEFT_DEFINITIONS

/// Hands out blocks in runs that shrink as the work does. Long runs keep neighbouring rows, and the operands
/// that they share, in one core's cache; the short ones at the end even out the threads.
/// Where there are no more blocks than threads, each takes that of its own number, which its cache may still hold.
class block_queue {
public:
    block_queue(int64_t count, block_function run_block) : count_(count), run_block_(run_block) {}

    void drain(int worker, int workers) {
        [[maybe_unused]] const keeping_subnormals scope;
        if (count_ > workers) {
            take_runs(workers);
        } else if (worker < count_) {
            run(worker);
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
    void take_runs(int workers) {
        int64_t first = next_.load(std::memory_order_relaxed);
        while (first < count_) {
            const int64_t last = first + divide_up(count_ - first, 4 * workers);
            if (!next_.compare_exchange_weak(first, last, std::memory_order_relaxed)) continue;
            for (; first < last; ++first) run(first);
        }
    }

    void run(int64_t block) {
        try {
            run_block_(block);
        } catch (...) {
            if (!failed_.exchange(true)) failure_ = std::current_exception();
        }
    }

    std::atomic<bool> failed_{false};
    std::exception_ptr failure_;
    int64_t count_;
    block_function run_block_;
    std::atomic<int64_t> next_{0};
    std::atomic<nanoseconds::rep> work_{0};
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

WEFT_OUT_OF_LINE void launch_blocks(std::string_view name, int64_t count, block_function run_block,
                                    block_threads wanted) {
    require_no_recording(unrecordable::size_from_data);  // all other work is recorded before it gets here
    require_running();
    block_queue queue(count, run_block);
    const int available =
        count > 1 && wanted != block_threads::one && may_start_threads() ? worker_count() : 1;
    const bool is_limited = available > 1 && wanted == block_threads::limited && count < blocks_of_long_work;
    const nanoseconds start = is_limited ? wall_time() : nanoseconds::zero();
    const int threads = is_limited ? host_thread_limit.threads_from(available, start) : available;
    if (threads == 1) {
        const shown_to_tools kernel(name);
        queue.drain(0, 1);
    } else {
        drain_in_parallel(name, queue, threads, available);
        if (is_limited) host_thread_limit.record(threads, queue.work(), start, wall_time());
    }
    queue.throw_if_failed();
}

#endif

}  // namespace weft::detail::kokkos
