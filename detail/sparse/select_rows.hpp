#pragma once

#include <weft/detail/sparse/running_totals.hpp>

// Rows chosen from a pattern, in any order and with repeats.

namespace weft::detail {

// clang-format off
template <class Index>
struct measure_rows : routine {
    WEFT_ROUTINE(measure_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(int64_t) ids, WEFT_OUT(int64_t) lengths) {
        for (int64_t i = own.first; i < own.last; ++i) lengths[i] = offsets[ids[i] + 1] - offsets[ids[i]];
    })
};

template <class Index>
struct shift_rows : routine {
    WEFT_ROUTINE(shift_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(int64_t) ids, WEFT_IN(int64_t) starts,
                         WEFT_OUT(Index) shifts) {
        for (int64_t i = own.first; i < own.last; ++i) shifts[i] = (Index)(offsets[ids[i]] - starts[i]);
    })
};

template <class Index>
struct pack_rows : routine {
    static constexpr int64_t grain = 4;

    WEFT_ROUTINE(pack_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, int64_t rows, WEFT_IN(Index) shifts,
                         WEFT_IN(Index) columns, WEFT_OUT(Index) packed, WEFT_OUT(Index) sources) {
        int64_t row = row_holding(offsets, rows, own.first);
        for (int64_t entry = own.first; entry < own.last; ++entry) {
            row = row_from(offsets, rows, row, entry);
            sources[entry] = (Index)(entry + shifts[row]);
            packed[entry] = columns[entry + shifts[row]];
        }
    })
};
// clang-format on

/// Rows that stay where they are. The pattern has offsets of its own, and all the columns of the one they are
/// from.
template <class Index>
struct shifted_pattern {
    shared_pattern<Index> rows;
    device_array<Index> shifts;  ///< what to add to an entry of each row to find it there
};

/// The ids are valid. If the rows have more than `most_entries`, nothing is selected.
template <class B, class Index, class Ids>
std::optional<shifted_pattern<Index>> shifted_rows(const csr_pattern<Index>& given, const Ids& ids,
                                                   int64_t most_entries) {
    const int64_t rows = ids.shape[0];
    require_index_room<Index>("selection", "rows", rows);
    const auto starts = new_counts<B>(rows);
    run_routine<B, measure_rows<Index>>(rows, given.offsets, ids, starts);
    const int64_t entries = accumulate_and_count<B>(starts);
    if (entries > most_entries) return std::nullopt;
    require_index_room<Index>("selection", "entries", entries);

    const auto shifts = new_array<B, Index>(rows);
    run_routine<B, shift_rows<Index>>(rows, given.offsets, ids, starts, shifts);
    return shifted_pattern<Index>{std::make_shared<const csr_pattern<Index>>(
                                      shape_of_rank<2>{rows, given.cols}, entries, given.longest_row,
                                      converted_to<B, Index>(starts), given.columns),
                                  shifts};
}

/// Gives shifted rows columns of their own.
template <class B, class Index>
derived_pattern<Index> packed_rows(const shifted_pattern<Index>& shifted, const purpose& result) {
    const csr_pattern<Index>& rows = *shifted.rows;
    require_room<B, Index>(result, rows.entries);
    const auto columns = new_array<B, Index>(rows.entries);
    const auto sources = new_array<B, Index>(rows.entries);
    run_routine<B, pack_rows<Index>>(rows.entries, rows.offsets, rows.rows, shifted.shifts, rows.columns,
                                     columns, sources);
    return {make_pattern(rows.shape(), rows.longest_row, rows.offsets, columns), sources};
}

}  // namespace weft::detail
