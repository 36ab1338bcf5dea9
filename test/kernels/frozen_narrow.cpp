#include <set>

#include "support/backend.hpp"

namespace {

/// `columns_of(row)` may give some outside the matrix. Values differ unless they `are_constant`.
template <class Columns>
reference::sparse with_columns(int64_t rows, int64_t cols, bool are_constant, const Columns& columns_of) {
    reference::sparse a{.rows = rows, .cols = cols, .offsets = {0}, .columns = {}, .values = {}};
    for (int64_t row = 0; row < rows; ++row) {
        for (const int64_t column : columns_of(row)) {
            if (column < 0 || column >= cols) continue;
            a.columns.push_back(column);
            a.values.push_back(are_constant ? 2 : static_cast<double>((3 * row + column) % 7 - 3));
        }
        a.offsets.push_back(std::ssize(a.columns));
    }
    return a;
}

/// Diagonals, slices and blocks, each also with a row that is too long for them.
std::vector<reference::sparse> matrices_of_each_layout() {
    std::vector<reference::sparse> found;
    for (const int64_t long_row : {-1, 517}) {
        const int64_t rows = long_row < 0 ? 301 : 2603;
        for (const int64_t run : {0, 1, 3}) {
            const auto columns_of = [=](int64_t row) {
                std::set<int64_t> columns;
                if (run == 0) columns = {row - 37, row - 1, row, row + (row % 37 == 5 ? 0 : 1), row + 37};
                for (int64_t k = 0; k < run * (row % 6); ++k)
                    columns.insert((row * row + 13 * (k / run)) % (rows / run) * run + k % run);
                for (int64_t k = 0; row == long_row && k < 900; ++k) columns.insert(k);
                return columns;
            };
            found.push_back(with_columns(rows, rows + 2, false, columns_of));
            if (run == 0) found.push_back(with_columns(rows, rows + 2, true, columns_of));
        }
    }
    return found;
}

}  // namespace

TEMPLATE_TEST_CASE("each frozen layout multiplies an array's rows, with or without gaps", "", float, double) {
    using T = TestType;
    for (const reference::sparse& a : matrices_of_each_layout()) {
        const auto matrix = weft::freeze(upload<T>(a));
        for (const int64_t width : {1, 2, 3, 4, 5, 8, 11}) {
            const int64_t gap = (width + a.offsets.back()) % 2;
            const int64_t pitch = width + gap;
            INFO(a.rows << " rows, " << width << " wide, gaps of " << gap << ", " << matrix.layout());
            const doubles x = reference::small_values<double>(a.cols * pitch, 1);
            const doubles sums = reference::multiply(
                a, width, [&](int64_t k, int64_t j) { return reference::at(x, k * pitch + gap + j); });
            const auto expected = reference::tabulate<T>(a.rows * pitch, [&](int64_t i) {
                return static_cast<T>(i % pitch < width ? reference::at(sums, i / pitch * width + i % pitch)
                                                        : 99);
            });

            mat<T> y(a.rows, pitch);
            y = 99;
            y(weft::all, slice(0, width)) =
                matmul(matrix, mat<T>(a.cols, pitch, reference::as<T>(x))(weft::all, slice(gap, pitch)));
            CHECK_EQUAL_ELEMENTS(to_host(y), expected);
        }
    }
}

TEST_CASE("a narrow product of a frozen matrix fuses with its operand, and with operands of any strides") {
    for (const reference::sparse& a : matrices_of_each_layout()) {
        const auto matrix = weft::freeze(upload<float>(a));
        // What is added has a row for each of the result's, or one for all.
        for (const auto& [width, added_rows] :
             {std::pair<int64_t, int64_t>{2, a.rows}, {3, 1}, {7, a.rows}}) {
            INFO(a.rows << " rows, " << width << " wide, " << matrix.layout());
            const doubles x = reference::small_values<double>(a.cols * width, 1);
            const doubles b = reference::small_values<double>(added_rows * width, 2);
            doubles expected = reference::multiply(
                a, width, [&](int64_t k, int64_t j) { return reference::at(x, k * width + j) + 1; });
            for (std::size_t i = 0; i != expected.size(); ++i) expected[i] += b[i % b.size()];
            const mat<float> operand(a.cols, width, reference::as<float>(x));
            const mat<float> added(added_rows, width, reference::as<float>(b));
            CHECK_EQUAL_ELEMENTS(to_host(matmul(matrix, operand + 1) + added),
                                 reference::as<float>(expected));
        }
    }
}
