#pragma once

#include <weft/detail/solve/amg/entries.hpp>

#include <algorithm>
#include <limits>

// Two passes over a level's matrix, which find the smoother's weights and the graph of strong connections.

namespace weft::detail::multigrid {

// clang-format off
/// A row whose diagonal is within its `noise` is null: it stands for a whole component of a singular matrix.
/// Its diagonal is given as 0. A null or very dominant row needs no coarse level, and has 0 as its `strongest`
/// coupling. If `roundoff` is not 0, this is the finest level, whose noise is found here.
template <class Index, class T>
struct measure_rows : entry_routine {
    WEFT_ROUTINE(amg_measure_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(T) values, int64_t parts,
                         T roundoff, WEFT_OUT(T) noise, WEFT_OUT(T) diagonals, WEFT_OUT(T) row_sums,
                         WEFT_OUT(T) strongest, WEFT_OUT(int) has_zero) {
        for (int64_t row = own.first; row < own.last; ++row) {
            const int64_t end = offsets[row + 1];
            const int64_t middle = first_from(columns, offsets[row], end, row);
            const bool is_stored = middle < end && columns[middle] == row;
            const WEFT_COMPLEX(T) diagonal = is_stored ? value_at(values, parts, middle) : number_of((T)0, (T)0);
            const T size = magnitude(diagonal);
            T others = 0;
            T most = 0;
            for (int64_t entry = offsets[row]; entry < end; ++entry) {
                if (entry == middle) continue;
                const WEFT_COMPLEX(T) pull = pull_of(value_at(values, parts, entry), diagonal);
                const T coupling = coupling_of(pull);
                others += magnitude(pull);
                most = coupling > most ? coupling : most;
            }
            if (roundoff != 0) noise[row] = roundoff * size;
            if (size == 0) *has_zero = 1;
            const bool is_null = roundoff != 0 ? size == 0 : size <= noise[row];
            set_value(diagonals, parts, row, is_null ? number_of((T)0, (T)0) : diagonal);
            row_sums[row] = is_null ? 1 : 1 + others / size;
            strongest[row] = !is_null && others > (T)0.21F * size ? most : 0;
        }
    })
};

/// For any positive v, the diagonal matrix M = (|A| v) / v bounds a Hermitian A, so the eigenvalues of A / M
/// are at most 1. The weights are 1 / M. With v = 1 that is l1-Jacobi; the relative `row_sums` are one step of
/// the power method further, which matters where unknowns have different units.
///
/// An entry is a link if it is strong for both of its ends, or is its row's strongest. A row's priority to be
/// the root of an aggregate is 0 without links. Hubs come first, and rows that none may link to come last.
template <class Index, class T>
struct find_links : entry_routine {
    WEFT_ROUTINE(amg_find_links,
    WEFT_SHARED int scrambled(int64_t row) {
        uint64_t bits = ((uint64_t)row + 1) * 0x9E3779B97F4A7C15UL;
        bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15UL;
        return (int)((bits ^ bits >> 29) * 0x9E3779B97F4A7C15UL >> 40);
    }

    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(T) values, int64_t parts,
                         WEFT_IN(T) diagonals, WEFT_IN(T) row_sums, WEFT_IN(T) strongest, WEFT_OUT(T) weights,
                         WEFT_OUT(byte_mark) links, WEFT_OUT(int) priorities) {
        for (int64_t row = own.first; row < own.last; ++row) {
            const WEFT_COMPLEX(T) diagonal = value_at(diagonals, parts, row);
            const T size = magnitude(diagonal);
            const T inverse = size == 0 ? 0 : 1 / size;
            const T most = strongest[row];
            T bound = 0;
            int64_t count = 0;
            int rank = 1;
            for (int64_t entry = offsets[row], end = offsets[row + 1]; entry < end; ++entry) {
                const int64_t column = columns[entry];
                const WEFT_COMPLEX(T) pull = pull_of(value_at(values, parts, entry), diagonal);
                const T coupling = coupling_of(pull);
                const T theirs = strongest[column];
                bound += magnitude(pull) * inverse * row_sums[column];
                const bool may_link = column != row && most > 0 && theirs > 0 && is_strong(coupling, most);
                const bool is_mutual = may_link && is_strong(coupling, theirs);
                const bool is_link = is_mutual || (may_link && !clearly_exceeds(most, coupling));
                links[entry] = is_link;
                count += is_link;
                rank = is_mutual ? 2 : rank;
            }
            set_value(weights, parts, row, size == 0 ? diagonal : scaled(reciprocal_of(diagonal), row_sums[row] / bound));
            priorities[row] = count == 0 ? 0 : (rank + exponent_from(count / 64 + 1)) << 24 | scrambled(row);
        }
    })
};
// clang-format on

/// How far rounding may have moved a diagonal, as a share of the finest level's diagonals that went into it.
/// Single precision has no room for a wide margin.
template <class Real>
inline constexpr Real roundoff_of = (sizeof(Real) == 4 ? 4 : 128) * std::numeric_limits<Real>::epsilon();

template <class T>
struct strength {
    device_array<real_part<T>> noise;
    device_array<T> diagonals;
    device_array<real_part<T>> strongest;
    device_array<T> weights;
    device_array<bool> links;
    device_array<int> priorities;
};

template <class B, class T>
[[noreturn]] void refuse_zero_diagonal(const device_array<T>& diagonals) {
    const std::vector<T> found = read_back<B>(diagonals);
    throw error(text("amg: the diagonal entry of row ", std::find(found.begin(), found.end(), T{}) - found.begin(),
                     " is zero or missing"));
}

/// `noise` is empty on the finest level.
template <class B, class T, class Index>
strength<T> strength_of(const stored_matrix<T, Index>& a, const device_array<real_part<T>>& noise) {
    using real = real_part<T>;
    const int64_t rows = a.pattern->rows;
    const bool is_finest = noise.shape[0] == 0;
    const strength<T> found{is_finest ? new_array<B, real>(rows) : noise,
                            new_array<B, T>(rows),
                            new_array<B, real>(rows),
                            new_array<B, T>(rows),
                            new_array<B, bool>(a.pattern->entries),
                            new_array<B, int>(rows)};
    const auto row_sums = new_array<B, real>(rows);
    const auto has_zero = zero_array<B, int>(1);
    run_on_matrix<B, measure_rows>(rows, a, scalar_argument<real>{is_finest ? roundoff_of<real> : 0},
                                   found.noise, as_reals(found.diagonals), row_sums, found.strongest, has_zero);
    if (is_finest && read_back<B>(has_zero)[0] != 0) refuse_zero_diagonal<B>(found.diagonals);
    run_on_matrix<B, find_links>(rows, a, as_reals(found.diagonals), row_sums, found.strongest,
                                 as_reals(found.weights), found.links, found.priorities);
    return found;
}

}  // namespace weft::detail::multigrid
