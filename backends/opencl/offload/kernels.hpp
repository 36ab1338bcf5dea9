#pragma once

#include <weft/backends/kokkos/cpu/engine.hpp>
#include <weft/backends/opencl/offload/policy.hpp>
#include <weft/detail/kernel/describe.hpp>
#include <weft/detail/runtime/faults.hpp>

// This folder is the one bridge between two back ends: it runs work of `opencl` on the kernels of `cpu`.

namespace weft::detail::offload {

/// Counts what runs in its lifetime as one offload of B, and as nothing on `cpu`.
template <class B>
class counted_offload {
public:
    counted_offload() { ++counters<B>().offloads; }
    counted_offload(const counted_offload&) = delete;
    counted_offload& operator=(const counted_offload&) = delete;
    ~counted_offload() { counters<backend::cpu>() = before_; }

private:
    statistics before_ = counters<backend::cpu>();
};

/// While it lives, a kernel's operands are the host's views of its buffers.
class mapped_operands {
public:
    explicit mapped_operands(kernel& work)
        : work_(work), own_(work.operands.begin(), work.operands.end()), memory_(buffers_of(work)) {
        for (operand& each : work.operands) {
            if (each.is_load()) each.storage = memory_.on_host(each.storage);
        }
    }
    mapped_operands(const mapped_operands&) = delete;
    mapped_operands& operator=(const mapped_operands&) = delete;
    ~mapped_operands() { std::copy(own_.begin(), own_.end(), work_.operands.begin()); }

private:
    kernel& work_;
    std::vector<operand> own_;
    mapping memory_;
};

/// Runs a whole kernel with a sparse product on `cpu`, if the policy says so.
template <class B>
bool ran_on_cpu(kernel& work, function_ref<void()> launch_on_cpu) {
    if (!offloads(verdict_on(work))) return false;
    if (fault_log<B>::of_this_thread().is_stopped()) return true;

    const counted_offload<B> counted;
    {
        const mapped_operands on_host(work);
        launch_on_cpu();
    }
    fault_log<B>::of_this_thread().hold(fault_log<backend::cpu>::of_this_thread().take());
    return true;
}

}  // namespace weft::detail::offload
