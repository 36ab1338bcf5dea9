#include <array>
#include <type_traits>

#include "support/backend.hpp"

TEST_CASE("slices are NumPy's") {
    constexpr int64_t huge = std::numeric_limits<int64_t>::max();
    const vec<int> x{0, 1, 2, 3, 4};
    CHECK(to_host(x(slice(1, 3))) == ints{1, 2});
    CHECK(to_host(x(slice(-2, none))) == ints{3, 4});
    CHECK(to_host(x(slice(-99, 99, 2))) == ints{0, 2, 4});
    CHECK(to_host(x(slice(none, none, -1))) == ints{4, 3, 2, 1, 0});
    CHECK(to_host(x(slice(99, 0, -3))) == ints{4, 1});
    CHECK(to_host(x(slice(3, -99, -2))) == ints{3, 1});
    CHECK(to_host(x(slice(1, ~std::size_t{0}, huge))) == ints{1});
    CHECK(to_host(x(slice(none, none, -huge - 1))) == ints{4});
    CHECK(to_host(x(slice(3, 1))).empty());
    CHECK(to_host(x(slice(5, none))).empty());
    CHECK(to_host(x(slice(-1, none, -1))(slice(1, none, 2))) == ints{3, 1});
    CHECK_REFUSED(weft::index_error, "the step is 0", slice(0, 1, 0));
}

TEST_CASE("integers drop an axis, newaxis adds one, and missing axes are whole") {
    const mat<int> m{{1, 2, 3}, {4, 5, 6}};
    CHECK(to_host(m(-1)) == ints{4, 5, 6});
    CHECK(to_host(m(weft::all, 1)) == ints{2, 5});
    CHECK(item(m(1, 0)) == 4);
    CHECK(m(newaxis, weft::all, newaxis, slice(1, 3)).shape() == std::array<int64_t, 4>{1, 2, 1, 2});
    CHECK(to_host((m + m(0))(weft::all, 2, newaxis)) == ints{6, 9});
    CHECK(to_host((m(0, 0) + 1)(newaxis)) == ints{2});
    CHECK_REFUSED(weft::index_error, "index -4 is outside axis 1 of shape (2, 3)", m(0, -4));
}

TEST_CASE("assigning to a view writes its elements, and broadcasts") {
    mat<int> m(2, 3);
    m(weft::all, slice(1, none)) = vec<int>{7, 8};
    m(1, 0) = 5;
    auto first = m(0);
    const auto second = m(1);
    auto same_as_first = first;  // NOLINT(*-copy-initialization): the copy is what is tested
    same_as_first(0) = 1;
    CHECK(to_host(m) == ints{1, 7, 8, 5, 7, 8});

    first(weft::all) = second;
    m(1) += first;
    CHECK(to_host(m) == ints{5, 7, 8, 10, 14, 16});

    static_assert(std::is_same_v<decltype(std::as_const(m)(0)), weft::view<const int, 1, B>>);
    const weft::view<const int, 1, B> read_only = first;
    CHECK(to_host(read_only) == ints{5, 7, 8});
}

TEST_CASE("a function that takes a view takes a whole array too") {
    const auto copy = [](const weft::view<int, 2, B>& to, const weft::view<const int, 2, B>& from) {
        to = from;
    };
    mat<int> m(2, 3);
    copy(m, mat<int>{{1, 2, 3}});
    CHECK(to_host(m) == ints{1, 2, 3, 1, 2, 3});
    CHECK(m(slice(none, none, -1), slice(0, 3, 2)).strides() == std::array<int64_t, 2>{-3, 2});
}

TEST_CASE("shapes that do not fit are named, and nothing is written") {
    vec<int> x{1, 2, 3};
    const vec<int> y{1, 2};
    CHECK_REFUSED(weft::shape_error, "add: shapes (3,) and (2,) do not broadcast", x = x + y);
    CHECK_REFUSED(weft::shape_error, "shapes (3,) and (4, 0) do not broadcast", x + mat<int>(4, 0));
    CHECK_REFUSED(weft::shape_error, "shape (2,) does not broadcast to the destination's (3,)",
                  x(weft::all) = y);
    vec<int> one{1};
    CHECK_REFUSED(weft::shape_error, "shape (3,) does not broadcast to the destination's (1,)", one += x);
    CHECK(to_host(x) == ints{1, 2, 3});
    CHECK(to_host(one) == ints{1});
}

TEST_CASE("results too large for the cache, at any alignment") {
    constexpr int64_t count = (int64_t{1} << 24) + 21;
    const floats given = reference::tabulate<float>(count, [](int64_t i) { return i % 1001; });
    const vec<float> source(given);
    for (const int64_t first : {0, 3}) {
        vec<float> whole(first + count + 1);
        whole(slice(first, first + count)) = source + 1;
        CHECK(reference::first_difference(
                  to_host(whole), reference::tabulate<float>(whole.size(), [&](int64_t i) {
                      return i < first || i == first + count ? 0 : reference::at(given, i - first) + 1;
                  })) == -1);
    }
}
