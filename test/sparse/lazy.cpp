#include <numeric>

#include "support/padded.hpp"
#include "support/sparse.hpp"

namespace {

struct lazy_operands {
    table a = random_table(12, 9, 50, 1);
    table b = random_table(12, 9, 40, 2);
    floats d = reference::small_values<float>(12 * 9, 3);
    csr_of<> A = from_table(a);
    csr_of<> C = from_table(b);
    padded<float, 2> D{{12, 9}, 1, d};

    template <class Scale>
    [[nodiscard]] table times(const Scale& scale) const {
        return changed(a, [&](int64_t i, int64_t j, exact_value value) {
            return value * double{reference::at(d, scale(i, j))};
        });
    }

    template <class Keep>
    [[nodiscard]] table where(const Keep& keep) const {
        return changed(a, [&](int64_t i, int64_t j, exact_value value) {
            return keep(i, j) ? std::optional(value) : std::nullopt;
        });
    }
};

}  // namespace

TEST_CASE_METHOD(lazy_operands, "work on values keeps the pattern") {
    CHECK_MATRIX(-(3 * A) / 2, scaled(-1.5, a));
    CHECK_MATRIX(pattern(A), changed(a, [](int64_t, int64_t, exact_value) { return exact_value(1); }));
    CHECK_MATRIX(map_values(A * sum(A), [](auto v) { return let(v + 1, [](auto w) { return w * w; }); }),
                 changed(a, [&, total = double{item(sum(A))}](int64_t, int64_t, exact_value v) {
                     return (v * total + 1.0) * (v * total + 1.0);
                 }));
    STATIC_REQUIRE(std::is_same_v<decltype(0.5 * weft::cast<int>(A))::value_type, double>);
}

TEST_CASE_METHOD(lazy_operands, "a dense matrix scales the entries, and broadcasts") {
    CHECK_MATRIX(A * *D, times([](int64_t i, int64_t j) { return 9 * i + j; }));
    CHECK_MATRIX(A * (*D)(weft::all, slice(2, 3)), times([](int64_t i, int64_t) { return 9 * i + 2; }));
    CHECK_MATRIX((*D)(1, newaxis, weft::all) * A, times([](int64_t, int64_t j) { return 9 + j; }));
    CHECK_MATRIX(transpose(A * *D), transposed(times([](int64_t i, int64_t j) { return 9 * i + j; })));
    CHECK_MATRIX((weft::csc<float, B>(A) * 4 / (*D * 0 + 2)), scaled(2, a));
    CHECK_REFUSED(weft::shape_error, "shape (9, 12) does not broadcast to the sparse matrix's (12, 9)",
                  A * transpose(*D));
    CHECK_REFUSED(weft::shape_error, "add: shapes (12, 9) and (9, 12) differ", A + transpose(A));
}

TEST_CASE_METHOD(lazy_operands, "a sum with a dense matrix is dense") {
    const auto sparse = elements_of(a);
    const auto expected = reference::tabulate<exact_value>(
        12 * 9, [&](int64_t i) { return double{reference::at(d, i)} - reference::at(sparse, i); });
    CHECK_EQUAL_ELEMENTS(to_host(*D - A), expected);
    *D = A + (*D - A);
    CHECK(D.contents() == d);
    *D -= A;
    CHECK_EQUAL_ELEMENTS(D.contents(), expected);
}

TEST_CASE_METHOD(lazy_operands, "triangles and diagonals") {
    for (const int64_t k : {-20, -2, 0, 3}) {
        CHECK_MATRIX(tril(A, k), where([&](int64_t i, int64_t j) { return j - i <= k; }));
        CHECK_MATRIX(triu(transpose(A), k),
                     transposed(where([&](int64_t i, int64_t j) { return i - j >= k; })));
        const auto expected = to_host(diagonal(to_dense(A), k));
        CHECK(to_host(diagonal(A, k)) == expected);
        CHECK(to_host(diagonal(transpose(A), -k)) == expected);
    }
    CHECK(to_host(diagonal(from_table(table{2, 3}))) == floats{0, 0});
}

TEST_CASE_METHOD(lazy_operands, "rows and columns are selected by slices, index arrays and masks") {
    const ints ids{8, 0, 8, 3};
    const auto columns = [](const table& given, const ints& chosen) {
        return transposed(rows_of(transposed(given), chosen));
    };
    CHECK_MATRIX(A(slice(9, 2, -3), *padded_vector(ids, 1)), columns(rows_of(a, {9, 6, 3}), ids));
    CHECK_MATRIX(A(weft::all, slice(7, none)), columns(a, {7, 8}));
    CHECK_MATRIX(A(weft::iota(12) % 5 == 0), rows_of(a, {0, 5, 10}));
    CHECK_MATRIX((A * *D)(vec<int>(ids)),
                 rows_of(times([](int64_t i, int64_t j) { return 9 * i + j; }), ids));
    CHECK_REFUSED(weft::index_error, "index 12 is outside [0, 12)", eval(A(vec<int>{0, 12})));
}

TEST_CASE_METHOD(lazy_operands, "sums and the norm") {
    const auto row_sums = times_dense(a, floats(9, 1));
    CHECK_EQUAL_ELEMENTS(to_host(weft::sum<1>(A)), row_sums);
    CHECK_EQUAL_ELEMENTS(to_host(weft::sum<0>(A)), times_dense(transposed(a), floats(12, 1)));
    CHECK(exact_value(item(sum(A))) == std::accumulate(row_sums.begin(), row_sums.end(), exact_value{}));
    CHECK(item(sum(pattern(weft::cast<bool>(A)))) == A.nnz());
    CHECK(item(norm(csr_of<>(1, 3, {0, 2}, {0, 2}, {3, -4}))) == 5);
    CHECK(item(sum(csr_of<>())) == 0);
}

TEST_CASE_METHOD(lazy_operands, "a long chain of sums and selections") {
    const table three = added(added(a, b), a);
    CHECK_MATRIX((A + C + A + C + A)(vec<int>{3, 1}), rows_of(added(added(three, b), a), {3, 1}));
}

TEST_CASE("a difference is taken before it is summed") {
    const csr_of<> p(1, 2, {0, 2}, {0, 1}, {1e8, 1});
    CHECK(to_host(weft::sum<1>(p - csr_of<>(1, 2, {0, 1}, {0}, {1e8}))) == floats{1});
}

TEST_CASE("the sum of a long row has the accuracy of pairwise summation") {
    constexpr int64_t n = 1'000'000;
    const csr_of<> row(1, n, {0, n}, reference::tabulate<int>(n, [](int64_t j) { return j; }),
                       floats(n, 0.1F));
    CHECK(reference::is_close(to_host(weft::sum<1>(row))[0], 100'000.0F, 2e-6));
    CHECK(reference::is_close(item(sum(row)), 100'000.0F, 2e-6));
}

TEST_CASE_METHOD(lazy_operands, "an expression keeps its operands, and may be assigned to one") {
    const auto lazy = 2 * from_table(a) + C;
    C.values() *= 3;
    C = lazy;
    CHECK_MATRIX(C, added(scaled(2, a), scaled(3, b)));
    A *= 2;
    A -= from_table(a);
    CHECK_MATRIX(A, a);
    CHECK(eval(prune(csr_of<>(1, 3, {0, 3}, {0, 1, 2}, {0, nan_value, -1}))).nnz() == 2);
}
