#pragma once

#include <weft/detail/core/compiled.hpp>

#include <pthread.h>

#include <atomic>

// A forked child has its parent's memory, but neither its other threads nor its devices.

namespace weft::detail {

/// 1 in the program's first process, 2 in its children, and so on.
inline constinit std::atomic<int> process_generation{1};

/// Remembers which process started a library.
class starting_process {
public:
    /// Only the first call counts.
    void note() {
        int nobody = 0;
        generation_.compare_exchange_strong(nobody, process_generation);
    }

    [[nodiscard]] bool is_an_ancestor() const {
        const int started = generation_;
        return started != 0 && started != process_generation;
    }

private:
    std::atomic<int> generation_{0};
};

/// A mutex that a forked child finds unlocked. The holder's work is simply lost there, so it suits data that
/// changes in one step, such as a cache.
class fork_safe_mutex {
public:
    /// As std::scoped_lock, whose header takes long to compile.
    class guard {
    public:
        explicit guard(fork_safe_mutex& mutex) : mutex_(mutex) { mutex_.lock(); }
        guard(const guard&) = delete;
        guard& operator=(const guard&) = delete;
        ~guard() { mutex_.unlock(); }

    private:
        fork_safe_mutex& mutex_;
    };

    void lock();

    void unlock();

private:
    std::atomic<int> holder_{0};  ///< the generation of its process
};

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void fork_safe_mutex::lock() {
    const int own = process_generation;
    while (holder_.exchange(own) == own) holder_.wait(own);
}

WEFT_OUT_OF_LINE void fork_safe_mutex::unlock() {
    holder_ = 0;
    holder_.notify_one();
}

inline const int generation_handler = pthread_atfork(nullptr, nullptr, [] { ++process_generation; });

#endif

}  // namespace weft::detail
