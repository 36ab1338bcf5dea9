// Elements that a CPU takes in packs of their own: narrow integers under a sum, and complex numbers.

#include <complex>
#include <numeric>

#include "support/backend.hpp"

using reference::at;

TEMPLATE_TEST_CASE("sums of integers at the ends of their range", "", std::int8_t, std::uint8_t, std::int16_t,
                   int, unsigned) {
    using limits = std::numeric_limits<TestType>;
    for (const auto& shape : std::vector<reference::shape<2>>{{75, 83}, {2, 17'003}, {300, 37}}) {
        CAPTURE(shape);
        const auto values = reference::tabulate<TestType>(shape[0] * shape[1], [](int64_t i) {
            return i % 7 == 0 ? static_cast<TestType>(i) : i % 1000 < 600 ? limits::max() : limits::min();
        });
        const std::vector<int64_t> wide(values.begin(), values.end());
        const mat<TestType> m(shape, values);
        CHECK(static_cast<int64_t>(item(sum(m))) == std::accumulate(wide.begin(), wide.end(), int64_t{0}));
        CHECK_EQUAL_ELEMENTS(reference::as<int64_t>(to_host(weft::sum<0>(m))),
                             reference::sums_along(wide, shape, 0));
        CHECK_EQUAL_ELEMENTS(reference::as<int64_t>(to_host(weft::sum<1>(m))),
                             reference::sums_along(wide, shape, 1));
    }
}

TEMPLATE_TEST_CASE("long columns of one extreme byte keep their sums, at any width", "", std::int8_t,
                   std::uint8_t) {
    using limits = std::numeric_limits<TestType>;
    for (const auto& shape :
         std::vector<reference::shape<2>>{{256, 65}, {257, 300}, {1000, 95}, {513, 2100}}) {
        CAPTURE(shape);
        const auto values = reference::tabulate<TestType>(shape[0] * shape[1], [&](int64_t i) {
            return i % shape[1] % 3 == 0 ? limits::min() : limits::max();
        });
        CHECK_EQUAL_ELEMENTS(reference::as<int64_t>(to_host(weft::sum<0>(mat<TestType>(shape, values)))),
                             reference::sums_along(reference::as<int64_t>(values), shape, 0));
    }
}

TEMPLATE_TEST_CASE("a complex product that overflows on the way leaves its neighbours alone", "", float,
                   double) {
    using number = std::complex<TestType>;
    constexpr int64_t count = 67;
    // The square of this real part overflows, and the difference of the squares does not.
    const TestType large = std::ldexp(TestType{1}, std::numeric_limits<TestType>::max_exponent / 2);
    const auto a = reference::tabulate<number>(count, [&](int64_t i) {
        return i % 11 == 5 ? number(large, large / 4)
                           : number(static_cast<TestType>(i % 5), static_cast<TestType>(3 - i));
    });
    const auto b =
        reference::tabulate<number>(count, [](int64_t i) { return number(1, static_cast<TestType>(i % 3)); });
    const vec<number> x(a);
    const vec<number> y(b);
    CHECK(to_host(-(x * x) + y - x * y) == reference::tabulate<number>(count, [&](int64_t i) {
              const number square =
                  i % 11 == 5 ? number(large * (large / 16 * 15), large * (large / 2)) : at(a, i) * at(a, i);
              return -square + at(b, i) - at(a, i) * at(b, i);
          }));
}
