#include "support/padded.hpp"

using weft::flip;
using weft::roll;

namespace {

static_assert(std::is_same_v<decltype(transpose(std::declval<mat<int>&>())), weft::view<int, 2, B>>);
static_assert(
    std::is_same_v<decltype(reshape(std::declval<const mat<int>&>(), -1)), weft::view<const int, 1, B>>);

}  // namespace

TEST_CASE("rearranged views are destinations") {
    padded<int, 2> m({2, 3}, 1, {1, 2, 3, 4, 5, 6});
    diagonal(*m) = 0;
    diagonal(*m, 1) += 10;
    flip<1> (*m)(0, 0) = 9;
    CHECK(m.contents() == ints{0, 12, 9, 4, 0, 16});
    reshape(*m, 3, 2)(1) = vec<int>{-1, -2};
    CHECK(m.contents() == ints{0, 12, -1, -2, 0, 16});
    roll<1>(*m, 1) = mat<int>{{1, 2, 3}, {4, 5, 6}};
    CHECK(m.contents() == ints{2, 3, 1, 5, 6, 4});
}

TEST_CASE("rearranging an expression moves to its leaves") {
    padded<int, 2> m({2, 3}, 1, {1, 2, 3, 4, 5, 6});
    const auto e = *m + vec<int>{10, 20, 30};  // 11 22 33, 14 25 36
    CHECK(to_host(adjoint(e)) == ints{11, 14, 22, 25, 33, 36});
    CHECK(to_host(flip<-1>(flip<0>(e))) == ints{36, 25, 14, 33, 22, 11});
    CHECK(to_host(reshape(transpose(e), 2, -1)) == ints{11, 14, 22, 25, 33, 36});
    CHECK(to_host(reshape(e(1), 3, 1, 1)) == ints{14, 25, 36});
    CHECK(to_host(reshape(e(1, 1), 1, 1)) == ints{25});
    for (const auto& [offset, expected] : std::vector<std::pair<int64_t, ints>>{
             {0, {11, 25}}, {2, {33}}, {-1, {14}}, {3, {}}, {std::numeric_limits<int64_t>::lowest(), {}}})
        CHECK(to_host(diagonal(e, offset)) == expected);
    for (const int shift : {-5, 1, 7})
        CHECK(to_host(roll<0>(roll<1>(e, shift), shift)) == ints{36, 14, 25, 33, 11, 22});
}

TEST_CASE("empty arrays rearrange") {
    const mat<int> empty(0, 3);
    CHECK(eval(transpose(empty)).shape() == weft::extents<2>{3, 0});
    CHECK(reshape(empty, 5, 0).size() + diagonal(empty).size() + flip<0>(empty).size() == 0);
    CHECK(eval(roll<0>(empty, 2)).size() + eval(reshape(-empty, -1)).size() == 0);
    CHECK_REFUSED(weft::shape_error, "reshape: the 0 elements of shape (0, 3) do not fill shape (0, -1)",
                  reshape(empty, 0, -1));
    CHECK_REFUSED(weft::shape_error, "do not fill shape (4, -1)", reshape(mat<int>(2, 3), 4, -1));
    CHECK_REFUSED(weft::shape_error, "do not fill shape (-2, -3)", reshape(mat<int>(2, 3), -2, -3));
}

TEST_CASE("rolls and transposes onto themselves read first") {
    for (const int64_t side : {2, 1000}) {
        const int64_t n = side * side;
        const ints start = reference::tabulate<int>(n, [](int64_t i) { return i + 1; });
        vec<int> a(start);
        a = roll<0>(a, 1);
        CHECK_EQUAL_ELEMENTS(to_host(a),
                             reference::tabulate<int>(n, [&](int64_t i) { return i == 0 ? n : i; }));

        mat<int> m(side, side, start);
        m = transpose(m);
        CHECK_EQUAL_ELEMENTS(to_host(m), reference::tabulate<int>(
                                             n, [&](int64_t i) { return i % side * side + i / side + 1; }));
    }
    mat<int> wide{{1, 2, 3}, {4, 5, 6}};
    wide = transpose(wide);
    CHECK(wide.rows() == 3);
    CHECK(to_host(wide) == ints{1, 4, 2, 5, 3, 6});
}
