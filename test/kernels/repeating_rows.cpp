#include "support/backend.hpp"

// Past the size of the cache, `cpu` takes rows that repeat the one before them several at a time.

namespace {

/// Runs of every length from 1 to 150, with steps of 1, 0, 3 and -1; some of empty rows; and a stretch with
/// none.
reference::sparse matrix_with_runs() {
    reference::sparse a;
    a.cols = 50'000;
    const auto noise = reference::random_integers<int64_t>(a.cols, 0, 40'000, 1);
    for (int64_t run = 0; std::ssize(a.columns) < 1'100'000; ++run) {
        const bool is_irregular = 500 <= run && run < 9000;
        const int64_t rows = is_irregular ? 1 : run % 150 + 1;
        const int64_t step = std::array{1, 1, 0, 1, 3, 1, -1}.at(static_cast<std::size_t>(run % 7));
        for (int64_t row = 0; row < rows; ++row, ++a.rows) {
            for (int64_t k = 0; k < run % 29; ++k)
                a.columns.push_back(200 + reference::at(noise, run) + row * step + k * k / 2 + k);
            // The last row of some differs in one column alone.
            if (row == rows - 1 && run % 29 > 0 && run % 3 == 0) ++a.columns.back();
            a.offsets.push_back(std::ssize(a.columns));
        }
    }
    a.values = reference::small_values<double>(std::ssize(a.columns), 2);
    return a;
}

/// Calls `use(row, column, value)` for each entry.
template <class Use>
void for_each_entry(const reference::sparse& a, const Use& use) {
    using reference::at;
    for (int64_t row = 0; row < a.rows; ++row) {
        for (int64_t entry = at(a.offsets, row); entry < at(a.offsets, row + 1); ++entry)
            use(static_cast<std::size_t>(row), static_cast<std::size_t>(at(a.columns, entry)),
                at(a.values, entry));
    }
}

}  // namespace

TEST_CASE("repeating rows times a strided vector, with values that change") {
    const reference::sparse a = matrix_with_runs();
    auto matrix = upload<double>(a);
    const doubles x = reference::small_values<double>(2 * a.cols, 1);
    for (const int64_t stride : {1, 2}) {
        const auto product = matmul(matrix, vec<double>(x)(slice(0, stride * a.cols, stride)));
        CHECK_EQUAL_ELEMENTS(to_host(product), reference::multiply(a, 1, [&](int64_t k, int64_t) {
                                 return (stride == 1 ? 1 : -1) * reference::at(x, stride * k);
                             }));
        matrix.values() *= -1;
    }
#if defined(WEFT_TEST_ON_cpu)
    const auto fresh = upload<double>(a);
    const vec<double> zeros(a.cols);
    for (const int launches : {2, 1}) {
        weft::reset_stats<B>();
        eval(matmul(fresh, zeros));
        CHECK(weft::stats<B>().launches == launches);
    }
#endif
}

TEST_CASE("repeating rows with values that depend on their place, and a gathered operand, both ways") {
    const reference::sparse a = matrix_with_runs();
    const auto matrix = upload<float>(a);
    const floats x = reference::small_values<float>(50, 1);
    const floats by_row = reference::small_values<float>(a.rows, 2);
    const floats by_column = reference::small_values<float>(a.cols, 3);
    const auto scaled = matrix * (vec<float>(by_row)(weft::all, newaxis) + vec<float>(by_column));
    ints column_ids = reference::random_integers<int>(a.cols, 0, 49, 4);
    const ints row_ids = reference::random_integers<int>(a.rows, 0, 49, 5);

    floats down(by_row.size());
    floats across(by_column.size());
    for_each_entry(a, [&](std::size_t row, std::size_t column, double value) {
        const float factor = static_cast<float>(value) * (by_row[row] + by_column[column]);
        down[row] += factor * reference::at(x, column_ids[column]);
        across[column] += factor * reference::at(x, row_ids[row]);
    });
    const auto gathered = [&](const ints& ids) { return inlined(vec<float>(x)(vec<int>(ids))); };
    CHECK_EQUAL_ELEMENTS(to_host(matmul(scaled, gathered(column_ids))), down);
    CHECK_EQUAL_ELEMENTS(to_host(matmul(transpose(scaled), gathered(row_ids))), across);

    column_ids.at(static_cast<std::size_t>(a.columns.back())) = 50;
    CHECK_REFUSED(weft::index_error, "index 50 is outside [0, 50)",
                  to_host(matmul(scaled, gathered(column_ids))));
}
