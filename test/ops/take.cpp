#include "support/padded.hpp"

namespace bounds = weft::bounds;

TEST_CASE("take has a rule for indices outside the axis") {
    auto x = padded_vector(floats{10, 20, 30}, 1);
    auto ids = padded_vector(ints{-4, -1, 0, 2, 3, 7, 1, 1, 1}, 1);
    CHECK(to_host(take(*x, *ids, bounds::clamp)) == floats{10, 10, 10, 30, 30, 30, 20, 20, 20});
    CHECK(to_host(take(*x, *ids, bounds::wrap)) == floats{30, 30, 10, 30, 10, 20, 20, 20, 20});
    CHECK(to_host(take(*x, *ids, bounds::fill(-1))) == floats{-1, -1, 10, 30, -1, -1, 20, 20, 20});
    CHECK(to_host(take(*x, (*ids)(slice(2, 4)), bounds::unchecked)) == floats{10, 30});
    CHECK(to_host(take(*x, (*ids)(slice(0, 0)), bounds::check)).empty());
    CHECK_REFUSED(weft::index_error, "is outside [0, 3)", to_host(take(*x, *ids)));
    CHECK_REFUSED(weft::error, "take: the scalar -1", take(vec<std::uint8_t>{1}, *ids, bounds::fill(-1)));
    CHECK_REFUSED(weft::index_error, "is empty", take((*x)(slice(0, 0)), *ids, bounds::fill(0)));

    const vec<std::uint64_t> huge{~std::uint64_t{0}};
    CHECK(to_host(take(*x, huge, bounds::clamp) + take(*x, huge, bounds::wrap) + lookup(*x, huge)) ==
          floats{70});
}

TEST_CASE("the axes of an index array take the place of one") {
    const mat<int> m{{1, 2, 3}, {4, 5, 6}};
    const mat<int> ids{{2, 0}, {5, 1}};
    const auto taken = take<1>(10 * m, transpose(ids), bounds::fill(0));
    CHECK(taken.shape() == weft::extents<3>{2, 2, 2});
    CHECK(to_host(taken) == ints{30, 0, 10, 20, 60, 0, 40, 50});
    CHECK(to_host(take(m, ids, bounds::fill(0))) == ints{0, 0, 0, 1, 2, 3, 0, 0, 0, 4, 5, 6});
    CHECK(to_host(m(argmax(m(weft::all, 0)))) == ints{4, 5, 6});
}

TEMPLATE_TEST_CASE("lookup reflects, with indices of any type at any offset", "", std::int8_t, std::uint16_t,
                   int64_t, float, double) {
    const vec<float> data{10, 20, 30, 40};
    const mat<TestType> ids{{0, 1}, {2, 3}};
    CHECK(to_host(lookup(data, vec<TestType>{0, 1, 3, 2}(slice(2, none)))) == floats{40, 30});
    CHECK(to_host(lookup(data, ids(weft::all, 0))) == floats{10, 30});
    CHECK(to_host(lookup(data, vec<TestType>{4, 5, 7, 8})) == floats{40, 30, 10, 40});
    CHECK(to_host(lookup(data, vec<TestType>(0))).empty());
    if constexpr (std::is_signed_v<TestType>)
        CHECK(to_host(lookup(data, vec<TestType>{-1, -2, -4, -5, -128})) == floats{10, 20, 40, 10, 40});
}

TEST_CASE("lookup takes a line along any axis of any view") {
    const mat<float> data{{1, 2, 3}, {4, 5, 6}};
    padded<float, 3> ids({2, 2, 2}, 1, {0, 1.9F, 2, 3, 4, 5, 6, 7});
    const slice one(1, 2);
    CHECK(to_host(lookup<1>(data, (*ids)(slice(0, 1), slice(0, 1), weft::all))) == floats{1, 2, 4, 5});
    CHECK(to_host(lookup<1>(data, (*ids)(slice(0, 1), weft::all, one))) == floats{2, 3, 5, 6});
    CHECK(to_host(lookup<1>(data, (*ids)(weft::all, one, one))) == floats{3, 2, 6, 5});
    CHECK(to_host(lookup(data, (*ids)(0, 1))) == floats{4, 5, 6, 1, 2, 3});
    CHECK_REFUSED(weft::shape_error, "lookup: indices of shape (2, 2, 2) are not one line",
                  lookup(data, *ids));
}

TEST_CASE("a mask selects, for reading and for writing") {
    vec<int> x{1, 2, 3};
    const auto nowhere = nonzero(x > 9);
    CHECK(nowhere.size() == 0);
    CHECK(item(sum(x(nowhere))) == 0);
    x(nowhere) = 7;
    CHECK(item(sum(x(x > 9))) == 0);
    x(x > 9) = 7;
    CHECK(to_host(x) == ints{1, 2, 3});

    x(x != 2) *= 5;
    CHECK(to_host(x) == ints{5, 2, 15});
    CHECK(to_host(mat<int>{{1, 2, 3}, {4, 5, 6}}(weft::all, weft::iota(3) > 0)) == ints{2, 3, 5, 6});
    CHECK_REFUSED(weft::index_error, "a mask of 2 elements does not fit axis 0 of shape (3,)",
                  x(vec<bool>(2)));
}

TEST_CASE("nonzero gives rising positions") {
    for (const int64_t length : {0, 1, 17, 70'001}) {
        const floats values = reference::random_integers<float>(length, -1, 1, 1);
        std::vector<int64_t> expected;
        for (int64_t i = 0; i < length; ++i) {
            if (reference::at(values, i) != 0) expected.push_back(i);
        }
        CHECK_EQUAL_ELEMENTS(to_host(nonzero(*padded_vector(values, 1))), expected);
    }
}

TEST_CASE("a scatter reads its values and its indices first") {
    vec<int> x(3);
    x(vec<int>{2, 0, 2}) += vec<int>{1, 2, 4};
    CHECK(to_host(x) == ints{2, 0, 5});

    constexpr int64_t n = 100'000;
    const ints next = reference::tabulate<int>(n, [](int64_t i) { return (i + 7) % n; });
    x = vec<int>(next);
    x(x) = x;
    CHECK_EQUAL_ELEMENTS(to_host(x), reference::tabulate<int>(n, [](int64_t i) { return i; }));

    vec<bool> seen(3);
    take(seen, mat<int>{{-1, 2}}, bounds::wrap) += true;
    CHECK(to_host(seen) == std::vector<bool>{false, false, true});
}
