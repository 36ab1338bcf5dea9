#include <numeric>

#include "support/backend.hpp"
#include "support/patterns.hpp"

using reference::at;
using reference::small_values;

namespace {

/// The main job, between views that start `margin` columns into poisoned storage.
void check_layer(const reference::sparse& a, int64_t width, int64_t margin) {
    constexpr int64_t table_rows = 37;
    const floats table = small_values<float>(table_rows * width, 1);
    const ints ids = reference::random_integers<int>(3 + 2 * a.cols, 0, table_rows - 1, 2);
    const floats bias = small_values<float>(width, 3);
    const doubles product = reference::multiply(
        a, width, [&](int64_t k, int64_t j) { return at(table, at(ids, 3 + 2 * k) * width + j); });

    const int64_t stride = width + 2 * margin;
    const slice columns(margin, margin + width);
    mat<float> features(table_rows, stride);
    mat<float> hidden(a.rows, stride);
    features = nan_value;
    hidden = -7;
    features(weft::all, columns) = mat<float>(table_rows, width, table);

    const auto layer = relu(matmul(upload<float>(a), features(vec<int>(ids)(slice(3, none, 2)), columns)) +
                            vec<float>(bias));
    hidden(weft::all, columns) = layer;

    double total = 0;
    const doubles expected = reference::tabulate<double>(a.rows * stride, [&](int64_t i) {
        const int64_t j = i % stride - margin;
        if (j < 0 || j >= width) return -7.0;
        const double value = std::max(at(product, i / stride * width + j) + at(bias, j), 0.0);
        total += value;
        return value;
    });
    CHECK_EQUAL_ELEMENTS(to_host(hidden), expected);
    REQUIRE(total < 1 << 24);  // so that a float holds it exactly
    CHECK(item(sum(layer)) == total);
}

}  // namespace

TEST_CASE("the layer, on awkward matrices") {
    for (const auto& [name, a] : reference::awkward_matrices()) {
        for (const int64_t width : {3, 4, 64, 132}) {
            CAPTURE(name, width);
            check_layer(a, width, 4);
        }
    }
}

TEST_CASE("the layer, at every width and alignment") {
    const reference::sparse a = reference::with_row_lengths({3, 0, 15, 700, 1, 49, 0}, 800);
    for (const int64_t width : {0,  1,  2,  3,  4,  5,   7,   8,   9,   12,  15,  16,  17,
                                31, 32, 33, 63, 65, 127, 128, 129, 300, 511, 512, 513, 1100}) {
        for (const int64_t margin : {0, 1}) {
            CAPTURE(width, margin);
            check_layer(a, width, margin);
        }
    }
}

TEST_CASE("a narrow product without gathers, at every width") {
    // More rows than are added up together, and an operand too large for the cache, so that it is prefetched.
    const reference::sparse a = reference::with_row_lengths(std::vector<int64_t>(70, 30), 300'000);
    const auto matrix = upload<float>(a);
    constexpr int64_t stride = 18;
    const floats x = small_values<float>(a.cols * stride, 1);
    const mat<float> dense(a.cols, stride, x);
    for (int64_t width = 1; width < stride; ++width) {
        CAPTURE(width);
        const auto product = matmul(matrix, -dense(weft::all, slice(1, 1 + width))) + 1;
        doubles expected =
            reference::multiply(a, width, [&](int64_t k, int64_t j) { return -at(x, k * stride + 1 + j); });
        for (double& value : expected) ++value;
        CHECK_EQUAL_ELEMENTS(to_host(product), expected);
        CHECK(item(sum(product)) == std::accumulate(expected.begin(), expected.end(), 0.0));
    }
}

TEST_CASE("operands that are reversed, broadcast or gathered along their rows") {
    const reference::sparse a = reference::with_row_lengths({3, 0, 300, 60}, 300);
    const doubles x = small_values<double>(a.cols * 40, 1);
    const doubles scale = small_values<double>(a.cols, 2);
    const ints picks = reference::random_integers<int>(36, 0, 39, 3);
    const auto matrix = upload<double, int64_t>(a);
    const mat<double> dense(a.cols, 40, x);

    const auto scaled = [&](int64_t step) {
        return to_host(matmul(
            matrix, dense(weft::all, slice(none, none, step)) * vec<double>(scale)(weft::all, newaxis)));
    };
    CHECK_EQUAL_ELEMENTS(scaled(1), reference::multiply(a, 40, [&](int64_t k, int64_t j) {
                             return at(x, k * 40 + j) * at(scale, k);
                         }));
    CHECK_EQUAL_ELEMENTS(scaled(-1), reference::multiply(a, 40, [&](int64_t k, int64_t j) {
                             return at(x, k * 40 + 39 - j) * at(scale, k);
                         }));
    CHECK_EQUAL_ELEMENTS(
        to_host(matmul(matrix, inlined(dense(weft::all, vec<int>(picks))))),
        reference::multiply(a, 36, [&](int64_t k, int64_t j) { return at(x, k * 40 + at(picks, j)); }));
}

TEST_CASE("a bad index inside the layer is an index_error") {
    const weft::csr<float, B> a(1, 2, {0, 2}, {0, 1}, {1, 1});
    const mat<float> table(5, 8);
    CHECK_REFUSED(weft::index_error, "index -2 is outside [0, 5)",
                  to_host(relu(matmul(a, table(vec<int>{0, -2}, weft::all)) + table(0))));
}

TEST_CASE("the sum of a very wide product is pairwise") {
    constexpr int64_t width = 200'001;
    const weft::csr<float, B> tenth(1, 1, {0, 1}, {0}, {0.1F});
    const mat<float> X = weft::ones<float>(1, width);
    CHECK(std::abs(item(sum(matmul(tenth, X))) / (0.1 * width) - 1) < 4e-6);
}
