#pragma once

#include <weft/backends/kokkos/runtime.hpp>

#if defined(KOKKOS_ENABLE_CUDA)

#include <weft/detail/runtime/memory/pool.hpp>

#include <cstddef>

// Turning CUDA's errors into weft's.

namespace weft::detail::kokkos {

/// Kokkos's own copies and fences abort the program on a device error; this throws.
inline void check_cuda(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // or the program's next check would find this error again
    if (status == cudaErrorMemoryAllocation) throw memory_error("cuda: out of memory");
    throw backend_error(text("cuda: ", cudaGetErrorString(status)));
}

inline void require_own_gpu() {
    require_running();
    if (!kokkos_owner.is_an_ancestor()) return;
    throw backend_error(
        "cuda: Kokkos was started before a fork, and a child cannot use its GPU. Fork before the first "
        "evaluation, or use backend::cpu");
}

/// Throws an error that is already pending on this thread. Launches are checked with cudaGetLastError(), and
/// Kokkos and CUB clear it, so such an error would be lost or be mistaken for weft's.
inline void throw_earlier_error() {
    const cudaError_t earlier = cudaGetLastError();
    if (earlier == cudaSuccess || earlier == cudaErrorNotReady) return;
    throw backend_error(text("cuda: an earlier call failed: ", cudaGetErrorString(earlier), " (",
                             cudaGetErrorName(earlier),
                             "). If the program has dealt with that, clear it with cudaGetLastError()"));
}

/// CUDA allocates memory of its own, as when a kernel first runs. If `call` runs out of memory, the pools
/// release their idle blocks and it is retried, so a call that fails must have changed nothing.
template <class Call>
auto with_room(const Call& call) {
    try {
        return call();
    } catch (const memory_error&) {
        release_idle_blocks();
    }
    return call();
}

/// For a library that does not say whether it failed for lack of memory.
inline bool is_nearly_full() {
    constexpr std::size_t ample_bytes = std::size_t{256} << 20;
    std::size_t free_bytes = 0;
    std::size_t all_bytes = 0;
    check_cuda(cudaMemGetInfo(&free_bytes, &all_bytes));
    return free_bytes < ample_bytes;
}

}  // namespace weft::detail::kokkos

#endif
