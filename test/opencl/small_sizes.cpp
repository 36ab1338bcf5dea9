// Each skeleton once, at the least size that takes all its paths. CTest also runs this under Oclgrind.

#include "support/sparse.hpp"

TEST_CASE("elementwise work, tiles and totals") {
    constexpr int64_t rows = 37;
    const int64_t cols = GENERATE(136, 139);
    const floats values = reference::small_values<float>(rows * cols, 1);
    const mat<float> m(rows, cols, values);
    CHECK(to_host(m + m) ==
          reference::tabulate<float>(rows * cols, [&](int64_t i) { return 2 * reference::at(values, i); }));
    const mat<float> turned = transpose(m);
    CHECK(item(sum(abs(transpose(turned) - m))) == 0);
    CHECK(item(sum(m)) == std::accumulate(values.begin(), values.end(), 0.0F));

    const reference::shape<2> extents{rows, cols};
    CHECK(to_host(sum<0>(m)) == reference::sums_along(values, extents, 0));
    CHECK(to_host(sum<1>(m)) == reference::sums_along(values, extents, 1));
    CHECK(to_host(cumsum<0>(m)) == reference::running_sums_along(values, extents, 0));
    CHECK(to_host(cumsum<1>(m)) == reference::running_sums_along(values, extents, 1));
}

TEST_CASE("gathers, scatter-adds and a dense product") {
    vec<float> x(3);
    x(vec<int>{2, 0, 2}) += vec<float>{1, 2, 4};
    CHECK(to_host(x(vec<int>{2, 1, 0})) == floats{5, 0, 2});
    CHECK_REFUSED(weft::index_error, "index 3", to_host(x(vec<int>{0, 3})));

    const ints values = reference::small_values<int>(5 * 20, 2);
    CHECK(to_host(matmul(mat<int>(5, 20, values), mat<int>(20, 5, values))) ==
          reference::dense_product(values, values, 5, 20, 5));
}

TEST_CASE("lines are sorted in runs, which are merged") {
    const auto rising = reference::tabulate<int64_t>(1100, [](int64_t i) { return i; });
    CHECK(to_host(argsort(vec<int64_t>(rising), weft::descending)) ==
          std::vector(rising.rbegin(), rising.rend()));
}

TEST_CASE("sparse products with a row that is split") {
    const reference::sparse a = reference::with_row_lengths({3, 0, 2300, 70, 1}, 2300);
    const auto A = upload<float>(a);
    const floats dense = reference::small_values<float>(a.cols * 4, 3);
    const mat<float> X(a.cols, 4, dense);
    const auto element = [&](int64_t row, int64_t column) { return reference::at(dense, 4 * row + column); };
    CHECK(reference::first_difference(to_host(matmul(A, X)), reference::multiply(a, 4, element)) == -1);
    const doubles column = reference::multiply(a, 1, element);
    CHECK(item(sum(matmul(A, X(weft::all, 0)))) == std::accumulate(column.begin(), column.end(), 0.0));
}

TEST_CASE("patterns are sorted, merged and multiplied") {
    const table a = random_table(12, 40, 150, 4);
    const table b = random_table(40, 300, 900, 5);
    const table c = random_table(12, 40, 30, 6);
    CHECK_MATRIX(transpose(from_table(a)), transposed(a));
    CHECK_MATRIX(from_table(a) + from_table(c), added(a, c));
    CHECK_MATRIX(matmul(from_table(a), from_table(b)), product(a, b));
    CHECK_MATRIX(matmul(from_table(c), from_table(b)), product(c, b));
}
