#include "support/backend.hpp"
#include "support/patterns.hpp"

using reference::at;
using reference::small_values;

TEST_CASE("a product with a strided vector overwrites every row") {
    for (const auto& [name, a] : reference::awkward_matrices()) {
        INFO(name);
        const doubles x = small_values<double>(2 * a.cols + 1, 1);
        vec<double> y(a.rows);
        y = nan_value;
        y = matmul(upload<double>(a), vec<double>(x)(slice(1, none, 2)));
        CHECK_EQUAL_ELEMENTS(to_host(y),
                             reference::multiply(a, 1, [&](int64_t k, int64_t) { return at(x, 1 + 2 * k); }));
    }
}

TEST_CASE("a gather goes in, and elementwise work and a reduction come out") {
    for (const auto& [name, a] : reference::awkward_matrices()) {
        INFO(name);
        const doubles x = small_values<double>(50, 1);
        const ints ids = reference::random_integers<int>(a.cols, 0, 49, 2);
        const doubles b = small_values<double>(a.rows, 3);
        const doubles product =
            reference::multiply(a, 1, [&](int64_t k, int64_t) { return at(x, at(ids, k)) + 1; });
        double expected = 0;
        for (int64_t i = 0; i < a.rows; ++i) expected += at(b, i) * std::max(at(product, i) + 3, 0.0);

        // Float values, double operands and 64-bit indices.
        const auto fused =
            relu(matmul(upload<float, int64_t>(a), inlined(vec<double>(x)(vec<int>(ids)) + 1)) + 3);
        CHECK(item(dot(vec<double>(b), fused)) == expected);
    }
}

TEST_CASE("columns that are scattered over a large operand") {
    const reference::sparse a =
        reference::with_row_lengths(reference::random_integers<int64_t>(500, 0, 22, 1), 140'000);
    const auto matrix = upload<double>(a);
    const doubles x = small_values<double>(2 * a.cols, 1);
    CHECK_EQUAL_ELEMENTS(to_host(matmul(matrix, vec<double>(x)(slice(1, none, 2)))),
                         reference::multiply(a, 1, [&](int64_t k, int64_t) { return at(x, 1 + 2 * k); }));

    ints ids = reference::random_integers<int>(a.cols, 0, 139'999, 2);
    const auto gathered = [&] { return to_host(matmul(matrix, inlined(vec<double>(x)(vec<int>(ids))))); };
    CHECK_EQUAL_ELEMENTS(gathered(),
                         reference::multiply(a, 1, [&](int64_t k, int64_t) { return at(x, at(ids, k)); }));

    ids.at(static_cast<std::size_t>(at(a.columns, 3000))) = 2'000'000'000;
    CHECK_REFUSED(weft::index_error, "index 2000000000 is outside [0, 280000)", gathered());
}

TEST_CASE("a large banded matrix, with a few rows that leave the band") {
    // Row i has columns on as many pages of 8,192 as `bands(i)` says, and a GPU's task takes up to 8.
    const auto bands = [](int64_t row) { return row % 9000 == 5 ? 9 : (row / 3000 % 2 == 0 ? 8 : 3); };
    reference::sparse a;
    a.rows = 24'000;
    a.cols = 9 * 16'384;
    for (int64_t row = 0; row < a.rows; ++row) {
        for (int64_t k = 0; k < 16 * bands(row); ++k)
            a.columns.push_back(k / 16 * 16'384 + (row * 7 % 512) * 16 + k % 16);
        a.offsets.push_back(std::ssize(a.columns));
    }
    REQUIRE(std::ssize(a.columns) >= 1 << 21);
    a.values = small_values<double>(std::ssize(a.columns), 4);
    const doubles x = small_values<double>(2 * a.cols, 1);
    CHECK_EQUAL_ELEMENTS(to_host(matmul(upload<double>(a), vec<double>(x)(slice(1, none, 2)))),
                         reference::multiply(a, 1, [&](int64_t k, int64_t) { return at(x, 1 + 2 * k); }));
}

TEST_CASE("split rows among more tasks than a GPU finishes in one launch") {
    std::vector<int64_t> lengths(7'000'000, 0);
    lengths[1] = 600'000;
    lengths[5'000'000] = lengths[5'000'001] = 3000;
    const reference::sparse a = reference::with_row_lengths(lengths, 600'000);
    const doubles x = small_values<double>(2 * a.cols, 1);
    CHECK_EQUAL_ELEMENTS(to_host(matmul(upload<double>(a), vec<double>(x)(slice(1, none, 2)))),
                         reference::multiply(a, 1, [&](int64_t k, int64_t) { return at(x, 1 + 2 * k); }));
}

TEST_CASE("integers multiply as integers") {
    const weft::csr<int, B> a(2, 2, {0, 2, 2}, {0, 1}, {16'777'217, 3});
    CHECK(to_host(matmul(a, vec<int>{3, -1})) == ints{50'331'648, 0});
}

TEST_CASE("a product repeats bit for bit, and sees values that have changed") {
    const reference::sparse a = reference::with_row_lengths({5, 30'000, 0, 700, 9000}, 30'000);
    auto matrix = upload<double>(a);
    const vec<double> x(reference::rounding_values<double>(a.cols));
    const doubles first = to_host(matmul(matrix, x));
    for (int run = 0; run < 3; ++run) CHECK(to_host(matmul(matrix, x)) == first);

    matrix.values() *= -1;
    CHECK(to_host(-matmul(matrix, x)) == first);
}

TEST_CASE("a bad index inside a matrix-vector product is an index_error") {
    const weft::csr<double, B> a(1, 2, {0, 2}, {0, 1}, {1, 1});
    CHECK_REFUSED(weft::index_error, "index 9 is outside [0, 2)",
                  to_host(matmul(a, inlined(vec<double>(2)(vec<int>{0, 9})))));
    const vec<double> x(4);
    for (const int64_t stride : {1, 2}) {
        CHECK_REFUSED(
            weft::index_error, "index 9 is outside [0, 4)",
            to_host(matmul(a * x(vec<int>{0, 9})(newaxis, weft::all), x(slice(0, 2 * stride, stride)))));
    }
}
