#include "support/backend.hpp"

// On cpu this file is also built at full optimization, where compilers contract and vectorize.

TEST_CASE("a product is rounded before it is added, unless that is asked for") {
    const vec<float> x{1.1e10F, 2.3e10F, 3.9e10F};
    const auto s = 0.7F * x;
    CHECK(to_host(exp(s - max(s))) == floats{0, 0, 1});

    const vec<float> p(floats(19, 1 + 0x1p-12F));
    const vec<float> q = p * p;
    CHECK(to_host(q - p * p) == floats(19, 0));
    CHECK(to_host(fma(p, p, -q)) == floats(19, 0x1p-24F));
}

TEMPLATE_TEST_CASE("a function is rounded before it is added", "", float, double) {
    // Each overflows in its last step.
    const vec<TestType> x = weft::linspace(TestType{0}, TestType{1}, 64) +
                            std::log(std::numeric_limits<TestType>::max()) + TestType{0.25};
    const vec<TestType> stored = exp(x);
    CHECK(item(all_of(isnan(exp(x) - stored))));
    const vec<std::complex<TestType>> z = x * std::complex<TestType>(0.01F, 0.02F);
    const vec<std::complex<TestType>> logs = log(z);
    CHECK(item(all_of(log(z) - logs == 0)));
}

TEST_CASE("a cast to a narrower type is rounded before it is widened again") {
    constexpr int count = 1003;
    constexpr double lost = double{0.1F} - 0.1;
    const vec<double> a(doubles(count, 0.1));
    CHECK_EQUAL_ELEMENTS(to_host(weft::cast<float>(a) - a), doubles(count, lost));
    const auto stepped = a(slice(0, 1000, 2));
    CHECK_EQUAL_ELEMENTS(to_host(weft::cast<float>(stepped) - stepped), doubles(500, lost));
    const vec<std::complex<double>> z = a * std::complex(1.0, 1.0);
    CHECK(to_host(weft::cast<std::complex<float>>(z) - z) == std::vector(count, std::complex(lost, lost)));

    vec<float> narrow(count);
    vec<double> difference(count);
    fuse(defer(narrow) = a, defer(difference) = narrow - a);
    CHECK_EQUAL_ELEMENTS(to_host(difference), doubles(count, lost));
}

TEST_CASE("fma promotes as a product and a sum do") {
    const vec<int> n{3, 1 << 30};
    CHECK(to_host(fma(n, 4, 1)) == ints{13, 1});
    CHECK(to_host(fma(2, 0.25, n)) == doubles{3.5, 0x1p30 + 0.5});
    static_assert(std::is_same_v<decltype(fma(vec<float>(), 0.5, n))::value_type, float>);
}

TEST_CASE("a function gives one value the same bits at each position, beside any type") {
    constexpr int64_t count = 64;
    constexpr int64_t length = 37;
    const floats values = reference::tabulate<float>(count * length, [](int64_t i) {
        const int64_t line = i / length;
        return 0.37 * static_cast<double>(line) - 9;
    });
    mat<float> padded(count, length + 1);
    const auto lines = padded(weft::all, slice(1, none));
    lines(weft::all) = mat<float>(count, length, values);
    const floats found = to_host(exp(sin(lines)));
    CHECK_EQUAL_ELEMENTS(found, reference::tabulate<float>(count * length, [&](int64_t i) {
                             return reference::at(found, i / length * length);
                         }));
    CHECK_EQUAL_ELEMENTS(to_host(weft::cast<double>(exp(sin(lines)))), reference::as<double>(found));
}
