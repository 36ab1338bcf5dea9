#include <list>

#include "support/backend.hpp"

namespace joins_test {

using reference::at;
using weft::bounds::fill;

TEST_CASE("vectors of any lengths are joined in one kernel, with what uses them") {
    for (const auto& lengths :
         std::vector<std::array<int64_t, 3>>{{70, 1, 45}, {0, 33, 0}, {19, 0, 130}, {0, 0, 0}}) {
        CAPTURE(lengths);
        const floats a = reference::small_values<float>(lengths[0], 1);
        const floats b = reference::small_values<float>(lengths[1], 2);
        const ints c = reference::small_values<int>(lengths[2], 3);
        const ints ids = reference::tabulate<int>(
            lengths[1], [&](int64_t i) { return static_cast<int>(lengths[1] - 1 - i); });
        floats wanted = a;
        wanted.insert(wanted.end(), b.rbegin(), b.rend());
        for (const int each : c) wanted.push_back(static_cast<float>(2 * each));

        const auto joined = concatenate(vec<float>(a), vec<float>(b)(vec<int>(ids)), 2 * vec<int>(c));
        STATIC_REQUIRE(weft::plan_of<decltype(sum(joined))>::kernels == 1);
        STATIC_REQUIRE(weft::plan_of<decltype(sum(joined))>::temporaries == 0);
        CHECK(to_host(joined) == wanted);
    }
}

TEST_CASE("matrices are joined along either axis, or a new one") {
    const mat<int> a{{1, 2}, {3, 4}};
    const mat<int> b{{5, 6}, {7, 8}};
    CHECK(to_host(weft::concatenate<-1>(a, b(weft::all, slice(1, 2)))) == ints{1, 2, 6, 3, 4, 8});
    CHECK(to_host(weft::stack<1>(a, b, a + b)) == ints{1, 2, 5, 6, 6, 8, 3, 4, 7, 8, 10, 12});
    // A scan is stored, and this one is empty.
    CHECK(to_host(concatenate(a, weft::cumsum<1>(b(slice(2, 2))))) == std::vector<int64_t>{1, 2, 3, 4});

    const std::list<mat<int>> several{a, b, a};
    CHECK(to_host(weft::concatenate<1>(several)) == ints{1, 2, 5, 6, 1, 2, 3, 4, 7, 8, 3, 4});
    CHECK(to_host(weft::stack<-1>(several)) == ints{1, 5, 1, 2, 6, 2, 3, 7, 3, 4, 8, 4});

    CHECK_REFUSED(weft::shape_error, "(2, 2) and (2, 1) differ along axis 1",
                  concatenate(a, b(weft::all, slice(0, 1))));
    CHECK_REFUSED(weft::shape_error, "(2, 2) and (1, 2) differ along axis 0", stack(a, b(slice(0, 1))));
    CHECK_REFUSED(weft::shape_error, "nothing to join", weft::concatenate<1>(std::list<mat<int>>{}));
}

TEST_CASE("an array may be assigned a join of its own parts") {
    vec<int> x{1, 2, 3, 4, 5};
    x = concatenate(x(slice(3, none)), x(slice(0, 3)));
    CHECK(to_host(x) == ints{4, 5, 1, 2, 3});
}

TEST_CASE("pads longer and shorter than the axis, under each rule") {
    for (const auto& [before, n, after] :
         std::vector<std::array<int64_t, 3>>{{2, 90, 37}, {41, 3, 40}, {0, 1, 20}}) {
        CAPTURE(before, n, after);
        const floats values = reference::small_values<float>(n, 1);
        const vec<float> x(values);
        const auto wanted = [&, first = before, length = before + n + after](const auto& value_at) {
            return reference::tabulate<float>(length, [&](int64_t i) { return value_at(i - first); });
        };
        const int64_t count = n;
        CHECK(to_host(weft::pad<0>(x, before, after, fill(9))) ==
              wanted([&](int64_t i) { return i < 0 || i >= count ? 9 : at(values, i); }));
        CHECK(to_host(weft::pad<0>(x, before, after, weft::bounds::clamp)) ==
              wanted([&](int64_t i) { return at(values, std::clamp<int64_t>(i, 0, count - 1)); }));
        CHECK(to_host(weft::pad<0>(x, before, after, weft::bounds::wrap)) ==
              wanted([&](int64_t i) { return at(values, (i % count + count) % count); }));
    }
    const auto framed = weft::pad<0>(weft::pad<1>(mat<int>{{1, 2}}, 1, 0), 0, 1);
    STATIC_REQUIRE(weft::plan_of<decltype(framed)>::kernels == 1);
    CHECK(to_host(framed) == ints{0, 1, 2, 0, 0, 0});
    CHECK(to_host(weft::pad<0>(vec<float>(), 1, 1, fill(9))) == floats{9, 9});
    CHECK_REFUSED(weft::index_error, "is empty", weft::pad<0>(vec<float>(), 1, 1, weft::bounds::wrap));
    CHECK_REFUSED(weft::shape_error, "cannot take -1 before", weft::pad<0>(vec<float>(3), -1, 1));
}

TEST_CASE("tiles, repeats and broadcasts") {
    const vec<int> x{1, 2, 3};
    CHECK(to_host(tile(x, 2, 2)) == ints{1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3});
    CHECK(tile(x, 2, 0).shape() == weft::extents<2>{{2, 0}});
    CHECK(to_host(repeat(x, 2)) == ints{1, 1, 2, 2, 3, 3});
    CHECK(to_host(repeat(x, vec<int>{0, 3, 1})) == ints{2, 2, 2, 3});
    CHECK(to_host(repeat(x, vec<int>{2})) == ints{1, 1, 2, 2, 3, 3});
    CHECK(to_host(broadcast_to(x, 2, 3)) == ints{1, 2, 3, 1, 2, 3});
    CHECK(to_host(outer(x(slice(1, 3)), x)) == ints{2, 4, 6, 3, 6, 9});
    const auto [across, down] = meshgrid(x, x(slice(0, 2)));
    CHECK(to_host(10 * down + across) == ints{11, 12, 13, 21, 22, 23});

    CHECK_REFUSED(weft::shape_error, "cannot be taken -1 times", repeat(x, -1));
    CHECK_REFUSED(weft::shape_error, "2 counts do not fit", repeat(x, vec<int>{1, 1}));
    CHECK_REFUSED(weft::shape_error, "count 1 is -1", repeat(x, vec<int>{2, -1, 1}));
    CHECK_REFUSED(weft::shape_error, "(3,) does not broadcast to (3, 1)", broadcast_to(x, 3, 1));
    CHECK_REFUSED(weft::shape_error, "does not have extent 1", weft::squeeze<0>(x));
}

TEST_CASE("triangles leave zeros where NaN was") {
    const mat<float> m{{1, nan_value, 3}, {4, 5, nan_value}};
    CHECK(to_host(tril(m)) == floats{1, 0, 0, 4, 5, 0});
    CHECK(to_host(triu(m, 2)) == floats{0, 0, 3, 0, 0, 0});
}

TEST_CASE("each line takes its own indices, to read or to write") {
    mat<int> m{{1, 9, 3}, {8, 5, 6}};
    const mat<int> ids{{2, 2}, {0, 1}};
    CHECK(to_host(weft::take_along_axis<1>(m, ids)) == ints{3, 3, 8, 5});
    weft::take_along_axis<1>(m, ids) += 10;
    CHECK(to_host(m) == ints{1, 9, 23, 18, 15, 6});

    CHECK_REFUSED(weft::shape_error, "(2, 2) do not fit shape (2, 3)", weft::take_along_axis<0>(m, ids));
    CHECK_REFUSED(weft::index_error, "index 3 is outside",
                  weft::take_along_axis<1>(m, mat<int>{{0}, {3}}) += 10, weft::synchronize<B>());
    CHECK(to_host(m) == ints{1, 9, 23, 18, 15, 6});
}

TEST_CASE("a mask may span several axes") {
    mat<int> m{{1, -2, 3}, {-4, 5, -6}};
    CHECK(to_host(m(m > 0)) == ints{1, 3, 5});
    m(m < 0) = 0;
    CHECK(to_host(m) == ints{1, 0, 3, 0, 5, 0});
    CHECK_REFUSED(weft::index_error, "(3, 2) does not fit shape (2, 3)", m(mat<bool>(3, 2)));
}

TEST_CASE("counts of integers, and of reals in bins") {
    const vec<int> ids{2, 0, 2, 2};
    CHECK(to_host(bincount(ids, 4)) == std::vector<int64_t>{1, 0, 3, 0});
    CHECK(to_host(bincount(ids, 3, vec<float>{0x1p24F, 0.5F, 1, 1})) == doubles{0.5, 0, 0x1p24 + 2});
    CHECK_REFUSED(weft::index_error, "index 2 is outside", to_host(bincount(ids, 2)));
    CHECK_REFUSED(weft::shape_error, "1 weights do not fit 4", bincount(ids, 3, vec<float>{1}));

    // Each edge, as linspace rounds it, starts a bin.
    const doubles edges = to_host(weft::linspace(0.1, 7.3, 50));
    doubles values{nan_value, 0, 8, 1e300, -1e300};
    for (const double edge : edges) values.insert(values.end(), {edge, std::nextafter(edge, 0.0)});
    std::vector<int64_t> wanted(49, 2);
    wanted.back() = 3;
    CHECK(to_host(histogram(vec<double>(values), 49, 0.1, 7.3)) == wanted);
    CHECK_REFUSED(weft::error, "too narrow for 9 bins", histogram(vec<double>(values), 9, 1, 1 + 0x1p-51));
    CHECK_REFUSED(weft::shape_error, "0 bins", histogram(vec<double>(values), 0, 0, 1));
    CHECK_REFUSED(weft::error, "low must be below high", histogram(vec<double>(values), 2, 1, 0));
}

}  // namespace joins_test
