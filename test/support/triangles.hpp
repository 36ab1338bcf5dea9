#pragma once

// Square matrices of many structures, and serial triangular solves and ILU(0) for them.

#include <map>
#include <string>

#include "support/backend.hpp"

namespace triangles {

using number = std::complex<double>;
using numbers = std::vector<number>;
using reference::at;

/// Each row maps its columns to their values.
struct square {
    std::string name;
    std::vector<std::map<int64_t, number>> rows;

    [[nodiscard]] int64_t size() const { return std::ssize(rows); }
    std::map<int64_t, number>& operator[](int64_t row) { return rows.at(static_cast<std::size_t>(row)); }
};

/// `neighbours(row)` lists columns, of which those outside the matrix are dropped. The diagonal dominates.
template <class Neighbours>
square with_structure(std::string name, int64_t size, const Neighbours& neighbours) {
    square made{std::move(name), {}};
    made.rows.resize(static_cast<std::size_t>(size));
    for (int64_t row = 0; row < size; ++row) {
        const std::vector<int64_t> columns = neighbours(row);
        for (const int64_t column : columns) {
            const auto angle = static_cast<double>(3 * row + 7 * column);
            if (column >= 0 && column < size)
                made[row][column] = std::polar(1 / static_cast<double>(columns.size()), angle);
        }
        made[row][row] = {static_cast<double>(2 + row % 3), static_cast<double>(row % 2)};
    }
    return made;
}

inline std::vector<int64_t> columns_up_to(int64_t count) {
    return reference::tabulate<int64_t>(count, [](int64_t i) { return i; });
}

inline square chain(int64_t size) {
    return with_structure("chain", size, [](int64_t i) { return std::vector{i - 1, i + 1}; });
}

/// Seven points. Its planes are large enough for threads to follow one another through them.
inline square grid() {
    constexpr int64_t side = 32;
    return with_structure("grid", 20 * side * side, [](int64_t i) {
        std::vector columns{i - side * side, i + side * side};
        for (const int64_t step : {int64_t{1}, side}) {
            if (i / step % side > 0) columns.push_back(i - step);
            if (i / step % side < side - 1) columns.push_back(i + step);
        }
        return columns;
    });
}

/// The simulated GPU switches fibers at each poll, so it gets fewer levels.
inline std::vector<square> structures() {
    constexpr bool is_simulated = B::name == "simulated_gpu";
    std::mt19937 engine(5);  // NOLINT(cert-msc*)
    const auto any_below = [&](int64_t bound) {
        return static_cast<int64_t>(engine() % static_cast<std::uint64_t>(bound));
    };
    const auto alone = [](int64_t /*row*/) { return std::vector<int64_t>{}; };
    constexpr int64_t arrow = is_simulated ? 300 : 3000;
    constexpr int64_t dense = is_simulated ? 20 : 75;
    std::vector all{
        with_structure("empty", 0, alone),
        with_structure("single", 1, alone),
        with_structure("diagonal", 1500, alone),
        chain(is_simulated ? 300 : 5000),
        with_structure(
            "band", is_simulated ? 40 : 700,
            [](int64_t i) { return reference::tabulate<int64_t>(11, [&](int64_t k) { return i + k - 5; }); }),
        with_structure("dense", dense, [](int64_t /*row*/) { return columns_up_to(dense); }),
        with_structure("two arrows", arrow,
                       [](int64_t i) {
                           return i == 0 || i == arrow - 1 ? columns_up_to(arrow)
                                                           : std::vector<int64_t>{0, arrow - 1};
                       }),
        with_structure("scattered", is_simulated ? 600 : 6000, [&](int64_t i) {
            return reference::tabulate<int64_t>(i % 50 == 0 ? 40 : i % 5,
                                                [&](int64_t) { return any_below(6000); });
        })};
    if (is_simulated) return all;
    all.push_back(grid());
    all.push_back(with_structure("far bands", 24000, [&](int64_t i) {
        return std::vector{i - 2000 - any_below(6000), i - 900, i - 901, i + 900, i + 901,
                           i + 2000 + any_below(6000)};
    }));
    return all;
}

/// As it is once stored in T.
template <class T>
square rounded_to(square matrix) {
    for (auto& row : matrix.rows) {
        for (auto& entry : row)
            entry.second = reference::convert<number>(reference::convert<T>(entry.second));
    }
    return matrix;
}

template <class T, class Index = std::int32_t>
weft::csr<T, B, Index> on_device(const square& matrix) {
    std::vector<int64_t> offsets{0};
    std::vector<int64_t> columns;
    std::vector<T> values;
    for (const auto& row : matrix.rows) {
        for (const auto& [column, value] : row) {
            columns.push_back(column);
            values.push_back(reference::convert<T>(value));
        }
        offsets.push_back(std::ssize(columns));
    }
    return {matrix.size(), matrix.size(), offsets, columns, values};
}

/// `x` is row-major, and starts as the right-hand sides.
inline numbers substituted(const square& matrix, numbers x, bool is_upper, bool is_unit) {
    const int64_t size = matrix.size();
    const int64_t width = size == 0 ? 0 : std::ssize(x) / size;
    for (int64_t turn = 0; turn < size; ++turn) {
        const int64_t row = is_upper ? size - 1 - turn : turn;
        for (int64_t j = 0; j < width; ++j) {
            number& own = x.begin()[row * width + j];
            for (const auto& [column, value] : at(matrix.rows, row)) {
                if (is_upper ? column > row : column < row) own -= value * at(x, column * width + j);
            }
            if (!is_unit) own /= at(matrix.rows, row).at(row);
        }
    }
    return x;
}

/// L below the diagonal, and U on and above it.
inline square factored(square matrix) {
    for (int64_t i = 0; i < matrix.size(); ++i) {
        for (auto& [k, multiple] : matrix[i]) {
            if (k >= i) break;
            multiple /= matrix[k].at(k);
            const bool is_short = matrix[i].size() < matrix[k].size();
            for (const auto& entry : matrix[is_short ? i : k]) {
                const int64_t j = entry.first;
                if (j > k && matrix[i].contains(j) && matrix[k].contains(j))
                    matrix[i][j] -= multiple * matrix[k][j];
            }
        }
    }
    return matrix;
}

template <class T>
numbers as_numbers(const std::vector<T>& values) {
    return reference::tabulate<number>(std::ssize(values), [&](int64_t i) { return at(values, i); });
}

/// The first element that is not within rounding of its answer, or -1.
template <class T>
int64_t first_wrong(const std::vector<T>& actual, const numbers& expected) {
    if (actual.size() != expected.size()) return 0;
    const double bound = 200 * std::numeric_limits<decltype(std::abs(T{}))>::epsilon();
    for (int64_t i = 0; i < std::ssize(actual); ++i) {
        const double error = std::abs(reference::convert<number>(at(actual, i)) - at(expected, i));
        if (std::isnan(error) || error > bound * (1 + std::abs(at(expected, i)))) return i;
    }
    return -1;
}

}  // namespace triangles
