#include "support/backend.hpp"

TEST_CASE("reals truncate and saturate, and NaN gives 0") {
    const vec<float> x{2.9F, -2.9F, 1e30F, -1e30F, nan_value};
    constexpr int highest = std::numeric_limits<int>::max();
    CHECK(to_host(weft::cast<int>(x)) == ints{2, -2, highest, -highest - 1, 0});
    CHECK(to_host(weft::cast<std::uint8_t>(x)) == std::vector<std::uint8_t>{2, 0, 255, 0, 0});
}

TEST_CASE("anything but 0 is true") {
    CHECK(to_host(weft::cast<bool>(vec<float>{0, 0.5F, 256}) + 0) == std::vector<int64_t>{0, 1, 1});
}

TEST_CASE("a narrowing cast stays") {
    CHECK(to_host(weft::cast<double>(weft::cast<float>(vec<double>{0.1}))) == doubles{0.1F});
    CHECK(to_host(weft::cast<int>(weft::cast<std::uint8_t>(vec<int>{257}))) == ints{1});
}
