#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/sparse/arrays.hpp>

// Conversions between CSR offsets and COO row indices, and other single passes over a pattern.

namespace weft::detail {

// clang-format off
/// The row of every `spacing`-th entry, and then the last row.
template <class Index>
struct sample_rows : routine {
    WEFT_ROUTINE(sample_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, int64_t rows, int64_t spacing, WEFT_OUT(Index) samples) {
        for (int64_t i = own.first; i < own.last; ++i) samples[i] = (Index)row_holding(offsets, rows, i * spacing);
    })
};

/// Offsets to row indices. If `is_sampled`, a share searches only between two samples, `spacing` entries
/// apart.
template <class Index>
struct expand_rows : routine {
    static constexpr int64_t grain = 4;
    static constexpr int64_t spacing = 128;

    WEFT_ROUTINE(expand_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, int64_t rows, int64_t is_sampled, WEFT_IN(Index) samples,
                         WEFT_OUT(Index) row_ids) {
        const int64_t low = is_sampled ? samples[own.first >> 7] : 0;
        const int64_t high = is_sampled ? samples[(own.first >> 7) + 1] : rows - 1;
        int64_t row = first_from(offsets, low + 1, high + 1, own.first + 1) - 1;
        for (int64_t entry = own.first; entry < own.last;) {
            row = row_from(offsets, rows, row, entry);
            const int64_t end = offsets[row + 1] < own.last ? offsets[row + 1] : own.last;
            for (; entry < end; ++entry) row_ids[entry] = (Index)row;
        }
    })
    static_assert(spacing == 1 << 7);
};

/// For each i, how many sorted keys are below `bounds[i]`, or below `i * step` if the step is not negative.
template <class Index>
struct count_keys_below : routine {
    WEFT_ROUTINE(count_keys_below,
    WEFT_SHARED void run(share own, WEFT_IN(Index) keys, int64_t length, WEFT_IN(Index) bounds, int64_t step,
                         WEFT_OUT(Index) counts) {
        int64_t place = 0;
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t bound = step < 0 ? bounds[i] : i * step;
            place = i == own.first ? first_from(keys, 0, length, bound) : next_from(keys, place, length, bound);
            counts[i] = (Index)place;
        }
    })
};

/// Validates offsets. Each share flags them as malformed, or else flags its longest row, rounded up to a
/// power of two.
template <class Index, class T>
struct check_row_offsets : routine {
    static constexpr int64_t grain = 4;

    WEFT_ROUTINE(check_row_offsets,
    WEFT_SHARED void run(share own, WEFT_IN(T) given, int64_t base, int64_t rows, int64_t entries, WEFT_OUT(int) marks,
                         int64_t copies, WEFT_OUT(Index) rebased) {
        int bad = own.first == 0 && (given[0] != base || given[rows] != entries + base);
        uint64_t longest = 0;
        for (int64_t i = own.first; i < own.last; ++i) {
            const T last = given[i > 0 ? i - 1 : 0];
            bad |= given[i] < last;
            if ((uint64_t)given[i] - (uint64_t)last > longest) longest = (uint64_t)given[i] - (uint64_t)last;
            if (copies) rebased[i] = (Index)((uint64_t)given[i] - (uint64_t)base);
        }
        if (bad || longest > (uint64_t)entries) marks[malformed_mark] = 1;
        else marks[exponent_from((int64_t)longest)] = 1;
    })
};

template <class Index>
struct mark_differences : routine {
    WEFT_ROUTINE(mark_differences,
    WEFT_SHARED void run(share own, WEFT_IN(Index) a, WEFT_IN(Index) b, WEFT_OUT(int) mark) {
        for (int64_t i = own.first; i < own.last; ++i) {
            if (a[i] != b[i]) *mark = 1;
        }
    })
};

template <class Index>
struct find_diagonal : routine {
    WEFT_ROUTINE(find_diagonal,
    WEFT_SHARED void run(share own, WEFT_IN(Index) rows, int64_t listed, WEFT_IN(Index) columns, int64_t top,
                         int64_t left, WEFT_OUT(Index) sources) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t end = start_of_row(rows, listed, top + i + 1);
            const int64_t entry = first_from(columns, start_of_row(rows, listed, top + i), end, left + i);
            sources[i] = (Index)(entry < end && columns[entry] == left + i ? entry : -1);
        }
    })
};
// clang-format on

template <class B, class Index>
device_array<Index> row_ids_from(const device_array<Index>& offsets, int64_t entries) {
    const int64_t rows = offsets.shape[0] - 1;
    if (rows == 1) return zero_array<B, Index>(entries);
    const auto row_ids = new_array<B, Index>(entries);
    using expand = expand_rows<Index>;
    // With fewer shares, full binary searches cost less than the launch that samples.
    const bool is_sampled = shares_of<B, expand>(entries) >= int64_t{1} << 17;
    const auto samples = new_array<B, Index>(is_sampled ? divide_up(entries, expand::spacing) + 1 : 0);
    run_routine<B, sample_rows<Index>>(samples.shape[0], offsets, rows, expand::spacing, samples);
    run_routine<B, expand>(entries, offsets, rows, is_sampled, samples, row_ids);
    return row_ids;
}

template <class B, class Index>
device_array<Index> entry_rows_of(const csr_pattern<Index>& given) {
    return given.is_hypersparse() ? given.entry_rows : row_ids_from<B>(given.offsets, given.entries);
}

