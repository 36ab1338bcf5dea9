// Joins, pads and rolls, whose operands change in the middle of a pack, also under steps of either sign.

#include <numeric>

#include "support/backend.hpp"

using reference::at;

TEMPLATE_TEST_CASE("each stretch of a line reads its own operand", "", std::int8_t, float) {
    constexpr int64_t rows = 3;
    for (const auto& widths : std::vector<std::array<int64_t, 2>>{{1, 2}, {4, 5}, {37, 70}, {9001, 64}}) {
        const int64_t left = widths[0];
        const int64_t right = widths[1];
        const auto a = reference::small_values<TestType>(rows * left, 1);
        const auto b = reference::small_values<TestType>(rows * right, 2);
        const auto joined =
            weft::concatenate<1>(weft::pad<1>(mat<TestType>({rows, left}, a), 2, 9, weft::bounds::fill(7)),
                                 weft::roll<1>(mat<TestType>({rows, right}, b), 1));
        const int64_t length = left + 11 + right;
        const auto wanted = [&](int64_t row, int64_t j) {
            if (j >= left + 11) return at(b, row * right + (j - left - 12 + right) % right);
            return j >= 2 && j < left + 2 ? at(a, row * left + j - 2) : TestType{7};
        };
        for (const int64_t step : {1, 2, -1, -3}) {
            CAPTURE(widths, step);
            const auto stepped = joined(weft::all, slice(none, none, step));
            const int64_t count = (length - 1) / std::abs(step) + 1;
            const auto values = reference::tabulate<TestType>(rows * count, [&](int64_t i) {
                return wanted(i / count, (step < 0 ? length - 1 : 0) + i % count * step);
            });
            CHECK_EQUAL_ELEMENTS(to_host(stepped), values);
            CHECK(static_cast<double>(item(sum(stepped))) ==
                  std::accumulate(values.begin(), values.end(), 0.0));
        }
    }
}

TEST_CASE("an operand that its position does not choose still has its indices checked") {
    const vec<float> x{1, 2, 3};
    vec<int> ids(100);
    ids(70) = 3;
    CHECK_THROWS_AS(to_host(where(weft::iota(100) < 50, x(ids), 0.0F)), weft::index_error);
}
