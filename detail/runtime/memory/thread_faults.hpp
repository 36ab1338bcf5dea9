#pragma once

#include <weft/detail/core/backend.hpp>
#include <weft/detail/runtime/memory/buffer.hpp>
#include <weft/detail/runtime/memory/index_fault.hpp>

#include <utility>

namespace weft::detail {

/// The bad indices of one thread's evaluations. queued_faults.hpp defines it for the other back ends.
template <class B>
class thread_faults;

/// Here each kernel is done when its launch returns, and its bad index is thrown at once.
template <>
class thread_faults<backend::cpu> {
public:
    struct evaluation {};

    static thread_faults& of_this_thread() {
        thread_local thread_faults faults;
        return faults;
    }

    static bool guards() { return false; }
    static bool has_failed() { return true; }

    fault_record record() { return {&fault_}; }

    index_fault take() { return std::exchange(fault_, {}); }

    void throw_if_any(const buffer* /*read*/ = nullptr) {
        if (fault_.found != 0) throw index_error(message_for(take()));
    }

    static void throw_if_spoiled(const buffer& /*read*/) {}

private:
    index_fault fault_;
};

}  // namespace weft::detail
