#include <numeric>

#include "support/backend.hpp"
#include "support/patterns.hpp"

using reference::at;

namespace {

/// The matrix with the softmax of `score(row, column, value)` along each row.
template <class Score>
reference::sparse softmax_of(reference::sparse a, const Score& score) {
    for (int64_t row = 0; row < a.rows; ++row) {
        double* const first = a.values.data() + at(a.offsets, row);
        double* const last = a.values.data() + at(a.offsets, row + 1);
        double most = -std::numeric_limits<double>::infinity();
        for (double* each = first; each != last; ++each) {
            *each = score(row, at(a.columns, each - a.values.data()), *each);
            most = std::max(most, *each);
        }
        double sum = 0;
        for (double* each = first; each != last; ++each) sum += * each = std::exp(*each - most);
        for (double* each = first; each != last; ++each) *each /= sum;
    }
    return a;
}

template <class T>
int64_t first_far(const std::vector<T>& found, const doubles& expected) {
    REQUIRE(found.size() == expected.size());
    for (std::size_t i = 0; i != found.size(); ++i) {
        const double error = std::abs(found[i] - expected[i]);
        if (std::isnan(expected[i]) ? !std::isnan(found[i])
                                    : !(error < 200 * std::numeric_limits<T>::epsilon()))
            return static_cast<int64_t>(i);
    }
    return -1;
}

void check_attention(const reference::sparse& a, int64_t width) {
    constexpr int64_t table_rows = 37;
    const floats table = reference::small_values<float>(table_rows * width, 1);
    const ints ids = reference::random_integers<int>(a.cols, 0, table_rows - 1, 2);
    const floats bias = reference::small_values<float>(width, 3);
    // Far beyond the range of exp, and rising along a row, so that the pieces of a long one differ.
    const floats left = reference::random_integers<float>(a.rows, -2000, 2000, 4);
    const floats right = reference::tabulate<float>(a.cols, [](int64_t k) { return k % 7 + k / 1000; });
    doubles expected =
        reference::multiply(softmax_of(a,
                                       [&](int64_t i, int64_t k, double /*value*/) {
                                           const double sum = at(left, i) + at(right, k);
                                           return sum > 0 ? sum : sum / 4;
                                       }),
                            width, [&](int64_t k, int64_t j) { return at(table, at(ids, k) * width + j); });
    for (std::size_t i = 0; i != expected.size(); ++i)
        expected[i] = std::max(0.0, expected[i] + bias[i % bias.size()]);

    const auto scores = map_values(pattern(upload<float>(a)) * (vec<float>(left)(weft::all, newaxis) +
                                                                vec<float>(right)(newaxis, weft::all)),
                                   [](auto v) { return where(v > 0, v, 0.25 * v); });
    const auto layer = relu(
        matmul(weft::softmax<1>(scores), mat<float>(table_rows, width, table)(vec<int>(ids), weft::all)) +
        vec<float>(bias));
    static_assert(weft::plan_of<decltype(layer)>::kernels == 1 &&
                  weft::plan_of<decltype(layer)>::temporaries == 0);
    weft::reset_stats<B>();
    const mat<float> found = layer;
    CHECK(weft::stats<B>().kernels == 1);
    CHECK(weft::stats<B>().temporary_bytes == 0);
    CHECK(first_far(to_host(found), expected) == -1);
}

}  // namespace

TEST_CASE("graph attention is one kernel, on awkward matrices") {
    for (const auto& [name, a] : reference::awkward_matrices()) {
        for (const int64_t width : {3, 64, 132}) {
            CAPTURE(name, width);
            if (a.columns.size() < 10'000 || width != 64) check_attention(a, width);
        }
    }
}

TEST_CASE("a softmax times a vector, of chosen rows and into a total") {
    for (const auto& [name, a] : reference::awkward_matrices()) {
        CAPTURE(name);
        const doubles x = reference::small_values<double>(a.cols, 1);
        doubles expected =
            reference::multiply(softmax_of(a, [](int64_t, int64_t, double value) { return value; }), 1,
                                [&](int64_t k, int64_t) { return at(x, k); });
        const auto product = matmul(weft::softmax<1>(upload<double>(a)), vec<double>(x));
        static_assert(weft::plan_of<decltype(sum(product))>::kernels == 1);
        CHECK(std::abs(item(sum(product)) - std::accumulate(expected.begin(), expected.end(), 0.0)) < 1e-10);
        std::reverse(expected.begin(), expected.end());
        CHECK(first_far(to_host(product(slice(none, none, -1))), expected) == -1);
    }
}

TEST_CASE("a fused softmax treats masked and bad scores as the stored one does") {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    constexpr int64_t length = 5000;
    reference::sparse a = reference::with_row_lengths({length, length, length, length, 2, 2}, length);
    std::fill_n(a.values.begin(), length - 3, -infinity);  // whole pieces weigh nothing
    std::fill_n(a.values.begin() + length, length, -infinity);
    a.values[2 * length + 7] = infinity;
    a.values[3 * length + 7] = std::numeric_limits<double>::quiet_NaN();
    a.values[4 * length] = a.values[4 * length + 2] = a.values[4 * length + 3] = -infinity;
    const doubles x = reference::small_values<double>(2 * length, 1);
    const reference::sparse weights = softmax_of(a, [](int64_t, int64_t, double value) { return value; });
    const auto softmax = weft::softmax<1>(upload<double>(a));
    const auto element = [&](int64_t k, int64_t j) { return at(x, 2 * k + j); };
    const mat<double> dense(length, 2, x);
    CHECK(first_far(to_host(matmul(softmax, dense)), reference::multiply(weights, 2, element)) == -1);
    CHECK(first_far(to_host(matmul(softmax, dense(weft::all, 0))),
                    reference::multiply(weights, 1, element)) == -1);
}
