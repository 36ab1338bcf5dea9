#pragma once

// Plain serial answers, and inputs for them. Nothing here uses weft.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace reference {

using std::int64_t;

struct sparse {
    int64_t rows = 0;
    int64_t cols = 0;
    std::vector<int64_t> offsets{0};
    std::vector<int64_t> columns;
    std::vector<double> values;
};

template <class T>
const T& at(const std::vector<T>& values, int64_t i) {
    return values.at(static_cast<std::size_t>(i));
}

template <class T, class From>
std::vector<T> as(const std::vector<From>& values) {
    return {values.begin(), values.end()};
}

template <class T, class Make>
std::vector<T> tabulate(int64_t count, const Make& make) {
    std::vector<T> values;
    values.reserve(static_cast<std::size_t>(count));
    for (int64_t i = 0; i < count; ++i) values.push_back(static_cast<T>(make(i)));
    return values;
}

template <class T>
std::vector<T> random_integers(int64_t count, int64_t lowest, int64_t highest, unsigned seed) {
    std::mt19937 engine(seed);
    const auto choices = static_cast<std::uint64_t>(highest - lowest + 1);
    return tabulate<T>(count, [&](int64_t) { return lowest + static_cast<int64_t>(engine() % choices); });
}

/// Small whole numbers: their sums are exact in any order, so results can be compared for equality.
template <class T>
std::vector<T> small_values(int64_t count, unsigned seed) {
    return random_integers<T>(count, -4, 4, seed);
}

/// Values whose sums round, so that they show the order of addition.
template <class T>
std::vector<T> rounding_values(int64_t count) {
    return tabulate<T>(count, [](int64_t i) { return std::sin(static_cast<double>(i) + 0.5); });
}

/// Rows of the given lengths, with distinct columns and small values that are never 0.
inline sparse with_row_lengths(const std::vector<int64_t>& lengths, int64_t cols) {
    sparse matrix;
    matrix.rows = std::ssize(lengths);
    matrix.cols = cols;
    std::mt19937 engine(7);  // NOLINT(cert-msc*)
    for (const int64_t length : lengths) {
        for (int64_t i = 0; i < length; ++i) {
            const int64_t band = cols / length;
            matrix.columns.push_back(i * band +
                                     static_cast<int64_t>(engine() % static_cast<std::uint64_t>(band)));
            matrix.values.push_back(2 * static_cast<double>(engine() % 4) - 3);
        }
        matrix.offsets.push_back(std::ssize(matrix.columns));
    }
    return matrix;
}

/// The matrix times the operand whose element (k, j) is `dense(k, j)`, in row-major order.
template <class Dense>
std::vector<double> multiply(const sparse& matrix, int64_t width, const Dense& dense) {
    return tabulate<double>(matrix.rows * width, [&](int64_t i) {
        double sum = 0;
        for (int64_t entry = at(matrix.offsets, i / width); entry < at(matrix.offsets, i / width + 1);
             ++entry) {
            sum +=
                at(matrix.values, entry) * static_cast<double>(dense(at(matrix.columns, entry), i % width));
        }
        return sum;
    });
}

/// -1 if the two are equal; a long failure message would hide the position.
template <class T, class U>
int64_t first_difference(const std::vector<T>& actual, const std::vector<U>& expected) {
    for (std::size_t i = 0; i < actual.size() || i < expected.size(); ++i) {
        if (i >= actual.size() || i >= expected.size() ||
            static_cast<double>(actual[i]) != static_cast<double>(expected[i])) {
            return static_cast<int64_t>(i);
        }
    }
    return -1;
}

}  // namespace reference

#define CHECK_EQUAL_ELEMENTS(actual, expected) CHECK(reference::first_difference((actual), (expected)) == -1)
