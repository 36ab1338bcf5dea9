#include <cmath>
#include <complex>

#include "support/backend.hpp"

using reference::at;
using reference::is_close;
using weft::ddof;
using weft::keepdims;

namespace {

constexpr float infinite = std::numeric_limits<float>::infinity();

}  // namespace

TEST_CASE("a reduction takes several axes in any order, and may keep them") {
    const std::array<int64_t, 3> shape{5, 3, 20};
    const floats values = reference::small_values<float>(300, 1);
    const weft::array<float, 3, B> t(shape, values);
    const floats sums =
        reference::sums_along(reference::sums_along(values, shape, 2), std::array<int64_t, 2>{5, 3}, 0);
    CHECK(to_host(sum<-1, 0>(t)) == sums);
    CHECK(to_host(mean<0, 2>(t, keepdims)) ==
          reference::tabulate<float>(3, [&](int64_t i) { return at(sums, i) / 100; }));
    CHECK(mean<0, 2>(t, keepdims).shape() == std::array<int64_t, 3>{1, 3, 1});
    CHECK(max(t, keepdims).shape() == std::array<int64_t, 3>{1, 1, 1});
    static_assert(weft::plan_of<decltype(sum<0, 2>(t))>::kernels == 1);

    const weft::array<int, 3, B> few({2, 2, 2}, ints{1, 0, 0, 9, 0, 7, 9, 0});
    CHECK(to_host(argmax<0, 2>(few)) == std::vector<int64_t>{3, 1});
    CHECK(to_host(count_nonzero<0, 1>(few)) == std::vector<int64_t>{2, 2});
    CHECK_REFUSED(weft::shape_error, "min: shape (5, 3, 0) has no elements",
                  min<0, 2>(t(weft::all, weft::all, slice(0, 0))));
}

TEST_CASE("a variance keeps its digits beside a large mean, and over the whole range") {
    // Each row is its mean, plus or minus its deviation. The first mean is no float.
    const std::vector<std::array<float, 2>> rows{
        {0x1p23F, 0x1p23F + 1}, {-3e38F, 3e38F}, {1e-30F, 3e-30F}, {7, 7}, {-1e18F, 1e18F}};
    for (const int64_t length : {2, 40, 1002}) {
        CAPTURE(length);
        const mat<float> m({5, length}, reference::tabulate<float>(5 * length, [&](int64_t i) {
                               return at(rows, i / length)[i % 2 == 0 ? 0 : 1];
                           }));
        const mat<float> flipped = transpose(m);
        const floats expected{0.5, 3e38F, 1e-30F, 0, 1e18F};
        for (const floats& found : {to_host(stddev<1>(m)), to_host(stddev<0>(flipped))}) {
            for (std::size_t i = 0; i != expected.size(); ++i)
                CHECK(std::abs(found[i] - expected[i]) <= 1e-5F * expected[i]);
        }
        const floats squares = to_host(var<1>(m));
        CHECK(is_close(squares[0], 0.25F, 1e-5));
        CHECK(squares[1] == infinite);
        CHECK(is_close(squares[4], 1e36F, 1e-5));
    }
}

TEST_CASE("var takes ddof, integers and complex numbers") {
    CHECK(item(var(vec<int>{1, 2, 3, 6}, ddof{2})) == 7);
    CHECK(std::isnan(item(var(vec<int>{1}, ddof{1}))));
    CHECK(std::isnan(item(var(vec<int>()))));
    CHECK(is_close(item(stddev(vec<std::complex<double>>{{0, 0}, {6, 8}})), 5.0, 1e-15));
}

TEST_CASE("softmax and its relatives do not overflow") {
    const mat<float> m{{1000, 1000}, {-1000, -1200}, {-infinite, 3}, {-infinite, -infinite}, {infinite, 0}};
    static_assert(weft::plan_of<decltype(softmax(m))>::kernels == 1);
    const floats shares = to_host(softmax(m));
    CHECK(floats(shares.begin(), shares.begin() + 6) == floats{0.5, 0.5, 1, 0, 0, 1});
    CHECK(std::isnan(shares[6]));
    CHECK(log_softmax<0>(transpose(m)).at(1, 1) == -200);
    const floats totals = to_host(logsumexp<1>(m));
    CHECK(is_close(totals[0], 1000 + std::log(2.0F), 1e-7));
    CHECK(floats(totals.begin() + 1, totals.end()) == floats{-1000, 3, -infinite, infinite});
    CHECK(to_host(logsumexp<1>(mat<float>(1, 0))) == floats{-infinite});
}

TEST_CASE("cumprod passes through values that its type cannot hold, and diff undoes cumsum") {
    CHECK(to_host(cumprod(vec<float>{0x1p100F, 0x1p100F, 0x1p-120F, -3})) ==
          floats{0x1p100F, infinite, 0x1p80F, -0x3p80F});
    const mat<int> m{{1, 2, 4}, {3, -1, 0}};
    CHECK(to_host(cumprod<1>(m)) == std::vector<int64_t>{1, 2, 8, 3, -3, 0});
    CHECK(to_host(diff(m)) == ints{1, 2, -4, 1});
    CHECK(to_host(weft::diff<0>(m > 1)) == std::vector<bool>{true, true, true});
    CHECK(diff(vec<float>()).size() == 0);
}

TEST_CASE("a small constant power has the special values of any other") {
    const floats values{-infinite, -1e20F, -2, -0.0F, 0, 1e-20F, 0.3F, 1, 5, 1e20F, infinite, nan_value};
    const vec<float> x(values);
    for (const float exponent : {-2.0F, -1.0F, -0.5F, 0.0F, 0.5F, 1.0F, 2.0F, 2.5F, 3.0F, 4.0F}) {
        const floats found = to_host(pow(x, exponent));
        for (std::size_t i = 0; i != values.size(); ++i) {
            const float expected = std::pow(values[i], exponent);
            CAPTURE(values[i], exponent, found[i]);
            const bool is_near =
                found[i] == expected || std::abs(found[i] - expected) <= 2e-6F * std::abs(expected) + 3e-45F;
            CHECK((std::isnan(expected) ? std::isnan(found[i])
                                        : is_near && std::isinf(found[i]) == std::isinf(expected) &&
                                              std::signbit(found[i]) == std::signbit(expected)));
        }
    }
}

TEST_CASE("a total or a dense product that an expression uses twice is computed once") {
    const mat<float> m{{1, 2}, {3, 4}};
    const auto twice = matmul(m, m) * matmul(m, m) + (m - sum(m)) * sum(m);
    weft::reset_stats<B>();
    CHECK(to_host(twice) == floats{-41, 20, 155, 424});
    CHECK(weft::stats<B>().kernels == 2);
    CHECK(to_host(matmul(m, m) - matmul(m, transpose(m))) == floats{2, -1, 4, -3});
}
