#include <weft/detail/runtime/memory/pool.hpp>

#include "support/sparse.hpp"

// Work on a few entries in a huge shape. Anything by the shape would take gigabytes.

namespace huge_shapes {

using coo = weft::coo<float, B>;
using csc = weft::csc<float, B>;

constexpr int64_t billion = 1'000'000'000;
constexpr std::size_t little = 1'000'000;

template <class Work>
std::size_t peak_of(const Work& work) {
    return weft::detail::engine<B>::memory().peak_during(work);
}

/// The entries are given backwards, each in two halves.
coo listed(const table& given) {
    std::vector<int64_t> rows;
    std::vector<int64_t> columns;
    floats values;
    for (const auto& [place, value] : given.entries) {
        rows.insert(rows.begin(), 2, place.first);
        columns.insert(columns.begin(), 2, place.second);
        values.insert(values.begin(), 2, static_cast<float>(value.real() / 2));
    }
    return {given.rows, given.cols, rows, columns, values};
}

template <class Matrix>
bool holds(const Matrix& matrix, const table& expected) {
    const auto rows = to_host(matrix.row_ids());
    const auto columns = to_host(matrix.column_ids());
    const auto values = to_host(matrix.values());
    std::size_t i = 0;
    return matrix.rows() == expected.rows && matrix.cols() == expected.cols &&
           values.size() == expected.entries.size() &&
           std::all_of(expected.entries.begin(), expected.entries.end(), [&](const auto& entry) {
               const std::size_t own = i++;
               return entry.first == std::pair<int64_t, int64_t>{rows[own], columns[own]} &&
                      entry.second == exact_value(values[own]);
           });
}

/// A small random matrix, with its rows and columns spread from the first to the last of a larger shape.
table spread(int64_t rows, int64_t cols, int64_t count, unsigned seed) {
    table result{rows, cols};
    for (const auto& [place, value] : random_table(10, 10, count, seed).entries)
        result.entries[{place.first * (rows - 1) / 9, place.second * (cols - 1) / 9}] = value;
    return result;
}

table sliced(const table& given, int64_t start, int64_t step, int64_t count) {
    table result{count, given.cols};
    for (const auto& [place, value] : given.entries) {
        const int64_t row = (place.first - start) / step;
        if ((place.first - start) % step == 0 && row >= 0 && row < count)
            result.entries[{row, place.second}] = value;
    }
    return result;
}

TEST_CASE("a coo is built, copied and moved between back ends by its entries") {
    for (const int64_t count : {0, 1, 30}) {
        const table given = spread(billion, billion, count, 1);
        const std::size_t peak = peak_of([&] {
            const coo a = listed(given);
            coo copy = a;
            CHECK(holds(copy, given));
            CHECK(holds(weft::to<B>(weft::to<weft::backend::cpu>(a)), given));
            CHECK(holds(weft::coo<float, B, int64_t>(a), given));

            const auto values = copy.values();
            copy = listed(scaled(3, given));
            copy *= 2;
            CHECK(to_host(values) == to_host(listed(scaled(6, given)).values()));
            copy = listed(transposed(given));
            CHECK(holds(copy, transposed(given)));
        });
        CHECK(peak < little);
    }
    CHECK_REFUSED(weft::format_error, "row_ids[1] is 1000000000",
                  coo(billion, 1, {0, billion}, {0, 0}, {1, 1}));
}

TEST_CASE("sums, products and triangles of coos cost by their entries") {
    // Of 2,000 rows, only the matrices with few entries are hypersparse.
    for (const int64_t n : {billion, int64_t{2000}}) {
        const table some = spread(n, n, 30, 2);
        const table other = n == billion ? spread(n, n, 40, 3) : added(random_table(n, n, 3000, 3), some);
        for (const auto& pair :
             {std::pair{some, other}, {other, some}, {table{n, n}, some}, {some, table{n, n}}}) {
            const table& a = pair.first;
            const table& b = pair.second;
            const std::size_t peak = peak_of([&] {
                const coo A = listed(a);
                const coo C = listed(b);
                CHECK(holds(coo(A + C), added(a, b)));
                CHECK(holds(coo(transpose(A)), transposed(a)));
                CHECK(holds(coo(matmul(A, C)), product(a, b)));
                CHECK(holds(coo(C * matmul(A, A)), shared_entries(b, product(a, a))));
                CHECK(holds(coo(tril(A)), changed(a, [](int64_t i, int64_t j, exact_value value) {
                                return j <= i ? std::optional(value) : std::nullopt;
                            })));
            });
            CHECK(peak < 10 * little);
        }
    }
}

TEST_CASE("a hypersparse coo gets offsets where they are needed") {
    const table given = spread(5000, 10, 30, 4);
    const coo a = listed(given);
    const floats x = reference::small_values<float>(10, 1);
    CHECK_EQUAL_ELEMENTS(to_host(matmul(a, vec<float>(x))), times_dense(given, x));
    CHECK_CONTAINS(explain(matmul(a, vec<float>(x))), "product over (5000,)");
    CHECK_EQUAL_ELEMENTS(to_host(to_dense(a)), elements_of(given));
    CHECK_MATRIX(a, given);

    const auto plan = symbolic(a + a);
    csr_of<> twice;
    plan.numeric(twice, from_table(given) + a);
    CHECK_MATRIX(twice, scaled(2, given));
    CHECK_EQUAL_ELEMENTS(to_host(matmul(transpose(from_table(transposed(given))), vec<float>(x))),
                         times_dense(given, x));
}

TEST_CASE("small results of very tall and very wide matrices cost by the entries") {
    const table wide = spread(10, billion, 40, 5);
    const table tall = transposed(wide);
    const std::size_t peak = peak_of([&] {
        const csr_of<> W = from_table(wide);
        const coo T = listed(tall);
        CHECK_MATRIX(matmul(W, transpose(W)), product(wide, tall));
        CHECK_MATRIX(W + csr_of<>(transpose(T)), scaled(2, wide));
        CHECK(to_host(weft::sum<0>(T)) == to_host(weft::sum<1>(W)));
        CHECK(to_host(diagonal(coo(billion, 2, {7, 8, 8}, {0, 0, 1}, {1, 2, 3}), -7)) == floats{1, 3});
    });
    CHECK(peak < 10 * little);
}

TEST_CASE("columns of a very wide matrix cost by its entries") {
    const table wide = spread(10, billion, 60, 6);
    const table tall = transposed(wide);
    const std::size_t peak = peak_of([&] {
        const csr_of<> W = from_table(wide);
        for (const auto& [start, step, count] : {std::array<int64_t, 3>{0, 1, 100},
                                                 {0, 1, 2},
                                                 {5, 1, 0},
                                                 {1, 1, billion / 2},
                                                 {0, 3, billion / 3},
                                                 {billion - 1, -1, billion - 1},
                                                 {billion - 1, -111'111'111, 8}}) {
            CHECK_MATRIX(W(weft::all, slice(start, start + step * count, step)),
                         transposed(sliced(tall, start, step, count)));
        }
        const ints ids{999'999'999, 4, 0, 111'111'111, 0};
        CHECK_MATRIX(W(weft::all, vec<int>(ids)), transposed(rows_of(tall, ids)));
    });
    CHECK(peak < little);
}

TEST_CASE("the corner of a large matrix costs by the entries of its rows, or of a csc's columns") {
    constexpr int n = 500'000;
    const auto places = reference::tabulate<int>(n, [](int64_t i) { return i * 7 % n; });
    const auto offsets = reference::tabulate<int>(n + 1, [](int64_t i) { return i; });
    const csr_of<> by_rows(n, n, offsets, places, floats(n, 1));
    const csc by_columns(n, n, offsets, places, floats(n, 1));
    table expected{100, 100};
    for (int64_t i = 0; 7 * i < 100; ++i) expected.entries[{i, 7 * i}] = 1;

    const std::size_t peak = peak_of([&] {
        CHECK_MATRIX(by_rows(slice(0, 100), slice(0, 100)), expected);
        CHECK_MATRIX(by_columns(slice(0, 100), slice(0, 100)), transposed(expected));
    });
    CHECK(peak < 100'000);
}

}  // namespace huge_shapes
