#include "support/backend.hpp"

using reference::at;

TEST_CASE("an index array may have an offset") {
    const vec<float> data{10, 20, 30, 40};
    CHECK(to_host(data(vec<int>{0, 1, 3, 2}(slice(2, none)))) == floats{40, 30});
}

TEMPLATE_TEST_CASE("an index array may have a stride", "", std::int8_t, std::uint8_t, std::int16_t,
                   std::uint16_t, int, unsigned, std::int64_t, std::uint64_t) {
    const vec<float> data{10, 20, 30, 40};
    CHECK(to_host(data(mat<TestType>{{0, 1}, {2, 3}}(weft::all, 0))) == floats{10, 30});
}

TEST_CASE("rows, columns and their outer product") {
    const floats values = reference::tabulate<float>(int64_t{50} * 24, [](int64_t i) { return i; });
    const ints rows = reference::random_integers<int>(333, 0, 49, 1);
    const ints cols = reference::random_integers<int>(21, 0, 23, 2);
    const mat<float> m(50, 24, values);
    using reference::tabulate;

    CHECK_EQUAL_ELEMENTS(to_host(m(vec<int>(rows), weft::all)),
                         tabulate<float>(int64_t{333} * 24,
                                         [&](int64_t i) { return int64_t{at(rows, i / 24)} * 24 + i % 24; }));
    CHECK_EQUAL_ELEMENTS(
        to_host(m(weft::all, vec<int>(cols))),
        tabulate<float>(int64_t{50} * 21, [&](int64_t i) { return i / 21 * 24 + at(cols, i % 21); }));
    CHECK_EQUAL_ELEMENTS(to_host(m(vec<int>(rows), vec<int>(cols))),
                         tabulate<float>(int64_t{333} * 21, [&](int64_t i) {
                             return at(rows, i / 21) * 24 + at(cols, i % 21);
                         }));
}

TEST_CASE("gathers, slices and arithmetic nest") {
    const vec<float> x{10, 20, 30, 40, 50};
    const vec<int> ids{4, 0, 3, 1};
    CHECK(to_host((x + vec<float>{1})(ids)(slice(none, none, -1))) == floats{21, 41, 11, 51});
    CHECK(to_host(x(ids)(vec<int>{1, 2} + 1)) == floats{40, 20});
    CHECK(x(ids).at(-2) == 40);
    CHECK(to_host(x(vec<int>(0))).empty());
}

TEST_CASE("a bad index is an index_error, and changes no operand") {
    const vec<float> x{10, 20, 30};
    vec<int64_t> ids(5000);
    for (const int64_t bad :
         {int64_t{3}, int64_t{-1}, int64_t{1} << 40, std::numeric_limits<int64_t>::min()}) {
        ids(4321) = bad;
        CHECK_REFUSED(weft::index_error, "index " + std::to_string(bad) + " is outside [0, 3)",
                      to_host(x(ids)));
    }
    CHECK_REFUSED(weft::index_error, "outside [0, 3)", item(sum(x(ids))));
    CHECK_REFUSED(weft::index_error, "index 18446744073709551615",
                  to_host(x(vec<std::uint64_t>{~std::uint64_t{0}})));
    CHECK_REFUSED(weft::index_error, "is empty", vec<float>(0)(ids));

    ids(4321) = 2;
    CHECK(item(sum(x(ids))) == 50'020);
    CHECK(to_host(x) == floats{10, 20, 30});
}

TEST_CASE("cpu throws a bad index from the statement, and the others from the next wait") {
    const vec<float> x{10, 20, 30};
    vec<float> y(1);
    if constexpr (std::is_same_v<B, weft::backend::cpu>) {
        CHECK_THROWS_AS(y = x(vec<int>{7}), weft::index_error);
    } else {
        y = x(vec<int>{7});
        CHECK_THROWS_AS(weft::synchronize<B>(), weft::index_error);
    }
    CHECK_NOTHROW(weft::synchronize<B>());
}

TEMPLATE_TEST_CASE("rows of every short length are gathered, scattered and added", "", float, std::int8_t) {
    using T = TestType;
    const ints places{4, 0, 3};
    const vec<int> ids(places);
    for (const int64_t width : {3, 4, 5, 7, 8, 15, 16, 17, 19, 33, 63, 70}) {
        CAPTURE(width);
        const auto values = reference::small_values<T>(5 * width, 1);
        mat<T> table({5, width}, values);
        const mat<T> rows = table(ids, weft::all);
        CHECK_EQUAL_ELEMENTS(to_host(rows), reference::tabulate<T>(3 * width, [&](int64_t i) {
                                 return reference::at(values,
                                                      reference::at(places, i / width) * width + i % width);
                             }));
        table(ids, weft::all) += rows;
        table(ids(slice(0, 1)), weft::all) = rows(slice(1, 2));
        CHECK_EQUAL_ELEMENTS(
            to_host(table), reference::tabulate<T>(5 * width, [&](int64_t i) {
                const int64_t row = i / width;
                return static_cast<T>(row == 4 ? reference::at(values, i % width)
                                               : reference::at(values, i) * (row % 3 == 0 ? 2 : 1));
            }));
    }
}

TEST_CASE("scattered elements and short rows of bytes are gathered whole") {
    constexpr int64_t rows = 3001;
    const ints places = reference::random_integers<int>(777, 0, rows - 1, 3);
    vec<int> ids(places);
    for (const int64_t width : {3, 5, 12, 23}) {
        CAPTURE(width);
        const auto values = reference::small_values<std::int8_t>(rows * width, 4);
        const mat<std::int8_t> m({rows, width}, values);
        CHECK_EQUAL_ELEMENTS(to_host(m(ids, weft::all)),
                             reference::tabulate<std::int8_t>(777 * width, [&](int64_t i) {
                                 return at(values, at(places, i / width) * width + i % width);
                             }));
        CHECK_EQUAL_ELEMENTS(to_host(m(ids, 1)), reference::tabulate<std::int8_t>(777, [&](int64_t i) {
                                 return at(values, at(places, i) * width + 1);
                             }));
    }
    ids(400) = -1;
    CHECK_THROWS_AS(to_host(mat<std::int8_t>(rows, 5)(ids, 1)), weft::index_error);
}

TEMPLATE_TEST_CASE("a bad index is found in any lane of a pack", "", std::int8_t, int64_t) {
    using Index = TestType;
    constexpr int64_t count = 37;
    // Taken as unsigned, a negative byte would be inside the longer rows.
    for (const int64_t cols : {100, 300}) {
        const floats values = reference::small_values<float>(3 * cols, 5);
        const auto places = reference::random_integers<Index>(count, 0, 99, 6);
        const mat<float> m(3, cols, values);
        const auto gathered = [&](const std::vector<Index>& ids) {
            return to_host(-m(weft::all, vec<Index>(ids)));
        };
        CHECK_EQUAL_ELEMENTS(gathered(places), reference::tabulate<float>(3 * count, [&](int64_t i) {
                                 return -at(values, i / count * cols + at(places, i % count));
                             }));
        for (std::size_t lane = 0; lane != places.size(); ++lane) {
            CAPTURE(cols, lane);
            auto bad = places;
            bad[lane] = cols == 100 ? Index{100} : Index{-128};
            CHECK_THROWS_AS(gathered(bad), weft::index_error);
        }
    }
}
