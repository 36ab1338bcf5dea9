#include <weft/interop/thrust.hpp>

#include <future>

#include "support/backend.hpp"

namespace cuda_errors_test {

/// Takes all of the GPU's memory that is free.
class full_gpu {
public:
    full_gpu() {
        for (std::size_t bytes = std::size_t{1} << 36; bytes >= 512; bytes /= 2) {
            for (void* block = nullptr; cudaMalloc(&block, bytes) == cudaSuccess;) blocks_.push_back(block);
        }
        cudaGetLastError();
    }
    full_gpu(const full_gpu&) = delete;
    full_gpu& operator=(const full_gpu&) = delete;
    ~full_gpu() {
        for (void* block : blocks_) cudaFree(block);
    }

private:
    std::vector<void*> blocks_;
};

/// Without idle blocks, `work` may be a memory_error. With them it must run.
template <class Work>
void run_on_full_gpu(const Work& work) {
    weft::detail::release_idle_blocks();
    {
        const full_gpu rest;
        message_of<weft::memory_error>(work);
    }
    // Small blocks too, so that weft's own allocations do not make the pool give way.
    std::vector<weft::detail::buffer> idle;
    idle.push_back(weft::detail::allocate<B, char>(int64_t{1} << 30));
    for (int64_t i = 0; i < 64; ++i) idle.push_back(weft::detail::allocate<B, char>(256 * (1 + i / 8)));
    idle.clear();
    const full_gpu rest;
    work();
}

}  // namespace cuda_errors_test

TEST_CASE("the pool gives way to what CUDA, Thrust and cuBLAS need for themselves") {
    using cuda_errors_test::run_on_full_gpu;
    const vec<float> x{1, 2, 3, 4};
    const vec<int> rows{3, 2, 1, 0};
    vec<float> y(4);
    floats found;

    run_on_full_gpu([&] { y = x + 1; });
    CHECK(to_host(y) == floats{2, 3, 4, 5});
    run_on_full_gpu([&] { y = cumsum(x); });
    CHECK(to_host(y) == floats{1, 3, 6, 10});
    run_on_full_gpu([&] { reshape(y, 2, 2) = matmul(reshape(x, 2, 2), reshape(x, 2, 2)); });
    CHECK(to_host(y) == floats{7, 10, 15, 22});
    run_on_full_gpu([&] { found = to_host(weft::coo<float, B>(4, 4, rows, rows, x).values()); });
    CHECK(found == floats{4, 3, 2, 1});

    cudaStream_t stream = nullptr;
    REQUIRE(cudaStreamCreate(&stream) == cudaSuccess);
    run_on_full_gpu([&] {
        const weft::run_on scope(stream);
        y = x + 1;
    });
    CHECK(to_host(y) == floats{2, 3, 4, 5});
    CHECK(cudaStreamDestroy(stream) == cudaSuccess);
}

TEST_CASE("a fuse whose later kernel is new runs whole or not at all on a full GPU") {
    vec<float> x{1, 2};
    vec<float> y{1, 2, 3};
    weft::detail::release_idle_blocks();
    bool has_run = false;
    {
        const cuda_errors_test::full_gpu rest;
        message_of<weft::memory_error>([&] {
            weft::fuse(defer(x) += 1, defer(y) = floor(erfc(y) + 5));
            has_run = true;
        });
    }
    CHECK(to_host(x) == (has_run ? floats{2, 3} : floats{1, 2}));
    CHECK(to_host(y) == (has_run ? floats{5, 5, 5} : floats{1, 2, 3}));
}

TEST_CASE("an error that the program has left behind is thrown as an earlier call's, once") {
    vec<float> x{1, 2};
    const std::string earlier = "an earlier call failed: invalid device ordinal";
    REQUIRE(cudaSetDevice(-1) != cudaSuccess);
    CHECK_REFUSED(weft::backend_error, earlier, x += 1);
    REQUIRE(cudaSetDevice(-1) != cudaSuccess);
    CHECK_REFUSED(weft::backend_error, earlier, eval(cumsum(x)));
    REQUIRE(cudaSetDevice(-1) != cudaSuccess);
    CHECK_REFUSED(weft::backend_error, earlier, vec<float>(int64_t{1} << 40));

    void* block = nullptr;
    REQUIRE(cudaMalloc(&block, std::size_t{1} << 50) == cudaErrorMemoryAllocation);
    CHECK_REFUSED(weft::backend_error, "an earlier call failed: out of memory", x += 1);
    CHECK(to_host(x) == floats{1, 2});
}

TEST_CASE("a result that another thread's bad index spoiled is not lent") {
    vec<float> spoiled =
        std::async(std::launch::async, [] { return eval(vec<float>(3)(vec<int>{7})); }).get();
    CHECK_REFUSED(weft::index_error, "index 7", weft::as_thrust(spoiled));
}

TEST_CASE("weft's own failed allocation leaves no error behind") {
    CHECK_THROWS_AS(vec<float>(int64_t{1} << 40), weft::memory_error);
    CHECK(cudaPeekAtLastError() == cudaSuccess);
}
