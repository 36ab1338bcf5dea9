#pragma once

#include <weft/detail/core/error.hpp>
#include <weft/detail/core/shape.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <tuple>
#include <vector>

// Checking and sorting the parts of a compressed-row matrix, on the host.

namespace weft::detail {

/// Indices are 64 bits wide until they have been checked, so that narrowing cannot hide a bad one.
template <class Value>
struct host_csr {
    int64_t rows = 0;
    int64_t cols = 0;
    std::vector<int64_t> offsets;
    std::vector<int64_t> columns;
    std::vector<Value> values;
};

template <class Index>
void require_index_room(std::string_view operation, std::string_view what, int64_t count) {
    if (count <= std::numeric_limits<Index>::max()) return;
    throw format_error(text(operation, ": ", count, " ", what, " are too many for ", 8 * sizeof(Index),
                            "-bit indices; use std::int64_t indices"));
}

inline void check_offsets(const std::vector<int64_t>& offsets, int64_t rows, int64_t entries, int64_t base) {
    if (std::ssize(offsets) - 1 != rows) {
        throw format_error(text("csr: offsets has length ", offsets.size(), ", but ", rows,
                                " rows need one more than that number"));
    }
    if (offsets.front() != base)
        throw format_error(text("csr: offsets[0] is ", offsets.front(), ", but the index base is ", base));
    if (const auto drop = std::adjacent_find(offsets.begin(), offsets.end(), std::greater<>());
        drop != offsets.end()) {
        throw format_error(text("csr: offsets[", drop + 1 - offsets.begin(), "] is ", drop[1],
                                ", less than the ", drop[0], " before it"));
    }
    if (offsets.back() - base != entries) {
        throw format_error(
            text("csr: offsets[", rows, "] is ", offsets.back(), ", but there are ", entries, " entries"));
    }
}

/// Throws unless the parts describe a matrix, and then makes them zero-based.
template <class Value>
void check_and_rebase(host_csr<Value>& matrix, int64_t base) {
    if (matrix.columns.size() != matrix.values.size()) {
        throw format_error(text("csr: columns has length ", matrix.columns.size(), " and values has length ",
                                matrix.values.size()));
    }
    check_offsets(matrix.offsets, matrix.rows, std::ssize(matrix.columns), base);
    for (int64_t& offset : matrix.offsets) offset -= base;
    for (int64_t& column : matrix.columns) {
        if (column < base || column - base >= matrix.cols) {
            throw format_error(text("csr: columns[", &column - matrix.columns.data(), "] is ", column,
                                    ", outside the ", matrix.cols, " columns counted from ", base));
        }
        column -= base;
    }
}

/// Sorts each row, and adds up repeated entries in the order given. Explicit zeros stay.
template <class Value, class Add>
void make_canonical(host_csr<Value>& matrix, const Add& add) {
    auto& [rows, cols, offsets, columns, values] = matrix;
    std::vector<std::tuple<int64_t, std::size_t, Value>> row;  // column, position, value
    std::size_t kept = 0;
    std::size_t first = 0;
    for (std::size_t i = 1; i < offsets.size(); ++i) {
        const auto last = static_cast<std::size_t>(offsets[i]);
        row.clear();
        for (std::size_t entry = first; entry < last; ++entry)
            row.emplace_back(columns[entry], entry, values[entry]);
        const auto in_order = [](const auto& a, const auto& b) {
            return std::tie(std::get<0>(a), std::get<1>(a)) < std::tie(std::get<0>(b), std::get<1>(b));
        };
        if (!std::is_sorted(row.begin(), row.end(), in_order)) std::sort(row.begin(), row.end(), in_order);

        const std::size_t row_start = kept;
        for (const auto& [column, position, value] : row) {
            if (kept > row_start && columns[kept - 1] == column) {
                values[kept - 1] = add(values[kept - 1], value);
            } else {
                columns[kept] = column;
                values[kept++] = value;
            }
        }
        offsets[i] = static_cast<int64_t>(kept);
        first = last;
    }
    columns.resize(kept);
    values.resize(kept);
}

inline int64_t longest_row(const std::vector<int64_t>& offsets) {
    int64_t longest = 0;
    for (std::size_t i = 1; i < offsets.size(); ++i) longest = std::max(longest, offsets[i] - offsets[i - 1]);
    return longest;
}

}  // namespace weft::detail
