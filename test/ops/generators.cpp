#include <cmath>
#include <numbers>

#include "support/padded.hpp"

TEST_CASE("generators take the back end of what they meet, and need no storage") {
    static_assert(std::is_same_v<decltype(weft::iota<int>(3))::backend_type, weft::default_backend>);
    static_assert(std::is_same_v<decltype(weft::iota<int>(3) + std::declval<vec<int>>())::backend_type, B>);
    for (const int64_t length : {0, 1, 37}) {
        padded<int, 1> x({length});
        *x = weft::iota<int>(length) * weft::full(3, (*x).shape()) + weft::ones<int>(length) +
             weft::zeros<int>();
        CHECK(x.contents() == reference::tabulate<int>(length, [](int64_t i) { return 3 * i + 1; }));
    }
    weft::reset_stats<B>();
    CHECK(item(weft::eval<B>(sum(weft::ones<int64_t>(300, 1000)))) == 300'000);
    CHECK(weft::stats<B>().kernels == 1);
    CHECK_REFUSED(weft::shape_error, "zeros: shape (2, -1) has a negative extent", weft::zeros<float>(2, -1));
}

TEST_CASE("views and gathers of generators") {
    CHECK(to_host(weft::to<B>(transpose(reshape(weft::iota(6), 2, 3))(
              vec<int>{2, 0}, slice(none, none, -1)))) == std::vector<int64_t>{5, 2, 3, 0});
    CHECK(to_host(weft::eval<B>(weft::eye<float>(2, 3))) == floats{1, 0, 0, 0, 1, 0});
    CHECK(to_host(weft::eval<B>(weft::eye<float>(3)(slice(1, none)))) == floats{0, 1, 0, 0, 0, 1});
    CHECK(to_host(weft::eval<B>(weft::eye<float>(3, 1))) == floats{1, 0, 0});
}

TEST_CASE("linspace ends exactly") {
    CHECK(to_host(weft::eval<B>(weft::linspace(1, 2, 5))) == doubles{1, 1.25, 1.5, 1.75, 2});
    CHECK(to_host(weft::eval<B>(weft::linspace(1, 2, 1))) == doubles{1});
    CHECK(weft::eval<B>(weft::linspace(1, 2, 0)).size() == 0);
    CHECK(weft::eval<B>(weft::linspace(0.1F, 0.7F, 50)).at(-1) == 0.7F);
}

TEST_CASE("uniform is SplitMix64, bit for bit") {
    const auto next = [](std::uint64_t& state) {
        std::uint64_t z = state += 0x9E3779B97F4A7C15;
        z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
        return z ^ (z >> 31);
    };
    std::uint64_t seed = 42;
    std::uint64_t state = next(seed);
    const doubles in_double = to_host(weft::eval<B>(weft::uniform<double>(42, 5, 7)));
    const floats in_float = to_host(weft::eval<B>(weft::uniform<float>(42, 35)));
    for (std::size_t i = 0; i < 35; ++i) {
        const std::uint64_t bits = next(state);
        CHECK(in_double[i] == std::ldexp(static_cast<double>(bits >> 11), -53));
        CHECK(in_float[i] == std::ldexp(static_cast<float>(bits >> 40), -24));
    }
}

TEST_CASE("random values are equal on each read") {
    const auto u = weft::uniform<float>(1, 1001);
    const auto g = weft::normal<float>(1, 1001);
    CHECK(to_host(weft::eval<B>(abs(u - u) + abs(g - g))) == floats(1001));
    const floats whole = to_host(weft::eval<B>(g));
    CHECK(to_host(weft::eval<B>(g(slice(3, none)))) == floats(whole.begin() + 3, whole.end()));
}

TEST_CASE("normal has the moments of a Gaussian, and complex parts are unrelated") {
    const auto values = to_host(weft::eval<B>(weft::normal<std::complex<double>>(7, 200'000)));
    std::array<double, 4> moments{};
    for (const auto& z : values) {
        const double x = z.real() * std::numbers::sqrt2;
        moments = {moments[0] + x, moments[1] + std::norm(z), moments[2] + x * x * x * x,
                   moments[3] + x * z.imag()};
    }
    CHECK(std::abs(moments[0] / 200'000) < 0.01);
    CHECK(std::abs(moments[1] / 200'000 - 1) < 0.01);
    CHECK(std::abs(moments[2] / 200'000 - 3) < 0.1);
    CHECK(std::abs(moments[3] / 200'000) < 0.01);
}
