#include "support/padded.hpp"

using reference::small_values;

// Integers, and operands with no stride of 1, always take weft's own kernel. The rest take a tuned library
// where the build has one.

TEST_CASE("a factor that is a reshaped scalar has one term") {
    using number = std::complex<double>;
    const weft::scalar<number, B> factor(number(0, 1));
    const mat<number> row{{1, 2, 3}};
    CHECK(to_host(matmul(reshape(conj(factor), 1, 1), row)) ==
          std::vector<number>{{0, -1}, {0, -2}, {0, -3}});
}

TEMPLATE_TEST_CASE("dense products, at sizes around each tile", "", float, int) {
    using T = TestType;
    for (const auto& [rows, depth, cols] : std::vector<std::array<int64_t, 3>>{{0, 3, 2},
                                                                               {2, 0, 3},
                                                                               {1, 1, 1},
                                                                               {1, 9, 5},
                                                                               {5, 9, 1},
                                                                               {7, 15, 17},
                                                                               {64, 16, 64},
                                                                               {65, 17, 63},
                                                                               {193, 194, 257}}) {
        const std::array<int64_t, 3> sizes{rows, depth, cols};
        CAPTURE(sizes);
        const auto a = small_values<T>(rows * depth, 1);
        const auto b = small_values<T>(depth * cols, 2);
        const auto expected = reference::dense_product(a, b, rows, depth, cols);
        padded<T, 2> left({rows, depth}, 1, a);
        padded<T, 2> right({depth, cols}, 16, b);
        const auto check_product = [&](const weft::view<T, 2, B>& x, const weft::view<T, 2, B>& y) {
            padded<T, 2> result({sizes[0], sizes[2]}, 1);
            *result = matmul(x, y);
            CHECK_EQUAL_ELEMENTS(result.contents(), expected);
            *result = 0;
            transpose(*result) = matmul(transpose(y), transpose(x));
            CHECK_EQUAL_ELEMENTS(result.contents(), expected);
        };

        check_product(*left, *right);
        mat<T> left_by_columns = transpose(*left);
        mat<T> right_by_columns = transpose(*right);
        check_product(transpose(left_by_columns), *right);
        check_product(*left, transpose(right_by_columns));
        check_product(weft::flip<1>(*left), weft::flip<0>(*right));
    }
}

TEST_CASE("complex products conjugate either factor") {
    using T = std::complex<double>;
    const auto a = reference::complex_values<T>(int64_t{5} * 5, 1);
    const mat<T> m(5, 5, a);
    const auto conjugated =
        reference::tabulate<T>(25, [&](int64_t i) { return std::conj(reference::at(a, i)); });
    const auto adjoined =
        reference::tabulate<T>(25, [&](int64_t i) { return reference::at(conjugated, i % 5 * 5 + i / 5); });
    CHECK(to_host(matmul(adjoint(m), m)) == reference::dense_product(adjoined, a, 5, 5, 5));
    CHECK(to_host(matmul(conj(m), m)) == reference::dense_product(conjugated, a, 5, 5, 5));
    CHECK(to_host(matmul(m, adjoint(m))) == reference::dense_product(a, adjoined, 5, 5, 5));
}
