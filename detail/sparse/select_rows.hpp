#pragma once

#include <weft/detail/graph/reindex.hpp>
#include <weft/detail/sparse/filter.hpp>
#include <weft/detail/sparse/sort.hpp>

// Rows chosen from a pattern, in any order and with repeats.

namespace weft::detail {

// clang-format off
template <class Index, class T>
struct measure_rows : routine {
    WEFT_ROUTINE(measure_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) rows, int64_t listed, WEFT_IN(T) ids,
                         WEFT_OUT(int64_t) lengths) {
        for (int64_t i = own.first; i < own.last; ++i)
            lengths[i] = start_of_row(rows, listed, ids[i] + 1) - start_of_row(rows, listed, ids[i]);
    })
};

template <class Index, class T>
struct shift_rows : routine {
    WEFT_ROUTINE(shift_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) rows, int64_t listed, WEFT_IN(T) ids,
                         WEFT_IN(int64_t) starts, WEFT_OUT(Index) shifts) {
        for (int64_t i = own.first; i < own.last; ++i)
            shifts[i] = (Index)(start_of_row(rows, listed, ids[i]) - starts[i]);
    })
};

template <class Index>
struct pack_rows : routine {
    static constexpr int64_t grain = 4;

    WEFT_ROUTINE(pack_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, int64_t rows, WEFT_IN(Index) shifts,
                         WEFT_IN(Index) columns, WEFT_OUT(Index) packed, WEFT_OUT(Index) sources) {
        int64_t row = row_holding(offsets, rows, own.first);
        for (int64_t entry = own.first; entry < own.last;) {
            row = row_from(offsets, rows, row, entry);
            const int64_t shift = shifts[row];
            const int64_t end = offsets[row + 1] < own.last ? offsets[row + 1] : own.last;
            for (; entry < end; ++entry) {
                sources[entry] = (Index)(entry + shift);
                packed[entry] = columns[entry + shift];
            }
            row += entry < own.last;
        }
    })
};

/// Marks the entries whose row is in a slice, and gives its number there.
template <class Index>
struct find_in_slice : routine {
    WEFT_ROUTINE(find_in_slice,
    WEFT_SHARED void run(share own, WEFT_IN(Index) entry_rows, int64_t start, int64_t step, int64_t count,
                         WEFT_OUT(byte_mark) marks, WEFT_OUT(Index) numbers) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t number = (entry_rows[i] - start) / step;
            marks[i] = number >= 0 && number < count && start + number * step == entry_rows[i];
            numbers[i] = (Index)number;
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
    using id = typename Ids::value_type;
    const int64_t rows = ids.shape[0];
    require_index_room<Index>("selection", "rows", rows);
    const auto starts = new_counts<B>(rows);
    run_routine<B, measure_rows<Index, id>>(rows, given.row_array(), given.listed_entries(), ids, starts);
    const int64_t entries = accumulate_and_count<B>(starts);
    if (entries > most_entries) return std::nullopt;
    require_index_room<Index>("selection", "entries", entries);

    const auto shifts = new_array<B, Index>(rows);
    run_routine<B, shift_rows<Index, id>>(rows, given.row_array(), given.listed_entries(), ids, starts,
                                          shifts);
    const auto* selected = new csr_pattern<Index>({rows, given.cols}, entries, given.longest_row,
                                                  converted_to<B, Index>(starts), given.columns);
    return shifted_pattern<Index>{selected->shared_from_this(), shifts};
}

template <class B, class Index>
shifted_pattern<Index> empty_rows(const csr_pattern<Index>& given, int64_t rows) {
    const auto* selected =
        new csr_pattern<Index>({rows, given.cols}, 0, 0, zero_array<B, Index>(rows + 1), given.columns);
    return {selected->shared_from_this(), zero_array<B, Index>(rows)};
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

/// `count` rows of a hypersparse pattern, with no work for each row.
template <class B, class Index>
derived_pattern<Index> sliced_rows(const csr_pattern<Index>& given, const axis_slice& chosen, int64_t count) {
    const auto marks = new_array<B, bool>(given.entries);
    const auto numbers = new_array<B, Index>(given.entries);
    run_routine<B, find_in_slice<Index>>(given.entries, given.entry_rows, chosen.start, chosen.step, count,
                                         marks, numbers);
    auto sources = marked_places<B, Index>(marks, [](int64_t /*fewer_than_given*/) {});
    auto row_ids = gathered_from<B>(numbers, sources);
    if (chosen.step < 0) sort_by_key<B>(row_ids, sources, count);
    return {pattern_of_entries<B>({count, given.cols}, row_ids, gathered_from<B>(given.columns, sources)),
            sources};
}

}  // namespace weft::detail
