#pragma once

#include <weft/backends/kokkos/runtime.hpp>

#if defined(KOKKOS_ENABLE_CUDA)

#include <weft/backends/kokkos/cuda/errors.hpp>

#include <mutex>
#include <optional>

namespace weft::detail::kokkos {

/// A lock on queuing work. Taking it makes the calling thread's stream wait for all of weft's work on other
/// streams. The streams then act as one in-order queue, which the pool and the arrival counters rely on.
class cuda_turn {
public:
    cuda_turn() : instance_((require_own_gpu(), instance_of_this_thread<Kokkos::Cuda>())) {
        throw_earlier_error();
        // Thrust and cuBLAS use the thread's current device, which need not be Kokkos's.
        check_cuda(cudaSetDevice(instance_.cuda_device()));
        if (last_stream_ == stream()) return;
        if (handover_ == nullptr)
            with_room([] { check_cuda(cudaEventCreateWithFlags(&handover_, cudaEventDisableTiming)); });
        if (last_stream_) check_cuda(cudaEventRecord(handover_, *last_stream_));
        check_cuda(cudaStreamWaitEvent(stream(), handover_));
        last_stream_ = stream();
    }

    [[nodiscard]] const Kokkos::Cuda& instance() const { return instance_; }
    [[nodiscard]] cudaStream_t stream() const { return instance_.cuda_stream(); }

    /// After this, the stream may be destroyed. Recording the event fails only on a failed device, which the
    /// next wait reports.
    static void leave(cudaStream_t stream) noexcept {
        if (kokkos_owner.is_an_ancestor()) return;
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
