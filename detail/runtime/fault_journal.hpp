#pragma once

#include <weft/detail/core/fork.hpp>
#include <weft/detail/kernel/record.hpp>
#include <weft/detail/runtime/memory/engine.hpp>
#include <weft/detail/runtime/memory/index_fault.hpp>
#include <weft/detail/runtime/range_map.hpp>

#include <algorithm>
#include <atomic>
#include <bitset>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

// The bad indices of a back end that runs behind the host. Each evaluation that checks indices has a slot on
// the device, and each buffer knows the slots of the evaluations that its elements were made by.

namespace weft::detail {

/// The host waits for the device once in so many evaluations that check indices.
inline constexpr std::size_t slots_per_page = 1024;

using slot_set = std::bitset<slots_per_page>;

struct fault_page : std::enable_shared_from_this<fault_page> {
    buffer records;
    std::vector<int64_t> threads;  ///< that took each slot
    std::size_t first_open = 0;    ///< no slot before it is running or unread
    slot_set running;
    slot_set unread;
    slot_set failed;  ///< and not yet thrown

    [[nodiscard]] slot_set doubtful() const { return running | unread | failed; }
};

struct fault_slot {
    fault_page* page = nullptr;  ///< the journal keeps it while the slot is doubtful
    std::size_t number = 0;

    bool operator==(const fault_slot&) const = default;
};

struct suspects {
    struct on_page {
        std::shared_ptr<const fault_page> page;
        slot_set slots;
    };

    std::vector<on_page> pages;

    /// Leaves out the slots that are no longer in doubt.
    void add(const on_page& more) {
        const slot_set slots = more.slots & more.page->doubtful();
        if (slots.none()) return;
        for (on_page& known : pages) {
            if (known.page != more.page) continue;
            known.slots |= slots;
            return;
        }
        pages.push_back({more.page, slots});
    }

    void add(const suspects* more) {
        if (more == nullptr) return;
        for (const on_page& each : more->pages) add(each);
    }

    [[nodiscard]] bool include(fault_slot slot) const {
        return std::any_of(pages.begin(), pages.end(), [&](const on_page& each) {
            return each.page.get() == slot.page && each.slots[slot.number];
        });
    }
};

/// Which errors a thread is to be given.
struct fault_request {
    fault_slot running;            ///< that of its evaluation, if it is in one
    const buffer* read = nullptr;  ///< those that spoiled this
    int64_t thread = 0;            ///< failing those, all of this thread's; 0 for none
};

template <class B>
class fault_journal {
public:
    static fault_journal& shared() {
        // Never destroyed: static objects may evaluate until the program ends.
        static fault_journal& journal = *new fault_journal;
        return journal;
    }

    /// False if no evaluation can have failed.
    static bool has_doubts() { return has_doubts_; }

    fault_slot open(int64_t thread) {
        const fork_safe_mutex::guard lock(mutex_);
        if (pages_.empty() || pages_.back()->threads.size() == slots_per_page) turn_page();
        // After the back end has started, so that this runs before that ends.
        if (!prints_at_exit_) prints_at_exit_ = std::atexit([] { shared().print_unthrown(); }) == 0;
        fault_page& page = *pages_.back();
        page.running.set(page.threads.size());
        page.threads.push_back(thread);
        has_doubts_ = true;
        return {&page, page.threads.size() - 1};
    }

    /// All of the evaluation's kernels are queued.
    void close(fault_slot slot) {
        const fork_safe_mutex::guard lock(mutex_);
        slot.page->running[slot.number] = false;
        slot.page->unread[slot.number] = true;
    }

    /// For a bad index that was found on the host.
    void note(fault_slot slot, const index_fault& fault) {
        const fork_safe_mutex::guard lock(mutex_);
        add_failure(slot.page->shared_from_this(), slot.number, fault);
    }

    /// What a kernel writes is as doubtful as all that it touches, and as its `own` slot if it has one.
    void pass_on(std::span<const operand> operands, fault_slot own) {
        const fork_safe_mutex::guard lock(mutex_);
        suspects found;
        for (const operand& each : operands) {
            if (each.is_load()) add_doubts_about(*each.storage, found);
        }
        if (own.page != nullptr) found.add({own.page->shared_from_this(), slot_set().set(own.number)});
        if (found.pages.empty()) return;
        const auto doubts = share_value(std::move(found));
        for (const operand& each : operands) {
            if (each.is(role::target) && each.storage->handle() != nullptr) cast_doubt(*each.storage, doubts);
        }
    }

    struct verdict {
        std::string message;  ///< empty if there is no error
        bool of_running = false;
    };

    /// Takes the errors out of the journal, as one. It waits for the device unless it knows that there is
    /// none.
    verdict take(const fault_request& wanted) {
        const fork_safe_mutex::guard lock(mutex_);
        suspects spoilers;
        if (wanted.read != nullptr) add_doubts_about(*wanted.read, spoilers);
        if (spoilers.pages.empty() && wanted.thread == 0) return {};
        read_records(wanted.running);

        const bool of_running =
            wanted.running.page != nullptr && wanted.running.page->failed[wanted.running.number];
        if (of_running) wanted.running.page->running[wanted.running.number] = false;
        std::string message = take_if([&](const failure& each) {
            return each.slot() == wanted.running || spoilers.include(each.slot());
        });
        if (message.empty())
            message = take_if([&](const failure& each) { return each.thread == wanted.thread; });
        has_doubts_ = !failures_.empty() || std::any_of(pages_.begin(), pages_.end(),
                                                        [](const auto& page) { return page->running.any(); });
        return {message, of_running};
    }

