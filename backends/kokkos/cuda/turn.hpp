#pragma once

#include <weft/backends/kokkos/runtime.hpp>

#if defined(KOKKOS_ENABLE_CUDA)

#include <weft/backends/kokkos/cuda/errors.hpp>
#include <weft/detail/core/backend.hpp>
#include <weft/detail/runtime/memory/recorder.hpp>

#include <mutex>
#include <optional>

namespace weft::detail {

/// A `skeleton` is one launch, of a kernel that starts with `await_earlier_launch`.
enum class queued_work { any, skeleton };

/// Takes what a turn queues, in place of the device: see graph.hpp.
class launch_capture {
public:
    [[nodiscard]] virtual const Kokkos::Cuda& instance() const = 0;
    virtual void begin() = 0;
    virtual void end(queued_work kind) noexcept = 0;

protected:
    ~launch_capture() = default;
};

}  // namespace weft::detail

namespace weft::detail::kokkos {

/// An instance has scratch memory of its own.
inline Kokkos::Cuda instance_on(std::string_view operation, cudaStream_t stream) {
    require_own_gpu();
    throw_earlier_error();
    return with_room([&] {
        try {
            return Kokkos::Cuda(stream);
        } catch (const std::exception& refusal) {
            cudaGetLastError();
            if (is_nearly_full()) throw memory_error(text(operation, ": the GPU is out of memory"));
            throw backend_error(text(operation, ": ", refusal.what()));
        }
    });
}

/// A lock on queuing work. Taking it makes the calling thread's stream wait for all of weft's work on other
/// streams. The streams then act as one in-order queue, which the pool and the arrival counters rely on.
class cuda_turn {
public:
    explicit cuda_turn(queued_work kind = queued_work::any)
        : kind_(kind),
          capture_((require_own_gpu(),
                    recorder_for<backend::cuda>() != nullptr ? active_recorder->capture : nullptr)),
          instance_(capture_ != nullptr ? capture_->instance() : instance_of_this_thread<Kokkos::Cuda>()) {
        throw_earlier_error();
        // CUB and cuBLAS use the thread's current device, which need not be Kokkos's.
        check_cuda(cudaSetDevice(instance_.cuda_device()));
        if (capture_ != nullptr) capture_->begin();
        if (capture_ != nullptr || last_stream_ == stream()) return;
        if (handover_ == nullptr)
            with_room([] { check_cuda(cudaEventCreateWithFlags(&handover_, cudaEventDisableTiming)); });
        if (last_stream_) check_cuda(cudaEventRecord(handover_, *last_stream_));
        check_cuda(cudaStreamWaitEvent(stream(), handover_));
        last_stream_ = stream();
    }

    ~cuda_turn() {
        if (capture_ != nullptr) capture_->end(kind_);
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

    queued_work kind_;
    launch_capture* capture_;
    Kokkos::Cuda instance_;
    std::scoped_lock<std::mutex> lock_{mutex_};
};

}  // namespace weft::detail::kokkos

#endif
