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
    for (const float extreme : {0x1p100F, 0x1p-100F, endless}) {  // in one lane of a register
        floats parts(64);
        parts[21] = -extreme;
        CHECK(norm_of(parts) == extreme);
        std::vector<std::complex<float>> numbers(32);
        numbers[10] = {0, extreme};
        CHECK(item(norm(vec<std::complex<float>>(numbers))) == extreme);
    }
    CHECK(is_near(item(norm(vec<std::complex<float>>{{3e30F, 0}, {0, 4e30F}})), 5e30F));
    CHECK(is_near(item(norm(weft::csr<float, B>(1, 2, {0, 2}, {0, 1}, {3e-30F, 4e-30F}))), 5e-30F));
}

TEMPLATE_TEST_CASE("sums hold where partial sums or terms overflow", "", float, double) {
    using T = TestType;
    using values = std::vector<T>;
    constexpr T endless = std::numeric_limits<T>::infinity();
    constexpr T least = std::numeric_limits<T>::denorm_min();
    const T big = std::ldexp(T{1}, std::numeric_limits<T>::max_exponent - 1);
    const auto sum_of = [](const values& terms) { return item(sum(vec<T>(terms))); };
    CHECK(sum_of({big, big, -big}) == big);
    CHECK(sum_of({big, big, -endless}) == -endless);
    CHECK(sum_of({big, big}) == endless);
    CHECK(sum_of({least, least}) == 2 * least);
    CHECK(std::isnan(sum_of({endless, -endless})));

    // Up for half the way and then down, so that chunks and teams overflow too.
    constexpr int64_t half = 300'000;
    const values hill =
        reference::tabulate<T>(2 * half + 1, [&](int64_t i) { return i <= half ? big : -big; });
    const vec<T> terms(hill);
    CHECK(item(sum(terms)) == big);
    const values running = to_host(cumsum(terms));
    CHECK(values{running[0], running[half], running[2 * half - 1], running[2 * half]} ==
          values{big, endless, endless, big});

    constexpr int64_t width = 19;
    const mat<T> columns = terms(weft::slice(half - 300, half + 301), weft::newaxis) * weft::ones<T>(width);
    CHECK(to_host(weft::sum<0>(columns)) == values(width, big));
    CHECK(to_host(weft::sum<1>(mat<T>(transpose(columns)))) == values(width, big));
    CHECK(to_host(mat<T>(weft::cumsum<0>(columns))(600)) == values(width, big));

    const auto dot_of = [](const values& x, const values& y) { return item(dot(vec<T>(x), vec<T>(y))); };
    CHECK(dot_of({big, big}, {1024, -1023}) == big);
    CHECK(dot_of({least, 1}, {endless, 1}) == endless);
    CHECK(item(sum(weft::csr<T, B>(1, 3, {0, 3}, {0, 1, 2}, {big, big, -big}))) == big);
}

TEST_CASE("complex sums hold where partial sums or terms overflow") {
    using complex = std::complex<float>;
    constexpr float big = 0x1p127F;
    const vec<complex> terms{{big, 1}, {big, big}, {-big, big}, {0, -big}};
    CHECK(item(sum(terms)) == complex(big, big));
    CHECK(to_host(cumsum(terms)).back() == complex(big, big));
    CHECK(item(dot(vec<complex>{{big, big}}, vec<complex>{{2, -1}})).real() == big);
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
