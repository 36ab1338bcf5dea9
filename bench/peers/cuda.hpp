#pragma once

#include <Kokkos_Core.hpp>

#include <memory>
#include <stdexcept>

#include "peers.hpp"

namespace bench {

inline void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// weft's stream, so that one wait covers both sides.
inline cudaStream_t stream() { return Kokkos::Cuda().cuda_stream(); }

inline std::shared_ptr<void> workspace(std::size_t bytes) {
    void* block = nullptr;
    check(cudaMalloc(&block, bytes));
    return {block, cudaFree};
}

}  // namespace bench
