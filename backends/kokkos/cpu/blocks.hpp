#pragma once

#include <weft/backends/kokkos/runtime.hpp>
#include <weft/detail/core/integer.hpp>

#include <atomic>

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
            for (; first < last; ++first) run_block_(first);
        }
    }

private:
    int64_t count_;
    block_function run_block_;
    std::atomic<int64_t> next_{0};
};

template <class Space, class Work>
void launch_workers(const char* name, int workers, const Work& work) {
    Kokkos::parallel_for(name, Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>(0, workers),
                         [&](int /*worker*/) { work(); });
}

/// Distributions package Kokkos without threads. OpenMP then supplies them, if the program has it.
inline void drain_with_own_threads(block_queue& queue) {
#if defined(_OPENMP)
#pragma omp parallel
    queue.drain(omp_get_num_threads());
#else
    queue.drain(1);
#endif
}

/// Runs blocks 0 to count - 1 in one Kokkos launch.
inline void run_blocks(const char* name, int64_t count, block_function run_block) {
    using host = Kokkos::DefaultHostExecutionSpace;
    require_running();
    block_queue queue(count, run_block);
    if (count <= 1) {
        launch_workers<one_thread>(name, 1, [&] { queue.drain(1); });
    } else if constexpr (host_is_serial) {
        launch_workers<host>(name, 1, [&] { drain_with_own_threads(queue); });
    } else {
        const int workers = host().concurrency();
        launch_workers<host>(name, workers, [&] { queue.drain(workers); });
    }
}

}  // namespace weft::detail::kokkos
