#pragma once

#include <weft/detail/graph/bound.hpp>
#include <weft/detail/graph/statement.hpp>
#include <weft/detail/graph/walk.hpp>
#include <weft/detail/memory/thread_faults.hpp>

#include <array>

namespace weft::detail {

/// A thread's bad indices, as kernels meet them.
template <class B>
struct fault_log : thread_faults<B> {
    /// For a kernel that is about to run; empty if it neither checks an index nor is guarded.
    template <class Kernel>
    static fault_record slot_for(const Kernel& /*work*/) {
        auto& faults = thread_faults<B>::of_this_thread();
        return has_check<Kernel> || faults.guards() ? faults.record() : fault_record{};
    }

    /// Its address, on a back end that has those.
    template <class Kernel>
    static void* record_for(const Kernel& work) {
        return slot_for(work).address();
    }

    /// Lets the results of a kernel that has been queued carry any error that may spoil them.
    template <class Kernel>
    static void mark_results(const Kernel& work) {
        if (!fault_journal<B>::has_doubts()) return;
        std::array<const buffer*, kernel_total<count_of_kind<node_kind::load>, Kernel>> touched{};
        std::array<const buffer*, kernel_total<count_of_kind<node_kind::write>, Kernel>> written{};
        storage_lists ends{touched.data(), written.data()};
        visit<node_kind::load, node_kind::write>(work, list_storage{ends});
        auto& faults = thread_faults<B>::of_this_thread();
        faults.pass_on({touched.data(), ends.touched}, {written.data(), ends.written},
                       has_check<Kernel> || faults.guards());
    }

private:
    struct storage_lists {
        const buffer** touched;
        const buffer** written;
    };

    /// It is no lambda, so that kernels share the code for the parts that they have in common.
    struct list_storage {
        storage_lists& ends;

        template <class Node>
        void operator()(const Node& visited) const {
            if constexpr (node_of<Node, node_kind::write>) {
                *ends.written++ = target_of(visited).op.storage;
            } else {
                *ends.touched++ = visited.op.storage;
            }
        }
    };
};

}  // namespace weft::detail
