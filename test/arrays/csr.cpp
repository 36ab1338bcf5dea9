#include <utility>

#include "support/backend.hpp"

namespace {

using csr = weft::csr<float, B>;

floats dense(const csr& a) {
    const int64_t n = a.cols();
    return to_host(matmul(
        a, mat<float>(n, n, reference::tabulate<float>(n * n, [&](int64_t i) { return i / n == i % n; }))));
}

}  // namespace

TEST_CASE("a matrix's parts may be views at any offset") {
    const csr a(2, 2, vec<int>{0, 2, 2, 0, 1, 2}(slice(3, none)), vec<int>{0, 1, 1, 0}(slice(2, none)),
                vec<float>{9, 9, 3, 4}(slice(2, none)));
    CHECK(dense(a) == floats{0, 3, 4, 0});
}

TEST_CASE("a matrix is canonical, and its input is not written to") {
    ints columns{2, 0, 1, 1, 1, 0};
    const csr a(2, 3, {0, 2, 6}, columns, {5, 7, 2, 3, -1, 0});
    CHECK(columns == ints{2, 0, 1, 1, 1, 0});
    CHECK((a.rows() == 2 && a.cols() == 3 && a.nnz() == 4));
    CHECK(to_host(a.offsets()) == ints{0, 2, 4});
    CHECK(to_host(a.indices()) == ints{0, 2, 0, 1});
    CHECK(to_host(a.values()) == floats{7, 5, 0, 4});
}

TEST_CASE("unsorted parts that are already on the back end are not written to") {
    const vec<int> columns{2, 0};
    const vec<float> values{5, 7};
    CHECK(dense(csr(1, 3, {0, 2}, columns, values)) == floats{7, 0, 5});
    CHECK(to_host(columns) == ints{2, 0});
    CHECK(to_host(values) == floats{5, 7});
}

TEST_CASE("indices may count from one") {
    const csr a(2, 2, {1, 2, 3}, {2, 1}, {3, 4}, weft::index_base::one);
    CHECK(dense(a) == floats{0, 3, 4, 0});
    CHECK(to_host(a.indices() + 1) == ints{2, 1});
}

TEST_CASE("malformed parts are a format_error that names the first bad position") {
    using weft::format_error;
    CHECK_REFUSED(format_error, "offsets has length 3, but 3 rows need",
                  csr(3, 3, {0, 1, 2}, {0, 1, 2}, {1, 1, 1}));
    CHECK_REFUSED(format_error, "offsets has length 0", csr(0, 0, {}, {}, {}));
    CHECK_REFUSED(format_error, "offsets[0] is 1", csr(1, 3, {1, 2}, {1}, {1}));
    CHECK_REFUSED(format_error, "offsets[2] is 1, less than the 9", csr(2, 3, {0, 9, 1}, {1}, {1}));
    CHECK_REFUSED(format_error, "offsets[1] is 2, but there are 1 entries", csr(1, 3, {0, 2}, {1}, {1}));
    CHECK_REFUSED(format_error, "columns has length 1 and values has length 2",
                  csr(1, 3, {0, 1}, {1}, {1, 2}));
    CHECK_REFUSED(format_error, "columns[1] is 3", csr(1, 3, {0, 2}, {0, 3}, {1, 1}));
    CHECK_REFUSED(format_error, "columns[0] is -1", csr(1, 3, {0, 1}, {-1}, {1}));
    CHECK_REFUSED(format_error, "columns[0] is 0", csr(1, 3, {1, 2}, {0}, {1}, weft::index_base::one));
    CHECK_REFUSED(format_error, "columns[0] is 4294967296", csr(1, 3, {0, 1}, {int64_t{1} << 32}, {1}));
    CHECK_REFUSED(format_error, "use std::int64_t indices", csr(0, int64_t{1} << 31, {0}, {}, {}));
    CHECK_REFUSED(weft::shape_error, "negative extent", csr(-1, 3, {0}, {}, {}));
}

TEST_CASE("a product of the wrong shapes names both") {
    CHECK_REFUSED(weft::shape_error, "matmul: shapes (1, 3) and (2,)",
                  matmul(csr(1, 3, {0, 0}, {}, {}), vec<float>(2)));
    CHECK_REFUSED(weft::shape_error, "matmul: shapes (0, 0) and (2, 5)", matmul(csr(), mat<float>(2, 5)));
}

TEST_CASE("a copy has its own values, and assigning it back writes in place") {
    csr a(1, 2, {0, 2}, {0, 1}, {1, 2});
    const auto old_values = a.values();
    csr b = a;
    b.values()(0) = 9;
    CHECK(dense(a) == floats{1, 2});

    a = b;
    const csr c = std::move(b);
    CHECK(dense(a) == floats{9, 2});
    CHECK(dense(c) == floats{9, 2});
    CHECK(dense(b).empty());  // NOLINT(*-use-after-move)
    CHECK(weft::to<weft::backend::cpu>(b).nnz() == 0);
    CHECK(to_host(old_values) == floats{9, 2});

    weft::swap(a, b);
    CHECK((a.nnz() == 0 && b.nnz() == 2));
}
