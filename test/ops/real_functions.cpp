#include <cmath>

#include "support/functions.hpp"

namespace {

/// 37 values: whole packs of any width, and a remainder.
template <class T>
std::vector<T> awkward_reals(int64_t shift) {
    constexpr T infinity = std::numeric_limits<T>::infinity();
    const std::vector<T> special{0,    1, -1,      0.5,      -0.5,      1.5,      2.5,
                                 -2.5, 9, 0x1p-30, infinity, -infinity, nan_value};
    return reference::tabulate<T>(37, [&](int64_t i) {
        const int64_t place = (i + shift) % 37;
        return place < 13 ? double{reference::at(special, place)} : 3 * std::sin(static_cast<double>(place));
    });
}

}  // namespace

TEMPLATE_TEST_CASE("the functions of reals agree with the C library", "", float, double) {
    const auto xs = awkward_reals<TestType>(0);
    const auto ys = awkward_reals<TestType>(5);
    // OpenCL allows pow and the error functions 16 units in the last place.
    const double tolerance = 16 * std::numeric_limits<TestType>::epsilon();
    check_functions<TestType, long double>(
        xs, ys, tolerance, AS_IN_STD(sqrt), AS_IN_STD(exp), AS_IN_STD(expm1), AS_IN_STD(log),
        AS_IN_STD(log1p), AS_IN_STD(erf), AS_IN_STD(erfc), FUNCTION(rsqrt(x), 1 / std::sqrt(x)),
        FUNCTION(sigmoid(x), 1 / (1 + std::exp(-x))), FUNCTION(pow(x, y), std::pow(x, y)));
    check_functions<TestType, long double>(xs, ys, tolerance, AS_IN_STD(sin), AS_IN_STD(cos), AS_IN_STD(tan),
                                           AS_IN_STD(asin), AS_IN_STD(acos), AS_IN_STD(atan), AS_IN_STD(sinh),
                                           AS_IN_STD(cosh), AS_IN_STD(tanh),
                                           FUNCTION(atan2(x, y), std::atan2(x, y)));
}

TEMPLATE_TEST_CASE("the exact functions of reals", "", float, double) {
    check_functions<TestType, TestType>(
        awkward_reals<TestType>(0), awkward_reals<TestType>(5), 0, AS_IN_STD(abs), AS_IN_STD(floor),
        AS_IN_STD(ceil), FUNCTION(round(x), std::nearbyint(x)),
        FUNCTION(sign(x), std::isnan(x) ? x : static_cast<decltype(x)>((x > 0) - (x < 0))),
        FUNCTION(relu(x), x < 0 ? 0 : x), FUNCTION(minimum(x, y), std::isnan(x) || x < y ? x : y),
        FUNCTION(maximum(x, y), std::isnan(x) || x > y ? x : y),
        FUNCTION(clamp(x, -1, 2), x < -1  ? -1
                                  : x > 2 ? 2
                                          : x),
        FUNCTION(where(x < y, x, 7), x < y ? x : 7), FUNCTION(real(conj(+x)) + imag(x), x));
}

TEST_CASE("comparisons and logic, with NaN") {
    check_functions<bool, float>(awkward_reals<float>(0), awkward_reals<float>(1), 0,
                                 FUNCTION(x == y, x == y), FUNCTION(x != 1, x != 1), FUNCTION(x < y, x < y),
                                 FUNCTION(1 <= x, 1 <= x), FUNCTION(x > y, x > y), FUNCTION(x >= 1, x >= 1),
                                 FUNCTION(x > 0 && y, x > 0 && y != 0), FUNCTION(x < 0 || false, x < 0),
                                 FUNCTION(!x, x == 0), FUNCTION(~(x > 0) ^ (y > 0), (x > 0) == (y > 0)),
                                 AS_IN_STD(isnan), AS_IN_STD(isinf));
}

TEST_CASE("a mask of one width chooses between values of another") {
    const floats x = reference::small_values<float>(37, 1);
    const vec<bool> stored = vec<float>(x) < -2;
    CHECK(to_host(where(vec<float>(x) > 0 || stored, vec<double>(x), 0.5)) ==
          reference::tabulate<double>(37, [&](int64_t i) {
              return reference::at(x, i) > 0 || reference::at(x, i) < -2 ? reference::at(x, i) : 0.5;
          }));
}

TEST_CASE("a real remainder has the divisor's sign") {
    CHECK(to_host(vec<double>{5.5, -5.5, 5.5, -4} % vec<double>{2, 2, -2, 2}) == doubles{1.5, 0.5, -0.5, 0});
}

TEST_CASE("functions of integers are doubles") {
    CHECK(to_host(sqrt(vec<int>{1 << 30})) == doubles{1 << 15});
}
