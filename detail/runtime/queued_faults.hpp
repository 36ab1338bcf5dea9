#pragma once

#include <weft/detail/runtime/fault_journal.hpp>
#include <weft/detail/runtime/memory/thread_faults.hpp>

#include <atomic>
#include <utility>

namespace weft::detail {

/// The bad indices of one thread's evaluations, on a back end that runs behind the host.
template <class B>
class thread_faults {
public:
    /// The kernels that are queued in its lifetime share a record.
    class evaluation {
    public:
        evaluation() {
            thread_faults& own = of_this_thread();
            if (own.depth_++ == 0) own.has_failed_ = false;
        }

        evaluation(const evaluation&) = delete;
        evaluation& operator=(const evaluation&) = delete;

        ~evaluation() {
            thread_faults& own = of_this_thread();
            if (--own.depth_ == 0 && own.slot_.page != nullptr)
                journal::shared().close(std::exchange(own.slot_, {}));
        }
    };

    /// In its lifetime, kernels do nothing once their evaluation has met a bad index. They must meet none
    /// themselves, since their threads would disagree.
    class guard {
    public:
        explicit guard(bool is_on) { of_this_thread().guards_ = is_on; }
        guard(const guard&) = delete;
        guard& operator=(const guard&) = delete;
        ~guard() { of_this_thread().guards_ = false; }
    };

    /// It has no destructor, since those of static objects run later and may still evaluate.
    static thread_faults& of_this_thread() {
        thread_local thread_faults faults;
        return faults;
    }

    [[nodiscard]] bool guards() const { return guards_; }

    /// Whether the error that was last thrown is that of this evaluation, and not of an earlier one.
    [[nodiscard]] bool has_failed() const { return has_failed_; }

    fault_record record() {
        if (active_recorder != nullptr) return {recorder_for<B>()->faults().handle(), 0, guards_};
        if (slot_.page == nullptr) slot_ = journal::shared().open(thread_);
        return {slot_.page->records.handle(), static_cast<int64_t>(slot_.number), guards_};
    }

    /// Waits for the device.
    [[nodiscard]] bool is_stopped() {
        if (!guards_) return false;
        const auto slot = static_cast<std::size_t>(record().slot);
        index_fault fault;
        engine<B>::download(&fault, slot_.page->records, slot * sizeof fault, sizeof fault);
        return fault.found != 0;
    }

    /// Keeps what another back end found in work that it ran for this one.
    void hold(const index_fault& fault) {
        if (fault.found == 0) return;
        record();
        journal::shared().note(slot_, fault);
    }

    /// Lets the results of a kernel that has been queued carry any error that may spoil them.
    void mark_results(const kernel& work) {
        mark_results(work.operands, work.type->checks_indices || guards_);
    }

    void mark_results(std::span<const operand> operands, bool may_fail) {
        if (!journal::has_doubts() || active_recorder != nullptr) return;
        journal::shared().pass_on(operands, may_fail ? slot_ : fault_slot{});
    }

    /// Throws the error that spoiled what is `read`, whichever thread's it is, or else this thread's own.
    void throw_if_any(const buffer* read = nullptr) { throw_for({slot_, read, thread_}); }

    /// Waits only if there is a doubt about these elements.
    void throw_if_spoiled(const buffer& read) { throw_for({slot_, &read}); }

private:
    using journal = fault_journal<B>;

    void throw_for(const fault_request& wanted) {
        if (!journal::has_doubts() || active_recorder != nullptr) return;
        const auto [message, of_running] = journal::shared().take(wanted);
        if (message.empty()) return;
        has_failed_ = of_running;
        if (of_running) slot_ = {};
        throw index_error(message);
    }

    static inline std::atomic<int64_t> threads_{0};  // a std::thread::id may be given out again
    int64_t thread_ = ++threads_;
    fault_slot slot_;
    int depth_ = 0;
    bool guards_ = false;
    bool has_failed_ = false;
};

}  // namespace weft::detail
