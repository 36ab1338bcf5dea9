#pragma once

#include <weft/detail/solve/amg/entries.hpp>

// The set-up gives each row to one thread, which a hub would hold up. So a hub's row is never walked: it is
// the root of an aggregate from the start, and the only sums that it needs are taken here, in pieces.

namespace weft::detail::multigrid {

/// A longer row is a hub's. At most an eighth of the rows can be.
inline int64_t longest_walked_row(const pattern_facts& matrix) {
    return larger<int64_t>(1024, 8 * divide_up(matrix.entries, matrix.rows));
}

// clang-format off
/// |A| x, where x is all ones unless it `is_given`. A first launch may add up each `piece` of the entries, and
/// a row then takes the totals of those that lie within it.
template <class Index, class T>
struct add_magnitudes : entry_routine {
    WEFT_ROUTINE(amg_add_magnitudes,
    enum { piece = 256 };

    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(T) values, int64_t parts,
                         int64_t is_given, WEFT_IN(T) x, int64_t adds_pieces, int64_t has_pieces, WEFT_IN(T) pieces,
                         WEFT_OUT(T) totals) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t end = adds_pieces ? (i + 1) * piece : offsets[i + 1];
            T total = 0;
            for (int64_t entry = adds_pieces ? i * piece : offsets[i]; entry < end;) {
                if (has_pieces && entry % piece == 0 && entry + piece <= end) {
                    total += pieces[entry / piece];
                    entry += piece;
                } else {
                    total += magnitude(value_at(values, parts, entry)) * (is_given ? x[columns[entry]] : 1);
                    ++entry;
                }
            }
            totals[i] = total;
        }
    })
};
// clang-format on

/// |A| x. An empty x stands for all ones.
template <class B, class T, class Index>
device_array<real_part<T>> absolute_product(const stored_matrix<T, Index>& a,
                                            const device_array<real_part<T>>& x) {
    using real = real_part<T>;
    constexpr int64_t piece = add_magnitudes<Index, real>::piece;
    const bool has_pieces = a.pattern->longest_row > 4 * piece;
    const auto pieces = new_array<B, real>(has_pieces ? a.pattern->entries / piece : 0);
    const auto totals = new_array<B, real>(a.pattern->rows);
    run_on_matrix<B, add_magnitudes>(pieces.shape[0], a, x.shape[0] > 0, x, true, false, pieces, pieces);
    run_on_matrix<B, add_magnitudes>(totals.shape[0], a, x.shape[0] > 0, x, false, has_pieces, pieces,
                                     totals);
    return totals;
}

}  // namespace weft::detail::multigrid
