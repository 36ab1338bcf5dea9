#include <Kokkos_Core.hpp>

#include "support/sparse.hpp"

// Past the size of the cache, `cpu` and `cuda` add a transposed product's terms in the matrix's own order.

namespace {

using reference::at;

/// Every fifth row is empty. The others have 8 entries, in a band or anywhere.
reference::sparse tall_matrix(bool is_banded) {
    constexpr int64_t rows = std::is_same_v<B, weft::backend::cuda> ? 2'600'000 : 100'000;
    constexpr int64_t cols = rows / 5 * 7;
    reference::sparse a = reference::with_row_lengths(
        reference::tabulate<int64_t>(rows, [](int64_t row) { return row % 5 == 0 ? 0 : 8; }),
        is_banded ? 64 : cols);
    for (int64_t row = 0; is_banded && row < rows; ++row) {
        for (int64_t entry = at(a.offsets, row); entry < at(a.offsets, row + 1); ++entry)
            a.columns.at(static_cast<std::size_t>(entry)) += 3 + row / 2;
    }
    a.cols = cols;
    return a;
}

/// `add(sum, value, row, column)` for each entry, into its column's sum.
template <class Add>
doubles by_columns(const reference::sparse& a, double empty, const Add& add) {
    doubles sums(static_cast<std::size_t>(a.cols), empty);
    for (int64_t row = 0; row < a.rows; ++row) {
        for (int64_t entry = at(a.offsets, row); entry < at(a.offsets, row + 1); ++entry) {
            double& sum = sums.at(static_cast<std::size_t>(at(a.columns, entry)));
            sum = add(sum, at(a.values, entry), row, at(a.columns, entry));
        }
    }
    return sums;
}

}  // namespace

TEST_CASE("a large transposed product, with work before and after it") {
    for (const bool is_banded : {true, false}) {
        INFO(is_banded);
        const reference::sparse a = tall_matrix(is_banded);
        const doubles x = reference::small_values<double>(50, 1);
        const doubles scales = reference::small_values<double>(a.cols, 2);
        // No entry reads the indices of the empty rows.
        ints ids = reference::tabulate<int>(a.rows, [](int64_t row) { return row % 5 == 0 ? -7 : row % 49; });
        auto matrix = upload<float>(a);
        const auto result = [&] {
            return to_host(matmul(transpose(matrix * vec<double>(scales)(newaxis, weft::all)),
                                  inlined(vec<double>(x)(vec<int>(ids)))) +
                           1);
        };
        const auto expected = [&](double factor) {
            return by_columns(a, 1, [&](double sum, double value, int64_t row, int64_t column) {
                return sum + factor * value * at(scales, column) * at(x, at(ids, row));
            });
        };
        CHECK_EQUAL_ELEMENTS(result(), expected(1));
        matrix.values() *= -2;
        CHECK_EQUAL_ELEMENTS(result(), expected(-2));

        ids.at(70'001) = 50;
        CHECK_REFUSED(weft::index_error, "index 50 is outside [0, 50)", result());
    }
}

TEST_CASE("a large transposed product feeds a total, and a GPU does not add to one crowded column in turns") {
    for (const bool is_crowded : {false, true}) {
        INFO(is_crowded);
        reference::sparse a = tall_matrix(false);
        for (auto row = a.columns.begin(); is_crowded && row != a.columns.end(); row += 8) *row = 0;
        const doubles x = reference::small_values<double>(a.rows, 1);
        double expected = 0;
        for (const double each : by_columns(a, 0, [&](double sum, double value, int64_t row, int64_t) {
                 return sum + value * at(x, row);
             }))
            expected += std::max(each, 0.0);

        const auto matrix = upload<double>(a);
        const auto product = matmul(transpose(matrix), vec<double>(x));
        CHECK(item(sum(relu(product))) == expected);
#if defined(WEFT_TEST_ON_cuda)
        static std::string last_kernel;
        Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
            [](const char* name, std::uint32_t /*device*/, std::uint64_t* /*id*/) { last_kernel = name; });
        eval(product);
        Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
        CHECK(last_kernel == (is_crowded ? "weft::split_rows" : "weft::spmv_transposed"));
#elif defined(WEFT_TEST_ON_simulated_gpu)
        weft::reset_stats<B>();
        eval(product);
        CHECK(weft::stats<B>().launches == (is_crowded ? 1 : 2));
#endif
    }
}

TEST_CASE("a large transposed product in another semiring, over unchecked rows that are not sorted") {
    reference::sparse a = tall_matrix(true);
    for (auto row = a.columns.begin(); row != a.columns.end(); row += 8) std::reverse(row, row + 8);
    const auto matrix =
        csr_of<double>::wrap(a.rows, a.cols, vec<int>(reference::as<int>(a.offsets))(weft::all),
                             vec<int>(reference::as<int>(a.columns))(weft::all),
                             vec<double>(a.values)(weft::all), weft::bounds::unchecked);
    const doubles x = reference::small_values<double>(a.rows, 1);
    CHECK(to_host(matmul(transpose(matrix), vec<double>(x), weft::min_plus)) ==
          by_columns(a, std::numeric_limits<double>::infinity(),
                     [&](double least, double value, int64_t row, int64_t) {
                         return std::min(least, value + at(x, row));
                     }));
}
