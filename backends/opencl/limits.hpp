#pragma once

#include <weft/backends/opencl/contexts.hpp>
#include <weft/detail/kernel/record.hpp>

// Telling, before a `fuse` writes anything, whether the device may refuse one of its later statements.

namespace weft::detail::opencl {

inline bool is_of_context(const buffer& storage, const device& target) {
    if (storage.handle() == nullptr || (storage.is_pooled() && !storage.is_outdated())) return true;
    return memory_info<cl_context>(static_cast<cl_mem>(storage.handle()), CL_MEM_CONTEXT) == target.context();
}

/// It errs towards false.
inline bool is_within_limits(const kernel& work) {
    const device& target = current_device();
    // Statements that share a kernel add up their arrays, so each is allowed a part.
    bool suits = 8 * std::ssize(work.operands) * int64_t{sizeof(cl_mem)} <= target.facts.argument_bytes &&
                 (target.facts.doubles || !work.type->uses_doubles) &&
                 (!work.type->scatters || target.facts.atomics_64);
    for (const operand& each : work.operands)
        suits = suits && (!each.is_load() || is_of_context(*each.storage, target));
    return suits;
}

}  // namespace weft::detail::opencl
