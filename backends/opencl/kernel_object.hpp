#pragma once

#include <weft/backends/opencl/device.hpp>
#include <weft/detail/core/backend.hpp>
#include <weft/detail/runtime/memory/buffer.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace weft::detail::opencl {

/// A driver may give a released buffer's handle to a new one. Together with this count, a handle from the
/// pool stands for one buffer.
inline std::atomic<std::uintptr_t> pool_releases{0};

/// One entry point of a program. It keeps its arguments between launches, so the driver is told only of those
/// that change. The `pass` functions give them in order, after `start`.
class kernel_object {
public:
    kernel_object(const device& target, cl::Kernel entry)
        : target_(target), entry_(std::move(entry)), held_(entry_.getInfo<CL_KERNEL_NUM_ARGS>()) {}

    void start() { next_ = 0; }

    void pass_bytes(std::span<const std::byte> value) {
        if (!holds(value)) set(value, value);
        ++next_;
    }

    template <class T>
    void pass(const T& value) {
        pass_bytes(bytes_of(value));
    }

    void pass_pooled(void* handle) {
        const std::array identity{reinterpret_cast<std::uintptr_t>(handle), pool_releases.load()};
        if (!holds(bytes_of(identity))) set(bytes_of(argument_for(handle)), bytes_of(identity));
        ++next_;
    }

    /// weft does not see such a buffer released, so an equal handle proves nothing.
    void pass_unpooled(void* handle) {
        set(bytes_of(argument_for(handle)), {});
        if (active_recorder != nullptr) active_recorder->kept.add(cl::Buffer(argument_for(handle), true));
        ++next_;
    }

    void pass_array(const buffer& storage) {
        storage.is_pooled() ? pass_pooled(storage.handle()) : pass_unpooled(storage.handle());
    }

    void enqueue(int64_t teams, int64_t threads) const {
        if (recorder* const taker = recorder_for<backend::opencl>())
            return taker->add([prepared = *this, teams, threads] { prepared.enqueue(teams, threads); });
        const auto local = static_cast<std::size_t>(threads);
        const std::size_t global = static_cast<std::size_t>(teams) * local;
        const cl_int status = clEnqueueNDRangeKernel(target_.turn().queue, entry_(), 1, nullptr, &global,
                                                     &local, 0, nullptr, nullptr);
        // A kernel that takes many registers may have a lower limit than its device.
        if (status == CL_INVALID_WORK_GROUP_SIZE ||
            (status == CL_OUT_OF_RESOURCES &&
             entry_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(target_.id) < local)) {
            throw backend_error(text("opencl: ", target_.facts.name,
                                     " cannot run this kernel in work-groups of ", threads,
                                     ". Cut the expression with staged(), or set WEFT_OPENCL_KERNELS=cpu"));
        }
        check(status, "launching a kernel");
    }

private:
    template <class T>
    static std::span<const std::byte> bytes_of(const T& value) {
        return std::as_bytes(std::span(&value, 1));
    }

    [[nodiscard]] cl_mem argument_for(void* handle) const {
        return handle == nullptr ? target_.placeholder() : target_.own(handle);
    }

    [[nodiscard]] bool holds(std::span<const std::byte> identity) const {
        const std::vector<std::byte>& held = held_.at(next_);
        return held.size() == identity.size() && std::memcmp(held.data(), identity.data(), held.size()) == 0;
    }

    void set(std::span<const std::byte> value, std::span<const std::byte> identity) {
        std::vector<std::byte>& held = held_.at(next_);
        held.clear();  // after a failure, the argument is unknown
        check(entry_.setArg(next_, value.size(), value.data()), "setting a kernel's arguments");
        held.assign(identity.begin(), identity.end());
    }

    const device& target_;
    cl::Kernel entry_;
    std::vector<std::vector<std::byte>> held_;  ///< what identifies each argument; empty if nothing does
    cl_uint next_ = 0;
};

}  // namespace weft::detail::opencl
