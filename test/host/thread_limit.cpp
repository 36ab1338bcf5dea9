#include <weft/backends/kokkos/cpu/thread_limit.hpp>
#include <weft/backends/kokkos/cpu/work_timer.hpp>

#include <atomic>
#include <chrono>
#include <thread>

#include "support/backend.hpp"

namespace thread_limit_test {

using namespace std::chrono_literals;
using namespace weft::detail::kokkos;

/// Launches of one size on a made-up clock. With more threads than there are free cores, a launch stalls.
struct machine {
    static constexpr nanoseconds work = 64us;
    int available;
    thread_limit limit{};
    nanoseconds now = 1s;

    int launch(int free_cores) {
        const int threads = limit.threads_from(available, now);
        const nanoseconds start = std::exchange(now, now + (threads > free_cores ? 8ms : work / threads));
        if (threads > 1) limit.record(threads, work, start, now);
        return threads;
    }

    nanoseconds mean_over(nanoseconds span, int free_cores) {
        int launches = 0;
        for (const nanoseconds end = now + span; now < end; ++launches) launch(free_cores);
        return span / launches;
    }
};

TEST_CASE("the thread limit follows the free cores, down and up") {
    const auto [available, free_cores] = GENERATE(std::pair(2, 1), std::pair(3, 1), std::pair(16, 4));
    machine host{available};
    CHECK(host.mean_over(100ms, available) <= machine::work / available);
    CHECK(host.mean_over(2s, free_cores) < machine::work / free_cores * 5 / 4);
    host.mean_over(1100ms, available);
    CHECK(host.mean_over(100ms, available) <= machine::work / available);
}

TEST_CASE("a passing stall takes no thread away") {
    machine host{2};
    for (int stall = 0; stall < 10; ++stall) {
        host.mean_over(20ms, 2);
        host.launch(1);
        CHECK(host.launch(2) == 2);
    }
}

TEST_CASE("threads come back although waking them stalls") {
    machine host{2};
    host.mean_over(1s, 1);
    while (host.launch(1) == 2) continue;
    while (host.launch(1) == 1) continue;
    CHECK(host.mean_over(100ms, 2) <= machine::work / 2);
}

TEST_CASE("time off the core is not work") {
    const work_timer timer;
    std::this_thread::sleep_for(50ms);
    const bool counts_in_ticks = time_on(CLOCK_THREAD_CPUTIME_ID) % 1ms == 0ms;
    CHECK((counts_in_ticks || timer.worked() < 25ms));
}

TEST_CASE("a fork-safe mutex keeps threads apart") {
    weft::detail::fork_safe_mutex mutex;
    int count = 0;
    const auto add = [&] {
        for (int i = 0; i < 100'000; ++i) {
            const std::scoped_lock lock(mutex);
            ++count;
        }
    };
    {
        const std::jthread first(add);
        const std::jthread second(add);
        add();
    }
    CHECK(count == 300'000);
}

#if defined(_OPENMP)
TEST_CASE("a sum has the same bits on any number of threads") {
    const vec<float> x = weft::iota<float>(1'000'003);
    const float shared = item(sum(x));
    std::atomic<int> different{0};
#pragma omp parallel num_threads(3)
    different += item(sum(x)) != shared;
    CHECK(different == 0);
}
#endif

}  // namespace thread_limit_test
