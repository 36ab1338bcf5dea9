#pragma once

#include <weft/backends/kokkos/runtime.hpp>
#include <weft/detail/core/integer.hpp>

#include <atomic>
#include <exception>

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace weft::detail::kokkos {

/// A borrowed callable, so that Kokkos's launch is compiled once and not once for each expression.
class block_function {
public:
    template <class F>
    explicit block_function(const F& f)
        : callable_(&f),
          call_([](const void* callable, int64_t block) { (*static_cast<const F*>(callable))(block); }) {}

    void operator()(int64_t block) const { call_(callable_, block); }

private:
    const void* callable_;
    void (*call_)(const void*, int64_t);
};

/// Hands out blocks in runs that shrink as the work does. Long runs keep neighbouring rows, and the operands
/// that they share, in one core's cache; the short ones at the end even out the threads.
class block_queue {
public:
    block_queue(int64_t count, block_function run_block) : count_(count), run_block_(run_block) {}

    void drain(int workers) {
        int64_t first = next_.load(std::memory_order_relaxed);
        while (first < count_) {
            const int64_t last = first + divide_up(count_ - first, 4 * workers);
            if (!next_.compare_exchange_weak(first, last, std::memory_order_relaxed)) continue;
            for (; first < last; ++first) run(first);
        }
    }

    /// A block may fail to allocate its scratch, and an exception must not leave a parallel region.
    void throw_if_failed() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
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
};

/// Distributions package Kokkos without threads. OpenMP then supplies them, if the program has it.
inline void drain_with_own_threads(block_queue& queue) {
#if defined(_OPENMP)
#pragma omp parallel
    queue.drain(omp_get_num_threads());
#else
    queue.drain(1);
#endif
}

/// Each worker drains the queue, or has OpenMP's threads do so.
template <class Space>
void launch_workers(std::string_view name, int workers, block_queue& queue, bool with_own_threads = false) {
    using range = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>;
    Kokkos::parallel_for(
        std::string(name), range(instance_of_this_thread<Space>(), 0, workers),
        [&](int /*worker*/) { with_own_threads ? drain_with_own_threads(queue) : queue.drain(workers); });
}

/// The threads that `run_blocks` has.
inline int worker_count() {
    require_running();
#if defined(_OPENMP)
    if constexpr (host_is_serial) return omp_get_max_threads();
#endif
    return instance_of_this_thread<Kokkos::DefaultHostExecutionSpace>().concurrency();
}

[[gnu::noinline]] inline void launch_blocks(std::string_view name, int64_t count, block_function run_block,
                                            bool in_order) {
    using host = Kokkos::DefaultHostExecutionSpace;
    block_queue queue(count, run_block);
    if (count <= 1 || in_order) {
        launch_workers<one_thread>(name, 1, queue);
    } else if constexpr (host_is_serial) {
        launch_workers<host>(name, 1, queue, true);
    } else {
        launch_workers<host>(name, worker_count(), queue);
    }
    queue.throw_if_failed();
}

/// Runs blocks 0 to count - 1 in one Kokkos launch. A launch takes longer than a small array's work, so one
/// block is simply called.
[[gnu::always_inline]] inline void run_blocks_inline(std::string_view name, int64_t count,
                                                     block_function run_block, bool in_order = false) {
    require_running();
    if (count != 1) return launch_blocks(name, count, run_block, in_order);
    const shown_to_tools kernel(name);
    run_block(0);
}

/// The same behind a call, for work that is not worth compiling a second time, into its caller.
[[gnu::noinline]] inline void run_blocks(std::string_view name, int64_t count, block_function run_block) {
    run_blocks_inline(name, count, run_block);
}

}  // namespace weft::detail::kokkos
