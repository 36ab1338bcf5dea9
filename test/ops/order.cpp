#include <map>

#include "support/order_reference.hpp"

namespace order_test {

using reference::spread;
using longs = std::vector<int64_t>;
using sizes = std::vector<std::array<int64_t, 2>>;

constexpr std::array spreads{spread::wide, spread::special, spread::crowded};

TEST_CASE("lines of every length are sorted stably, with NaN last") {
    for (const spread kind : spreads) {
        for (const auto& [lines, length] : sizes{{3, 1},
                                                 {1, 2},
                                                 {70, 3},
                                                 {37, 8},
                                                 {19, 17},
                                                 {2, 100},
                                                 {21, 300},
                                                 {9, 513},
                                                 {2, 1025},
                                                 {9, 2049},
                                                 {1, 4097},
                                                 {3, 5000},
                                                 {2, 9000}}) {
            check_sorts<float, false>(lines, length, kind);
            check_sorts<float, true>(lines, length, kind);
            check_sorts<double, true>(lines, length, kind);
        }
    }
}

TEST_CASE("a line that no cache holds is sorted") {
    check_sorts<float, false>(1, 140'000, spread::wide);
    check_sorts<float, true>(1, 200'000, spread::crowded);
    check_sorts<double, true>(1, 70'000, spread::crowded);
}

TEST_CASE("integers and bools are sorted") {
    for (const auto& [lines, length] : sizes{{20, 11}, {2, 700}, {1, 5000}}) {
        check_sorts<std::int8_t, false>(lines, length, spread::wide);
        check_sorts<bool, true>(lines, length, spread::wide);
        check_sorts<unsigned, false>(lines, length, spread::wide);
        check_sorts<int64_t, true>(lines, length, spread::crowded);
    }
}

TEST_CASE("a long line of integers in a narrow range is sorted, gaps and all") {
    check_sorts<std::int8_t, true>(1, 140'001, spread::wide);
    check_sorts<std::int8_t, false>(2, 140'001, spread::special);
    auto elements = reference::random_integers<int64_t>(70'003, -150, 150, 1);
    for (int64_t& each : elements) each = 3 * each + (int64_t{1} << 40);
    const vec<int64_t> x(elements);
    std::sort(elements.begin(), elements.end());
    CHECK((to_host(sort(x)) == elements));
    elements.erase(std::unique(elements.begin(), elements.end()), elements.end());
    CHECK(to_host(unique(x)) == elements);
}

TEST_CASE("any view or expression is sorted along any axis, into any view") {
    mat<float> m{{3, 1, 2}, {0, 5, -4}};
    STATIC_REQUIRE(weft::plan_of<decltype(sort(m))>::kernels == 1);
    CHECK_CONTAINS(explain(argsort(m, weft::descending)), "descending sort over (2, 3), int64");
    CHECK(to_host(weft::sort<0>(m)) == floats{0, 1, -4, 3, 5, 2});
    CHECK(to_host(sort(-m)) == floats{-3, -2, -1, -5, 0, 4});
    CHECK(to_host(sort(m(weft::all, slice(none, none, -2)))) == floats{2, 3, -4, 0});
    CHECK(to_host(sort(m(slice(1, 2)))) == floats{-4, 0, 5});
    CHECK(to_host(weft::sort<0>(broadcast_to(m(0), 2, 3))) == floats{3, 1, 2, 3, 1, 2});
    m = sort(m);
    CHECK(to_host(m) == floats{1, 2, 3, -4, 0, 5});
    weft::flip<1>(m) = sort(mat<float>{{7, 9, 8}, {6, 4, 5}});
    CHECK(to_host(m) == floats{9, 8, 7, 6, 5, 4});

    const weft::array<float, 3, B> block({2, 3, 2}, floats{5, 0, 3, 1, 4, 2, 6, 9, 8, 9, 7, 1});
    CHECK(to_host(weft::sort<1>(block)) == floats{3, 0, 4, 1, 5, 2, 6, 1, 7, 9, 8, 9});
}

TEST_CASE("top_k gives the start of a descending sort") {
    for (const spread kind : spreads) {
        for (const int64_t k : {1, 3, 40}) {
            for (const auto& [lines, length] : sizes{{5, 40}, {19, 97}, {3, 1601}, {1, 21'000}})
                check_top_k<float>(lines, length, k, kind);
        }
    }
    const mat<float> m{{1, nan_value, 3}, {1, 2, 4}};
    const auto [values, indices] = weft::top_k<0>(-m, 1);
    CHECK(to_host(values) == floats{-1, -2, -3});
    CHECK(to_host(indices) == longs{0, 1, 0});
    CHECK(top_k(m, 0).values.shape() == weft::extents<2>{2, 0});
    CHECK_REFUSED(weft::shape_error, "top_k: axis -1 of shape (2, 3) has 3 elements, so k cannot be 4",
                  top_k(m, 4));
    CHECK_REFUSED(weft::shape_error, "so k cannot be -1", top_k(m, -1));
}

TEST_CASE("unique and unique_all describe the repeats") {
    const auto elements = reference::random_integers<float>(6000, -900, 900, 1);
    std::map<float, longs> positions;
    for (int64_t i = 0; i < 6000; ++i) positions[reference::at(elements, i)].push_back(i);
    floats wanted;
    longs wanted_first;
    longs wanted_counts;
    longs wanted_inverse(6000);
    for (const auto& [value, places] : positions) {
        for (const int64_t place : places) wanted_inverse.begin()[place] = std::ssize(wanted);
        wanted.push_back(value);
        wanted_first.push_back(places.front());
        wanted_counts.push_back(std::ssize(places));
    }
    const mat<float> m(60, 100, elements);
    const auto [values, first, inverse, counts] = unique_all(m);
    CHECK(to_host(unique(m)) == wanted);
    CHECK(to_host(values) == wanted);
    CHECK(to_host(first) == wanted_first);
    CHECK(to_host(counts) == wanted_counts);
    CHECK(inverse.shape() == m.shape());
    CHECK(to_host(inverse) == wanted_inverse);
    CHECK(to_host(unique(mat<float>{{9, 9, 9}, {2, 1, 2}}(1))) == floats{1, 2});
}

TEST_CASE("unique takes many 64-bit integers that span 32 bits, or just more") {
    for (const int64_t span : {(int64_t{1} << 32) - 1, int64_t{1} << 32}) {
        const longs wanted{-7'000'000'000, -7'000'000'000 + span / 2 + 1, -7'000'000'000 + span};
        const vec<int64_t> x(reference::tabulate<int64_t>(
            70'000, [&](int64_t i) { return reference::at(wanted, 2 - i % 3); }));
        CHECK(to_host(unique(x)) == wanted);
    }
}

TEST_CASE("as in NumPy, zeros are one value, and NaNs are one only to unique") {
    const floats elements{nan_value, -0.0F, 2, -nan_value, 0};
    const vec<float> x(elements);
    CHECK(reference::follows(to_host(unique(x)), elements, {1, 2, 0}, 5, 3));
    const auto all = unique_all(x);
    CHECK(to_host(all.first) == longs{1, 2, 0, 3});
    CHECK(to_host(all.inverse) == longs{2, 0, 1, 3, 0});
    CHECK(to_host(all.counts) == longs{2, 1, 1, 1});
    CHECK(to_host(unique_all(vec<unsigned>{~0U, 0, ~0U}).counts) == longs{1, 2});
}

TEST_CASE("searchsorted finds either end of a run") {
    for (const int64_t length : {0, 1, 2, 7, 64, 100}) {
        auto rising = reference::random_integers<float>(length, -9, 9, 2);
        std::sort(rising.begin(), rising.end());
        const auto sought = reference::random_integers<float>(50, -11, 11, 3);
        longs left;
        longs right;
        for (const float each : sought) {
            const auto [low, high] = std::equal_range(rising.begin(), rising.end(), each);
            left.push_back(low - rising.begin());
            right.push_back(high - rising.begin());
        }
        CHECK(to_host(searchsorted(vec<float>(rising), mat<float>(5, 10, sought))) == left);
        CHECK(to_host(searchsorted(vec<float>(rising), mat<float>(5, 10, sought), weft::side::right)) ==
              right);
    }
    const vec<float> falling{nan_value, nan_value, 1, 0, -1};
    const mat<float> sought{{nan_value, 5}, {-0.0F, 1}};
    CHECK(to_host(searchsorted(weft::flip<0>(falling), transpose(sought))) == longs{3, 1, 3, 2});
    CHECK(to_host(searchsorted(weft::flip<0>(falling), sought, weft::side::right)) == longs{5, 3, 2, 3});
    CHECK_CONTAINS(explain(searchsorted(falling, 1.0F)), "searchsorted(a0[k], t0[0])");
    CHECK(item(searchsorted(vec<int>{1 << 24, (1 << 24) + 1}, 16'777'216.0F, weft::side::right)) == 1);
}

TEST_CASE("empty operands give empty results") {
    for (const mat<float>& m : {mat<float>(0, 3), mat<float>(3, 0)}) {
        CHECK(eval(sort(m)).shape() == m.shape());
        CHECK(eval(argsort(m)).shape() == m.shape());
        CHECK(top_k(m, 0).indices.size() == 0);
        CHECK(unique(m).size() == 0);
        CHECK(unique_all(m).inverse.shape() == m.shape());
        CHECK(eval(searchsorted(vec<float>{1}, m)).shape() == m.shape());
    }
}

TEST_CASE("a bad index under a sort is not lost") {
    const vec<float> x{2, 1};
    CHECK_REFUSED(weft::index_error, "index 2", to_host(sort(x(vec<int>{0, 2}))));
    CHECK_REFUSED(weft::index_error, "index 2", unique(x(vec<int>{0, 2})));
}

}  // namespace order_test
