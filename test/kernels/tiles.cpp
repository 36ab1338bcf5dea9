#include "support/padded.hpp"

using reference::at;
using reference::small_values;
using reference::tabulate;

TEST_CASE("a transposed operand, at sizes around each tile and pack") {
    for (const auto& [m, n] : std::vector<std::pair<int64_t, int64_t>>{
             {0, 9}, {1, 1}, {7, 9}, {8, 8}, {63, 65}, {64, 64}, {65, 63}, {255, 257}, {257, 20}, {9, 513}}) {
        for (const int64_t margin : {1, 16}) {
            const int64_t rows = m;
            const int64_t cols = n;
            CAPTURE(rows, cols, margin);
            const floats a = small_values<float>(rows * cols, 1);
            const floats b = small_values<float>(rows * cols, 2);
            padded<float, 2> left({cols, rows}, margin, a);
            padded<float, 2> right({rows, cols}, margin, b);
            padded<float, 2> result({rows, cols}, margin);
            const floats expected = tabulate<float>(
                rows * cols, [&](int64_t i) { return 2 * at(a, i % cols * rows + i / cols) + 3 * at(b, i); });

            *result = 2 * transpose(*left) + 3 * *right;
            CHECK_EQUAL_ELEMENTS(result.contents(), expected);

            // The same through a transposed destination, which is read in step.
            transpose(*right) = 2 * *left + 3 * transpose(*right);
            CHECK_EQUAL_ELEMENTS(right.contents(), expected);
        }
    }
}

TEMPLATE_TEST_CASE("every order of three axes", "", std::int16_t, double, std::complex<double>) {
    const std::array<int64_t, 3> shape{66, 9, 70};
    const auto values = tabulate<TestType>(reference::count_of(shape), [](int64_t i) { return i % 30'011; });
    padded<TestType, 3> source(shape, 16, values);
    const auto check_order = [&](const weft::view<TestType, 3, B>& permuted,
                                 std::array<std::size_t, 3> order) {
        const auto expected = tabulate<TestType>(std::ssize(values), [&](int64_t i) {
            const auto index = reference::index_of(i, permuted.shape());
            std::array<int64_t, 3> original{};
            for (std::size_t axis = 0; axis < 3; ++axis) original[order[axis]] = index[axis];
            return at(values, reference::place_of(original, shape));
        });
        CHECK_EQUAL_ELEMENTS(to_host(permuted), expected);
    };
    check_order(weft::permute<0, 1, 2>(*source), {0, 1, 2});
    check_order(weft::permute<0, 2, 1>(*source), {0, 2, 1});
    check_order(weft::permute<1, 0, 2>(*source), {1, 0, 2});
    check_order(weft::permute<1, -1, 0>(*source), {1, 2, 0});
    check_order(weft::permute<2, 0, 1>(*source), {2, 0, 1});
    check_order(transpose(*source), {2, 1, 0});
}

TEST_CASE("tiles feed a total, beside a gather and a reversed operand") {
    constexpr int64_t n = 300;
    const floats values = small_values<float>(n * n, 3);
    const ints ids = reference::random_integers<int>(n, 0, n - 1, 4);
    const mat<float> m(n, n, values);
    float expected = 0;
    for (int64_t i = 0; i < n; ++i) {
        for (int64_t j = 0; j < n; ++j)
            expected += at(values, at(ids, i) * n + j) * at(values, j * n + i) -
                        at(values, j * n + n - 1 - i) * at(values, j);
    }
    CHECK(item(sum(m(vec<int>(ids)) * transpose(m) - weft::flip<0>(transpose(m)) * m(0))) == expected);
}
