#pragma once

#include <weft/detail/sparse/add_repeats.hpp>
#include <weft/detail/sparse/adopt.hpp>
#include <weft/detail/sparse/filter.hpp>
#include <weft/detail/sparse/hypersparse.hpp>
#include <weft/detail/sparse/listed_over.hpp>

// From a user's parts to a canonical matrix. The parts are never written to.

namespace weft::detail {

template <class T, class Index>
struct stored_matrix {
    shared_pattern<Index> pattern;
    device_array<T> values;
};

/// Builds matrices of T, whose repeats are summed in `Semiring`.
template <class B, class T, class Index, class Semiring>
class assembler {
public:
    using matrix = stored_matrix<T, Index>;

    /// `shape` has the compressed axis first.
    [[gnu::noinline]] assembler(const format_words& words, const shape_of_rank<2>& shape, int64_t base)
        : words_(words), shape_(shape), base_(base) {
        require_valid_shape(words.format, shape);
        require_index_room<Index>(words.format, words.outer, shape[0]);
        require_index_room<Index>(words.format, words.inner, shape[1]);
    }

    [[nodiscard, gnu::noinline]] matrix compressed(const given_indices& offsets, const given_indices& ids,
                                                   const device_array<T>& values) const;

    /// The pattern may be hypersparse.
    [[nodiscard, gnu::noinline]] matrix from_entries(const given_indices& row_ids, const given_indices& ids,
                                                     const device_array<T>& values) const;

    /// The same for entries that are known to lie within the shape. The matrix may keep their arrays.
    [[nodiscard, gnu::noinline]] matrix from_own_entries(const device_array<Index>& row_ids,
                                                         const device_array<Index>& columns,
                                                         const device_array<T>& values, bool rows_fall) const;

    /// Indices that count from 1 are copied, since every kernel and accessor counts from 0.
    [[nodiscard, gnu::noinline]] matrix borrowed(const device_array<Index>& offsets,
                                                 const device_array<Index>& ids,
                                                 const device_array<T>& values, bool checks) const;

private:
    void check_count(const given_indices& ids, const device_array<T>& values) const {
        check_lengths(words_, words_.ids, length_of(ids), values.shape[0]);
        require_index_room<Index>(words_.format, "entries", values.shape[0]);
    }

    void check_sizes(const given_indices& offsets, const given_indices& ids,
                     const device_array<T>& values) const {
        check_count(ids, values);
        check_offset_count(words_, length_of(offsets), shape_[0]);
    }

    /// The rows do not fall. Null unless the columns rise in each.
    [[nodiscard]] shared_pattern<Index> pattern_if_sorted(const device_array<Index>& row_ids,
                                                          const device_array<Index>& columns) const {
        const auto starts = offsets_from<B>(row_ids, shape_[0]);
        return find_disorder<B>(starts, columns) ? shared_pattern<Index>{}
                                                 : measured_pattern<B>(shape_, starts, columns);
    }

    [[nodiscard]] matrix sorted_from(const device_array<Index>& row_ids, const device_array<Index>& ids,
                                     const device_array<T>& given) const {
        const auto [offsets, columns, order] = sort_entries<B>(shape_, row_ids, ids, false);
        matrix with_repeats{measured_pattern<B>(shape_, offsets, columns), gathered_from<B>(given, order)};
        const auto firsts = find_disorder<B>(offsets, columns);
        if (!firsts) return with_repeats;

        const derived_pattern<Index> runs = filter_pattern<B>(*with_repeats.pattern, *firsts);
        const auto sums = sums_of_runs<B, Semiring>(values_as<as_computed<T>>(with_repeats.values),
                                                    runs.sources, runs.pattern->entries);
        return {runs.pattern, values_as<T>(sums)};
    }

    template <class To, class From>
    static device_array<To> values_as(const device_array<From>& values) {
        if constexpr (std::same_as<To, From>) {
            return values;
        } else {
            return listed_over<B, To>(values.shape, borrow(values));
        }
    }

    format_words words_;
    shape_of_rank<2> shape_;
    int64_t base_;
};

// Outside the class, since `extern template` does not keep a compiler from instantiating inline members.

template <class B, class T, class Index, class Semiring>
auto assembler<B, T, Index, Semiring>::compressed(const given_indices& offsets, const given_indices& ids,
                                                  const device_array<T>& values) const -> matrix {
    check_sizes(offsets, ids, values);
    const auto rows = adopt_rows<B, Index>(words_, shape_, offsets, ids, base_, false);
    if (rows.columns_rise)
        return {make_pattern(shape_, rows.longest_row, rows.offsets, rows.columns), copy_of<B>(values)};
    return sorted_from(row_ids_from<B>(rows.offsets, values.shape[0]), rows.columns, values);
}

template <class B, class T, class Index, class Semiring>
auto assembler<B, T, Index, Semiring>::from_entries(const given_indices& row_ids, const given_indices& ids,
                                                    const device_array<T>& values) const -> matrix {
    const format_words row_words{words_.format, words_.inner, words_.outer, "row_ids"};
    check_lengths(words_, row_words.ids, length_of(row_ids), values.shape[0]);
    check_count(ids, values);
    const auto rows = adopt_ids<B, Index>(row_words, row_ids, shape_[0], base_, true);
    const auto columns = adopt_ids<B, Index>(words_, ids, shape_[1], base_, rows.falls).ids;
    if (rows_dwarf_entries(shape_[0], values.shape[0])) {
        const used_rows<B, Index> used(shape_[0], rows.ids);
        const matrix squeezed = assembler(words_, {used.count(), shape_[1]}, 0)
                                    .sorted_from(used.numbers_of(rows.ids), columns, values);
        return {used.spread(*squeezed.pattern), squeezed.values};
    }
    if (const auto pattern = rows.falls ? shared_pattern<Index>{} : pattern_if_sorted(rows.ids, columns))
        return {pattern, copy_of<B>(values)};
    return sorted_from(rows.ids, columns, values);
}

template <class B, class T, class Index, class Semiring>
auto assembler<B, T, Index, Semiring>::from_own_entries(const device_array<Index>& row_ids,
                                                        const device_array<Index>& columns,
                                                        const device_array<T>& values, bool rows_fall) const
    -> matrix {
    if (const auto pattern = rows_fall ? shared_pattern<Index>{} : pattern_if_sorted(row_ids, columns))
        return {pattern, values};
    return sorted_from(row_ids, columns, values);
}

template <class B, class T, class Index, class Semiring>
auto assembler<B, T, Index, Semiring>::borrowed(const device_array<Index>& offsets,
                                                const device_array<Index>& ids, const device_array<T>& values,
                                                bool checks) const -> matrix {
    check_sizes(offsets, ids, values);
    if (!checks && base_ == 0) return {make_pattern(shape_, shape_[1], offsets, ids, true), values};
    const auto rows = adopt_rows<B, Index>(words_, shape_, offsets, ids, base_, true);
    if (checks && !rows.columns_rise) check_order(words_, on_host<B>(offsets), on_host<B>(ids));
    return {make_pattern(shape_, rows.longest_row, rows.offsets, rows.columns, base_ == 0), values};
}

}  // namespace weft::detail
