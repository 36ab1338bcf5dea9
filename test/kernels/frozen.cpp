#include <weft/backends/gpu/tuning.hpp>

#include <functional>
#include <map>

#include "support/backend.hpp"
#include "support/patterns.hpp"

namespace {

using row_entries = std::map<int64_t, double>;

/// Entries outside the matrix are dropped.
reference::sparse from_row_entries(int64_t rows, int64_t cols,
                                   const std::function<row_entries(int64_t)>& row_of) {
    reference::sparse a{.rows = rows, .cols = cols, .offsets = {0}, .columns = {}, .values = {}};
    for (int64_t row = 0; row < rows; ++row) {
        for (const auto& [column, value] : row_of(row)) {
            if (column < 0 || column >= cols) continue;
            a.columns.push_back(column);
            a.values.push_back(value);
        }
        a.offsets.push_back(std::ssize(a.columns));
    }
    return a;
}

int64_t scrambled(int64_t row, int64_t k, int64_t bound) {
    return static_cast<int64_t>((static_cast<std::uint64_t>(row * 131 + k + 1) * 0x9E3779B97F4A7C15U >> 33U) %
                                static_cast<std::uint64_t>(bound));
}

/// A 5-point stencil on a grid whose lines do not fill whole slices.
reference::sparse grid_stencil(int64_t rows, bool is_constant) {
    return from_row_entries(rows, rows + 3, [=](int64_t row) {
        row_entries entries;
        for (const int64_t step : {-45, -1, 0, 1, 45}) {
            if ((step == -1 && row % 45 == 0) || (step == 1 && row % 45 == 44)) continue;
            entries[row + step] = is_constant ? (step != 0 ? -1 : 4 + (row % 45 == 0 ? 1 : 0))
                                              : static_cast<double>(scrambled(row, step + 50, 19) - 9);
        }
        return entries;
    });
}

/// Rows of 3 to 5 runs of neighbouring columns, anywhere.
reference::sparse scattered_runs(int64_t rows, int64_t cols, int64_t run) {
    return from_row_entries(rows, cols, [=](int64_t row) {
        row_entries entries;
        for (int64_t k = 0; k < run * (3 + row % 3); ++k)
            entries[scrambled(row, k / run, cols / run) * run + k % run] =
                static_cast<double>(scrambled(k, row, 9) - 4);
        return entries;
    });
}

/// A GPU would otherwise slice small matrices only if their rows are very short.
struct sliced_though_small {
    int64_t usual = std::exchange(weft::detail::entries_for_term_of_small_slices(), 1);
    ~sliced_though_small() { weft::detail::entries_for_term_of_small_slices() = usual; }
};

struct frozen_case {
    std::string layout;  ///< empty where back ends may differ
    reference::sparse matrix;
};

std::vector<frozen_case> frozen_cases() {
    std::vector<frozen_case> cases{
        {"constant diagonals:", grid_stencil(9001, true)},
        {"diagonals: neighbouring rows repeat their pattern", grid_stencil(9001, false)},
        {"with 16-bit columns: nearby", scattered_runs(5000, 700, 1)},
        {"with 32-bit columns: nearby", scattered_runs(3000, 1'500'000, 1)},
        {"dense blocks 3 wide, with 16", scattered_runs(2050, 900, 3)},
        {"dense blocks 2 wide, with 32", scattered_runs(1030, 2'000'000, 2)},
        {"", scattered_runs(700, 100'000, 5)},
        {"", grid_stencil(20, true)}};
    // A stencil with a dense row, and one whose last rows, which no sample sees, are scattered.
    cases.push_back({"", from_row_entries(3000, 3000, [](int64_t row) {
                         row_entries entries{{row - 1, 1}, {row, 2}};
                         for (int64_t column = 0; row == 1500 && column < 3000; ++column) entries[column] = 3;
                         return entries;
                     })});
    cases.push_back({"", from_row_entries(9000, 9000, [](int64_t row) {
                         row_entries entries{{row - 1, 1}, {row, 2}};
                         for (int64_t k = 0; row > 8900 && k < 25; ++k) entries[scrambled(row, k, 9000)] = 3;
                         return entries;
                     })});
    // A few long rows have most of the entries.
    const auto skewed =
        reference::tabulate<int64_t>(2000, [](int64_t row) { return row % 100 == 0 ? 900 : 2; });
    cases.push_back({"compressed rows", reference::with_row_lengths(skewed, 2000)});
    for (const auto& [name, a] : reference::awkward_matrices()) cases.push_back({"", a});
    return cases;
}

doubles transposed_product(const reference::sparse& a, const doubles& x) {
    doubles sums(static_cast<std::size_t>(a.cols));
    for (std::size_t row = 0; row != x.size(); ++row) {
        for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry)
            sums[static_cast<std::size_t>(reference::at(a.columns, entry))] +=
                reference::at(a.values, entry) * x[row];
    }
    return sums;
}

}  // namespace

TEST_CASE_METHOD(sliced_though_small,
                 "a frozen matrix takes the layout of its structure, and multiplies both ways") {
    for (const auto& [layout, a] : frozen_cases()) {
        auto given = upload<double>(a);
        const auto matrix = weft::freeze(given);
        given.values() = 0;
        INFO(a.rows << " by " << a.cols << ", " << matrix.layout());
        if (matrix.layout() != "compressed rows: this device takes whole rows")
            CHECK_CONTAINS(matrix.layout(), layout);

        const doubles x = reference::small_values<double>(2 * a.cols + 1, 1);
        for (const int64_t step : {1, 2}) {
            vec<double> y(a.rows);
            y = nan_value;
            y = matmul(matrix, vec<double>(x)(slice(1, 1 + step * a.cols, step)));
            CHECK_EQUAL_ELEMENTS(to_host(y), reference::multiply(a, 1, [&](int64_t k, int64_t) {
                                     return reference::at(x, 1 + step * k);
                                 }));
        }
        const doubles z = reference::small_values<double>(a.rows, 2);
        vec<double> y(a.cols);
        y = matmul(transpose(matrix), vec<double>(z));
        CHECK_EQUAL_ELEMENTS(to_host(y), transposed_product(a, z));
    }
}

TEST_CASE_METHOD(sliced_though_small, "a frozen matrix fuses, and reads its operand only at its entries") {
    for (const auto& [layout, a] : frozen_cases()) {
        const auto matrix = weft::freeze(upload<float, int64_t>(a));
        INFO(a.rows << " by " << a.cols << ", " << matrix.layout());
        const doubles x = reference::small_values<double>(50, 1);
        ints ids(static_cast<std::size_t>(a.cols), 777);
        for (const int64_t column : a.columns)
            ids[static_cast<std::size_t>(column)] = static_cast<int>(column % 50);
        const doubles b = reference::small_values<double>(a.rows, 3);
        const doubles product =
            reference::multiply(a, 1, [&](int64_t k, int64_t) { return reference::at(x, k % 50); });
        double expected = 0;
        for (std::size_t i = 0; i != b.size(); ++i) expected += b[i] * std::max(2 * product[i] + 3, 0.0);

        const auto total = [&] {
            const auto fused =
                dot(vec<double>(b), relu(matmul(2 * matrix, inlined(vec<double>(x)(vec<int>(ids)))) + 3));
            static_assert(weft::plan_of<decltype(fused)>::kernels == 1);
            return item(fused);
        };
        CHECK(total() == expected);
        if (a.columns.empty()) continue;
        ids[static_cast<std::size_t>(a.columns.back())] = 99;
        CHECK_REFUSED(weft::index_error, "index 99 is outside [0, 50)", total());
    }
}

TEST_CASE_METHOD(sliced_though_small,
                 "a frozen matrix's padding adds nothing, under any semiring and beside infinities") {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    for (const auto& [layout, a] : frozen_cases()) {
        const auto matrix = weft::freeze(upload<double>(a));
        INFO(a.rows << " by " << a.cols << ", " << matrix.layout());
        doubles x = reference::small_values<double>(a.cols, 1);
        for (std::size_t i = 0; i < x.size(); i += 45) x[i] = -infinity;
        const doubles least = reference::tabulate<double>(a.rows, [&](int64_t row) {
            double found = infinity;
            for (int64_t entry = reference::at(a.offsets, row); entry < reference::at(a.offsets, row + 1);
                 ++entry)
                found = std::min(found, reference::at(a.values, entry) +
                                            reference::at(x, reference::at(a.columns, entry)));
            return found;
        });
        CHECK_EQUAL_ELEMENTS(to_host(matmul(matrix, vec<double>(x), weft::min_plus)), least);
    }
}

TEST_CASE("complex diagonals that differ only in their imaginary parts stay apart") {
    using C = std::complex<double>;
    for (const bool is_constant : {true, false}) {
        const reference::sparse a = grid_stencil(700, is_constant);
        const auto values = reference::tabulate<C>(
            std::ssize(a.values), [&](int64_t i) { return C(1, reference::at(a.values, i)); });
        const weft::frozen<C, B> matrix(weft::csr<C, B>(a.rows, a.cols, a.offsets, a.columns, values));
        const auto x = reference::complex_values<C>(a.rows, 1);
        std::vector<C> expected(static_cast<std::size_t>(a.cols));
        for (std::size_t row = 0; row != x.size(); ++row) {
            for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry)
                expected[static_cast<std::size_t>(reference::at(a.columns, entry))] +=
                    std::conj(reference::at(values, entry)) * x[row];
        }
        CHECK(to_host(matmul(adjoint(matrix), vec<C>(x))) == expected);
    }
}

