#pragma once

#include <weft/detail/sparse/arrays.hpp>
#include <weft/detail/sparse/pattern.hpp>
#include <weft/detail/sparse/routine.hpp>

namespace weft::detail {

// clang-format off
/// Up to a row's first gap, each entry's column is its place in the row.
template <class Index>
struct find_gaps : routine {
    WEFT_ROUTINE(find_gaps,
    WEFT_SHARED void run(share own, WEFT_IN(Index) rows, int64_t listed, WEFT_IN(Index) columns, WEFT_OUT(int64_t) gaps) {
        for (int64_t row = own.first; row < own.last; ++row) {
            const int64_t start = start_of_row(rows, listed, row);
            int64_t low = 0, high = start_of_row(rows, listed, row + 1) - start;
            while (low < high) {
                const int64_t middle = low + (high - low) / 2;
                if (columns[start + middle] == middle) low = middle + 1; else high = middle;
            }
            gaps[row] = low;
        }
    })
};
// clang-format on

template <class B, class Index>
device_array<int64_t> first_gaps_of(const csr_pattern<Index>& given) {
    const auto gaps = new_array<B, int64_t>(given.rows);
    run_routine<B, find_gaps<Index>>(given.rows, given.row_array(), given.listed_entries(), given.columns,
                                     gaps);
    return gaps;
}

}  // namespace weft::detail
