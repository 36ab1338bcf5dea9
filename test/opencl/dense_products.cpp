#include <limits>

#include "pretend.hpp"

// The products that CLBlast cannot take go to the generated kernel.

TEST_CASE("a dense product runs on a device with no room for CLBlast's kernels") {
    const pretend small(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong{64});
    CHECK(to_host(matmul(mat<float>{{1, 2}}, mat<float>{{3}, {4}})) == floats{11});
}

TEST_CASE("a dense product reads host memory that is aligned only for its elements") {
    constexpr int n = 64;
    constexpr std::size_t count = std::size_t{n} * n;
    floats host(count + 1, 1);
    const cl::Buffer memory(cl::Context(weft::opencl_context(), true), CL_MEM_USE_HOST_PTR,
                            count * sizeof(float), &host[1]);
    const auto ones = weft::wrap<B, const float>(memory(), 0, {n, n});
    CHECK(to_host(matmul(ones, ones)) == floats(count, n));
}

TEST_CASE("CLBlast is given no matrix that it would index past an int") {
    namespace detail = weft::detail;
    const detail::buffer storage = detail::allocate<B, float>(1);
    const auto suits = [&](int n, int64_t offset, int leading) {
        const detail::gemm_matrix plain{&storage, 0, n};
        return detail::opencl::suits_clblast({n, n, n, plain, {&storage, offset, leading}, plain});
    };
    CHECK(suits(20'000, 0, 20'000));
    CHECK_FALSE(suits(30'000, 0, 30'000));
    CHECK_FALSE(suits(4, std::numeric_limits<int>::max(), 4));
    CHECK_FALSE(suits(4, 0, 1 << 30));
}
