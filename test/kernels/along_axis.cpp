#include <cmath>

#include "support/padded.hpp"

using reference::small_values;

namespace {

/// Tall, wide and empty, and on both sides of each pack, chunk and tile of columns.
std::vector<std::array<int64_t, 2>> axis_shapes() {
    return {{0, 5},     {5, 0},    {1, 1},    {3, 7},    {9, 8},     {33, 17},    {255, 12},
            {257, 132}, {9000, 3}, {2, 4095}, {3, 4100}, {40, 1024}, {1, 65'540}, {2, 32'772}};
}

}  // namespace

TEST_CASE("sums along each axis of a matrix, plain and transposed") {
    for (const auto& shape : axis_shapes()) {
        for (const int64_t margin : {1, 16}) {
            CAPTURE(shape, margin);
            const floats values = small_values<float>(shape[0] * shape[1], 1);
            padded<float, 2> m(shape, margin, values);
            padded<float, 1> columns({shape[1]}, margin);
            padded<float, 1> rows({shape[0]}, margin);

            *columns = sum<0>(*m);
            *rows = sum<1>(*m);
            CHECK_EQUAL_ELEMENTS(columns.contents(), reference::sums_along(values, shape, 0));
            CHECK_EQUAL_ELEMENTS(rows.contents(), reference::sums_along(values, shape, 1));
            CHECK_EQUAL_ELEMENTS(to_host(sum<1>(transpose(*m))), columns.contents());
            CHECK_EQUAL_ELEMENTS(to_host(sum<0>(transpose(*m))), rows.contents());
        }
    }
}

TEST_CASE("running sums along each axis of a matrix, plain and in place") {
    for (const auto& shape : axis_shapes()) {
        CAPTURE(shape);
        const floats values = small_values<float>(shape[0] * shape[1], 1);
        padded<float, 2> m(shape, 1, values);
        padded<float, 2> result(shape);
        *result = cumsum<1>(*m);
        CHECK_EQUAL_ELEMENTS(result.contents(), reference::running_sums_along(values, shape, 1));
        transpose(*result) = cumsum<1>(transpose(*m));
        CHECK_EQUAL_ELEMENTS(result.contents(), reference::running_sums_along(values, shape, 0));
        *m = cumsum<0>(*m);
        CHECK_EQUAL_ELEMENTS(m.contents(), result.contents());
    }
}

TEST_CASE("a long running sum, fused with what feeds it") {
    for (const int64_t length : {0, 1, 15, 16, 17, 257, 262'144, 262'145}) {
        const ints values = small_values<int>(length, 2);
        auto x = padded_vector(values, 1);
        const auto doubled =
            reference::tabulate<int64_t>(length, [&](int64_t i) { return 2 * reference::at(values, i); });
        CHECK_EQUAL_ELEMENTS(to_host(cumsum(2 * *x)),
                             reference::running_sums_along(doubled, std::array{length}, 0));
    }
}

TEST_CASE("every axis of rank 4") {
    for (const std::array<int64_t, 4> shape :
         {std::array<int64_t, 4>{3, 300, 2, 8}, {2, 1, 5, 3}, {2, 0, 2, 2}}) {
        const doubles values = small_values<double>(reference::count_of(shape), 3);
        padded<double, 4> inside(shape, 16, values);
        const weft::array<double, 4, B> whole(shape, values);
        for (const weft::view<const double, 4, B>& a : {weft::view<const double, 4, B>(*inside), whole()}) {
            CHECK(to_host(sum<0>(a)) == reference::sums_along(values, shape, 0));
            CHECK(to_host(sum<1>(a)) == reference::sums_along(values, shape, 1));
            CHECK(to_host(sum<2>(a)) == reference::sums_along(values, shape, 2));
            CHECK(to_host(sum<-1>(a)) == reference::sums_along(values, shape, 3));
            CHECK(to_host(cumsum<1>(a)) == reference::running_sums_along(values, shape, 1));
            CHECK(to_host(cumsum<3>(a)) == reference::running_sums_along(values, shape, 3));
        }
    }
}

TEST_CASE("totals with their axis kept go straight to a destination of that shape") {
    const std::array<int64_t, 3> shape{3, 20, 5};
    const floats values = small_values<float>(300, 1);
    const floats sums = reference::sums_along(values, shape, 1);
    weft::array<float, 3, B> a(shape, values);
    weft::array<float, 3, B> flipped(5, 1, 3);
    weft::reset_stats<B>();
    transpose(flipped) = sum<1>(a, weft::keepdims);
    CHECK(weft::stats<B>().launches == 1);
    CHECK_CONTAINS(explain(sum<1>(a, weft::keepdims)), "kernel 1: reduction along an axis");
    CHECK(to_host(transpose(flipped)) == sums);
    a(weft::all, slice(7, 8)) = sum<1>(a, weft::keepdims);
    CHECK(to_host(a(weft::all, 7)) == sums);
    a() = sum<1>(weft::array<float, 3, B>(shape, values), weft::keepdims);
    CHECK(to_host(a(weft::all, 19)) == sums);
}

TEST_CASE("a gather feeds a sum along an axis, and its indices are checked") {
    const mat<float> m{{1, 2}, {10, 20}, {100, 200}};
    CHECK(to_host(sum<0>(m(vec<int>{2, 0, 2}))) == floats{201, 402});
    CHECK_REFUSED(weft::index_error, "index 3 is outside", to_host(sum<0>(m(vec<int>{2, 3}))));
    CHECK_REFUSED(weft::index_error, "index 3 is outside", to_host(cumsum(m(weft::all, 0)(vec<int>{2, 3}))));
}

TEST_CASE("sums along an axis are as accurate as pairwise summation, and repeat bit for bit") {
    constexpr int64_t count = 1'000'000;
    const mat<float> tenths(count, 2, floats(2 * count, 0.1F));
    for (const float total : to_host(sum<0>(tenths)))
        CHECK(std::abs(total / (double{0.1F} * count) - 1) < 1e-6);
    for (const float total : to_host(sum<1>(reshape(tenths, 2, count))))
        CHECK(std::abs(total / (double{0.1F} * count) - 1) < 1e-6);

    const mat<float> m(3000, 100, reference::rounding_values<float>(300'000));
    CHECK(to_host(sum<0>(m)) == to_host(sum<0>(m)));
    CHECK(to_host(sum<1>(m)) == to_host(sum<1>(m)));
}

TEST_CASE("argmax finds the first NaN, or the first of a tie, wherever it lies") {
    for (const int64_t length : {3, 8, 13, 300, 777}) {
        CAPTURE(length);
        // Row i has its answer at i, and an equal one further on.
        const floats values = reference::tabulate<float>(length * length, [&](int64_t place) {
            const int64_t i = place / length;
            const int64_t j = place % length;
            const float winner = i % 3 == 0 ? nan_value : 2;
            return j == i || j == i + 1 + i % 290 ? winner : static_cast<float>(j % 2);
        });
        const mat<float> m({length, length}, values);
        const mat<float> flipped = transpose(m);
        const auto expected = reference::tabulate<int64_t>(length, [](int64_t i) { return i; });
        CHECK_EQUAL_ELEMENTS(to_host(argmax<1>(m)), expected);
        CHECK_EQUAL_ELEMENTS(to_host(argmax<0>(flipped)), expected);
        CHECK(item(argmax(m(slice(1, 3)))) == 1);
        CHECK(item(argmax(m(slice(1, none)))) == (length > 3 ? 2 * length + 3 : 1));
    }
}
