#include <algorithm>
#include <numeric>

#include "support/padded.hpp"

using reference::at;
using reference::small_values;
using weft::keepdims;

namespace {

/// Lines from 1 element to more than a slab holds, and slabs that end in the middle of a pack.
std::vector<std::array<int64_t, 2>> slab_shapes() {
    return {{1, 1},    {5, 1},    {1, 9},    {3, 7},    {4500, 2},  {1501, 3},
            {260, 32}, {131, 33}, {9, 1024}, {5, 1027}, {3, 12000}, {2, 70'004}};
}

/// Each element, less its line's sum of the distances from that line's maximum.
floats below_spread(const floats& values, const std::array<int64_t, 2>& shape, std::size_t axis) {
    const auto line_of = [&](int64_t i) {
        return static_cast<std::size_t>(axis == 1 ? i / shape[1] : i % shape[1]);
    };
    floats most(static_cast<std::size_t>(shape[1 - axis]), -100);
    floats spread(most.size());
    for (int64_t i = 0; i < std::ssize(values); ++i)
        most[line_of(i)] = std::max(most[line_of(i)], at(values, i));
    for (int64_t i = 0; i < std::ssize(values); ++i) spread[line_of(i)] += most[line_of(i)] - at(values, i);
    return reference::tabulate<float>(
        std::ssize(values), [&](int64_t i) { return at(values, i) - most[line_of(i)] - spread[line_of(i)]; });
}

template <int Axis, class E>
auto lazy_below_spread(const E& x) {
    const auto below = max<Axis>(x, keepdims) - x;
    return -below - sum<Axis>(below, keepdims);
}

template <class Action>
void check_one_kernel(const Action& action) {
    weft::reset_stats<B>();
    action();
    const weft::statistics counted = weft::stats<B>();
    CHECK(counted.kernels == 1);
    CHECK(counted.temporary_bytes == 0);
    CHECK(counted.cuts == 0);
}

}  // namespace

TEST_CASE("reductions along either axis are one kernel with their users, at any length and layout") {
    for (const auto& shape : slab_shapes()) {
        for (const int64_t margin : {1, 16}) {
            CAPTURE(shape, margin);
            const floats values = small_values<float>(shape[0] * shape[1], 1);
            padded<float, 2> m(shape, margin, values);
            padded<float, 2> result(shape, margin);
            using plan = weft::plan_of<decltype(lazy_below_spread<1>(*m))>;
            static_assert(plan::kernels == 1 && plan::temporaries == 0);

            check_one_kernel([&] { *result = lazy_below_spread<1>(*m); });
            CHECK_EQUAL_ELEMENTS(result.contents(), below_spread(values, shape, 1));
            check_one_kernel([&] { *result = lazy_below_spread<0>(*m); });
            CHECK_EQUAL_ELEMENTS(result.contents(), below_spread(values, shape, 0));
            check_one_kernel([&] { transpose(*result) = lazy_below_spread<0>(transpose(*m)); });
            CHECK_EQUAL_ELEMENTS(result.contents(), below_spread(values, shape, 1));
            check_one_kernel([&] { transpose(*m) = lazy_below_spread<1>(transpose(*m)); });
            CHECK_EQUAL_ELEMENTS(m.contents(), below_spread(values, shape, 0));
        }
    }
}

TEST_CASE("a middle axis is reduced with its users, however many threads share it") {
    using box = std::array<int64_t, 3>;
    for (const box& shape : {box{9, 2, 67},
                             {5, 16, 33},
                             {3, 17, 40},
                             {41, 70, 3},
                             {2, 129, 9},
                             {7, 300, 4},
                             {3, 400, 8},
                             {1, 512, 11},
                             {2, 513, 10}}) {
        CAPTURE(shape);
        const floats values = small_values<float>(reference::count_of(shape), 5);
        floats expected;
        for (auto plane = values.begin(); plane != values.end(); plane += shape[1] * shape[2]) {
            const floats own =
                below_spread(floats(plane, plane + shape[1] * shape[2]), {shape[1], shape[2]}, 0);
            expected.insert(expected.end(), own.begin(), own.end());
        }
        padded<float, 3> m(shape, 1, values);
        check_one_kernel([&] { *m = lazy_below_spread<1>(*m); });
        CHECK_EQUAL_ELEMENTS(m.contents(), expected);
    }
}

TEST_CASE("narrow integers are widened once for their sums and the users of those") {
    using box = std::array<int64_t, 3>;
    for (const box& shape :
         {box{2, 37, 3}, {3, 9, 2}, {73, 5, 11}, {130, 21, 2}, {17, 2, 4}, {4, 3, 70}, {2, 2, 301}}) {
        CAPTURE(shape);
        const auto values = reference::tabulate<std::int16_t>(
            reference::count_of(shape), [](int64_t i) { return static_cast<std::int16_t>(i * 7919); });
        const std::vector<int64_t> wide(values.begin(), values.end());
        const auto down = reference::sums_along(wide, shape, 0);
        const auto along = reference::sums_along(wide, shape, 2);
        for (const int64_t margin : {1, 16}) {
            padded<std::int16_t, 3> a(shape, margin, values);
            CHECK_EQUAL_ELEMENTS(to_host(*a - sum<0>(*a, keepdims)),
                                 reference::tabulate<int64_t>(std::ssize(wide), [&](int64_t i) {
                                     return at(wide, i) - at(down, i % std::ssize(down));
                                 }));
            CHECK_EQUAL_ELEMENTS(to_host(*a - sum<2>(*a, keepdims)),
                                 reference::tabulate<int64_t>(std::ssize(wide), [&](int64_t i) {
                                     return at(wide, i) - at(along, i / shape[2]);
                                 }));
        }
    }
}

TEST_CASE("lines that fit a slab take one launch, and repeat no reduction") {
    const mat<float> m({300, 64}, small_values<float>(300 * 64, 2));
    mat<float> result(300, 64);
    weft::reset_stats<B>();
    result = lazy_below_spread<1>(m);
    CHECK(weft::stats<B>().launches == 1);
    const std::string plan = explain(lazy_below_spread<1>(m));
    CHECK_CONTAINS(plan, "1 kernel and 0 temporaries");
    CHECK_CONTAINS(plan, "one slab of (");
    CHECK(plan.find("reduce<maximum") == plan.rfind("reduce<maximum"));
}

TEST_CASE("reductions of one type over different operands stay apart") {
    const mat<float> a{{1, 2}, {3, 5}};
    const mat<float> b{{10, 20}, {30, 50}};
    CHECK(to_host(max<1>(a) + max<1>(b) + max<1>(transpose(a)) + max<1>(a)) == floats{27, 65});
    CHECK(to_host(sum<1>(a * 2) - sum<1>(a * 3)) == floats{-3, -8});
    CHECK(to_host(sum<1>(a - max<1>(a, keepdims)) + sum<1>(a - max<1>(b, keepdims))) == floats{-38, -94});
}

TEST_CASE("a slab never overwrites what another has yet to read") {
    constexpr int64_t rows = 700;
    const floats values = small_values<float>(rows * 16, 3);
    mat<float> m({rows, 16}, values);
    const floats sums = reference::sums_along(values, std::array<int64_t, 2>{rows, 16}, 1);
    m(weft::all, weft::all) = m - sum<1>(weft::flip<0>(m), keepdims);
    CHECK_EQUAL_ELEMENTS(to_host(m), reference::tabulate<float>(rows * 16, [&](int64_t i) {
                             return at(values, i) - at(sums, rows - 1 - i / 16);
                         }));
}

TEST_CASE("totals that are broadcast across slabs, or read out of order, are still right") {
    constexpr int64_t rows = 600;
    const floats values = small_values<float>(rows * 20, 4);
    const mat<float> m({rows, 20}, values);
    const floats sums = reference::sums_along(values, std::array<int64_t, 2>{rows, 20}, 1);
    CHECK_EQUAL_ELEMENTS(
        to_host(m - sum<1>(m(slice(3, 4)), keepdims)),
        reference::tabulate<float>(rows * 20, [&](int64_t i) { return at(values, i) - at(sums, 3); }));
    const auto reversed = sum<1>(m) - weft::flip<0>(sum<1>(m));
    static_assert(weft::plan_of<decltype(reversed)>::kernels == 2);
    CHECK_EQUAL_ELEMENTS(to_host(reversed), reference::tabulate<float>(rows, [&](int64_t i) {
                             return at(sums, i) - at(sums, rows - 1 - i);
                         }));
}

TEST_CASE("nested reductions find the nearest centre and store nothing") {
    for (const auto& sizes : std::vector<std::array<int64_t, 3>>{
             {1, 1, 1}, {301, 5, 3}, {70, 64, 32}, {2100, 33, 7}, {9, 300, 10}}) {
        CAPTURE(sizes);
        const int64_t centres = sizes[1];
        const int64_t width = sizes[2];
        const floats x = small_values<float>(sizes[0] * width, 5);
        const floats c = small_values<float>(centres * width, 6);
        const mat<float> points({sizes[0], width}, x);
        const mat<float> middles({centres, width}, c);
        const auto d = points(weft::all, newaxis, weft::all) - middles(newaxis, weft::all, weft::all);
        const auto nearest = argmin<1>(sum<2>(d * d));
        static_assert(weft::plan_of<decltype(nearest)>::kernels == 1 &&
                      weft::plan_of<decltype(nearest)>::temporaries == 0);

        vec<int64_t> found(sizes[0]);
        check_one_kernel([&] { found = nearest; });
        const auto expected = reference::tabulate<int64_t>(sizes[0], [&](int64_t i) {
            const floats distances = reference::tabulate<float>(centres, [&](int64_t j) {
                float total = 0;
                for (int64_t k = 0; k < width; ++k)
                    total += (at(x, i * width + k) - at(c, j * width + k)) *
                             (at(x, i * width + k) - at(c, j * width + k));
                return total;
            });
            return std::min_element(distances.begin(), distances.end()) - distances.begin();
        });
        CHECK_EQUAL_ELEMENTS(to_host(found), expected);
    }
}

TEST_CASE("slabs are cut along several axes, around a middle one, and end in a total") {
    for (const auto& shape : std::vector<std::array<int64_t, 3>>{
             {3, 5, 2}, {70, 9, 12}, {3, 20, 530}, {40, 130, 3}, {0, 4, 4}, {4, 0, 4}}) {
        CAPTURE(shape);
        const ints values = small_values<int>(reference::count_of(shape), 7);
        const weft::array<int, 3, B> t(shape, values);
        const ints sums = reference::sums_along(values, shape, 1);
        const auto expected = reference::tabulate<int64_t>(std::ssize(values), [&](int64_t i) {
            return at(values, i) * at(sums, i / (shape[1] * shape[2]) * shape[2] + i % shape[2]);
        });
        const auto scaled = t * sum<1>(t, keepdims);
        CHECK_EQUAL_ELEMENTS(to_host(scaled), expected);
        static_assert(weft::plan_of<decltype(sum(scaled))>::kernels == 1);
        CHECK(item(sum(scaled)) == std::accumulate(expected.begin(), expected.end(), int64_t{0}));
    }
}

TEST_CASE("short lines meet their totals, however few lie along the next axis") {
    for (const auto& shape :
         std::vector<std::array<int64_t, 3>>{{700, 30, 3}, {900, 17, 2}, {400, 10, 7}, {5, 31, 3}}) {
        CAPTURE(shape);
        const ints values = small_values<int>(reference::count_of(shape), 7);
        const weft::array<int, 3, B> t(shape, values);
        const ints sums = reference::sums_along(values, shape, 2);
        const auto expected = reference::tabulate<int64_t>(
            std::ssize(values), [&](int64_t i) { return at(values, i) * at(sums, i / shape[2]); });
        CHECK_EQUAL_ELEMENTS(to_host(t * sum<2>(t, keepdims)), expected);
    }
}

TEST_CASE("a let keeps its lines beside their totals, or is stored if they are too long") {
    for (const auto& shape : std::vector<std::array<int64_t, 2>>{{333, 20}, {2, 20'000}}) {
        CAPTURE(shape);
        const floats values = small_values<float>(shape[0] * shape[1], 8);
        const mat<float> m(shape, values);
        const auto shares = let(2 * m, [](auto twice) { return twice + sum<1>(twice, keepdims); });
        static_assert(weft::plan_of<decltype(shares)>::kernels == 1);
        const floats sums = reference::sums_along(values, shape, 1);
        weft::reset_stats<B>();
        CHECK_EQUAL_ELEMENTS(to_host(shares), reference::tabulate<float>(std::ssize(values), [&](int64_t i) {
                                 return 2 * (at(values, i) + at(sums, i / shape[1]));
                             }));
        CHECK(weft::stats<B>().cuts == (shape[1] > 1000 ? 1 : 0));
    }
}

TEST_CASE("a bad index in any stage is thrown, and leaves an update undone") {
    mat<float> m{{1, 2}, {3, 5}};
    const vec<int> good{1, 0};
    const vec<int> bad{1, 2};
    CHECK(to_host(m - max<1>(m(good), keepdims)) == floats{-4, -3, 1, 3});
    CHECK_REFUSED(weft::index_error, "index 2", to_host(m - max<1>(m(bad), keepdims)));
    CHECK_REFUSED(weft::index_error, "index 2", (m = m - max<1>(m(bad), keepdims), weft::synchronize<B>()));
    CHECK(to_host(m) == floats{1, 2, 3, 5});
}

TEMPLATE_TEST_CASE("a later stage takes an earlier one's values only where they are the same", "", float,
                   double) {
    using T = TestType;
    for (const int64_t length : {2, 5, 16, 31, 64, 100, 1024, 1500}) {
        CAPTURE(length);
        const int64_t rows = 3 + 2000 / length;
        const auto x = small_values<T>(rows * length, 9);
        const auto y = small_values<T>(rows * length, 10);
        const mat<T> a({rows, length}, x);
        const mat<T> b({rows, length}, y);
        const std::array shape{rows, length};
        const auto doubled = reference::tabulate<T>(rows * length, [&](int64_t i) { return 2 * at(x, i); });
        const auto sums = reference::sums_along(doubled, shape, 1);
        const auto expected = [&](const std::vector<T>& values, T factor) {
            return reference::tabulate<T>(
                rows * length, [&](int64_t i) { return factor * at(values, i) - at(sums, i / length); });
        };
        mat<T> result(rows, length);
        const auto centre = [&](const mat<T>& other, T factor) {
            result = factor * other - sum<1>(T{2} * a, keepdims);
            return to_host(result);
        };
        CHECK_EQUAL_ELEMENTS(centre(a, 2), expected(x, 2));
        CHECK_EQUAL_ELEMENTS(centre(a, 3), expected(x, 3));
        CHECK_EQUAL_ELEMENTS(centre(b, 2), expected(y, 2));
        result = b;
        CHECK_EQUAL_ELEMENTS(centre(result, 2), expected(y, 2));
    }
}

TEST_CASE("one line whose sum needs scaling gets it, among lines that do not") {
    for (const int64_t length : {6, 32, 50, 2048}) {
        CAPTURE(length);
        floats values(static_cast<std::size_t>(40 * length), 1);
        for (int64_t j = 0; j != length; ++j) values[static_cast<std::size_t>(17 * length + j)] = 0x1p127F;
        const mat<float> m({40, length}, values);
        CHECK_EQUAL_ELEMENTS(to_host(m - mean<1>(m, keepdims)), floats(values.size(), 0));
        CHECK_EQUAL_ELEMENTS(to_host(mean<1>(m)), reference::tabulate<float>(
                                                      40, [](int64_t i) { return i == 17 ? 0x1p127F : 1; }));
    }
}

TEST_CASE("a line's total may be an index, however many threads have no line") {
    const vec<float> table{0.5F, 1.5F, 2.5F, 3.5F};
    for (const int64_t rows : {2, 129}) {
        CAPTURE(rows);
        const auto place = [](int64_t i) { return (i + i / 4) % 4; };
        const mat<int> ids({rows, 4}, reference::tabulate<int>(
                                          4 * rows, [&](int64_t i) { return 10 * (i / 4) + place(i); }));
        CHECK_EQUAL_ELEMENTS(to_host(take(table, ids - min<1>(ids, weft::keepdims), weft::bounds::unchecked)),
                             reference::tabulate<float>(
                                 4 * rows, [&](int64_t i) { return static_cast<float>(place(i)) + 0.5F; }));
        CHECK_EQUAL_ELEMENTS(to_host(ids - take_along_axis<1>(ids, argmax<1>(ids, weft::keepdims))),
                             reference::tabulate<int>(4 * rows, [&](int64_t i) { return place(i) - 3; }));
    }
}
