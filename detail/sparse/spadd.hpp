#pragma once

#include <weft/detail/sparse/filter.hpp>
#include <weft/detail/sparse/hypersparse.hpp>
#include <weft/detail/sparse/running_totals.hpp>

// The symbolic phase of SpAdd (the union of two patterns) and of the elementwise product (their
// intersection). Each entry of either, and each row's end, is a step on one merge path. Workers take equal
// shares of it, however long the rows are. A small pattern is intersected with a large one by searching that.

namespace weft::detail {

// clang-format off
/// Merge path search for each share's start: its row, and its entry in each pattern. Two entries in the same
/// row and column stay in one share.
template <class Index>
struct cut_merge : routine {
    WEFT_ROUTINE(cut_merge,
    WEFT_SHARED void run(share own, WEFT_IN(Index) a_offsets, WEFT_IN(Index) a_columns, WEFT_IN(Index) b_offsets,
                         WEFT_IN(Index) b_columns, int64_t rows, int64_t share_steps, WEFT_OUT(Index) cuts) {
        for (int64_t cut = own.first; cut < own.last; ++cut) {
            const int64_t steps = cut * share_steps;
            int64_t row = 0;
            for (int64_t high = rows; row < high;) {
                const int64_t middle = high - (high - row) / 2;
                if (middle + a_offsets[middle] + b_offsets[middle] <= steps) row = middle; else high = middle - 1;
            }

            int64_t a = a_offsets[row];
            int64_t b = b_offsets[row];
            if (row < rows) {
                const int64_t both = steps - row;
                const int64_t b_end = b_offsets[row + 1];
                int64_t high = a_offsets[row + 1] < both - b ? a_offsets[row + 1] : both - b;
                if (both - b_end > a) a = both - b_end;
                while (a < high) {
                    const int64_t middle = a + (high - a) / 2;
                    if (a_columns[middle] <= b_columns[both - middle - 1]) a = middle + 1; else high = middle;
                }
                b = both - a;
                if (a > a_offsets[row] && b < b_end && a_columns[a - 1] == b_columns[b]) ++b;
            }
            cuts[3 * cut] = (Index)row;
            cuts[3 * cut + 1] = (Index)a;
            cuts[3 * cut + 2] = (Index)b;
        }
    })
};

/// It runs twice: to count each share's entries, and to write them.
template <class Index>
struct merge_shares : routine {
    static constexpr int64_t grain = 8;

    WEFT_ROUTINE(merge_shares,
    WEFT_SHARED void run(share own, WEFT_IN(Index) a_offsets, WEFT_IN(Index) a_columns, WEFT_IN(Index) b_offsets,
                         WEFT_IN(Index) b_columns, WEFT_IN(Index) cuts, int64_t unites,
                         WEFT_OUT(int64_t) starts, int64_t writes, WEFT_OUT(Index) offsets, WEFT_OUT(Index) columns,
                         WEFT_OUT(Index) a_sources, WEFT_OUT(Index) b_sources) {
        WEFT_IN(Index) from = cuts + 3 * own.number;
        WEFT_IN(Index) until = from + 3;
        int64_t a = from[1];
        int64_t b = from[2];
        int64_t next = writes ? starts[own.number] : 0;
        if (writes && own.number == 0) offsets[0] = 0;
        for (int64_t row = from[0]; row <= until[0]; ++row) {
            const bool ends = row < until[0];
            const int64_t a_end = ends ? a_offsets[row + 1] : until[1];
            const int64_t b_end = ends ? b_offsets[row + 1] : until[2];
            if (!writes && a_end - a <= 32 && b_end - b <= 32) {
                // For short rows, comparing all pairs uses SIMD, whereas each step of a merge waits for the
                // last.
                int shared = 0;
                for (int64_t i = a; i < a_end; ++i) {
                    for (int64_t j = b; j < b_end; ++j) shared += a_columns[i] == b_columns[j];
                }
                next += unites ? a_end - a + b_end - b - shared : shared;
                a = a_end;
                b = b_end;
            }
            while (a < a_end && b < b_end) {
                const Index a_column = a_columns[a];
                const Index b_column = b_columns[b];
                const int64_t takes_a = a_column <= b_column;
                const int64_t takes_b = b_column <= a_column;
                const int64_t keeps = unites ? 1 : takes_a & takes_b;
                if (writes && keeps) {
                    columns[next] = a_column < b_column ? a_column : b_column;
                    a_sources[next] = (Index)(a | (takes_a - 1));
                    b_sources[next] = (Index)(b | (takes_b - 1));
                }
                next += keeps;
                a += takes_a;
                b += takes_b;
            }

            // What is left of the row is in one of the two.
            const int64_t rest = unites ? a_end - a + b_end - b : 0;
            for (int64_t i = 0; writes && i < rest; ++i) {
                columns[next + i] = a < a_end ? a_columns[a + i] : b_columns[b + i];
                a_sources[next + i] = (Index)(a < a_end ? a + i : -1);
                b_sources[next + i] = (Index)(a < a_end ? -1 : b + i);
            }
            next += rest;
            a = a_end;
            b = b_end;
            if (writes && ends) offsets[row + 1] = (Index)next;
        }
        if (!writes) starts[own.number] = next;
    })
};

/// Searches a pattern for each of these sorted entries.
template <class Index>
struct find_entries : routine {
    WEFT_ROUTINE(find_entries,
    WEFT_SHARED void run(share own, WEFT_IN(Index) wanted_rows, WEFT_IN(Index) wanted_columns, WEFT_IN(Index) rows,
                         int64_t listed, WEFT_IN(Index) columns, WEFT_OUT(Index) places, WEFT_OUT(byte_mark) found) {
        int64_t place = 0;
        int64_t end = 0;
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t column = wanted_columns[i];
            if (i == own.first || wanted_rows[i] != wanted_rows[i - 1]) {
                place = start_of_row(rows, listed, wanted_rows[i]);
                end = start_of_row(rows, listed, wanted_rows[i] + 1);
            }
            // Columns rise by at least 1, so where the row has no gaps their distance gives the place.
            const int64_t distance = place < end ? column - columns[place] : 0;
            if (distance > 0) {
                const bool is_there = distance < end - place && columns[place + distance] == column;
                place = is_there ? place + distance : next_from(columns, place, end, column);
            }
            places[i] = (Index)place;
            found[i] = place < end && columns[place] == column;
        }
    })
};
// clang-format on

