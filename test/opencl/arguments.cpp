#include <array>
#include <cmath>
#include <complex>
#include <thread>

#include "pretend.hpp"

// A launch reads its arguments from the places that the first graph of its type showed, and leaves alone
// those that the kernel already holds. So each case runs one type of graph several times.

namespace {

/// Either of the ways in which sizes and scalars reach a kernel.
pretend room_for_arguments(bool is_ample) {
    return {CL_DEVICE_MAX_PARAMETER_SIZE, std::size_t{is_ample ? 1024U : 200U}};
}

}  // namespace

TEST_CASE("each scalar, offset, stride and array is read anew") {
    const pretend room = room_for_arguments(GENERATE(true, false));
    const vec<float> x{0, 1, 2, 3, 4, 5};
    const vec<float> y{0, 10, 20, 30, 40, 50};
    const auto scaled = [](float scale, const vec<float>& from, int first, int step) {
        return to_host(scale * from(slice(first, first + 2 * step, step)));
    };
    CHECK(scaled(2, x, 1, 2) == floats{2, 6});
    CHECK(scaled(3, x, 1, 2) == floats{3, 9});
    CHECK(scaled(3, x, 0, 2) == floats{0, 6});
    CHECK(scaled(3, x, 0, 3) == floats{0, 9});
    CHECK(scaled(3, y, 0, 3) == floats{0, 90});
    for (const float zero : {0.0F, -0.0F})
        CHECK(std::signbit(scaled(zero, y, 0, 3)[1]) == std::signbit(zero));

    const vec<std::complex<double>> one{{1, 0}};
    for (const std::complex<double> z : {std::complex(1.0, 2.0), {1.0, 3.0}}) CHECK(item(sum(z * one)) == z);
}

TEST_CASE("the host and the device agree on the place of each value, after any other") {
    const pretend room = room_for_arguments(GENERATE(true, false));
    const vec<float> x{3, 1, 2, 5};
    CHECK(item(argmax(x * 2.0F)) == 3);
    CHECK(item(argmax(x * 2.0F - 100.0F)) == 3);
    const vec<std::int8_t> small{1, 2};
    CHECK(item(sum((small + 3) * std::complex(0.0, 2.0) + 0.5)) == std::complex(1.0, 18.0));
}

TEST_CASE("each count, bound, gather stride and inner extent is read anew") {
    const pretend room = room_for_arguments(GENERATE(true, false));
    const vec<float> numbers = weft::iota<float>(200);
    const vec<int> third{2};
    for (const int n : {3, 5, 2}) {
        const auto f = static_cast<float>(n);
        CHECK(reference::is_close(item(mean(numbers(slice(0, n)))), (f - 1) / 2, 1e-5));

        const auto square = reshape(numbers(slice(0, n * n)), n, n);
        const auto third_row = [&] { return to_host(square(third, weft::all)); };
        if (n > 2) CHECK(third_row().front() == 2 * f);
        if (n == 2) CHECK_REFUSED(weft::index_error, "outside [0, 2)", third_row());

        // The gaps keep the axes from merging.
        const auto block = reshape(numbers, 2, 10, 10)(weft::all, slice(0, n), slice(0, 2));
        CHECK(item(sum(block)) == 40 * f * (f - 1) / 2 + 202 * f);
    }
}

TEST_CASE("a shared kernel runs the statements of each cut") {
    const pretend room = room_for_arguments(GENERATE(true, false));
    for (const int n : {2, 3, 2}) {
        vec<float> x(2);
        vec<float> y(n);
        weft::scalar<float, B> total;
        fuse(defer(x) += 1, defer(y) += 2, defer(total) = sum(y));
        CHECK(to_host(x) == floats{1, 1});
        CHECK(item(total) == static_cast<float>(2 * n));
    }
}

TEST_CASE("types of graph that share a program keep their own places") {
    // The rank of the first operand moves all that follows it in the graph.
    const mat<float> m{{1, 2, 3, 4}, {5, 6, 7, 8}};
    const vec<float> row{10, 20, 30, 40};
    const auto code_of = [](const std::string& source) { return source.substr(source.find('\n')); };
    REQUIRE(code_of(opencl_source(row - m)) == code_of(opencl_source(m - m)));
    for (int round = 0; round < 2; ++round) {
        CHECK(to_host(row - m) == floats{9, 18, 27, 36, 5, 14, 23, 32});
        CHECK(to_host(m - m) == floats(8, 0));
    }
}

TEST_CASE("one type of graph takes turns between its variants") {
    const with_variable shape("WEFT_OPENCL_KERNELS", GENERATE("cpu", "gpu"));
    const vec<float> numbers = weft::iota<float>(400);
    for (int round = 0; round < 2; ++round) {
        for (const auto [n, first, crosses] : {std::array{16, 0, 0}, {16, 1, 0}, {16, 0, 1}, {9, 0, 1}}) {
            const auto square = reshape(numbers(slice(first, first + n * n)), n, n);
            const floats found = to_host(square + (crosses != 0 ? transpose(square) : square));
            const floats expected = reference::tabulate<float>(
                n * n, [&](int64_t i) { return 2 * first + i + (crosses != 0 ? i % n * n + i / n : i); });
            CHECK(found == expected);
        }
    }
}

TEST_CASE("an array of another context is refused by a kernel that has run, each time") {
    weft::use_opencl_device(0);
    vec<float> outside{1, 2};
    outside += 1;
    const cl::Device device(weft::current_opencl_device().id, true);
    const cl::CommandQueue queue(cl::Context(device), device);
    weft::use_opencl_queue(queue());
    vec<float> inside{5, 6};
    for (int round = 0; round < 2; ++round) {
        inside += 1;
        for (int again = 0; again < 2; ++again)
            CHECK_REFUSED(weft::backend_error, "belongs to another context", outside += 10);
    }
    CHECK(to_host(inside) == floats{7, 8});
    weft::use_opencl_device(0);
    CHECK(to_host(outside += 1) == floats{3, 4});
    weft::release_opencl();
}

TEST_CASE("threads that share a kernel each launch it with their own arguments") {
    constexpr int rounds = 500;
    std::array<floats, 4> results;
    {
        std::array<std::jthread, 4> threads;
        for (std::size_t i = 0; i < results.size(); ++i) {
            threads[i] = std::jthread([&results, i] {
                vec<float> x(std::ssize(results) - static_cast<int64_t>(i));
                for (int round = 0; round < rounds; ++round) x -= static_cast<float>(i);
                results[i] = to_host(-x);
            });
        }
    }
    for (std::size_t i = 0; i < results.size(); ++i)
        CHECK(results[i] == floats(results.size() - i, static_cast<float>(rounds * i)));
}
