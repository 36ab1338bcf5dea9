#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>

namespace weft::detail::kokkos {

using std::chrono::nanoseconds;

inline nanoseconds time_on(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
}

inline nanoseconds wall_time() { return time_on(CLOCK_MONOTONIC); }

/// How long the calling thread has worked, not counting the time that it was preempted.
///
/// Reading a thread's CPU clock takes a system call, so a starting reading is reused for up to `tolerance`.
/// The answer may be too long by that much.
class work_timer {
public:
    work_timer() : start_(wall_time()) {
        if (start_ - last_reading_.wall > tolerance)
            last_reading_ = {start_, time_on(CLOCK_THREAD_CPUTIME_ID)};
    }

    [[nodiscard]] nanoseconds worked() const {
        const nanoseconds elapsed = wall_time() - start_;
        if (elapsed < tolerance) return elapsed;
        const nanoseconds cpu = time_on(CLOCK_THREAD_CPUTIME_ID);
        // Some sandboxes count CPU time in ticks that are longer than the work.
        if (cpu % std::chrono::milliseconds(1) == nanoseconds::zero()) return elapsed;
        return std::clamp(cpu - last_reading_.cpu, nanoseconds::zero(), elapsed);
    }

private:
    static constexpr std::chrono::microseconds tolerance{500};

    struct reading {
        nanoseconds wall;
        nanoseconds cpu;
    };

    static inline thread_local constinit reading last_reading_{};
    nanoseconds start_;
};

}  // namespace weft::detail::kokkos
