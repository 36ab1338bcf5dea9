#include <weft/solve.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <thread>

#include "support/backend.hpp"
#include "support/patterns.hpp"

namespace recording_tests {

using weft::record;

floats values_of(int64_t count, unsigned seed) { return reference::small_values<float>(count, seed); }

floats plus_times(const floats& a, float factor, const floats& b) {
    return reference::tabulate<float>(
        std::ssize(a), [&](int64_t i) { return reference::at(a, i) + factor * reference::at(b, i); });
}

/// Takes whatever blocks of this size the pool has, and overwrites them.
std::vector<vec<float>> scribbles(int64_t count) {
    std::vector<vec<float>> taken;
    for (int i = 0; i != 6; ++i) taken.emplace_back(floats(static_cast<std::size_t>(count), 77));
    return taken;
}

TEST_CASE("a recording runs nothing, and each replay runs all of it") {
    for (const int64_t n : {0, 5, 40'000}) {
        CAPTURE(n);
        const floats start = values_of(n, 1);
        const floats added = values_of(n, 2);
        vec<float> x(start);
        vec<float> y(n);
        weft::scalar<float, B> total(9);
        float factor = 2;
        const auto body = [&] {
            x = x + factor * y;
            total = sum(x);
        };

        weft::reset_stats<B>();
        const auto step = record<B>(body);
        CHECK(weft::stats<B>().kernels + weft::stats<B>().launches == 0);
        CHECK(to_host(x) == start);
        CHECK(item(total) == 9);

        factor = 100;
        y = vec<float>(added);
        weft::reset_stats<B>();
        step();
        const weft::statistics replayed = weft::stats<B>();
        step();
        const floats expected = plus_times(start, 4, added);
        CHECK(to_host(x) == expected);
        CHECK(item(total) == std::accumulate(expected.begin(), expected.end(), 0.0F));

        weft::reset_stats<B>();
        body();
        CHECK(replayed.kernels == weft::stats<B>().kernels);
        CHECK(replayed.launches == weft::stats<B>().launches);
    }
}

TEST_CASE("a recording follows storage, and keeps it alive") {
    vec<float> x{1, 2};
    vec<float> other{7, 7};
    weft::recording<B> step;
    step();
    {
        const vec<float> y{10, 20};
        const auto first = record<B>([&] { x = x + 1.0F * y; });
        auto copy = first;
        step = std::move(copy);
    }
    const auto taken = scribbles(2);
    swap(x, other);
    step();
    CHECK(to_host(other) == floats{11, 22});
    CHECK(to_host(x) == floats{7, 7});

#if !defined(WEFT_TEST_ON_opencl)
    const auto through_wrap = record<B>([&] { weft::wrap<B>(x.data(), {2}) = x + 1.0F * x; });
    through_wrap();
    CHECK(to_host(x) == floats{14, 14});
#endif
    record<B>([] {})();
}

TEST_CASE("arrays that are made inside a recording are made again by each replay") {
    vec<float> x{1, 2, 3};
    vec<float> y{5, 5, 5};
    vec<float> result;
    const auto step = record<B>([&] {
        vec<float> given{10, 20, 30};
        vec<float> zeros(3);
        given = given + 1.0F * x;
        zeros = zeros + 2.0F * given;
        y = std::move(zeros);
        result = y + 1.0F * x;
    });
    CHECK(to_host(y) == floats{5, 5, 5});
    CHECK(to_host(result) == floats{0, 0, 0});
    const auto taken = scribbles(3);
    for (int replay = 0; replay != 2; ++replay) {
        step();
        CHECK(to_host(y) == floats{22, 44, 66});
        CHECK(to_host(result) == floats{23, 46, 69});
    }
    for (const vec<float>& each : taken) CHECK(to_host(each) == floats{77, 77, 77});
}

TEST_CASE("a long recording reuses its temporaries, and gives them back") {
    constexpr int64_t n = 5000;
    constexpr std::size_t bytes = n * sizeof(float);
    const floats start = values_of(n, 3);
    vec<float> x(start);
    const std::size_t peak = weft::detail::engine<B>::memory().peak_during([&] {
        for (int round = 0; round != 4; ++round) {
            const auto step = record<B>([&] {
                for (int i = 0; i != 25; ++i) {
                    vec<float> copy(n);
                    copy = x + 0.0F * x;
                    x = copy(slice(none, none, -1));
                    x = x(slice(none, none, -1));
                }
            });
            const auto taken = scribbles(n / 2);
            step();
        }
    });
    CHECK(to_host(x) == start);
    CHECK(peak < 6 * bytes);
}

TEST_CASE("a recording may leave many arrays behind") {
    const vec<float> one{1};
    std::vector<vec<float>> counts{vec<float>{0}};
    const auto step = record<B>([&] {
        while (counts.size() != 200) {
            const vec<float> next = counts.back() + 1.0F * one;
            counts.emplace_back(next + 0.0F * one);
        }
    });
    step();
    for (std::size_t i = 0; i != counts.size(); ++i)
        CHECK(to_host(counts[i]) == floats{static_cast<float>(i)});
}

TEST_CASE("a recorded product builds what its pattern caches, and outlives its matrix") {
    auto matrices = reference::awkward_matrices();
    matrices.emplace_back("long rows", reference::with_row_lengths({3, 9000, 0, 5000}, 9000));
    for (const auto& [name, given] : matrices) {
        CAPTURE(name);
        const floats operand = values_of(given.cols, 4);
        const doubles sums = reference::multiply(
            given, 1, [&](int64_t row, int64_t /*column*/) { return reference::at(operand, row); });
        vec<float> x(given.cols);
        vec<float> y(given.rows);
        vec<float> back(given.cols);
        weft::scalar<float, B> total;
        const auto step = [&, matrix = upload<float>(given)] {
            return record<B>([&] {
                fuse(defer(y) = matmul(matrix, x), defer(total) = sum(y));
                back = matmul(transpose(matrix), y);
            });
        }();
        const auto taken = scribbles(given.rows + 1);
        x = vec<float>(operand);
        step();
        step();
        CHECK_EQUAL_ELEMENTS(to_host(y), sums);
        CHECK(item(total) == std::accumulate(sums.begin(), sums.end(), 0.0));

        doubles expected(operand.size());
        for (int64_t row = 0; row != given.rows; ++row) {
            for (int64_t at = reference::at(given.offsets, row); at != reference::at(given.offsets, row + 1);
                 ++at) {
                expected[static_cast<std::size_t>(reference::at(given.columns, at))] +=
                    reference::at(given.values, at) * reference::at(sums, row);
            }
        }
        CHECK_EQUAL_ELEMENTS(to_host(back), expected);
    }
}

TEST_CASE("scans, sorts, dense products and kernels of several stages are recorded") {
    for (const reference::shape<2> shape : {reference::shape<2>{3, 5}, {70, 40}, {2, 5000}}) {
        const auto [rows, cols] = shape;
        CAPTURE(rows, cols);
        mat<float> given(rows, cols);
        const floats right = values_of(cols * 3, 6);
        const mat<float> factor(cols, 3, right);
        mat<float> scanned;
        mat<float> sorted;
        mat<float> product;
        mat<float> centred;
        const auto step = record<B>([&] {
            scanned = weft::cumsum<1>(given);
            sorted = weft::sort(given);
            product = matmul(given, factor);
            centred = given - weft::sum<1>(given, weft::keepdims);
        });
        for (const unsigned seed : {7U, 8U}) {
            floats values = values_of(rows * cols, seed);
            given = mat<float>(rows, cols, values);
            step();
            CHECK(to_host(scanned) == reference::running_sums_along(values, shape, 1));
            CHECK(to_host(product) == reference::dense_product(values, right, rows, cols, 3));
            const floats sums = reference::sums_along(values, shape, 1);
            CHECK(to_host(centred) == reference::tabulate<float>(rows * cols, [&](int64_t i) {
                      return reference::at(values, i) - reference::at(sums, i / shape[1]);
                  }));
            for (auto line = values.begin(); line != values.end(); line += cols) std::sort(line, line + cols);
            CHECK(to_host(sorted) == values);
        }
    }
}

TEST_CASE("the values of a planned sparse product are recorded") {
    weft::csr<float, B> matrix(2, 2, ints{0, 2, 3}, ints{0, 1, 1}, floats{1, 1, 1});
    const auto plan = symbolic(matmul(matrix, matrix));
    weft::csr<float, B> square;
    const auto step = record<B>([&] { plan.numeric(square, matmul(matrix, matrix)); });
    matrix.values() = vec<float>{1, 2, 3};
    step();
    step();
    CHECK(to_host(square.values()) == floats{1, 8, 9});
    CHECK_REFUSED(weft::error, "depends on data", record<B>([&] { symbolic(matmul(matrix, matrix)); }));
}

TEST_CASE("a recording takes replays, and leaves out other recordings and other threads") {
    vec<float> x{1};
    vec<float> apart{1};
    const vec<float> one{1};
    weft::recording<B> inner;
    const auto outer = record<B>([&] {
        inner = record<B>([&] { x = x + 1.0F * one; });
        std::thread([&] { apart = apart + 5.0F * one; }).join();
        inner();
        x = x + 9.0F * x;
        inner();
    });
    CHECK(to_host(x) == floats{1});
    CHECK(to_host(apart) == floats{6});
    inner();
    inner = {};
    weft::reset_stats<B>();
    outer();
    CHECK(weft::stats<B>().kernels == 3);
    CHECK(to_host(x) == floats{31});
    CHECK(to_host(apart) == floats{6});
}

TEST_CASE("threads record and evaluate at once") {
    std::array<floats, 3> results;
    std::vector<std::thread> threads;
    threads.reserve(results.size());
    for (floats& result : results) {
        threads.emplace_back([&result] {
            vec<float> x{0};
            for (int round = 1; round <= 20; ++round) {
                const vec<float> ones(floats(static_cast<std::size_t>(round) * 700, 1));
                weft::scalar<float, B> total;
                record<B>([&] { total = sum(ones); })();
                x = x + item(total) * vec<float>{1};
            }
            result = to_host(x);
        });
    }
    for (std::thread& each : threads) each.join();
    for (const floats& result : results) CHECK(result == floats{210 * 700});
}

#if defined(WEFT_TEST_ON_cuda)

TEST_CASE("a replay goes to the stream that is chosen then") {
    vec<float> x(floats(1 << 20, 1));
    std::array<cudaStream_t, 2> streams{};
    for (cudaStream_t& each : streams)
        REQUIRE(cudaStreamCreateWithFlags(&each, cudaStreamNonBlocking) == cudaSuccess);
    const auto step = [&] {
        const weft::run_on scope(streams[0]);
        return record<B>([&] {
            x = x + 1.0F * x;
            REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
        });
    }();
    REQUIRE(cudaStreamDestroy(streams[0]) == cudaSuccess);
    step();
    float last = 0;
    {
        const weft::run_on scope(streams[1]);
        step();
        cudaMemcpyAsync(&last, x.data() + x.size() - 1, sizeof last, cudaMemcpyDeviceToHost, streams[1]);
        REQUIRE(cudaStreamSynchronize(streams[1]) == cudaSuccess);
    }
    CHECK(last == 4);
    REQUIRE(cudaStreamDestroy(streams[1]) == cudaSuccess);
}

#endif

}  // namespace recording_tests
