#pragma once

#include <weft/detail/core/integer.hpp>

#include <optional>

namespace weft::detail::kokkos {

/// A CSR pattern's arrays in host memory.
template <class Index>
struct row_pointers {
    const Index* offsets;
    const Index* columns;

    [[nodiscard]] int64_t length_of(int64_t row) const { return offsets[row + 1] - offsets[row]; }

    /// The step, if this row's columns are the previous row's plus a constant. It is 1 between empty rows.
    [[nodiscard]] std::optional<int64_t> step_to(int64_t row) const {
        const int64_t length = length_of(row);
        if (row == 0 || length != length_of(row - 1)) return std::nullopt;
        if (length == 0) return 1;
        const Index* own = columns + offsets[row];
        for (int64_t i = 1; i < length; ++i) {
            if (own[i] - own[i - length] != own[0] - own[-length]) return std::nullopt;
        }
        return own[0] - own[-length];
    }
};

}  // namespace weft::detail::kokkos
