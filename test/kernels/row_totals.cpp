#include <bit>
#include <numeric>

#include "support/backend.hpp"
#include "support/patterns.hpp"

using reference::at;
using weft::keepdims;

namespace {

/// One row's total is a power of two, so that all its quotients and sums are exact.
reference::sparse with_exact_totals(const std::vector<int64_t>& lengths, int64_t cols) {
    reference::sparse a = reference::with_row_lengths(lengths, cols);
    for (int64_t row = 0; row < a.rows; ++row) {
        const int64_t first = at(a.offsets, row);
        const int64_t count = at(a.offsets, row + 1) - first;
        if (count == 0) continue;
        std::fill_n(a.values.begin() + first, count, 1);
        const auto total = std::bit_ceil(static_cast<std::uint64_t>(count)) << (row % 3);
        *(a.values.begin() + first) += static_cast<double>(total) - static_cast<double>(count);
    }
    return a;
}

/// The product of `a` and `width` columns, with each row divided by its total in `b`, or by 1 if that is 0.
doubles normalized(const reference::sparse& a, const reference::sparse& b, const floats& x, int64_t width) {
    const doubles totals = reference::multiply(b, 1, [](int64_t, int64_t) { return 1; });
    doubles rows = reference::multiply(a, width, [&](int64_t k, int64_t j) { return at(x, k * width + j); });
    for (std::size_t i = 0; i != rows.size(); ++i)
        rows[i] /= std::max(1.0, totals[i / static_cast<std::size_t>(width)]);
    return rows;
}

template <class E>
void check_one_kernel(const E& expression, const doubles& expected) {
    static_assert(weft::plan_of<E>::kernels == 1 && weft::plan_of<E>::temporaries == 0);
    weft::reset_stats<B>();
    const auto found = eval(expression);
    CHECK(weft::stats<B>().kernels == 1);
    CHECK(weft::stats<B>().temporary_bytes == 0);
    CHECK(to_host(found) == floats(expected.begin(), expected.end()));
}

/// Once its pattern is prepared. An offload counts as one.
template <class E>
int64_t launches_of(const E& expression) {
    (void)eval(expression);
    weft::reset_stats<B>();
    (void)eval(expression);
    return weft::stats<B>().launches + weft::stats<B>().offloads;
}

auto by_totals(const weft::csr<float, B>& a, const weft::csr<float, B>& b, const vec<float>& x) {
    return matmul(a, x) / maximum(sum<1>(b), 1);
}

const reference::sparse ragged = with_exact_totals(reference::random_integers<int64_t>(700, 0, 30, 1), 700);

}  // namespace

TEST_CASE("row totals share the kernel of the product that uses them") {
    const auto power_law =
        reference::tabulate<int64_t>(300, [](int64_t i) { return 2500 / (1 + i * 7 % 300); });
    for (const reference::sparse& a :
         {ragged, with_exact_totals({}, 3), with_exact_totals({0, 0}, 3),
          with_exact_totals({2, 0, 5000, 1}, 5000), with_exact_totals(power_law, 2500),
          with_exact_totals({600, 0, 500, 640, 90, 640, 640}, 640)}) {
        const auto s = upload<float>(a);
        const floats x = reference::small_values<float>(a.cols, 1);
        check_one_kernel(by_totals(s, s, vec<float>(x)), normalized(a, a, x, 1));
        // So narrow a product has tasks that must shrink.
        const floats narrow = reference::small_values<float>(a.cols * 4, 3);
        check_one_kernel(matmul(s, mat<float>(a.cols, 4, narrow)) / maximum(sum<1>(s, keepdims), 1),
                         normalized(a, a, narrow, 4));
        for (const int64_t width : {3, 32, 132}) {
            CAPTURE(a.rows, width);
            const floats rows = reference::small_values<float>(a.cols * width, 2);
            check_one_kernel(matmul(s / sum<1>(s, keepdims), mat<float>(a.cols, width, rows)),
                             normalized(a, a, rows, width));
        }
    }
}

TEST_CASE("nested row totals take one launch with a gathered product and its epilogue") {
    const auto s = upload<float>(ragged);
    const floats table = reference::small_values<float>(5 * 8, 1);
    const ints ids = reference::random_integers<int>(ragged.cols, 0, 4, 2);
    // A row's first entry is its largest.
    reference::sparse weights = ragged;
    for (int64_t row = 0; row < ragged.rows; ++row) {
        const auto first = weights.values.begin() + at(ragged.offsets, row);
        const auto last = weights.values.begin() + at(ragged.offsets, row + 1);
        if (first != last) std::fill(first, last, *first * std::accumulate(first, last, 0.0));
    }
    const doubles expected =
        reference::multiply(weights, 8, [&](int64_t k, int64_t j) { return at(table, at(ids, k) * 8 + j); });
    const auto scaled = s * max<1>(s, keepdims);
    const auto layer = matmul(pattern(s) * sum<1>(scaled)(weft::all, newaxis),
                              mat<float>(5, 8, table)(vec<int>(ids), weft::all)) +
                       0 * max<1>(s, keepdims);
    check_one_kernel(layer, expected);
    CHECK(launches_of(layer) == 1);
    static_assert(weft::plan_of<decltype(sum(layer))>::kernels == 1);
    static_assert(weft::plan_of<decltype(matmul(s, vec<float>()) / norm<1>(s))>::kernels == 1);
    static_assert(weft::plan_of<decltype(matmul(s / norm<1>(s, keepdims), vec<float>()))>::kernels == 1);
    static_assert(weft::plan_of<decltype(matmul(s / sum<1>(s)(newaxis, weft::all), vec<float>()))>::kernels ==
                  2);
}

TEST_CASE("row totals take a launch of their own where the product cannot follow them") {
    const auto s = upload<float>(ragged);
    const floats x = reference::small_values<float>(ragged.cols, 1);
    CHECK(launches_of(by_totals(s, s, vec<float>(x))) == 1);

    const reference::sparse other = with_exact_totals(reference::random_integers<int64_t>(700, 0, 9, 2), 700);
    const auto mixed = by_totals(s, upload<float>(other), vec<float>(x));
    check_one_kernel(mixed, normalized(ragged, other, x, 1));
    CHECK(launches_of(mixed) == 2);

    const doubles expected = normalized(ragged, ragged, x, 1);
    vec<float> y(x);
    y = by_totals(s, s, y);
    CHECK(to_host(y) == floats(expected.begin(), expected.end()));

    // Only the totals read the destination, and at every row.
    y = weft::ones<float>(ragged.cols);
    y = matmul(s, vec<float>(x)) / maximum(sum<1>(s * y(newaxis, weft::all)), 1);
    CHECK(to_host(y) == floats(expected.begin(), expected.end()));
}

TEST_CASE("a bad index in row totals is thrown, and leaves an update undone") {
    const auto s = upload<float>(ragged);
    const vec<float> ones = weft::ones<float>(ragged.cols);
    ints ids(700, 0);
    ids[650] = 700;
    const auto bad = matmul(s, ones) / (sum<1>(s) + ones(vec<int>(ids)));
    CHECK_THROWS_AS(to_host(bad), weft::index_error);
    vec<float> y = 2 * ones;
    CHECK_THROWS_AS((y += bad, to_host(y)), weft::index_error);
    CHECK(to_host(y) == floats(700, 2));
}
