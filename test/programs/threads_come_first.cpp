// Eight threads make the program's first calls at once, so no back end has started and every cache is cold.

#include <weft/weft.hpp>
#if defined(WEFT_HAS_OPENCL)
#include <weft/opencl.hpp>
#endif

#include <atomic>
#include <cstdlib>
#include <latch>
#include <thread>
#include <vector>

namespace {

template <class B>
bool threads_are_right() {
    constexpr int thread_count = 8;
    std::atomic<int> wrong{0};
    std::latch start(thread_count);
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (int t = 0; t < thread_count; ++t) {
        threads.emplace_back([&, t] {
            start.arrive_and_wait();
            const weft::vector<int, B> x{1, 2};
            for (int run = 0; run < 1000; ++run) {
                if (to_host(t * x) != std::vector{t, 2 * t}) ++wrong;
            }
        });
    }
    threads.clear();
    return wrong == 0;
}

}  // namespace

int main() {
    setenv("WEFT_CACHE_DIR", "", 1);
    bool right = threads_are_right<weft::default_backend>() && threads_are_right<weft::backend::cpu>();
#if defined(WEFT_HAS_OPENCL)
    weft::set_opencl_cpu_offload(weft::cpu_offload::never);
    right = right && threads_are_right<weft::backend::opencl>();
#endif
    return right ? 0 : 1;
}
