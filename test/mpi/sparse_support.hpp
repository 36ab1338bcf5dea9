#pragma once

#include <map>
#include <ostream>
#include <utility>

#include "mpi/support.hpp"

// Small sparse matrices on the host, and the ways in which the tests divide them.

using divided_csr = weft::csr<double, D>;
using divided_coo = weft::coo<double, D>;

struct entry_map {
    int64_t rows = 0;
    int64_t cols = 0;
    std::map<std::pair<int64_t, int64_t>, double> entries{};

    bool operator==(const entry_map&) const = default;

    [[nodiscard]] double at(int64_t row, int64_t column) const {
        const auto found = entries.find({row, column});
        return found == entries.end() ? 0 : found->second;
    }

    /// With `value(row, column, old)` at each entry.
    template <class Value>
    [[nodiscard]] entry_map mapped(const Value& value) const {
        entry_map result = *this;
        for (auto& [place, each] : result.entries) each = value(place.first, place.second, each);
        return result;
    }

    template <class Keep>
    [[nodiscard]] entry_map filtered(const Keep& keep) const {
        entry_map result = *this;
        std::erase_if(result.entries, [&](const auto& each) {
            return !keep(each.first.first, each.first.second, each.second);
        });
        return result;
    }

    [[nodiscard]] entry_map transposed() const {
        entry_map result{cols, rows};
        for (const auto& [place, value] : entries) result.entries[{place.second, place.first}] = value;
        return result;
    }

    /// Times a row-major matrix of this width.
    [[nodiscard]] doubles times(const doubles& dense, int64_t width = 1) const {
        doubles result(static_cast<std::size_t>(rows * width));
        for (const auto& [place, value] : entries) {
            for (int64_t k = 0; k != width; ++k) {
                result[static_cast<std::size_t>(place.first * width + k)] +=
                    value * reference::at(dense, place.second * width + k);
            }
        }
        return result;
    }

    friend std::ostream& operator<<(std::ostream& out, const entry_map& shown) {
        out << shown.rows << " by " << shown.cols;
        for (const auto& [place, value] : shown.entries)
            out << " (" << place.first << ", " << place.second << ") " << value;
        return out;
    }
};

/// Small whole numbers, near the diagonal and here and there. Some rows are empty.
inline entry_map scattered_entries(std::pair<int64_t, int64_t> shape, unsigned seed = 1) {
    const auto [rows, cols] = shape;
    const ints draws = reference::random_integers<int>(rows * cols, -40, 40, seed);
    entry_map result{rows, cols};
    for (int64_t i = 0; i != rows; ++i) {
        for (int64_t j = 0; j != cols; ++j) {
            const int draw = reference::at(draws, i * cols + j);
            if (i % 7 != 3 && (std::abs(i - j) < 2 ? draw > -25 : draw > 38))
                result.entries[{i, j}] = draw % 5;
        }
    }
    return result;
}

inline auto sparse_shapes() {
    return Catch::Generators::values<std::pair<int64_t, int64_t>>(
        {{0, 0}, {0, 3}, {3, 0}, {1, 1}, {1, 6}, {6, 1}, {2, 2}, {9, 20}, {20, 9}, {31, 31}});
}

enum class blocks { even, uneven, on_first };

inline auto ways_to_divide() {
    return Catch::Generators::values({blocks::even, blocks::uneven, blocks::on_first});
}

inline std::pair<int64_t, int64_t> own_rows_among(int64_t rows, blocks way) {
    const int64_t own = weft::process_rank(), count = weft::process_count();
    const auto start = [&](int64_t process) {
        if (way == blocks::even) return process * (rows / count) + std::min(process, rows % count);
        if (way == blocks::uneven) return rows * process * process / (count * count);
        return process == 0 ? 0 : rows;
    };
    return {start(own), start(own + 1)};
}

inline divided_csr divided_by(blocks way, const entry_map& whole) {
    const auto [first, last] = own_rows_among(whole.rows, way);
    std::vector<int64_t> rows, columns;
    doubles values;
    for (const auto& [place, value] : whole.entries) {
        if (place.first < first || place.first >= last) continue;
        rows.push_back(place.first - first);
        columns.push_back(place.second);
        values.push_back(value);
    }
    return weft::from_local(weft::coo<double, B>(last - first, whole.cols, rows, columns, values));
}

inline divided_vec<double> divided_by(blocks way, const doubles& whole) {
    const auto [first, last] = own_rows_among(std::ssize(whole), way);
    return weft::from_local(vec<double>(doubles(whole.begin() + first, whole.begin() + last)));
}

template <class Index>
entry_map entries_of(const weft::coo<double, B, Index>& listed) {
    const auto rows = to_host(listed.row_ids()), columns = to_host(listed.column_ids());
    const doubles values = to_host(listed.values());
    entry_map result{listed.rows(), listed.cols()};
    for (std::size_t i = 0; i != values.size(); ++i) result.entries[{rows[i], columns[i]}] = values[i];
    return result;
}

inline entry_map entries_of(const divided_csr& matrix) {
    return entries_of(weft::coo<double, B>(weft::to<B>(matrix)));
}