/// CSR offsets from sorted keys, where row i has the keys in [i * step, (i + 1) * step).
template <class B, class Index>
device_array<Index> offsets_from(const device_array<Index>& keys, int64_t rows, int64_t step = 1) {
    const auto offsets = new_array<B, Index>(offset_count(rows));
    run_routine<B, count_keys_below<Index>>(rows + 1, keys, keys.shape[0], keys, step, offsets);
    return offsets;
}

/// The longest row, rounded up to a power of two, as the kernels' thresholds mostly are.
int64_t longest_marked(const std::vector<int>& marks);

/// Makes a pattern, and measures its longest row. It waits for the back end.
template <class B, class Index>
shared_pattern<Index> measured_pattern(const shape_of_rank<2>& shape, const device_array<Index>& offsets,
                                       const device_array<Index>& columns) {
    const auto marks = zero_array<B, int>(routine::mark_count);
    run_routine<B, check_row_offsets<Index, Index>>(shape[0] + 1, offsets, int64_t{0}, shape[0],
                                                    columns.shape[0], marks, false, device_array<Index>{});
    return make_pattern(shape, longest_marked(read_back<B>(marks)), offsets, columns);
}

/// An equal pattern that records which pattern it is the cached transpose of.
template <class Index>
shared_pattern<Index> with_origin(const csr_pattern<Index>& given,
                                  const std::optional<transposed_from<Index>>& origin) {
    return (new csr_pattern<Index>(given.shape(), given.entries, given.longest_row, given.offsets,
                                   given.columns, false, origin, given.entry_rows))
        ->shared_from_this();
}

/// The pattern as CSR. A hypersparse one is converted once, and caches the result.
template <class B, class Index>
shared_pattern<Index> with_offsets(const csr_pattern<Index>& given) {
    if (!given.is_hypersparse()) return given.shared_from_this();
    return given.compressed([&] {
        const auto offsets = offsets_from<B>(given.entry_rows, given.rows);
        return with_origin(*measured_pattern<B>(given.shape(), offsets, given.columns), given.origin);
    });
}

/// From COO entries, which must be sorted.
template <class B, class Index>
shared_pattern<Index> pattern_of_entries(const shape_of_rank<2>& shape, const device_array<Index>& row_ids,
                                         const device_array<Index>& columns) {
    if (rows_dwarf_entries(shape[0], columns.shape[0])) return make_hypersparse(shape, row_ids, columns);
    return measured_pattern<B>(shape, offsets_from<B>(row_ids, shape[0]), columns);
}

template <class B, class Index>
shared_pattern<Index> empty_pattern(const shape_of_rank<2>& shape = {}) {
    const unrecorded once;
    return make_pattern<Index>(shape, 0, zero_array<B, Index>(offset_count(shape[0])), {});
}

/// The pattern, or a copy if its arrays are borrowed.
template <class B, class Index>
shared_pattern<Index> owned(const csr_pattern<Index>& given) {
    if (!given.is_borrowed) return given.shared_from_this();
    return make_pattern(given.shape(), given.longest_row, copy_of<B>(given.offsets),
                        copy_of<B>(given.columns));
}

template <class B, class Index, class From>
shared_pattern<Index> with_index_type(const csr_pattern<From>& given, std::string_view operation) {
    if constexpr (std::same_as<From, Index>) {
        return given.shared_from_this();
    } else {
        require_index_room<Index>(operation, given.shape());
        require_index_room<Index>(operation, "entries", given.entries);
        const auto rows = converted_to<B, Index>(given.row_array());
        const auto columns = converted_to<B, Index>(given.columns);
        return given.is_hypersparse() ? make_hypersparse(given.shape(), rows, columns)
                                      : make_pattern(given.shape(), given.longest_row, rows, columns);
    }
}

template <class B, class Index>
bool same_pattern(const csr_pattern<Index>& a, const csr_pattern<Index>& b) {
    if (&a == &b) return true;
    if (a.shape() != b.shape() || a.entries != b.entries) return false;
    const unrecorded once;
    const auto differs = zero_array<B, int>(1);
    if (a.is_hypersparse() || b.is_hypersparse()) {
        run_routine<B, mark_differences<Index>>(a.entries, entry_rows_of<B>(a), entry_rows_of<B>(b), differs);
    } else {
        run_routine<B, mark_differences<Index>>(a.rows + 1, a.offsets, b.offsets, differs);
    }
    run_routine<B, mark_differences<Index>>(a.entries, a.columns, b.columns, differs);
    return read_back<B>(differs)[0] == 0;
}

/// The entry at each of `length` places from (top, left) down a diagonal, or -1.
template <class B, class Index>
device_array<Index> diagonal_sources(const csr_pattern<Index>& given, int64_t top, int64_t left,
                                     int64_t length) {
    const auto sources = new_array<B, Index>(length);
    run_routine<B, find_diagonal<Index>>(length, given.row_array(), given.listed_entries(), given.columns,
                                         top, left, sources);
    return sources;
}

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE int64_t longest_marked(const std::vector<int>& marks) {
    for (std::size_t bits = routine::malformed_mark; bits-- > 0;) {
        if (marks[bits] != 0) return int64_t{1} << bits;
    }
    return 0;
}

#endif

}  // namespace weft::detail
