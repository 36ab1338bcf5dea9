#include <weft/backends/kokkos/cpu/tuning.hpp>

#include <utility>

#include "support/sparse.hpp"

namespace thresholds_test {

using weft::detail::kokkos::cache_sizes;
using weft::detail::kokkos::caches;
using weft::detail::kokkos::sizes_for_caches;

/// While it lives, everything is too large for the caches.
class no_caches {
public:
    no_caches() = default;
    no_caches(const no_caches&) = delete;
    no_caches& operator=(const no_caches&) = delete;
    ~no_caches() { caches() = before_; }

private:
    cache_sizes before_ = std::exchange(caches(), cache_sizes{0, 0, 0, 0});
};

TEST_CASE("thresholds follow the caches that the system reports") {
    const cache_sizes usual;
    CHECK(sizes_for_caches(4 << 20, 0).cached_bytes == 4 << 20);
    CHECK(sizes_for_caches(0, 3 << 20).last_cache_bytes == 3 << 20);
    CHECK(sizes_for_caches(0, 32 << 20).least_streamed_bytes == 24 << 20);
    CHECK(sizes_for_caches(-1, 256 << 20).cached_bytes == usual.cached_bytes);
    CHECK(sizes_for_caches(-1, 256 << 20).last_cache_bytes == usual.last_cache_bytes);
}

TEST_CASE_METHOD(no_caches, "the dense paths for large arrays take small ones") {
    const int64_t rows = GENERATE(1, 9, 37);
    const int64_t cols = GENERATE(1, 8, 45);
    const doubles given = reference::small_values<double>(rows * cols, 1);
    const mat<double> M(rows, cols, given);
    CHECK_EQUAL_ELEMENTS(to_host(eval(2 * M)), reference::tabulate<double>(rows * cols, [&](int64_t i) {
                             return 2 * reference::at(given, i);
                         }));
    CHECK_EQUAL_ELEMENTS(to_host(eval(transpose(M))),
                         reference::tabulate<double>(rows * cols, [&](int64_t i) {
                             return reference::at(given, i % rows * cols + i / rows);
                         }));
    CHECK(to_host(mat<double>(rows, cols)) == doubles(given.size(), 0));
}

TEST_CASE_METHOD(no_caches, "the SpMV paths for large matrices take small ones") {
    const int64_t rows = GENERATE(1, 2, 70, 600);
    const bool is_banded = GENERATE(false, true);
    reference::sparse a = reference::with_row_lengths(
        reference::tabulate<int64_t>(rows, [&](int64_t row) { return is_banded ? 3 : row % 7; }),
        is_banded ? 3 : rows + 8);
    a.cols = rows + 8;
    for (std::size_t entry = 0; is_banded && entry != a.columns.size(); ++entry)
        a.columns[entry] += static_cast<int64_t>(entry / 3);

    const doubles x = reference::small_values<double>(a.cols, 1);
    const doubles y = reference::small_values<double>(rows, 2);
    doubles by_rows(y.size());
    doubles by_columns(x.size());
    for (std::size_t row = 0; row != y.size(); ++row) {
        for (int64_t entry = a.offsets[row]; entry != a.offsets[row + 1]; ++entry) {
            const auto column = static_cast<std::size_t>(reference::at(a.columns, entry));
            by_rows[row] += reference::at(a.values, entry) * x[column];
            by_columns[column] += reference::at(a.values, entry) * y[row];
        }
    }
    const auto A = upload<double>(a);
    CHECK_EQUAL_ELEMENTS(to_host(matmul(A, vec<double>(x))), by_rows);
    CHECK_EQUAL_ELEMENTS(to_host(matmul(transpose(A), vec<double>(y))), by_columns);
}

}  // namespace thresholds_test
