#include <tuple>

#include "support/padded.hpp"

namespace {

template <class E>
auto square_plus(const E& operand) {
    return let(operand, [](auto v) { return v * v + v; });
}

}  // namespace

TEST_CASE("lets nest, repeat and go under views, gathers and reductions") {
    const vec<float> a{1, 2, 3};
    const vec<float> b{0, -2, 1};
    CHECK(to_host(square_plus(a + a) - square_plus(b + b)) == floats{6, 8, 36});
    CHECK(to_host(square_plus(square_plus(-a))(vec<int>{2, 1})) == floats{42, 6});
    CHECK(item(sum(let(a + 1, [&](auto u) { return let(u * b, [&](auto v) { return u * v + v - u; }); }))) ==
          -13);
    CHECK(to_host(a(let(vec<int>{1, 0} + 0, [](auto i) { return i * i + i; }))) == floats{3, 1});
    CHECK(to_host(let(a + a, [&](auto /*unused*/) { return +b; })) == floats{0, -2, 1});
    CHECK(to_host(let(-a, [](auto v) { return mat<float>(2, 1) + v + v; })) ==
          floats{-2, -4, -6, -2, -4, -6});
}

TEST_CASE("a let's value may be used at other positions") {
    const vec<float> a{1, 2, 5};
    CHECK(to_host(let(a * a, [](auto v) { return v(slice(1, none)) - v(slice(none, -1)); })) ==
          floats{3, 21});
    CHECK(to_host(let(a + a, [](auto u) {
              return let(u - 2, [&](auto v) { return u * v / sum(v) + v; });
          })) == floats{0, 2.8F, 16});
}

TEST_CASE("outputs computes every value before it stores any") {
    for (const int64_t length : {0, 5, 20'001}) {
        const floats first = reference::small_values<float>(length, 1);
        const floats second = reference::small_values<float>(length, 2);
        auto a = padded_vector(first);
        auto b = padded_vector(second);
        weft::reset_stats<B>();
        outputs(*a, *b) = std::tuple{*b, *a};
        CHECK(weft::stats<B>().kernels == 1);
        CHECK(a.contents() == second);
        CHECK(b.contents() == first);

        outputs(*a, *b) = std::tuple{*b, weft::flip<0>(*a)};
        CHECK(a.contents() == first);
        CHECK(b.contents() == floats(second.rbegin(), second.rend()));
    }
}

TEST_CASE("outputs scatters through the indices that it had before it stored any") {
    vec<int> ids{0, 1, 2};
    vec<int> x(4);
    outputs(ids, x(ids)) = std::tuple{ids + 1, 10 * ids + 10};
    CHECK(to_host(x) == ints{10, 20, 30, 0});
    CHECK(to_host(ids) == ints{1, 2, 3});

    weft::scalar<int, B> i(0);
    outputs(i, x(i)) = std::tuple{i + 1, i + 7};
    CHECK(to_host(x) == ints{7, 20, 30, 0});
}

TEST_CASE("outputs takes a total beside a function of one") {
    weft::scalar<float, B> average;
    weft::scalar<float, B> length;
    outputs(average, length) =
        let(vec<float>{2, 3} + 1, [](auto v) { return std::tuple{mean(v), sqrt(sum(v * v))}; });
    CHECK(item(average) == 3.5);
    CHECK(item(length) == 5);
}

TEST_CASE("outputs gives arrays the shapes of their values, and takes totals") {
    const vec<int> x{1, 2, 3};
    vec<double> doubled;
    weft::scalar<double, B> average;
    weft::scalar<int, B> most;
    outputs(doubled, average, most) = let(2 * x, [](auto v) { return std::tuple{v, mean(v), max(v)}; });
    CHECK(to_host(doubled) == doubles{2, 4, 6});
    CHECK(item(average) == 4);
    CHECK(item(most) == 6);

    vec<int> other;
    CHECK_REFUSED(weft::shape_error, "outputs: shapes (3,) and (2,) differ",
                  outputs(doubled, other) = std::tuple{x, x(slice(1, none))});
    CHECK(to_host(doubled) == doubles{2, 4, 6});
}
