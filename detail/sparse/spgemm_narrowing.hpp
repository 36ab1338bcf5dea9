#pragma once

#include <weft/detail/sparse/spgemm_symbolic.hpp>

#include <optional>

// Narrowing a product to what it touches. Where one factor has few entries, the other is replaced with the
// rows or columns that meet them, and the inner dimension is numbered by those entries. The large factor's
// values are then computed only there.

namespace weft::detail {

// clang-format off
template <class Index>
struct number_items : routine {
    WEFT_ROUTINE(number_items,
    WEFT_SHARED void run(share own, WEFT_OUT(Index) numbers) {
        for (int64_t i = own.first; i < own.last; ++i) numbers[i] = (Index)i;
    })
};
// clang-format on

template <class B, class Index>
device_array<Index> numbers_below(int64_t count) {
    const auto numbers = new_array<B, Index>(count);
    run_routine<B, number_items<Index>>(count, numbers);
    return numbers;
}

enum class factor_side { left, right };

/// Two factors with the same product as the given ones.
template <class Index>
struct narrowed_factors {
    shared_pattern<Index> left;
    shared_pattern<Index> right;
    factor_side narrowed;         ///< the other has the entries that it had, in their order
    device_array<Index> sources;  ///< of the narrowed factor's entries
    device_array<Index> inner;    ///< what each new inner index was
};

/// The rows of `given` with these ids, unless they are much of it.
template <class B, class Index>
std::optional<derived_pattern<Index>> small_selection(const csr_pattern<Index>& given,
                                                      const device_array<Index>& ids) {
    const auto selected = shifted_rows<B>(given, ids, given.entries / least_narrowing);
    if (!selected) return std::nullopt;
    return packed_rows<B>(*selected, {"matmul", 0});
}

template <class B, class Index>
std::optional<narrowed_factors<Index>> narrow_right_factor(const csr_pattern<Index>& a,
                                                           const csr_pattern<Index>& b) {
    if (b.entries < least_large_factor || !is_thin(a, b)) return std::nullopt;
    const auto rows = small_selection<B>(b, a.columns);
    if (!rows) return std::nullopt;
    const shape_of_rank<2> shape{a.rows, a.entries};
    const auto numbers = numbers_below<B, Index>(a.entries);
    return narrowed_factors<Index>{a.is_hypersparse()
                                       ? make_hypersparse(shape, a.entry_rows, numbers)
                                       : make_pattern(shape, a.longest_row, a.offsets, numbers),
                                   rows->pattern, factor_side::right, rows->sources, a.columns};
}

/// For a right factor of a few columns. It caches a's transpose, in which it finds the columns.
template <class B, class Index>
std::optional<narrowed_factors<Index>> narrow_left_factor(const csr_pattern<Index>& a,
                                                          const csr_pattern<Index>& b) {
    if (a.entries < least_large_factor || b.cols > most_thin_rows || b.entries > b.rows / least_narrowing)
        return std::nullopt;
    const derived_pattern<Index>& by_columns = cached_transpose<B>(a);
    const auto inner = entry_rows_of<B>(b);
    const auto columns = small_selection<B>(*by_columns.pattern, inner);
    if (!columns) return std::nullopt;
    const derived_pattern<Index> rows = transpose_pattern<B>(*columns->pattern);
    return narrowed_factors<Index>{
        rows.pattern, make_pattern({b.entries, b.cols}, 1, numbers_below<B, Index>(b.entries + 1), b.columns),
        factor_side::left,
        gathered_from<B>(by_columns.sources, gathered_from<B>(columns->sources, rows.sources)), inner};
}

/// Where the narrowed factor's entries are in the whole, which has this shape. They may repeat, in any order,
/// so the result serves only to read a dense operand there.
template <class B, class Index>
shared_pattern<Index> places_in_whole(const narrowed_factors<Index>& factors, const shape_of_rank<2>& shape) {
    if (factors.narrowed == factor_side::left) {
        return make_hypersparse(shape, entry_rows_of<B>(*factors.left),
                                gathered_from<B>(factors.inner, factors.left->columns));
    }
    return make_hypersparse(shape, gathered_from<B>(factors.inner, entry_rows_of<B>(*factors.right)),
                            factors.right->columns);
}

/// The pattern at which to compute a masked product: the mask, or the product's own if that is far smaller.
template <class B, class Index>
shared_pattern<Index> narrow_mask(const csr_pattern<Index>& mask, const csr_pattern<Index>& a,
                                  const csr_pattern<Index>& b) {
    const int64_t most_terms = mask.entries / least_narrowing;
    const bool has_few_terms =
        mask.entries >= least_large_factor &&
        (a.entries <= most_terms / larger<int64_t>(b.longest_row, 1) ||
         (is_thin(a, b) && accumulate_and_count<B>(term_counts<B>(a, b)) <= most_terms));
    return has_few_terms ? spgemm_symbolic<B>(a, b, {"matmul", 0}) : mask.shared_from_this();
}

}  // namespace weft::detail
