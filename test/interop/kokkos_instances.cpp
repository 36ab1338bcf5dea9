#include <atomic>
#include <chrono>
#include <thread>

#include "support/backend.hpp"

namespace {

using on_cpu = weft::vector<double, weft::backend::cpu>;
using host_space = Kokkos::DefaultHostExecutionSpace;

}  // namespace

TEST_CASE("run_on chooses the host instance for a scope, in one thread") {
    const on_cpu x = weft::iota<double>(1'000'000);
    const int everyone = weft::detail::kokkos::worker_count();
    constexpr bool has_threads = !weft::detail::kokkos::host_is_serial;
#if KOKKOS_VERSION >= 40000
    const host_space part =  // Kokkos aborts if it has too few threads to divide
        has_threads && everyone == 1 ? host_space()
                                     : Kokkos::Experimental::partition_space(host_space(), 1, 1)[0];
#else
    const host_space part;
#endif
    {
        const weft::run_on scope(part);
        CHECK(weft::detail::kokkos::worker_count() == (has_threads ? part.concurrency() : everyone));
        CHECK(item(sum(x + 1)) == 500'000'500'000);
        std::jthread([] { CHECK(weft::detail::kokkos::chosen_instance<host_space> == nullptr); }).join();
    }
    CHECK(weft::detail::kokkos::chosen_instance<host_space> == nullptr);
    CHECK(weft::detail::kokkos::worker_count() == everyone);
}

#if defined(WEFT_TEST_ON_cuda)

namespace {

using weft::detail::kokkos::check_cuda;

/// A stream that no other waits for by itself. Catch2 3's assertions in its members would make nvcc 13 hang.
struct own_stream {
    cudaStream_t handle = nullptr;

    own_stream() { check_cuda(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking)); }
    own_stream(const own_stream&) = delete;
    own_stream& operator=(const own_stream&) = delete;
    ~own_stream() { cudaStreamDestroy(handle); }

    /// Work on any other stream would read `to` too early.
    void copy_late(vec<float>& to, const vec<float>& from) const {
        weft::synchronize<B>();
        const auto pause = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
        check_cuda(cudaLaunchHostFunc(handle, pause, nullptr));
        check_cuda(cudaMemcpyAsync(to.data(), from.data(),
                                   sizeof(float) * static_cast<std::size_t>(to.size()),
                                   cudaMemcpyDeviceToDevice, handle));
    }
};

}  // namespace

TEST_CASE("each kind of work goes to the caller's stream") {
    const vec<float> given{1, 2, 3, 4};
    const own_stream stream;
    const weft::run_on scope(stream.handle);
    const auto from_late_input = [&](const auto& work) {
        vec<float> x(4);
        work(x);  // the first call of a kernel, and an allocation, may wait for the whole device
        stream.copy_late(x, given);
        return to_host(work(x));
    };
    using input = const vec<float>&;
    CHECK(from_late_input([](input x) -> input { return x; }) == floats{1, 2, 3, 4});
    CHECK(from_late_input([](input x) { return eval(x + 1); }) == floats{2, 3, 4, 5});
    CHECK(from_late_input([](input x) { return eval(sum(x)); }) == floats{10});
    CHECK(from_late_input([](input x) { return eval(cumsum(x)); }) == floats{1, 3, 6, 10});
    CHECK(from_late_input([](input x) { return eval(matmul(reshape(x, 2, 2), reshape(x, 2, 2))); }) ==
          floats{7, 10, 15, 22});
    const vec<int> rows{3, 2, 1, 0};
    CHECK(from_late_input([&](input x) { return eval(weft::coo<float, B>(4, 4, rows, rows, x).values()); }) ==
          floats{4, 3, 2, 1});
}

TEST_CASE("weft's work keeps its order from one stream to the next, and outlives a stream") {
    const vec<float> given{1, 2, 3, 4};
    vec<float> x(4);
    vec<float> y = x + 1;
    y += 1;
    const own_stream first;
    const own_stream second;
    const Kokkos::Cuda instances[]{Kokkos::Cuda(first.handle), Kokkos::Cuda(second.handle)};
    first.copy_late(x, given);
    {
        const weft::run_on outer(instances[0]);
        y = x + 1;
        {
            const weft::run_on inner(instances[1]);
            y += 1;
        }
        y += 1;
    }
    CHECK(cudaStreamQuery(second.handle) == cudaErrorNotReady);
    CHECK(to_host(y) == floats{4, 5, 6, 7});

    {
        const own_stream brief;
        const weft::run_on scope(brief.handle);
        y += 1;
    }
    CHECK(to_host(y) == floats{5, 6, 7, 8});
}

TEST_CASE("threads on streams of their own share the pool and the counters") {
    std::atomic<int> wrong{0};
    const vec<float> ones = weft::ones<float>(1'000'000);
    const own_stream streams[4];
    {
        std::vector<std::jthread> threads;
        for (const own_stream& stream : streams) {
            threads.emplace_back([&, step = static_cast<float>(threads.size())] {
                const weft::run_on scope(stream.handle);
                for (int round = 0; round < 200; ++round)
                    wrong += item(sum(eval(ones + step))) != 1e6F * (1 + step);
            });
        }
    }
    CHECK(wrong == 0);
}

TEST_CASE("a thread may begin by wrapping the GPU's memory") {
    vec<float> x{1, 2};
    std::jthread([&] { weft::wrap<B>(x.data(), {2}) += 1; }).join();
    CHECK(to_host(x) == floats{2, 3});
}

TEST_CASE("a stream that other threads cannot name is refused") {
    CHECK_REFUSED(weft::backend_error, "cudaStreamPerThread", weft::run_on(cudaStreamPerThread));
    CHECK(item(sum(vec<float>{1, 2})) == 3);
}

#endif
