#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <limits>

namespace weft::detail::kokkos {

/// An adaptive limit on a launch's threads, for cores that other programs may be using.
///
/// A launch ends when its last thread does, and a preempted thread is away for milliseconds. So each launch
/// is compared with the time that one thread would have taken, and the difference is added to a credit. When
/// the credit runs out, the limit is halved. After a pause, it doubles again.
///
/// All threads share one limit without a lock: a race only loses one launch's figures.
class thread_limit {
public:
    using nanoseconds = std::chrono::nanoseconds;

    int threads_from(int available, nanoseconds now) {
        int limit = limit_;
        if (limit < available && now >= next_rise_.load()) {
            limit = 2 * limit < available ? 2 * limit : none;
            set(limit, now);
            is_waking_ = true;
        }
        return std::min(limit, available);
    }

    /// `work` is the sum of what the launch's threads spent on its blocks.
    void record(int threads, nanoseconds work, nanoseconds start, nanoseconds end) {
        // Ignore the first launch with more threads: a thread that starts or wakes may be put on its waker's
        // core, though another is idle.
        if (is_waking_ && is_waking_.exchange(false)) return;
        const nanoseconds credit = std::min(credit_.load() + work - (end - start), most_credit);
        if (credit != credit_.load()) credit_ = credit;
        if (credit == most_credit && limit_ == none && patience_ != least_patience)
            patience_ = least_patience;
        if (credit >= nanoseconds::zero()) return;

        pause_ = std::min(patience_.load() * (first_credit - credit), longest_pause);
        patience_ = std::min(4 * patience_, most_patience);
        set(std::max(threads / 2, 1), end);
    }

private:
    static constexpr int none = std::numeric_limits<int>::max();
    static constexpr nanoseconds first_credit = std::chrono::milliseconds(3);
    /// Enough to ride out a passing disturbance.
    static constexpr nanoseconds most_credit = std::chrono::milliseconds(10);
    static constexpr nanoseconds longest_pause = std::chrono::milliseconds(500);
    /// Raising the limit in vain costs more than the measured loss, since OpenMP's threads then spin for
    /// milliseconds.
    static constexpr int least_patience = 4;
    static constexpr int most_patience = 64;

    void set(int limit, nanoseconds now) {
        next_rise_ = now + pause_.load();
        credit_ = first_credit;
        limit_ = limit;
    }

    std::atomic<int> limit_{none};
    std::atomic<bool> is_waking_{true};
    std::atomic<int> patience_{least_patience};  ///< the next pause, as a multiple of the loss before it
    std::atomic<nanoseconds> credit_{first_credit};
    std::atomic<nanoseconds> pause_{};
    std::atomic<nanoseconds> next_rise_{};
};

}  // namespace weft::detail::kokkos