TEST_CASE_METHOD(sliced_though_small,
                 "a frozen matrix multiplies dense ones of each narrow width, and fuses with them") {
    for (const auto& [layout, a] : frozen_cases()) {
        if (a.rows > 10'000) continue;
        const auto matrix = weft::freeze(upload<float>(a));
        constexpr int64_t pitch = 20;
        const doubles x = reference::small_values<double>(50 * pitch, 1);
        const mat<float> features(50, pitch, reference::as<float>(x));
        ints ids(static_cast<std::size_t>(a.cols), 777);
        for (const int64_t column : a.columns)
            ids[static_cast<std::size_t>(column)] = static_cast<int>(column % 50);

        // Whole packs, an offset that allows none, and a width past the slices'.
        for (const auto& [first, width] :
             {std::pair<int64_t, int64_t>{0, 8}, {1, 4}, {0, 7}, {0, 1}, {0, 17}}) {
            if (layout.empty() && width != 8 && width != 7) continue;
            INFO(a.rows << " by " << a.cols << " by " << width << ", " << matrix.layout());
            doubles expected = reference::multiply(a, width, [&, left = first](int64_t k, int64_t j) {
                return reference::at(x, k % 50 * pitch + left + j);
            });
            for (double& each : expected) each = std::max(each + 3, 0.0);
            const auto layer = [&, columns = slice(first, first + width)] {
                return to_host(relu(matmul(matrix, inlined(features(vec<int>(ids), columns))) + 3));
            };
            CHECK_EQUAL_ELEMENTS(layer(), reference::as<float>(expected));
            if (a.columns.empty() || width != 8) continue;
            int& last = ids[static_cast<std::size_t>(a.columns.back())];
            const int sound = std::exchange(last, 99);
            CHECK_REFUSED(weft::index_error, "index 99 is outside [0, 50)", layer());
            last = sound;
        }
    }
}

TEST_CASE("a GPU leaves a small matrix with longer rows compressed") {
    const auto short_rows = weft::freeze(upload<double>(scattered_runs(2050, 900, 1)));
    const auto long_rows = weft::freeze(upload<double>(scattered_runs(2050, 900, 3)));
    if (short_rows.layout() == "compressed rows: this device takes whole rows") {
        CHECK(long_rows.layout() == short_rows.layout());
        return;
    }
    CHECK_CONTAINS(short_rows.layout(), "slices of");
    CHECK_CONTAINS(long_rows.layout(),
                   (std::is_same_v<B, weft::backend::cpu> ? "dense blocks" : "a row of over 8 entries"));
}
