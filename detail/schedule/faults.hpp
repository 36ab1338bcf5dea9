#pragma once

#include <weft/detail/core/error.hpp>
#include <weft/detail/graph/bound.hpp>
#include <weft/detail/memory/engine.hpp>

#include <cstdint>
#include <utility>

namespace weft::detail {

/// A bad index that a kernel met. The OpenCL skeletons declare the same layout.
struct index_fault {
    std::int32_t found = 0;
    std::int32_t is_unsigned = 0;
    std::int64_t index = 0;
    std::int64_t extent = 0;
};

/// Where one thread's kernels leave their first bad index, until that thread next waits.
template <class B>
class fault_log {
public:
    static fault_log& of_this_thread() {
        // The log has no destructor, since those of static objects run later and may still evaluate.
        thread_local fault_log log;
        thread_local const drop_at_exit guard{log};
        return log;
    }

    /// The handle of the record for a kernel that is about to run; null if it checks no index.
    template <class Kernel>
    static void* record_for(const Kernel& /*work*/) {
        if constexpr (kernel_total<count_of_checks, Kernel> > 0) {
            return of_this_thread().arm();
        } else {
            return nullptr;
        }
    }

    /// Waits for the device only if a kernel that checks indices has run since the last call.
    index_fault take() {
        index_fault fault;
        if (std::exchange(armed_, false)) engine<B>::download(&fault, *record_, 0, sizeof fault);
        if (fault.found != 0) engine<B>::clear(*record_, sizeof fault);
        const index_fault held = std::exchange(held_, {});
        return fault.found != 0 ? fault : held;
    }

    /// Keeps what another back end found in work that it ran for this one.
    void hold(const index_fault& fault) {
        if (held_.found == 0) held_ = fault;
    }

    /// For when the back end leaves a context, which the record would keep alive.
    void drop_record() {
        delete std::exchange(record_, nullptr);
        armed_ = false;
    }

    void throw_if_any() {
        const index_fault fault = take();
        if (fault.found == 0) return;
        const std::string index =
            fault.is_unsigned != 0 ? text(static_cast<std::uint64_t>(fault.index)) : text(fault.index);
        throw index_error(text("gather: index ", index, " is outside [0, ", fault.extent, ")"));
    }

    fault_log(const fault_log&) = delete;
    fault_log& operator=(const fault_log&) = delete;

private:
    struct drop_at_exit {
        fault_log& log;
        ~drop_at_exit() { log.drop_record(); }
    };

    fault_log() = default;
    ~fault_log() = default;

    void* arm() {
        if (record_ == nullptr || record_->is_outdated()) {
            buffer record = allocate<B, index_fault>(1);
            engine<B>::clear(record, sizeof(index_fault));
            delete std::exchange(record_, new buffer(std::move(record)));
        }
        armed_ = true;
        return record_->handle();
    }

    buffer* record_ = nullptr;
    index_fault held_;
    bool armed_ = false;
};

}  // namespace weft::detail
