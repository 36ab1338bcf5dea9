#include <algorithm>
#include <ranges>
#include <span>

#include "support/backend.hpp"

static_assert(std::ranges::contiguous_range<mat<float>> && std::ranges::sized_range<const vec<bool>>);
static_assert(!std::ranges::range<weft::view<float, 1, B>>);

TEST_CASE("an array on cpu is a contiguous range") {
    vec<int> x{3, 1, 2};
    const auto doubled = 2 * x;
    std::ranges::sort(x);
    for (int& each : x) each += 10;
    x[0] = 5;
    CHECK(to_host(doubled) == ints{10, 24, 26});
    CHECK(std::span(x).back() == 13);
    CHECK(std::ranges::empty(vec<int>()));
    // It is still an operand, where a host range would also do.
    CHECK(to_host(vec<double>(x)) == doubles{5, 12, 13});
}

TEST_CASE("one element of a named array can be assigned to") {
    mat<int> m(2, 3);
    m.at(1, -1) = 7;
    m.at(0, 1) += 2;
    CHECK(to_host(m) == ints{0, 2, 0, 0, 0, 7});
    CHECK_REFUSED(weft::index_error, "index 3 is outside axis 1 of shape (2, 3)", m.at(0, 3));
    STATIC_REQUIRE(std::is_same_v<decltype(mat<int>(2, 3).at(0, 0)), int>);
}
