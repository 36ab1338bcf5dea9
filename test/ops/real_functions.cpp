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
    check_functions<TestType, long double>(
        xs, ys, tolerance, AS_IN_STD(asinh), AS_IN_STD(acosh), AS_IN_STD(atanh), AS_IN_STD(log2),
        AS_IN_STD(log10), AS_IN_STD(cbrt), FUNCTION(lgamma(8 * x), std::lgamma(8 * x)),
        FUNCTION(hypot(x, y), std::hypot(x, y)),
        FUNCTION(logaddexp(x * 512, y), std::log(std::exp(x * 512) + std::exp(y))),
        FUNCTION(logaddexp(abs(x), abs(x)), std::abs(x) + std::log(2.0L)));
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
        FUNCTION(where(x < y, x, 7), x < y ? x : 7), FUNCTION(real(conj(+x)) + imag(x), x), AS_IN_STD(trunc),
        FUNCTION(square(x), x * x), FUNCTION(copysign(x, y), std::copysign(x, y)),
        FUNCTION(nextafter(x, y), std::nextafter(x, y)));
}

TEST_CASE("comparisons and logic, with NaN") {
    check_functions<bool, float>(
        awkward_reals<float>(0), awkward_reals<float>(1), 0, FUNCTION(x == y, x == y),
        FUNCTION(x != 1, x != 1), FUNCTION(x < y, x < y), FUNCTION(1 <= x, 1 <= x), FUNCTION(x > y, x > y),
        FUNCTION(x >= 1, x >= 1), FUNCTION(x > 0 && y, x > 0 && y != 0), FUNCTION(x < 0 || false, x < 0),
        FUNCTION(!x, x == 0), FUNCTION(~(x > 0) ^ (y > 0), (x > 0) == (y > 0)), AS_IN_STD(isnan),
        AS_IN_STD(isinf), AS_IN_STD(isfinite), FUNCTION(signbit(-x), std::signbit(-x)));
}

TEMPLATE_TEST_CASE("negation and abs change the sign of a NaN too", "", float, double) {
    constexpr TestType nan = std::numeric_limits<TestType>::quiet_NaN();
    const vec<TestType> x{std::copysign(nan, TestType{1}), std::copysign(nan, TestType{-1}), -2};
    const auto signs = [](const vec<TestType>& stored) { return to_host(weft::cast<int>(signbit(stored))); };
    CHECK(signs(-x) == ints{1, 0, 0});
    CHECK(signs(abs(x)) == ints{0, 0, 0});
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

TEST_CASE("quotients that are rounded down, or not at all") {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const doubles found = to_host(
        floor_divide(vec<double>{7, -7, 1, -1, 0, 3, 5}, vec<double>{2, 2, 0.1, infinity, -2, 0, infinity}));
    CHECK(found == doubles{3, -4, 9, -1, 0, infinity, 0});
    CHECK(std::signbit(found[4]));

    constexpr int least = std::numeric_limits<int>::min();
    const vec<int> a{7, -7, 7, -6, 5, least};
    const vec<int> b{2, 2, -2, 3, 0, -1};
    CHECK(to_host(floor_divide(a, b)) == ints{3, -4, -4, -2, 0, least});
    CHECK(to_host(true_divide(a, b)) == doubles{3.5, -3.5, -3.5, -2, infinity, 0x1p31});
}

TEST_CASE("closeness is relative to the second operand") {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const vec<double> a{100, 90, 1e-9, infinity, 1, nan_value, infinity};
    const vec<double> b{90, 100, 0, infinity, infinity, nan_value, -infinity};
    CHECK(to_host(isclose(a, b, 0.105)) == std::vector<bool>{false, true, true, true, false, false, false});
    CHECK(item(allclose(a(slice(2, 4)), b(slice(2, 4)))));
    CHECK(!item(allclose(a(slice(2, 4)), b(slice(2, 4)), 1e-5, 0)));
    const vec<std::complex<float>> z{{3, 4}, {3, 5}, {nan_value, 4}};
    CHECK(to_host(isclose(z, std::complex<float>(3, 4.25F), 0.1)) == std::vector<bool>{true, false, false});
}
