// Threads that share the pool, and fill a matrix's caches at once. It also runs under ThreadSanitizer.

#include <weft/weft.hpp>

#include <atomic>
#include <latch>
#include <thread>
#include <vector>

int main() {
    constexpr int thread_count = 4;
    std::atomic<int> wrong{0};
    // The large one is past the cache, where a product keeps the most about its pattern.
    for (const std::int64_t n : {5, 6, 7, 600'000}) {
        const weft::csr<double> shift(n, n + 1, weft::iota(n + 1), weft::iota(n) + 1, weft::full(2.0, n));
        const weft::vector<double> ones = weft::ones<double>(n + 1);
        const auto shared = matmul(shift, ones);
        std::latch start(thread_count);
        std::vector<std::jthread> threads;
        threads.reserve(thread_count);
        for (int t = 0; t < thread_count; ++t) {
            threads.emplace_back([&] {
                start.arrive_and_wait();
                for (int round = 0; round < (n < 100 ? 100 : 1); ++round) {
                    const weft::vector<double> y = shared;
                    const weft::vector<double> z = matmul(transpose(shift), y);
                    if (item(sum(z)) != 4 * static_cast<double>(n)) ++wrong;
                }
            });
        }
    }
    return wrong == 0 ? 0 : 1;
}
