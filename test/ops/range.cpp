#include <complex>

#include "support/backend.hpp"

// A result that the type can hold is computed, however large or small the steps to it.

namespace range {

template <class T>
bool is_near(T actual, T expected) {
    using limits = std::numeric_limits<decltype(std::abs(actual))>;
    return actual == expected ||
           std::abs(actual - expected) <= 4 * limits::epsilon() * std::abs(expected) + limits::denorm_min();
}

TEMPLATE_TEST_CASE("norm holds at every magnitude", "", float, double) {
    using T = TestType;
    using limits = std::numeric_limits<T>;
    std::vector<T> sides;
    std::vector<T> expected;
    for (int exponent = limits::min_exponent - limits::digits; exponent <= limits::max_exponent - 3;
         ++exponent) {
        const T unit = std::ldexp(T{1}, exponent);
        sides.insert(sides.end(), {3 * unit, -4 * unit});
        expected.push_back(5 * unit);
    }
    CHECK_EQUAL_ELEMENTS(to_host(weft::norm<1>(mat<T>(std::ssize(expected), 2, sides))), expected);
}

TEST_CASE("norm takes long, mixed, special, complex and sparse values") {
    constexpr float endless = std::numeric_limits<float>::infinity();
    const auto norm_of = [](const floats& values) { return item(norm(vec<float>(values))); };
    CHECK(is_near(norm_of({3e19F, 4e19F}), 5e19F));
    CHECK(is_near(norm_of({3e-24F, 4e-24F}), 5e-24F));
    CHECK(norm_of(floats(65'536, 0x1p119F)) == 0x1p127F);
    CHECK(norm_of(floats(65'536, 0x1p-149F)) == 0x1p-141F);
    CHECK(norm_of({1e-40F, 1, 1e30F}) == 1e30F);
    CHECK(norm_of({3e38F, 3e38F}) == endless);
    CHECK(norm_of({1, -endless}) == endless);
    CHECK(std::isnan(norm_of({endless, nan_value, 1e-30F})));
    CHECK(norm_of({}) == 0);
    CHECK(is_near(item(norm(vec<std::complex<float>>{{3e30F, 0}, {0, 4e30F}})), 5e30F));
    CHECK(is_near(item(norm(weft::csr<float, B>(1, 2, {0, 2}, {0, 1}, {3e-30F, 4e-30F}))), 5e-30F));
}

TEST_CASE("mean holds where the sum overflows") {
    constexpr float most = std::numeric_limits<float>::max();
    const auto mean_of = [](const floats& values) { return item(mean(vec<float>(values))); };
    CHECK(is_near(mean_of(floats(40'001, most)), most));
    CHECK(mean_of({most, most, 5, -most, -most}) == 1);
    CHECK(mean_of(floats(3, 0x1p-149F)) == 0x1p-149F);
    CHECK(std::isinf(mean_of({1, -most, std::numeric_limits<float>::infinity()})));
    CHECK(std::isnan(mean_of({})));
}

TEST_CASE("prod holds where partial products leave the range") {
    const auto product_of = [](const floats& values) { return item(prod(vec<float>(values))); };
    const floats taking_turns =
        reference::tabulate<float>(40'000, [](int64_t i) { return i % 2 == 0 ? 0x1p120 : 0x1p-120; });
    CHECK(product_of(taking_turns) == 1);
    CHECK(product_of({0x1p127F, -0x1p127F, 0x1p-149F}) == -0x1p105F);
    CHECK(product_of({0x1p-149F, 0x1p-149F, 0x1p127F, 0x1p22F}) == 0x1p-149F);
    CHECK(product_of({1e30F, 1e30F, 1e30F, 0}) == 0);
    CHECK(std::isinf(product_of(floats(1000, 2))));
    CHECK(product_of(floats(1000, 0.5)) == 0);
    CHECK(product_of({}) == 1);
}

TEST_CASE("linspace spans any range") {
    CHECK(to_host(weft::eval<B>(weft::linspace(-1e308, 1e308, 3))) == doubles{-1e308, 0, 1e308});
    CHECK(to_host(weft::eval<B>(weft::linspace(0x1p-1074, 1e308, 2))) == doubles{0x1p-1074, 1e308});
    CHECK(to_host(weft::eval<B>(weft::linspace(0.0, 0x1p-1073, 7))) ==
          doubles{0, 0, 0x1p-1074, 0x1p-1074, 0x1p-1074, 0x1p-1073, 0x1p-1073});
}

TEST_CASE("sigmoid reaches the smallest numbers") {
    const floats found = to_host(sigmoid(vec<float>{-100, -200, 200}));
    CHECK(is_near(found[0], 3.720076e-44F));
    CHECK(floats{found[1], found[2]} == floats{0, 1});
}

}  // namespace range
