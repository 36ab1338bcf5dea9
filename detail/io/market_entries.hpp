#pragma once

#include <weft/detail/io/host_entries.hpp>
#include <weft/detail/io/market_symmetry.hpp>

#include <limits>
#include <type_traits>

// One line of a Matrix Market file's body.

namespace weft::detail {

template <class T>
void require_readable_as(const market_header& header) {
    const auto refuse = [&](std::string_view what) {
        refuse_file(header.banner_place, what, " cannot be read as ", name_of(type_of<T>));
    };
    if (header.field == market_field::complex && !is_complex<T>) refuse("complex values");
    if (header.field == market_field::real && std::is_integral_v<T>) refuse("real values");
    if (header.symmetry == market_symmetry::skew_symmetric && std::is_unsigned_v<T>)
        refuse("a skew-symmetric matrix");
}

inline int64_t read_market_index(line_reader& in, std::string_view what, int64_t extent) {
    const auto index = read_number<int64_t>(in, what);
    if (index < 1 || index > extent) in.fail(what, " ", index, " is outside [1, ", extent, "]");
    return index - 1;
}

template <class T>
T read_market_value(line_reader& in, const market_header& header) {
    if (header.field == market_field::pattern) return T{1};
    if constexpr (is_complex<T>) {
        const auto real = read_number<real_part<T>>(in, "the value");
        return {real, header.field == market_field::complex
                          ? read_number<real_part<T>>(in, "the imaginary part")
                          : 0};
    } else if constexpr (std::is_same_v<T, bool>) {
        return read_number<int64_t>(in, "the value") != 0;
    } else {
        const T value = read_number<T>(in, "the value");
        if (std::is_integral_v<T> && header.symmetry == market_symmetry::skew_symmetric &&
            value == std::numeric_limits<T>::lowest()) {
            in.fail("the negative of ", +value, " does not fit ", name_of(type_of<T>));
        }
        return value;
    }
}

/// A coordinate file's entry comes with its mirror image. An array file's is a value alone.
template <class T, class Index>
void read_market_entry(line_reader& in, const market_header& header, host_entries<T, Index>& entries) {
    if (header.is_array) {
        make_room_for_more(entries.values, 1);
        entries.values.push_back(read_market_value<T>(in, header));
    } else {
        const int64_t row = read_market_index(in, "the row", header.rows);
        const int64_t column = read_market_index(in, "the column", header.cols);
        const T value = read_market_value<T>(in, header);
        entries.add(row, column, value);
        if (row == column) {
            if (const auto fault = fault_on_diagonal(value, header.symmetry); !fault.empty()) in.fail(fault);
        } else if (header.symmetry != market_symmetry::general) {
            entries.add(column, row, mirrored(value, header.symmetry));
        }
    }
    require_end_of_line(in, "the entry");
}

}  // namespace weft::detail
