#include "support/functions.hpp"

namespace {

/// Wraps, as the unsigned type that it is computed in does.
std::uint64_t plain_power(std::uint64_t base, std::uint64_t exponent) {
    return exponent == 0 ? 1 : base * plain_power(base, exponent - 1);
}

}  // namespace

TEMPLATE_TEST_CASE("the operations on integers of each type", "", std::int8_t, std::uint8_t, std::int16_t,
                   std::uint16_t, int, unsigned, int64_t, std::uint64_t) {
    using T = TestType;
    using wide = std::conditional_t<std::is_signed_v<T>, int64_t, std::uint64_t>;
    using bits = std::uint64_t;
    auto xs = reference::random_integers<T>(67, -100, 100, 1);
    xs[0] = std::numeric_limits<T>::max();
    xs[1] = std::numeric_limits<T>::lowest();
    const auto ys = reference::tabulate<T>(67, [](int64_t i) { return i; });
    check_functions<T, wide>(
        xs, ys, 0, FUNCTION(x % y, y == 0 ? 0 : x % y), FUNCTION((x & y) | (~x ^ 5), (x & y) | (~x ^ 5)),
        FUNCTION(x << y, y < static_cast<wide>(8 * sizeof(T)) ? static_cast<bits>(x) << y : 0),
        FUNCTION(x >> y, x >> std::min<wide>(y, 63) >> (y > 63)),
        FUNCTION(pow(x, y), plain_power(static_cast<bits>(x), static_cast<bits>(y))),
        FUNCTION(abs(x), x > 0 ? static_cast<bits>(x) : 0 - static_cast<bits>(x)),
        FUNCTION(sign(x), x > 0    ? 1
                          : x == 0 ? 0
                                   : -1),
        FUNCTION(clamp(round(relu(x)), 3, y), std::min(std::max<wide>(x, 3), y)),
        FUNCTION(where(x < y, x, y), std::min(x, y)));
}

TEST_CASE("integers at the edges") {
    const vec<int> x{std::numeric_limits<int>::lowest(), -7, 1, -1};
    CHECK(to_host(x % -1 + x % 2) == ints{0, -1, 1, -1});
    CHECK(to_host(pow(x, -3)) == ints{0, 0, 1, -1});
    CHECK(to_host((x << -1) + (x >> -1)) == ints{-1, -1, 0, -1});
}

TEST_CASE("integers compare by value") {
    const vec<std::uint64_t> large{~std::uint64_t{0}, (std::uint64_t{1} << 60) + 1, 5};
    const vec<int64_t> other{-1, int64_t{1} << 60, 5};
    CHECK(to_host(large > other) == std::vector<bool>{true, true, false});
    CHECK(to_host(other == large || large < -1) == std::vector<bool>{false, false, true});
    CHECK(to_host(vec<std::uint8_t>{44, 255} < 300 && vec<unsigned>{0, 1} > -1) ==
          std::vector<bool>{true, true});
}

TEST_CASE("each compound assignment") {
    vec<int> x{29, 46};
    x %= 16;
    x <<= 2;
    x |= 1;
    x ^= 12;
    x &= 47;
    x(slice(1, 2)) >>= 1;
    CHECK(to_host(x) == ints{41, 18});
}
