#pragma once

#include <weft/detail/solve/amg/strength.hpp>

#include <algorithm>

// Where convection dominates, a smoothed prolongator gives coarse matrices on which Jacobi diverges. So a row
// is smoothed less the more it differs from its column.

namespace weft::detail::multigrid {

// clang-format off
/// For each `every`-th row, that difference over the diagonal. It is 0 in a Hermitian or a complex symmetric
/// matrix. Rows that get no coarse level, as the identity's, do not count.
template <class Index, class T>
struct measure_skew : entry_routine {
    WEFT_ROUTINE(amg_measure_skew,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(T) values, int64_t parts,
                         WEFT_IN(T) diagonals, WEFT_IN(T) strongest, int64_t longest, int64_t every, WEFT_OUT(T) skews) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t row = i * every;
            const bool counts = strongest[row] != 0 && offsets[row + 1] - offsets[row] <= longest;
            T total = 0;
            for (int64_t entry = offsets[row], end = counts ? offsets[row + 1] : 0; entry < end; ++entry) {
                if (strongest[columns[entry]] == 0) continue;
                const WEFT_COMPLEX(T) value = value_at(values, parts, entry);
                const WEFT_COMPLEX(T) mirrored = element_at(offsets, columns, values, parts, columns[entry], row);
                total += fabs(value.x - mirrored.x) + fabs(fabs(value.y) - fabs(mirrored.y));
            }
            skews[i] = counts ? total / magnitude(value_at(diagonals, parts, row)) : 0;
        }
    })
};
// clang-format on

template <class B, class T, class Index>
device_array<real_part<T>> skews_of(const stored_matrix<T, Index>& a, const strength<T>& found,
                                    int64_t every = 1) {
    const auto skews = new_array<B, real_part<T>>(divide_up(a.pattern->rows, every));
    run_on_matrix<B, measure_skew>(skews.shape[0], a, as_parts(found.diagonals), found.strongest,
                                   longest_walked_row(*a.pattern), every, skews);
    return skews;
}

/// Judged on a sample, which spares a symmetric matrix a pass on each level. Skew grows from level to level,
/// so little more than rounding counts.
template <class B, class T, class Index>
bool looks_skewed(const stored_matrix<T, Index>& a, const strength<T>& found) {
    constexpr int64_t sampled_rows = 4096;
    const auto sample = read_back<B>(skews_of<B>(a, found, a.pattern->rows / sampled_rows | 1));
    return std::any_of(sample.begin(), sample.end(), [](double skew) { return skew > 1e-4; });
}

}  // namespace weft::detail::multigrid
