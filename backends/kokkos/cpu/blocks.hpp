#pragma once

#include <weft/backends/kokkos/runtime.hpp>
#include <weft/detail/core/integer.hpp>

#include <atomic>
#include <type_traits>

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

/// Runs blocks 0 to count - 1 in one Kokkos launch, each on whichever thread is free.
inline void run_blocks(const char* name, int64_t count, block_function run_block) {
    require_running();
    std::atomic<int64_t> next_block{0};
    const auto take_blocks = [&](int /*worker*/) {
        for (int64_t block = 0; (block = next_block.fetch_add(1, std::memory_order_relaxed)) < count;)
            run_block(block);
    };

    using host = Kokkos::DefaultHostExecutionSpace;
    const int workers = count <= 1 ? 1 : host().concurrency();
    if (workers > 1) {
        Kokkos::parallel_for(name, Kokkos::RangePolicy<host, Kokkos::IndexType<int>>(0, workers),
                             take_blocks);
        return;
    }
    Kokkos::parallel_for(name, Kokkos::RangePolicy<one_thread, Kokkos::IndexType<int>>(0, 1),
                         [&](int worker) {
#if defined(_OPENMP)
                             // Distributions package Kokkos without threads. OpenMP then supplies them.
                             if (count > 1 && std::is_same_v<host, one_thread>) {
#pragma omp parallel
                                 take_blocks(worker);
                                 return;
                             }
#endif
                             take_blocks(worker);
                         });
}

}  // namespace weft::detail::kokkos
