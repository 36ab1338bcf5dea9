#pragma once

// Plain serial answers, and inputs for them. Nothing here uses weft.

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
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

template <class T>
concept complex_value = requires { typename T::value_type; };

/// A static_cast that also takes the real part, and makes complex numbers of anything.
template <class T, class From>
T convert(const From& value) {
    if constexpr (complex_value<T> && !complex_value<From>) {
        return T(static_cast<typename T::value_type>(value));
    } else if constexpr (complex_value<From> && !complex_value<T>) {
        return static_cast<T>(value.real());
    } else {
        return static_cast<T>(value);
    }
}

template <class T, class Make>
std::vector<T> tabulate(int64_t count, const Make& make) {
    std::vector<T> values;
    values.reserve(static_cast<std::size_t>(count));
    for (int64_t i = 0; i < count; ++i) values.push_back(convert<T>(make(i)));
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

/// The same in both parts, or in the only one.
template <class T>
std::vector<T> complex_values(int64_t count, unsigned seed) {
    const auto parts = small_values<double>(2 * count, seed);
    return tabulate<T>(
        count, [&](int64_t i) { return std::complex<double>(at(parts, 2 * i), at(parts, 2 * i + 1)); });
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

template <class T>
std::vector<T> dense_product(const std::vector<T>& a, const std::vector<T>& b, int64_t rows, int64_t depth,
                             int64_t cols) {
    return tabulate<T>(rows * cols, [&](int64_t i) {
        T sum{};
        for (int64_t k = 0; k < depth; ++k) sum += at(a, i / cols * depth + k) * at(b, k * cols + i % cols);
        return sum;
    });
}

template <std::size_t Rank>
using shape = std::array<int64_t, Rank>;

template <std::size_t Rank>
int64_t count_of(const shape<Rank>& extents) {
    int64_t count = 1;
    for (const int64_t extent : extents) count *= extent;
    return count;
}

template <std::size_t Rank>
shape<Rank> index_of(int64_t place, const shape<Rank>& extents) {
    shape<Rank> index{};
    for (std::size_t axis = Rank; axis-- > 0; place /= extents[axis]) index[axis] = place % extents[axis];
    return index;
}

template <std::size_t Rank>
int64_t place_of(const shape<Rank>& index, const shape<Rank>& extents) {
    int64_t place = 0;
    for (std::size_t axis = 0; axis < Rank; ++axis) place = place * extents[axis] + index[axis];
    return place;
}

template <class T, std::size_t Rank>
std::vector<T> sums_along(const std::vector<T>& values, const shape<Rank>& extents, std::size_t axis) {
    shape<Rank> kept = extents;
    kept[axis] = 1;
    std::vector<T> sums(static_cast<std::size_t>(count_of(kept)));
    for (int64_t i = 0; i < std::ssize(values); ++i) {
        shape<Rank> index = index_of(i, extents);
        index[axis] = 0;
        sums[static_cast<std::size_t>(place_of(index, kept))] += at(values, i);
    }
    return sums;
}

template <class T, std::size_t Rank>
std::vector<T> running_sums_along(std::vector<T> values, const shape<Rank>& extents, std::size_t axis) {
    for (int64_t i = 0; i < std::ssize(values); ++i) {
        shape<Rank> before = index_of(i, extents);
        if (before[axis]-- > 0) values[static_cast<std::size_t>(i)] += at(values, place_of(before, extents));
    }
    return values;
}

/// Within a relative tolerance. NaN is close to NaN, and an infinity to itself.
template <class T>
bool is_close(T actual, T expected, double tolerance) {
    if (actual == expected) return true;
    if constexpr (std::is_integral_v<T>) {
        return false;
    } else {
        // The size of a complex number may not fit its own type.
        const std::complex<long double> found = actual;
        const std::complex<long double> wanted = expected;
        if (std::isnan(std::abs(wanted))) return std::isnan(std::abs(found));
        return std::isfinite(std::abs(wanted)) && std::abs(found - wanted) <= tolerance * std::abs(wanted);
    }
}

/// -1 if the two are equal; a long failure message would hide the position.
template <class T, class U>
int64_t first_difference(const std::vector<T>& actual, const std::vector<U>& expected) {
    for (std::size_t i = 0; i < actual.size() || i < expected.size(); ++i) {
        if (i >= actual.size() || i >= expected.size() ||
            !is_close(convert<std::complex<double>, T>(actual[i]),
                      convert<std::complex<double>, U>(expected[i]), 0)) {
            return static_cast<int64_t>(i);
        }
    }
    return -1;
}

}  // namespace reference

#define CHECK_EQUAL_ELEMENTS(actual, expected) CHECK(reference::first_difference((actual), (expected)) == -1)
