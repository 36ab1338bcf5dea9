#include <cmath>
#include <type_traits>

#include "support/backend.hpp"

namespace {

template <class T, class X, class Y>
constexpr bool gives =
    std::is_same_v<T, typename decltype(std::declval<X>() + std::declval<Y>())::value_type>;

static_assert(gives<double, vec<float>, vec<double>>);
static_assert(gives<float, vec<int64_t>, vec<float>>);
static_assert(gives<std::int16_t, vec<std::int8_t>, vec<std::uint8_t>>);
static_assert(gives<int64_t, vec<unsigned>, vec<int>>);
static_assert(gives<int, vec<std::uint16_t>, vec<int>>);
static_assert(gives<double, vec<std::uint64_t>, vec<std::int8_t>>);
static_assert(gives<std::uint8_t, vec<bool>, vec<std::uint8_t>>);
static_assert(gives<float, double, vec<float>>);
static_assert(gives<double, float, vec<int>>);
static_assert(gives<std::int8_t, vec<std::int8_t>, int64_t>);
static_assert(gives<int64_t, vec<bool>, int>);

}  // namespace

TEST_CASE("the operators, with arrays and scalars on either side") {
    vec<float> x{1, 2, 4, 8, 16, 32, 64, 128, 256};
    CHECK(to_host(-(1 - x) * 3.0 + 256 / x) == floats{256, 131, 73, 53, 61, 101, 193, 383, 766});
    x += 1;
    x *= vec<int>{4};
    x -= 4;
    x /= 8;
    CHECK(to_host(x) == floats{0.5, 1, 2, 4, 8, 16, 32, 64, 128});
    CHECK(to_host(0.5 * vec<int>{3}) == doubles{1.5});
}

TEST_CASE("reals keep NaN, infinity and the sign of zero") {
    const vec<float> ones(floats(32, 1));
    CHECK(std::isnan(to_host(0 * (ones * nan_value)).front()));
    CHECK(std::isinf(to_host(ones / 0).front()));
    CHECK(std::signbit(to_host(ones * -0.0).front()));
    CHECK(std::signbit(to_host(-vec<float>(32)).front()));
}

TEMPLATE_TEST_CASE("integers wrap, and division truncates and gives 0 for 0", "", std::int8_t, int, int64_t) {
    using T = TestType;
    constexpr T lowest = std::numeric_limits<T>::lowest();
    constexpr T highest = std::numeric_limits<T>::max();
    const vec<T> a{highest, lowest, -7, 5};
    const vec<T> b{2, -1, 2, 0};
    CHECK(to_host(a + b) == std::vector<T>{lowest + 1, highest, -5, 5});
    CHECK(to_host(-(a * b)) == std::vector<T>{2, lowest, 14, 0});
    CHECK(to_host(a / b) == std::vector<T>{highest / 2, lowest, -3, 0});
}

TEST_CASE("unsigned integers and bools") {
    const vec<std::uint16_t> a{65535, 0};
    CHECK(to_host(a * a / a - 1) == std::vector<std::uint16_t>{65535, 65535});
    const vec<bool> p{true, true, false};
    const vec<bool> q{true, false, false};
    CHECK(to_host((p + q) * 3 + p * q) == std::vector<int64_t>{4, 3, 0});
}

TEST_CASE("an integer scalar that does not fit is refused") {
    CHECK_REFUSED(weft::error, "add: the scalar 300 does not fit the array's type, uint8",
                  vec<std::uint8_t>(1) + 300);
    CHECK_REFUSED(weft::error, "the scalar -1 does not fit", vec<unsigned>(1) * -1);
}
