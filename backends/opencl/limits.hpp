#pragma once

#include <weft/backends/opencl/contexts.hpp>
#include <weft/detail/schedule/kernel.hpp>

// Telling, before a `fuse` writes anything, whether the device may refuse one of its later statements.

namespace weft::detail::opencl {

struct count_of_doubles {
    template <class Node>
    static constexpr int of = one_of<typename Node::value_type, double, std::complex<double>>;
};

inline bool is_of_context(const buffer& storage, const device& target) {
    if (storage.handle() == nullptr || (storage.is_pooled() && !storage.is_outdated())) return true;
    return memory_info<cl_context>(static_cast<cl_mem>(storage.handle()), CL_MEM_CONTEXT) == target.context();
}

/// It errs towards false.
template <class Statement>
bool is_within_limits(const Statement& work) {
    const device& target = current_device();
    // Statements that share a kernel add up their arrays, so each is allowed a part.
    constexpr int64_t arrays = kernel_total<count_of_kind<node_kind::load>, Statement>;
    bool suits = 8 * arrays * int64_t{sizeof(cl_mem)} <= target.facts.argument_bytes &&
                 (target.facts.doubles || kernel_total<count_of_doubles, Statement> == 0) &&
                 (!has_scatter<Statement> || target.facts.atomics_64);
    visit<node_kind::load>(
        work, [&](const auto& array) { suits = suits && is_of_context(*array.op.storage, target); });
    return suits;
}

}  // namespace weft::detail::opencl
