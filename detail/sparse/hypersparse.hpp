#pragma once

#include <weft/detail/sparse/sort.hpp>

#include <optional>

// A hypersparse pattern stores a row index for each entry, but routines need CSR offsets. So the rows in use
// are renumbered compactly and given offsets, much as in DCSR.

namespace weft::detail {

// clang-format off
template <class Index>
struct start_used_rows : routine {
    WEFT_ROUTINE(start_used_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) used, int64_t count, WEFT_IN(Index) entry_rows, int64_t entries,
                         WEFT_OUT(Index) offsets) {
        int64_t place = own.first < count ? first_from(entry_rows, 0, entries, used[own.first]) : entries;
        for (int64_t i = own.first; i < own.last; ++i) {
            place = i < count ? next_from(entry_rows, place, entries, used[i]) : entries;
            offsets[i] = (Index)place;
        }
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

/// The sorted list of rows in use. Duplicates stay in it: such a row is numbered by its last position, and
/// the other positions become empty rows.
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

    /// A hypersparse pattern as CSR, over the renumbered rows.
    [[nodiscard]] shared_pattern<Index> squeezed(const csr_pattern<Index>& given) const {
        if (given.entries == 0) return empty_pattern<B, Index>({count(), given.cols});
        const auto offsets = new_array<B, Index>(count() + 1);
        run_routine<B, start_used_rows<Index>>(count() + 1, used_, count(), given.entry_rows, given.entries,
                                               offsets);
        return measured_pattern<B>({count(), given.cols}, offsets, given.columns);
    }

    /// The inverse of `squeezed`.
    [[nodiscard]] shared_pattern<Index> spread(const csr_pattern<Index>& given) const {
        return pattern_of_entries<B>({rows_, given.cols}, gathered_from<B>(used_, entry_rows_of<B>(given)),
                                     given.columns);
    }

private:
    int64_t rows_;
    device_array<Index> used_{};
};

/// Two patterns with equally many rows, as CSR. If both are hypersparse, they share one renumbering of rows.
template <class B, class Index>
class common_rows {
public:
    shared_pattern<Index> first;
    shared_pattern<Index> second;

    common_rows(const csr_pattern<Index>& a, const csr_pattern<Index>& b) {
        if (a.is_hypersparse() && b.is_hypersparse())
            used_.emplace(a.rows, a.entry_rows, &a == &b ? device_array<Index>{} : b.entry_rows);
        first = used_ ? used_->squeezed(a) : with_offsets<B>(a);
        second = &a == &b ? first : used_ ? used_->squeezed(b) : with_offsets<B>(b);
    }

    /// Undoes the renumbering, for a pattern that was made from the two.
    [[nodiscard]] shared_pattern<Index> restored(const shared_pattern<Index>& made) const {
        return used_ ? used_->spread(*made) : made;
    }

private:
    std::optional<used_rows<B, Index>> used_;
};

/// Two CSR factors with the same product as `a`, which is CSR already, and `b`. If offsets for all of b's
/// rows would dwarf the entries, the inner dimension is renumbered.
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
