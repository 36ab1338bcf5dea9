#pragma once

#include <weft/detail/io/market_header.hpp>

#include <cstddef>
#include <limits>
#include <numeric>
#include <type_traits>
#include <vector>

namespace weft::detail {

/// The entries of a file, in its order.
template <class T, class Index>
struct market_entries {
    std::vector<Index> row_ids;
    std::vector<Index> columns;
    std::vector<T> values;

    void add(int64_t row, int64_t column, const T& value) {
        row_ids.push_back(static_cast<Index>(row));
        columns.push_back(static_cast<Index>(column));
        values.push_back(value);
    }
};

template <class T, class Index>
void require_readable_as(const line_reader& in, const market_header& header) {
    if (header.field == market_field::complex && !is_complex<T>)
        in.fail("complex values cannot be read as ", name_of(type_of<T>));
    if (header.field == market_field::real && std::is_integral_v<T>) {
        in.fail("real values cannot be read as ", name_of(type_of<T>));
    }
    if (header.symmetry == market_symmetry::skew_symmetric && std::is_unsigned_v<T>) {
        in.fail("a skew-symmetric matrix cannot be read as ", name_of(type_of<T>));
    }
    if (std::max({header.rows, header.cols, header.entries}) > std::numeric_limits<Index>::max()) {
        in.fail("the matrix is too large for ", 8 * sizeof(Index), "-bit indices; use std::int64_t indices");
    }
}

inline int64_t read_market_index(line_reader& in, std::string_view what, int64_t extent) {
    const auto index = read_number<int64_t>(in, what);
    if (index < 1 || index > extent) in.fail(what, " ", index, " is outside [1, ", extent, "]");
    return index - 1;
}

template <class T>
T read_market_value(line_reader& in, market_field field) {
    if (field == market_field::pattern) return T{1};
    if constexpr (is_complex<T>) {
        const auto real = read_number<real_part<T>>(in, "the value");
        return {real,
                field == market_field::complex ? read_number<real_part<T>>(in, "the imaginary part") : 0};
    } else if constexpr (std::is_same_v<T, bool>) {
        return read_number<int64_t>(in, "the value") != 0;
    } else {
        return read_number<T>(in, "the value");
    }
}

template <class T>
T mirrored(const line_reader& in, T value, market_symmetry symmetry) {
    if constexpr (is_complex<T>) {
        return symmetry == market_symmetry::hermitian        ? std::conj(value)
               : symmetry == market_symmetry::skew_symmetric ? -value
                                                             : value;
    } else if constexpr (std::is_signed_v<T>) {
        if (symmetry != market_symmetry::skew_symmetric) return value;
        if (std::is_integral_v<T> && value == std::numeric_limits<T>::lowest()) {
            in.fail("the negative of ", +value, " does not fit ", name_of(type_of<T>));
        }
        return static_cast<T>(-value);
    } else {
        return value;
    }
}

/// The entries with any symmetry expanded. Memory grows with the lines read, not with the count declared.
template <class T, class Index>
market_entries<T, Index> read_market_entries(line_reader& in, const market_header& header) {
    market_entries<T, Index> entries;
    for (int64_t count = 0; count < header.entries; ++count) {
        if (!next_data_line(in))
            in.fail("the file ends after ", count, " of its ", header.entries, " entries");
        const int64_t row = read_market_index(in, "the row", header.rows);
        const int64_t column = read_market_index(in, "the column", header.cols);
        const T value = read_market_value<T>(in, header.field);
        require_end_of_line(in, "the entry");
        entries.add(row, column, value);
        if (header.symmetry != market_symmetry::general && row != column) {
            entries.add(column, row, mirrored(in, value, header.symmetry));
        }
    }
    if (next_data_line(in)) in.fail("there are more entries than the ", header.entries, " declared");
    return entries;
}

}  // namespace weft::detail
