#pragma once

#include <weft/backends/opencl/device_list.hpp>
#include <weft/backends/opencl/memory_info.hpp>
#include <weft/detail/core/team.hpp>

#include <array>
#include <mutex>
#include <shared_mutex>
#include <utility>

namespace weft::detail::opencl {

inline bool has_room_for_teams(const opencl_device& facts, int64_t local_bytes) {
    return facts.work_group_size >= team_size && facts.local_memory_bytes >= local_bytes;
}

/// Access to a queue, for as long as this lives.
template <class Lock>
struct queue_turn {
    Lock lock;
    cl_command_queue queue;
};

/// A device in one context, with the in-order queue that all work goes to.
class device {
public:
    const opencl_device facts;
    const cl::Device id;
    const cl::Context context;
    const bool prefers_solo;  ///< kernels in which each work-item takes a stretch of memory alone
    /// What a kernel gets for a buffer that is empty or absent. Rusticl loads from a null one despite a
    /// guard.
    const cl::Buffer placeholder = make_placeholder();
    /// An allocation waits for this one, and so not for the work that is queued.
    const cl::CommandQueue allocation_queue{context, id};

    device(opencl_device chosen, cl::Context owner, cl::CommandQueue queue)
        : facts(std::move(chosen)),
          id(facts.id, true),
          context(std::move(owner)),
          prefers_solo(environment_choice("WEFT_OPENCL_KERNELS", {"cpu", "gpu"})
                           .value_or(facts.kind == opencl_device_kind::cpu ? "cpu" : "gpu") == "cpu"),
          first_queue_(std::move(queue)),
          queue_(first_queue_) {}

    [[nodiscard]] queue_turn<std::shared_lock<std::shared_mutex>> turn() const {
        const std::scoped_lock in_line(turnstile_);
        return {std::shared_lock(mutex_), queue_()};
    }

    /// Keeps other threads' commands out, since none may touch a buffer that is mapped.
    [[nodiscard]] queue_turn<std::unique_lock<std::shared_mutex>> sole_turn() const {
        const std::scoped_lock in_line(turnstile_);
        return {std::unique_lock(mutex_), queue_()};
    }

    /// Takes no turn, so a thread that holds the sole one may call it.
    void finish() const { clFinish(queue_()); }

    void replace_queue(cl::CommandQueue queue) { queue_ = std::move(queue); }
    void restore_queue() { queue_ = first_queue_; }

    /// Drivers differ in what they make of another context's memory, and some crash.
    cl_mem own(void* handle) const {
        auto* const memory = static_cast<cl_mem>(handle);
        if (memory == nullptr || memory_info<cl_context>(memory, CL_MEM_CONTEXT) == context()) return memory;
        throw backend_error(
            text("opencl: an array belongs to another context than the one in use, on ", facts.name,
                 ". Go back to its device, or copy it with to<backend::cpu> before a change"));
    }

    void require_doubles() const {
        if (facts.doubles) return;
        throw backend_error(
            text("opencl: ", facts.name,
                 " has no doubles (cl_khr_fp64). Use float, or another device. Integers give doubles under "
                 "mean and sqrt and with a real scalar, so cast<float> them first"));
    }

    void require_atomics_64() const {
        if (facts.atomics_64) return;
        throw backend_error(text("opencl: ", facts.name,
                                 " has no 64-bit atomics (cl_khr_int64_base_atomics), which scatter-adds and "
                                 "sparse-by-sparse products need. Use 32-bit types, or another device"));
    }

private:
    [[nodiscard]] cl::Buffer make_placeholder() const {
        std::array<cl_long, 32> zeros{};
        cl_int status = CL_SUCCESS;
        cl::Buffer made(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros.data(),
                        &status);
        check_allocation(status, "opening the device");
        return made;
    }

    cl::CommandQueue first_queue_;
    cl::CommandQueue queue_;
    mutable std::mutex turnstile_;  ///< without it, a stream of shared turns keeps a sole one waiting
    mutable std::shared_mutex mutex_;
};

}  // namespace weft::detail::opencl
