#pragma once

#include <weft/detail/sparse/select_rows.hpp>

// A product is thin if its left factor has a few rows, as the frontier of a graph search does, or selects few
// rows of the right one. Its work is then divided by terms instead of rows, and nothing in it may cost by the
// right factor's shape or entries.

namespace weft::detail {

inline constexpr int64_t most_thin_rows = 16;

/// A smaller matrix is read whole sooner than a part of it is found.
inline constexpr int64_t least_large_factor = 4096;

/// A part that is found by its indices must be this many times smaller than the whole to be less work.
inline constexpr int64_t least_narrowing = 8;

inline bool is_thin(const pattern_facts& a, const pattern_facts& b) {
    return larger(b.cols, b.entries) >= least_large_factor &&
           (a.rows <= most_thin_rows || a.entries <= b.rows / least_narrowing);
}

/// With many rows and more terms, a table of all columns is no longer the larger cost.
inline int64_t most_thin_terms(const pattern_facts& a, const pattern_facts& b) {
    return a.rows <= most_thin_rows ? std::numeric_limits<int64_t>::max() : b.cols;
}

/// The number of terms that each entry of a makes.
template <class B, class Index>
count_array term_counts(const csr_pattern<Index>& a, const csr_pattern<Index>& b) {
    const auto counts = new_counts<B>(a.entries);
    run_routine<B, measure_rows<Index, Index>>(a.entries, b.row_array(), b.listed_entries(), a.columns,
                                               counts);
    return counts;
}

// clang-format off
/// Flags each term's place in a dense result. The terms are the entries of b's selected rows.
template <class Index>
struct mark_terms : routine {
    static constexpr int64_t grain = 4;

    WEFT_ROUTINE(mark_terms,
    WEFT_SHARED void run(share own, WEFT_IN(Index) starts, int64_t a_entries, WEFT_IN(Index) shifts, WEFT_IN(Index) a_rows,
                         WEFT_IN(Index) b_columns, int64_t cols, WEFT_OUT(byte_mark) marks) {
        int64_t entry = row_holding(starts, a_entries, own.first);
        for (int64_t term = own.first; term < own.last; ++term) {
            entry = row_from(starts, a_entries, entry, term);
            marks[a_rows[entry] * cols + b_columns[term + shifts[entry]]] = 1;
        }
    })
};

/// Flags the first of each run of equal columns in a row.
template <class Index>
struct mark_distinct_columns : routine {
    WEFT_ROUTINE(mark_distinct_columns,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, int64_t rows, WEFT_IN(Index) columns, WEFT_OUT(byte_mark) marks) {
        for (int64_t i = own.first; i < own.last; ++i)
            marks[i] = i == 0 || columns[i] != columns[i - 1] || i == offsets[row_holding(offsets, rows, i)];
    })
};
// clang-format on

/// The symbolic phase on a GPU: expand, sort and compress, or flag a dense result if the terms would fill
/// much of it. It gives null if they are too many.
template <class B, class Index>
shared_pattern<Index> thin_product_pattern(const csr_pattern<Index>& a, const csr_pattern<Index>& b,
                                           const purpose& result) {
    const auto selected = shifted_rows<B>(
        b, a.columns, smaller<int64_t>(most_thin_terms(a, b), std::numeric_limits<Index>::max()));
    if (!selected) return {};
    const shape_of_rank<2> shape{a.rows, b.cols};
    const int64_t terms = selected->rows->entries;
    if (terms == 0) return empty_pattern<B, Index>(shape);
    const auto a_rows = entry_rows_of<B>(a);

    constexpr int64_t most_marks_for_term = 32;
    if (b.cols / most_marks_for_term <= terms / a.rows) {
        const auto marks = zero_array<B, bool>(a.rows * b.cols);
        run_routine<B, mark_terms<Index>>(terms, selected->rows->offsets, a.entries, selected->shifts, a_rows,
                                          b.columns, b.cols, marks);
        return pattern_of_marks<B, Index>(make_leaf<bool>(marks.op.storage, shape), result).first;
    }
    const auto listed = packed_rows<B>(*selected, result).pattern;
    const auto in_order =
        sort_entries<B>(shape, gathered_from<B>(a_rows, entry_rows_of<B>(*listed)), listed->columns, false);
    const auto is_first = new_array<B, bool>(terms);
    run_routine<B, mark_distinct_columns<Index>>(terms, in_order.offsets, a.rows, in_order.columns, is_first);
    const auto found =
        filter_pattern<B>(*make_pattern(shape, terms, in_order.offsets, in_order.columns), is_first).pattern;
    return a.rows == 1 ? found : measured_pattern<B>(shape, found->offsets, found->columns);
}

}  // namespace weft::detail
