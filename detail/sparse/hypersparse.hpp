#pragma once

#include <weft/detail/sparse/sort.hpp>

#include <optional>

// Routines need offsets. Hypersparse patterns get them for just the rows in use, numbered anew.

namespace weft::detail {

// clang-format off
template <class Index>
struct start_used_rows : routine {
    WEFT_ROUTINE(start_used_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) used, int64_t count, WEFT_IN(Index) entry_rows, int64_t entries,
                         WEFT_OUT(Index) offsets) {
        for (int64_t i = own.first; i < own.last; ++i)
            offsets[i] = (Index)(i < count ? first_from(entry_rows, 0, entries, used[i]) : entries);
    })
};

template <class Index>
struct number_used_rows : routine {
    WEFT_ROUTINE(number_used_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) used, int64_t count, WEFT_IN(Index) ids, WEFT_OUT(Index) numbers) {
        for (int64_t i = own.first; i < own.last; ++i)
            numbers[i] = (Index)(first_from(used, 0, count, (int64_t)ids[i] + 1) - 1);
    })
};
// clang-format on

/// Some of a great many rows, in order. A row that is named several times takes the last of its places, and
/// leaves the others empty.
template <class B, class Index>
class used_rows {
public:
    used_rows(int64_t rows, const device_array<Index>& ids, const device_array<Index>& more_ids = {})
        : rows_(rows) {
        const auto both = new_array<B, Index>(ids.shape[0] + more_ids.shape[0]);
        device_array<Index> rest = both;
        rest.op.address.offset = ids.shape[0];
        run_routine<B, copy_array<std::int32_t, Index>>(ids.shape[0], ids, both);
        run_routine<B, copy_array<std::int32_t, Index>>(more_ids.shape[0], more_ids, rest);
        used_ = sorted<B>(both, rows).keys;
    }

    [[nodiscard]] int64_t count() const { return used_.shape[0]; }

    /// The new number of each of these rows.
    [[nodiscard]] device_array<Index> numbers_of(const device_array<Index>& ids) const {
        const auto numbers = new_array<B, Index>(ids.shape[0]);
        run_routine<B, number_used_rows<Index>>(ids.shape[0], used_, count(), ids, numbers);
        return numbers;
    }

    /// The same entries as a hypersparse pattern's, in a row for each that is used.
    [[nodiscard]] shared_pattern<Index> squeezed(const csr_pattern<Index>& given) const {
        if (given.entries == 0) return empty_pattern<B, Index>({count(), given.cols});
        const auto offsets = new_array<B, Index>(count() + 1);
        run_routine<B, start_used_rows<Index>>(count() + 1, used_, count(), given.entry_rows, given.entries,
                                               offsets);
        return measured_pattern<B>({count(), given.cols}, offsets, given.columns);
    }

    /// The reverse.
    [[nodiscard]] shared_pattern<Index> spread(const csr_pattern<Index>& given) const {
        return pattern_of_entries<B>({rows_, given.cols}, gathered_from<B>(used_, entry_rows_of<B>(given)),
                                     given.columns);
    }

private:
    int64_t rows_;
    device_array<Index> used_{};
};

/// Two patterns with equally many rows, given offsets for the same ones.
template <class B, class Index>
class common_rows {
public:
    shared_pattern<Index> first;
    shared_pattern<Index> second;

    common_rows(const csr_pattern<Index>& a, const csr_pattern<Index>& b) {
        if (a.is_hypersparse() && b.is_hypersparse()) used_.emplace(a.rows, a.entry_rows, b.entry_rows);
        first = used_ ? used_->squeezed(a) : with_offsets<B>(a);
        second = used_ ? used_->squeezed(b) : with_offsets<B>(b);
    }

    /// A pattern that was made from the two, in the rows that they were given in.
    [[nodiscard]] shared_pattern<Index> restored(const shared_pattern<Index>& made) const {
        return used_ ? used_->spread(*made) : made;
    }

private:
    std::optional<used_rows<B, Index>> used_;
};

/// Two factors with the same product, which both have offsets. `a` already has them.
template <class B, class Index>
std::pair<shared_pattern<Index>, shared_pattern<Index>> compressed_factors(const csr_pattern<Index>& a,
                                                                           const csr_pattern<Index>& b) {
    if (!b.is_hypersparse() || !rows_dwarf_entries(b.rows, a.entries + b.entries))
        return {a.shared_from_this(), with_offsets<B>(b)};
    const used_rows<B, Index> inner(b.rows, a.columns, b.entry_rows);
    return {make_pattern({a.rows, inner.count()}, a.longest_row, a.offsets, inner.numbers_of(a.columns)),
            inner.squeezed(b)};
}

}  // namespace weft::detail
