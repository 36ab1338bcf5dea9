#pragma once

#include <weft/detail/sparse/rows.hpp>
#include <weft/detail/sparse/running_totals.hpp>

#include <bit>
#include <utility>

// Stable sorting of entries by row and column, for COO to CSR and for transposes. It is an LSD radix sort,
// unless the back end has its own.

namespace weft::detail {

// clang-format off
template <class Index>
struct start_sorting : routine {
    WEFT_ROUTINE(start_sorting,
    WEFT_SHARED void run(share own, WEFT_IN(Index) given, WEFT_OUT(Index) keys, WEFT_OUT(Index) order) {
        for (int64_t i = own.first; i < own.last; ++i) {
            keys[i] = given[i];
            order[i] = (Index)i;
        }
    })
};

/// One 4-bit pass of the radix sort. It runs twice: to count each share's digits, and to scatter the keys.
template <class Index>
struct sort_by_digit : routine {
    static constexpr int64_t grain = 64;
    static constexpr int64_t bits = 4;

    WEFT_ROUTINE(sort_by_digit,
    WEFT_SHARED void run(share own, WEFT_IN(Index) keys, WEFT_IN(Index) order, int64_t shift, int64_t shares,
                         WEFT_OUT(int64_t) starts, int64_t moves, WEFT_OUT(Index) new_keys,
                         WEFT_OUT(Index) new_order) {
        int64_t next[16];
        for (int digit = 0; digit < 16; ++digit) next[digit] = moves ? starts[digit * shares + own.number] : 0;
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t place = next[(keys[i] >> shift) & 15]++;
            if (moves) {
                new_keys[place] = keys[i];
                new_order[place] = order[i];
            }
        }
        for (int digit = 0; !moves && digit < 16; ++digit) starts[digit * shares + own.number] = next[digit];
    })
};
// clang-format on

/// Sorts keys in [0, bound), and `order` along with them. Equal keys keep their order.
template <class B, class Index>
void sort_by_key(device_array<Index>& keys, device_array<Index>& order, int64_t bound) {
    const int64_t count = keys.shape[0];
    const auto bits =
        static_cast<int>(std::bit_width(static_cast<std::uint64_t>(larger<int64_t>(bound - 1, 0))));
    if (count < 2 || bits == 0) return;
    auto new_keys = new_array<B, Index>(count);
    auto new_order = new_array<B, Index>(count);
    if constexpr (requires { engine<B>::sort_by_key(keys, order, new_keys, new_order, bits); }) {
        engine<B>::sort_by_key(keys, order, new_keys, new_order, bits);
    } else {
        using pass = sort_by_digit<Index>;
        const int64_t shares = shares_of<B, pass>(count);
        const auto starts = new_counts<B>(shares << pass::bits);
        for (int64_t shift = 0; shift < bits; shift += pass::bits) {
            run_routine<B, pass>(count, keys, order, shift, shares, starts, 0, new_keys, new_order);
            accumulate<B>(starts);
            run_routine<B, pass>(count, keys, order, shift, shares, starts, 1, new_keys, new_order);
            std::swap(keys, new_keys);
            std::swap(order, new_order);
        }
    }
}

/// Items in the order of their keys.
template <class Index>
struct sorted_keys {
    device_array<Index> keys;
    device_array<Index> order;
};

template <class B, class Index>
sorted_keys<Index> sorted(const device_array<Index>& given, int64_t bound) {
    sorted_keys<Index> result{new_array<B, Index>(given.shape[0]), new_array<B, Index>(given.shape[0])};
    run_routine<B, start_sorting<Index>>(given.shape[0], given, result.keys, result.order);
    sort_by_key<B>(result.keys, result.order, bound);
    return result;
}

/// CSR that may hold duplicates, and each entry's position in the input.
template <class Index>
struct sorted_entries {
    device_array<Index> offsets;
    device_array<Index> columns;
    device_array<Index> order;
};

/// Duplicates keep their order. If `columns_rise`, the entries are already sorted by column.
template <class B, class Index>
sorted_entries<Index> sort_entries(const shape_of_rank<2>& shape, const device_array<Index>& row_ids,
                                   const device_array<Index>& columns, bool columns_rise) {
    if constexpr (requires { engine<B>::sort_entries(shape[0], row_ids, columns, columns_rise); }) {
        return engine<B>::sort_entries(shape[0], row_ids, columns, columns_rise);
    } else {
        sorted_keys<Index> by = sorted<B>(columns_rise ? row_ids : columns, shape[columns_rise ? 0 : 1]);
        if (!columns_rise) {
            by.keys = gathered_from<B>(row_ids, by.order);
            sort_by_key<B>(by.keys, by.order, shape[0]);
        }
        return {offsets_from<B>(by.keys, shape[0]), gathered_from<B>(columns, by.order), by.order};
    }
}

template <class B, class Index>
derived_pattern<Index> transpose_pattern(const csr_pattern<Index>& given) {
    const shape_of_rank<2> shape{given.cols, given.rows};
    const auto row_ids = entry_rows_of<B>(given);
    if (rows_dwarf_entries(given.cols, given.entries)) {
        const sorted_keys<Index> by = sorted<B>(given.columns, given.cols);
        return {make_hypersparse(shape, by.keys, gathered_from<B>(row_ids, by.order)), by.order};
    }
    const auto entries = sort_entries<B>(shape, given.columns, row_ids, true);
    return {measured_pattern<B>(shape, entries.offsets, entries.columns), entries.order};
}

/// The transpose, cached with the pattern. The transpose of a pattern with offsets records its origin, for
/// the transposed SpMV.
template <class B, class Index>
const derived_pattern<Index>& cached_transpose(const csr_pattern<Index>& given) {
    return given.transposed([&] {
        derived_pattern<Index> made = transpose_pattern<B>(given);
        if (!given.is_hypersparse())
            made.pattern = with_origin<Index>(*made.pattern, {{given.offsets, given.columns, made.sources}});
        return made;
    });
}

}  // namespace weft::detail
