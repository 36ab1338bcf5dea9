#include <sstream>

#include "support/sparse.hpp"

namespace builders_test {

using sparse = weft::csr<double, B>;

TEST_CASE("matrices from diagonals") {
    CHECK(to_host(to_dense(weft::diags<double, B>({-1, 2, -3}, {1, 0, -1}, 3, 4))) ==
          doubles{2, -1, 0, 0, -3, 2, -1, 0, 0, -3, 2, -1});
    CHECK(to_host(to_dense(weft::diags<double, B>(mat<double>{{1, 2, 9}, {3, 4, 5}}, {-1, 0}, 3, 3))) ==
          doubles{3, 0, 0, 1, 4, 0, 0, 2, 5});
    CHECK(to_host(to_dense(weft::speye<double, B>(2, 3))) == doubles{1, 0, 0, 0, 1, 0});
    CHECK(weft::speye<double, B>(0).nnz() == 0);
    CHECK(to_host(sparse(2, 5).offsets()) == ints{0, 0, 0});

    CHECK_REFUSED(weft::shape_error, "2 diagonals do not fit 1 offsets",
                  weft::diags<double, B>({1, 2}, {0}, 3, 3));
    CHECK_REFUSED(weft::index_error, "offset 1 is given twice", weft::diags<double, B>({1, 2}, {1, 1}, 3, 3));
    CHECK_REFUSED(weft::index_error, "offset -4 is outside shape (3, 3)",
                  weft::diags<double, B>({1}, {-4}, 3, 3));
    CHECK_REFUSED(weft::shape_error, "too narrow", weft::diags<double, B>(mat<double>{{1, 2}}, {0}, 3, 3));
    CHECK_REFUSED(weft::format_error, "too large for 32-bit", weft::speye<double, B>(int64_t{1} << 40));
}

TEST_CASE("a Kronecker product, and matrices side by side") {
    const reference::sparse a = reference::with_row_lengths({2, 0, 3}, 4);
    const reference::sparse b = reference::with_row_lengths({1, 4}, 5);
    const sparse s = upload<double>(a);
    const sparse t = upload<double>(b);
    const doubles x = to_host(to_dense(s));
    const doubles y = to_host(to_dense(t));
    const auto in_s = [&](int64_t i, int64_t j) {
        return i >= 0 && i < 3 && j >= 0 && j < 4 ? reference::at(x, i * 4 + j) : 0;
    };
    const auto in_t = [&](int64_t i, int64_t j) {
        return i >= 0 && i < 2 && j >= 0 && j < 5 ? reference::at(y, i * 5 + j) : 0;
    };
    const auto check = [](const sparse& found, int64_t rows, int64_t cols, const auto& wanted) {
        REQUIRE(found.shape() == weft::extents<2>{{rows, cols}});
        CHECK(to_host(to_dense(found)) == reference::tabulate<double>(rows * cols, [&](int64_t i) {
                  return wanted(i / cols, i % cols);
              }));
    };
    check(kron(s, t), 6, 20, [&](int64_t i, int64_t j) { return in_s(i / 2, j / 5) * in_t(i % 2, j % 5); });
    check(block_diag(s, t), 5, 9, [&](int64_t i, int64_t j) { return in_s(i, j) + in_t(i - 3, j - 4); });
    check(hstack(s, sparse(3, 2), s), 3, 10,
          [&](int64_t i, int64_t j) { return in_s(i, j) + in_s(i, j - 6); });
    check(vstack(t, t), 4, 5, [&](int64_t i, int64_t j) { return in_t(i % 2, j); });

    CHECK_REFUSED(weft::shape_error, "(3, 4) and (2, 5) differ along axis 0", hstack(s, t));
    const sparse large = weft::speye<double, B>(50'000);
    CHECK_REFUSED(weft::format_error, "too large for 32-bit", kron(large, large));
}

TEST_CASE("one element of each format, and all of them in print") {
    const weft::coo<double, B> listed(100'000, 4, {7, 7, 99'999}, {1, 3, 0}, {1.5, 2, 3});
    const auto check = [](const auto& matrix) {
        CHECK(doubles{matrix.at(7, 1), matrix.at(7, 2), matrix.at(7, -1), matrix.at(-1, 0), matrix.at(8, 0),
                      matrix.at(0, 0)} == doubles{1.5, 0, 2, 3, 0, 0});
        CHECK_REFUSED(weft::index_error, "index 4 is outside axis 1", matrix.at(0, 4));
    };
    check(listed);
    check(sparse(listed));
    check(weft::csc<double, B>(listed));

    std::ostringstream out;
    out << listed;
    CHECK(out.str() == "sparse (100000, 4) with 3 entries\n  (7, 1) 1.5\n  (7, 3) 2\n  (99999, 0) 3");
}

TEST_CASE("a brief print shows the ends of long axes") {
    const mat<int> m = reshape(weft::iota<int>(2000), 2, 1000);
    std::ostringstream out;
    out << m.shape() << brief(m) << brief(m(slice(0, 1), slice(0, 8)));
    CHECK(out.str() ==
          "(2, 1000)[[0, 1, 2, ..., 997, 998, 999],\n [1000, 1001, 1002, ..., 1997, 1998, 1999]][[0, 1, 2, "
          "3, 4, 5, 6, 7]]");
}

}  // namespace builders_test
