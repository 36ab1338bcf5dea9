#pragma once

#include <weft/backends/kokkos/cpu/engine.hpp>
#include <weft/backends/opencl/launcher.hpp>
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

/// While it lives, the operands of a kernel's stages are the host's views of their buffers.
class mapped_operands {
public:
    explicit mapped_operands(std::span<const slab_stage> stages) : memory_(buffers_of(stages)) {
        for (const slab_stage& stage : stages) {
            for (operand& each : stage.work->operands) {
                if (each.is_load()) own_.emplace_back(&each, each.storage);
            }
        }
        for (const auto& [each, storage] : own_) each->storage = memory_.on_host(storage);
    }
    mapped_operands(const mapped_operands&) = delete;
    mapped_operands& operator=(const mapped_operands&) = delete;
    ~mapped_operands() {
        for (const auto& [each, storage] : own_) each->storage = storage;
    }

private:
    std::vector<std::pair<operand*, const buffer*>> own_;
    mapping memory_;
};

/// Stages that would each be faster in a different place stay apart.
inline bool shares_rows(std::span<const slab_stage> stages) {
    const auto is_offloaded = [](const slab_stage& stage) { return offloads(verdict_on(*stage.work)); };
    if (!is_offloaded(stages.back()))
        return std::none_of(stages.begin(), stages.end(), is_offloaded) &&
               opencl::program_launcher::shares_rows(stages);
    const auto may_follow = [](const slab_stage& stage) { return !stage.work->type->is_approximate; };
    return std::all_of(stages.begin(), stages.end(), may_follow) && can_map(buffers_of(stages)) &&
           kokkos::cpu_shares_rows(stages);
}

using cpu_launch = void (*)(std::span<const slab_stage>);

/// Returns the first bad index.
template <class B>
index_fault run_mapped(std::span<const slab_stage> stages, cpu_launch launch_on_cpu) {
    const counted_offload<B> counted;
    const mapped_operands on_host(stages);
    launch_on_cpu(stages);
    return fault_log<backend::cpu>::of_this_thread().take();
}

/// A replay's bad index lies on the device, where it stops the later updates.
template <class B>
void record_offload(recorder& taker, std::span<const slab_stage> given, cpu_launch launch_on_cpu) {
    const fault_record slot = fault_log<B>::slot_for(given);
    const buffer* const faults = slot.page != nullptr ? &taker.faults() : nullptr;
    taker.add([stages = taker.lasting(given), launch_on_cpu, faults, guards = slot.guards] {
        const auto has_failed = [&] {
            index_fault earlier;
            engine<B>::download(&earlier, *faults, 0, sizeof earlier);
            return earlier.found != 0;
        };
        if (guards && has_failed()) return;
        const index_fault own = run_mapped<B>(stages(), launch_on_cpu);
        if (own.found != 0 && faults != nullptr && !has_failed())
            engine<B>::upload(*faults, &own, sizeof own);
    });
}

/// Runs a whole kernel with a sparse product on `cpu`, if the policy says so.
template <class B>
bool ran_on_cpu(std::span<const slab_stage> stages, cpu_launch launch_on_cpu) {
    if (!offloads(verdict_on(*stages.back().work))) return false;
    auto& faults = fault_log<B>::of_this_thread();
    if (recorder* const taker = recorder_for<B>()) {
        record_offload<B>(*taker, stages, launch_on_cpu);
    } else if (!faults.is_stopped()) {
        faults.hold(run_mapped<B>(stages, launch_on_cpu));
    }
    return true;
}

}  // namespace weft::detail::offload