template <class B, class Index>
derived_pattern<Index> merge_compressed(const csr_pattern<Index>& a, const csr_pattern<Index>& b, bool unites,
                                        const purpose& result) {
    if (a.rows == 0) return {empty_pattern<B, Index>(a.shape())};
    using merger = merge_shares<Index>;
    const int64_t steps = a.rows + a.entries + b.entries;
    const int64_t shares = shares_of<B, merger>(steps);
    const auto cuts = new_array<B, Index>(3 * (shares + 1));
    run_routine<B, cut_merge<Index>>(shares + 1, a.offsets, a.columns, b.offsets, b.columns, a.rows,
                                     engine<B>::template grain<merger>, cuts);

    const auto starts = new_counts<B>(shares);
    const auto merge = [&](bool writes, const auto&... outputs) {
        run_routine<B, merger>(steps, a.offsets, a.columns, b.offsets, b.columns, cuts, unites, starts,
                               writes, outputs...);
    };
    const device_array<Index> unused{};
    merge(false, unused, unused, unused, unused);
    const int64_t entries = accumulate_and_count<B>(starts);
    require_room<B, Index>(result, entries);

    const auto offsets = new_array<B, Index>(a.rows + 1);
    const auto columns = new_array<B, Index>(entries);
    const auto a_sources = new_array<B, Index>(entries);
    const auto b_sources = new_array<B, Index>(entries);
    merge(true, offsets, columns, a_sources, b_sources);

    // Reuse an operand's pattern if the result equals it: it has its caches, and needs no more memory.
    const csr_pattern<Index>* same = entries == a.entries ? &a : entries == b.entries ? &b : nullptr;
    const int64_t longest = unites ? a.longest_row + b.longest_row : smaller(a.longest_row, b.longest_row);
    return {same != nullptr && !same->is_borrowed ? same->shared_from_this()
                                                  : make_pattern(a.shape(), longest, offsets, columns),
            a_sources, b_sources};
}

/// Whether searching `large` for each entry of `small` is less work than merging them.
inline bool is_worth_searching(const pattern_facts& large, const pattern_facts& small) {
    constexpr int64_t least_entries = 1024;
    constexpr int64_t merged_for_search = 16;
    return large.entries >= least_entries && small.entries <= large.entries / merged_for_search;
}

template <class B, class Index>
derived_pattern<Index> intersect_by_search(const csr_pattern<Index>& small, const csr_pattern<Index>& large) {
    const auto places = new_array<B, Index>(small.entries);
    const auto found = new_array<B, bool>(small.entries);
    run_routine<B, find_entries<Index>>(small.entries, entry_rows_of<B>(small), small.columns,
                                        large.row_array(), large.listed_entries(), large.columns, places,
                                        found);
    derived_pattern<Index> shared = filter_pattern<B>(small, found);
    if (shared.pattern->entries == small.entries && !small.is_borrowed)
        return {small.shared_from_this(), shared.sources, places};
    shared.second_sources = gathered_from<B>(places, shared.sources);
    return shared;
}

/// The merged pattern, and each entry's source in a and in b, which is -1 where that has no such entry.
template <class B, class Index>
derived_pattern<Index> spadd_symbolic(const csr_pattern<Index>& a, const csr_pattern<Index>& b, bool unites,
                                      const purpose& result) {
    if (!unites && is_worth_searching(b, a)) return intersect_by_search<B>(a, b);
    if (!unites && is_worth_searching(a, b)) {
        const derived_pattern<Index> shared = intersect_by_search<B>(b, a);
        return {shared.pattern, shared.second_sources, shared.sources};
    }
    const common_rows<B, Index> rows(a, b);
    derived_pattern<Index> merged = merge_compressed<B>(*rows.first, *rows.second, unites, result);
    merged.pattern = rows.restored(merged.pattern);
    return merged;
}

}  // namespace weft::detail
