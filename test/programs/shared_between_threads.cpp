// Threads that share the pool, and fill a matrix's caches at once. On opencl they also fill the caches of
// programs. It also runs under ThreadSanitizer.

#include <weft/weft.hpp>
#if defined(WEFT_HAS_OPENCL)
#include <weft/opencl.hpp>
#endif

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <latch>
#include <string>
#include <thread>
#include <vector>

namespace {

template <class B>
bool threads_agree(std::int64_t n) {
    constexpr int thread_count = 4;
    const weft::csr<double, B> shift(n, n + 1, weft::iota(n + 1), weft::iota(n) + 1, weft::full(2.0, n));
    const weft::vector<double, B> ones = weft::ones<double>(n + 1);
    const auto shared = matmul(shift, ones);
    std::atomic<int> wrong{0};
    std::latch start(thread_count);
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (int t = 0; t < thread_count; ++t) {
        threads.emplace_back([&] {
            start.arrive_and_wait();
            for (int round = 0; round < (n < 100 ? 100 : 1); ++round) {
                const weft::vector<double, B> y = shared;
                const weft::vector<double, B> z = matmul(transpose(shift), y);
                if (item(sum(z)) != 4 * static_cast<double>(n)) ++wrong;
            }
        });
    }
    threads.clear();
    return wrong == 0;
}

/// Past the cache, a product keeps the most about its pattern.
constexpr std::int64_t large = 600'000;

}  // namespace

int main() {
    using weft::backend::cpu;
    bool agree = true;
    for (const std::int64_t n : {5, 6, 7}) agree &= threads_agree<cpu>(n);
    agree &= threads_agree<cpu>(large);

#if defined(WEFT_HAS_OPENCL)
    using weft::backend::opencl;
    std::string folder = (std::filesystem::temp_directory_path() / "weft-test-XXXXXX").string();
    if (mkdtemp(folder.data()) == nullptr) return 1;
    setenv("WEFT_CACHE_DIR", folder.c_str(), 1);
    // The first context builds its programs, and the second finds them on disk.
    for (const auto mode : {weft::cpu_offload::never, weft::cpu_offload::always}) {
        weft::set_opencl_cpu_offload(mode);
        agree &= threads_agree<opencl>(5);
        weft::release_opencl();
    }
    std::filesystem::remove_all(folder);
#endif
    return agree ? 0 : 1;
}
