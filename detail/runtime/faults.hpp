#pragma once

#include <weft/detail/kernel/record.hpp>
#include <weft/detail/runtime/memory/thread_faults.hpp>
#include <weft/detail/runtime/slab_stage.hpp>

namespace weft::detail {

/// A thread's bad indices, as kernels meet them.
template <class B>
struct fault_log : thread_faults<B> {
    /// For a kernel that is about to run; empty if it neither checks an index nor is guarded.
    static fault_record slot_for(const kernel& work) {
        auto& faults = thread_faults<B>::of_this_thread();
        return work.type->checks_indices || faults.guards() ? faults.record() : fault_record{};
    }

    /// For the stages of one launch.
    static fault_record slot_for(std::span<const slab_stage> stages) {
        fault_record faults{};
        for (const slab_stage& stage : stages) {
            if (faults.page == nullptr) faults = slot_for(*stage.work);
        }
        return faults;
    }

    /// Its address, on a back end that has those.
    static index_fault* record_for(const kernel& work) { return slot_for(work).address(); }
};

}  // namespace weft::detail
