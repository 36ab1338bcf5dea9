#pragma once

#include <weft/backends/kokkos/runtime.hpp>

#if defined(KOKKOS_ENABLE_CUDA)

#include <mutex>
#include <optional>

namespace weft::detail::kokkos {

/// Kokkos's own copies and fences abort the program on a device error; this throws.
inline void check_cuda(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // or the program's next check would find this error again
    if (status == cudaErrorMemoryAllocation) throw memory_error("cuda: out of memory");
    throw backend_error(text("cuda: ", cudaGetErrorString(status)));
}

/// The right to queue work on the calling thread's stream, which first waits for all of weft's work on
/// others. The streams then act as the one in-order queue that the pool and the counters of arrivals rely on.
class cuda_turn {
public:
    cuda_turn() : instance_((require_running(), instance_of_this_thread<Kokkos::Cuda>())) {
        // A launch is checked through the thread's last error, so an older one would pass for this turn's.
        cudaGetLastError();
        // Thrust and cuBLAS use the thread's current device, which need not be Kokkos's.
        check_cuda(cudaSetDevice(instance_.cuda_device()));
        if (last_stream_ == stream()) return;
        if (handover_ == nullptr) check_cuda(cudaEventCreateWithFlags(&handover_, cudaEventDisableTiming));
        if (last_stream_) check_cuda(cudaEventRecord(handover_, *last_stream_));
        check_cuda(cudaStreamWaitEvent(stream(), handover_));
        last_stream_ = stream();
    }

    [[nodiscard]] const Kokkos::Cuda& instance() const { return instance_; }
    [[nodiscard]] cudaStream_t stream() const { return instance_.cuda_stream(); }

    /// After this, the stream may be destroyed. Only a failed device cannot record, and the next wait says
    /// so.
    static void leave(cudaStream_t stream) noexcept {
        const std::scoped_lock lock(mutex_);
        if (last_stream_ != stream) return;
        cudaEventRecord(handover_, stream);
        last_stream_.reset();
    }

private:
    static inline std::mutex mutex_;
    static inline std::optional<cudaStream_t> last_stream_;
    static inline cudaEvent_t handover_ = nullptr;

    Kokkos::Cuda instance_;
    std::scoped_lock<std::mutex> lock_{mutex_};
};

}  // namespace weft::detail::kokkos

#endif
