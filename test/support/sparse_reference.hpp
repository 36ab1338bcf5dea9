#pragma once

#include <complex>
#include <map>
#include <optional>
#include <utility>

#include "support/patterns.hpp"
#include "support/reference.hpp"

// Sparse algebra on a map of entries. Nothing here uses weft.

namespace reference {

using exact_value = std::complex<double>;

struct table {
    int64_t rows = 0;
    int64_t cols = 0;
    std::map<std::pair<int64_t, int64_t>, exact_value> entries{};

    template <class Use>
    void for_row(int64_t row, const Use& use) const {
        for (auto next = entries.lower_bound({row, 0}); next != entries.end() && next->first.first == row;
             ++next)
            use(next->first.second, next->second);
    }
};

/// Each value is multiplied by `scale`.
inline table as_table(const sparse& matrix, exact_value scale = 1) {
    table result{matrix.rows, matrix.cols};
    for (int64_t row = 0; row < matrix.rows; ++row) {
        for (int64_t entry = at(matrix.offsets, row); entry < at(matrix.offsets, row + 1); ++entry)
            result.entries[{row, at(matrix.columns, entry)}] = scale * at(matrix.values, entry);
    }
    return result;
}

/// Up to `count` entries, with values from 1 to 3 times `scale`.
inline table random_table(int64_t rows, int64_t cols, int64_t count, unsigned seed, exact_value scale = 1) {
    table result{rows, cols};
    std::mt19937_64 engine(seed);
    const auto below = [&](int64_t bound) {
        return static_cast<int64_t>(engine() % static_cast<std::uint64_t>(bound));
    };
    for (int64_t i = 0; i < count && rows > 0 && cols > 0; ++i) {
        const int64_t row = below(rows);
        const int64_t column = below(cols);
        result.entries[{row, column}] = scale * static_cast<double>(1 + below(3));
    }
    return result;
}

/// A product of a few rows has kernels of its own. These empty rows lead it to the others.
inline table with_more_rows(table a) {
    a.rows += 16;
    return a;
}

inline table transposed(const table& a) {
    table result{a.cols, a.rows};
    for (const auto& [place, value] : a.entries) result.entries[{place.second, place.first}] = value;
    return result;
}

/// `change(row, column, value)` gives the new value, or nothing to drop the entry.
template <class Change>
table changed(const table& a, const Change& change) {
    table result{a.rows, a.cols};
    for (const auto& [place, value] : a.entries) {
        if (const std::optional<exact_value> next = change(place.first, place.second, value))
            result.entries[place] = *next;
    }
    return result;
}

inline table scaled(exact_value scale, const table& a) {
    return changed(a, [&](int64_t, int64_t, exact_value value) { return scale * value; });
}

inline table added(table a, const table& b) {
    for (const auto& [place, value] : b.entries) a.entries[place] += value;
    return a;
}

inline table shared_entries(const table& a, const table& b) {
    return changed(a, [&](int64_t i, int64_t j, exact_value value) -> std::optional<exact_value> {
        const auto other = b.entries.find({i, j});
        return other == b.entries.end() ? std::nullopt : std::optional(value * other->second);
    });
}

inline table rows_of(const table& a, const std::vector<int>& ids) {
    table result{std::ssize(ids), a.cols};
    for (int64_t i = 0; i < result.rows; ++i)
        a.for_row(at(ids, i), [&](int64_t j, exact_value value) { result.entries[{i, j}] = value; });
    return result;
}

template <class Plus = std::plus<>, class Times = std::multiplies<>>
table product(const table& a, const table& b, const Plus& plus = {}, const Times& times = {}) {
    table result{a.rows, b.cols};
    for (const auto& entry : a.entries) {
        b.for_row(entry.first.second, [&](int64_t j, exact_value value) {
            const exact_value term = times(entry.second, value);
            const auto [sum, is_new] = result.entries.try_emplace({entry.first.first, j}, term);
            if (!is_new) sum->second = plus(sum->second, term);
        });
    }
    return result;
}

/// In row-major order.
inline std::vector<exact_value> elements_of(const table& a) {
    std::vector<exact_value> elements(static_cast<std::size_t>(a.rows * a.cols));
    for (const auto& [place, value] : a.entries)
        elements[static_cast<std::size_t>(place.first * a.cols + place.second)] = value;
    return elements;
}

/// The product with a dense row-major operand.
template <class T>
std::vector<exact_value> times_dense(const table& a, const std::vector<T>& dense, int64_t width = 1) {
    std::vector<exact_value> sums(static_cast<std::size_t>(a.rows * width));
    for (const auto& [place, value] : a.entries) {
        for (int64_t j = 0; j < width; ++j)
            sums[static_cast<std::size_t>(place.first * width + j)] +=
                value * convert<exact_value>(at(dense, place.second * width + j));
    }
    return sums;
}

struct compressed {
    std::vector<int64_t> offsets;
    std::vector<int64_t> row_ids;
    std::vector<int64_t> columns;
    std::vector<exact_value> values;

    explicit compressed(const table& a) : offsets(static_cast<std::size_t>(a.rows) + 1) {
        for (const auto& [place, value] : a.entries) {
            ++offsets[static_cast<std::size_t>(place.first) + 1];
            row_ids.push_back(place.first);
            columns.push_back(place.second);
            values.push_back(value);
        }
        for (std::size_t i = 1; i < offsets.size(); ++i) offsets[i] += offsets[i - 1];
    }

    template <class T>
    [[nodiscard]] std::vector<T> values_as() const {
        return tabulate<T>(std::ssize(values), [&](int64_t i) { return at(values, i); });
    }
};

inline const std::vector<std::pair<std::string, table>>& awkward_tables() {
    static const auto tables = [] {
        std::vector<std::pair<std::string, table>> all;
        for (const auto& [name, matrix] : awkward_matrices()) all.emplace_back(name, as_table(matrix));
        return all;
    }();
    return tables;
}

}  // namespace reference