    /// For when the back end ends, or leaves a context. The errors stay pending.
    void leave_device() noexcept {
        const fork_safe_mutex::guard lock(mutex_);
        read_last_records();
        for (const auto& page : pages_) {
            page->unread.reset();
            page->records = {};
        }
        pages_.clear();
    }

private:
    struct failure {
        std::shared_ptr<fault_page> page;
        std::size_t number;
        int64_t thread;
        index_fault fault;

        [[nodiscard]] fault_slot slot() const { return {page.get(), number}; }
    };

    static byte_range range_of(const buffer& storage) {
        const byte_range bytes = storage.addresses();
        return std::same_as<B, backend::opencl> ? byte_range{bytes.first, bytes.first + 1} : bytes;
    }

    /// A wrap may overlap other wraps, and arrays.
    void add_doubts_about(const buffer& storage, suspects& found) const {
        const byte_range range = range_of(storage);
        borrowed_.for_each_in(range, [&](byte_range /*of*/, const auto& doubts) { found.add(doubts.get()); });
        if (storage.is_pooled()) return found.add(storage.doubts().get());
        pooled_.for_each_in(range, [&](byte_range /*of*/, const counted_ptr<suspects>& doubts) {
            if (doubts.has_other_owners()) found.add(doubts.get());
        });
    }

    /// `doubts` include those about the wraps that `storage` overlaps.
    void cast_doubt(const buffer& storage, const counted_ptr<suspects>& doubts) {
        byte_range range = range_of(storage);
        if (storage.is_pooled()) {
            storage.doubts() = share_value(*doubts);
            return pooled_.put(range, storage.doubts());
        }
        borrowed_.for_each_in(range, [&](byte_range other, const auto& /*doubts*/) {
            range = {smaller(range.first, other.first), larger(range.end, other.end)};
        });
        borrowed_.put(range, doubts);
    }

    void turn_page() {
        read_records({});
        auto page = std::make_shared<fault_page>();
        page->threads.reserve(slots_per_page);
        page->records = allocate<B, index_fault>(slots_per_page);
        engine<B>::clear(page->records, slots_per_page * sizeof(index_fault));
        pages_.push_back(std::move(page));
    }

    void read_records(fault_slot running) {
        for (const auto& page : pages_) {
            slot_set wanted = page->unread;
            if (running.page == page.get()) wanted.set(running.number);
            if (wanted.any()) read_page(page, wanted);
            while (page->first_open != page->threads.size() && !page->running[page->first_open])
                ++page->first_open;
            if (page->first_open == slots_per_page) page->records = {};
        }
        std::erase_if(pages_, [](const auto& page) { return page->first_open == slots_per_page; });
        const auto are_settled = [](const counted_ptr<suspects>& doubts) {
            suspects left;
            left.add(doubts.get());
            return left.pages.empty();
        };
        borrowed_.erase_if(are_settled);
        pooled_.erase_if(are_settled);
    }

    void read_page(const std::shared_ptr<fault_page>& page, const slot_set& wanted) {
        const std::size_t first = page->first_open;
        const std::size_t last = page->threads.size();
        std::vector<index_fault> found(last - first);
        engine<B>::download(found.data(), page->records, first * sizeof(index_fault),
                            found.size() * sizeof(index_fault));
        for (std::size_t slot = first; slot != last; ++slot) {
            if (wanted[slot] && found[slot - first].found != 0) add_failure(page, slot, found[slot - first]);
        }
        page->unread.reset();
    }

    void add_failure(const std::shared_ptr<fault_page>& page, std::size_t slot, const index_fault& fault) {
        if (!page->failed[slot]) failures_.push_back({page, slot, page->threads[slot], fault});
        page->failed[slot] = true;
    }

    void read_last_records() noexcept {
        // The first try may only be told of a call of the program's that failed.
        for (int tries = 0; tries < 2; ++tries) {
            try {
                return read_records({});
            } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
                // The device has failed, or is the parent's in a forked child. Its results are gone too.
            }
        }
    }

    template <class Test>
    std::string take_if(const Test& test) {
        const auto first = std::find_if(failures_.begin(), failures_.end(), test);
        if (first == failures_.end()) return {};
        const std::string message = message_for(first->fault);
        const std::size_t count = std::erase_if(failures_, [&](const failure& each) {
            const bool is_taken = test(each);
            if (is_taken) each.page->failed[each.number] = false;
            return is_taken;
        });
        return count == 1 ? message : text(message, "; ", count, " evaluations met a bad index");
    }

    void print_unthrown() {
        const fork_safe_mutex::guard lock(mutex_);
        prints_at_exit_ = false;  // a static object's destructor may still evaluate
        read_last_records();
        const std::string message = take_if([](const failure& /*each*/) { return true; });
        if (!message.empty())
            static_cast<void>(std::fputs(
                text("weft: an index_error on ", B::name, " was still pending at exit: ", message, "\n")
                    .c_str(),
                stderr));
    }

    static inline std::atomic<bool> has_doubts_{false};
    fork_safe_mutex mutex_;
    std::vector<std::shared_ptr<fault_page>> pages_;  // those with slots that are free, running or unread
    std::vector<failure> failures_;
    range_map<counted_ptr<suspects>> borrowed_;
    range_map<counted_ptr<suspects>> pooled_;  // each counts only while its buffer also owns it
    bool prints_at_exit_ = false;
};

}  // namespace weft::detail
