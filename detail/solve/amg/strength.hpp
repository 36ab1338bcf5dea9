#pragma once

#include <weft/detail/solve/amg/hubs.hpp>
#include <weft/detail/solve/pivots.hpp>

#include <limits>

// The passes over a level's matrix that find the smoother's weights and the graph of strong connections.

namespace weft::detail::multigrid {

// clang-format off
/// A row whose diagonal is within its `noise` is null: it stands for a whole component of a singular matrix,
/// and gets 0. A `scale` is one over the diagonal's square root. If `roundoff` is not 0, this is the finest
/// level, whose noise is found here.
template <class Index, class T>
struct take_diagonal : entry_routine {
    WEFT_ROUTINE(amg_take_diagonal,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(T) values, int64_t parts,
                         T roundoff, WEFT_OUT(T) noise, WEFT_OUT(T) diagonals, WEFT_OUT(T) scales,
                         WEFT_OUT(int) has_null) {
        for (int64_t row = own.first; row < own.last; ++row) {
            const WEFT_COMPLEX(T) diagonal = element_at(offsets, columns, values, parts, row, row);
            const T size = magnitude(diagonal);
            if (roundoff != 0) noise[row] = roundoff * size;
            const bool is_null = roundoff != 0 ? size == 0 : size <= noise[row];
            if (is_null) *has_null = 1;
            set_value(diagonals, parts, row, is_null ? number_of((T)0, (T)0) : diagonal);
            scales[row] = is_null ? 0 : 1 / sqrt(size);
        }
    })
};

/// Finds each row's sum of magnitudes over its diagonal, and its strongest coupling: as it is, and scaled on both
/// sides. A null or very dominant row needs no coarse level, and has 0 as its `strongest`. A hub's is so small
/// that any row may link to it.
template <class Index, class T>
struct measure_rows : entry_routine {
    WEFT_ROUTINE(amg_measure_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(T) values, int64_t parts,
                         WEFT_IN(T) diagonals, WEFT_IN(T) scales, int64_t longest, WEFT_IN(T) hub_sums,
                         WEFT_OUT(T) row_sums, WEFT_OUT(T) strongest, WEFT_OUT(T) strongest_scaled) {
        for (int64_t row = own.first; row < own.last; ++row) {
            const WEFT_COMPLEX(T) diagonal = value_at(diagonals, parts, row);
            const bool is_hub = offsets[row + 1] - offsets[row] > longest;
            T others = is_hub ? hub_sums[row] - magnitude(diagonal) : 0;
            T most = is_hub ? others * (T)1e-9F : 0;
            T most_scaled = 0;
            for (int64_t entry = offsets[row], end = is_hub ? 0 : offsets[row + 1]; entry < end; ++entry) {
                const int64_t column = columns[entry];
                if (column == row) continue;
                const WEFT_COMPLEX(T) pull = pull_of(value_at(values, parts, entry), diagonal);
                const T coupling = coupling_of(pull);
                others += magnitude(pull);
                most = coupling > most ? coupling : most;
                most_scaled = coupling * scales[column] > most_scaled ? coupling * scales[column] : most_scaled;
            }
            const T relative = others * scales[row] * scales[row];
            row_sums[row] = 1 + relative;
            strongest[row] = relative > (T)0.21F ? most : 0;
            strongest_scaled[row] = most_scaled * scales[row];
        }
    })
};

/// For any positive v, the diagonal matrix M = (|A| v) / v bounds a Hermitian A, so the eigenvalues of A / M
/// are at most 1. The weights are 1 / M. With v = 1 that is l1-Jacobi; the `row_sums` are one step of the power
/// method further, which matters where unknowns have different units.
///
/// An entry is a link if it is strong for both of its ends, by both measures. The plain one keeps aggregates from
/// crossing a jump in the coefficients, and the scaled one from joining two hubs. A row without such an entry
/// links to its strongest neighbour, and is the last to become a root. A row without links has priority 0.
template <class Index, class T>
struct find_links : entry_routine {
    WEFT_ROUTINE(amg_find_links,
    WEFT_SHARED int scrambled(int64_t row) {
        uint64_t bits = ((uint64_t)row + 1) * 0x9E3779B97F4A7C15UL;
        bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15UL;
        return (int)((bits ^ bits >> 29) * 0x9E3779B97F4A7C15UL >> 36);
    }

    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(T) values, int64_t parts,
                         WEFT_IN(T) diagonals, WEFT_IN(T) scales, WEFT_IN(T) row_sums, WEFT_IN(T) strongest,
                         WEFT_IN(T) strongest_scaled, int64_t longest, WEFT_IN(T) hub_sums, WEFT_OUT(T) weights,
                         WEFT_OUT(byte_mark) links, WEFT_OUT(int) priorities) {
        for (int64_t row = own.first; row < own.last; ++row) {
            const WEFT_COMPLEX(T) diagonal = value_at(diagonals, parts, row);
            const T scale = scales[row];
            const T most = strongest[row];
            const T most_scaled = strongest_scaled[row];
            const bool is_hub = offsets[row + 1] - offsets[row] > longest;
            T bound = is_hub ? hub_sums[row] * scale * scale : 0;
            T best = 0;
            int64_t best_entry = -1;
            bool has_link = false;
            for (int64_t entry = offsets[row], end = is_hub ? 0 : offsets[row + 1]; entry < end; ++entry) {
                const int64_t column = columns[entry];
                const WEFT_COMPLEX(T) pull = pull_of(value_at(values, parts, entry), diagonal);
                const T coupling = coupling_of(pull);
                const T coupling_scaled = coupling * scales[column] * scale;
                const T theirs = strongest[column];
                bound += magnitude(pull) * scale * scale * row_sums[column];
                const bool may_link = column != row && most > 0 && theirs > 0 && is_strong(coupling, most);
                const bool is_link = may_link && is_strong(coupling, theirs) && is_strong(coupling_scaled, most_scaled) &&
                                     is_strong(coupling_scaled, strongest_scaled[column]);
                links[entry] = is_link;
                has_link = has_link || is_link;
                if (!may_link || !clearly_exceeds(coupling, best)) continue;
                best = coupling;
                best_entry = entry;
            }
            if (!has_link && best_entry >= 0) links[best_entry] = 1;
            set_value(weights, parts, row, scale == 0 ? diagonal : scaled(reciprocal_of(diagonal), row_sums[row] / bound));
            priorities[row] = is_hub && most > 0 ? root_priority : best_entry < 0 ? 0 : (has_link ? 2 : 1) << 28 | scrambled(row);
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
    const auto diagonals = as_parts(found.diagonals);
    const auto scales = new_array<B, real>(rows);
    const auto has_null = zero_array<B, int>(1);
    run_on_matrix<B, take_diagonal>(rows, a, scalar_argument<real>{is_finest ? roundoff_of<real> : 0},
                                    found.noise, diagonals, scales, has_null);
    if (is_finest && read_back<B>(has_null)[0] != 0)
        refuse_pivot("amg", first_row_with<B>(found.diagonals, {}));

    const auto row_sums = new_array<B, real>(rows);
    const auto strongest_scaled = new_array<B, real>(rows);
    const int64_t longest = longest_walked_row(*a.pattern);
    const auto hub_sums = [&](const device_array<real>& x) {
        return a.pattern->longest_row > longest ? absolute_product<B>(a, x) : device_array<real>{};
    };
    run_on_matrix<B, measure_rows>(rows, a, diagonals, scales, longest, hub_sums({}), row_sums,
                                   found.strongest, strongest_scaled);
    run_on_matrix<B, find_links>(rows, a, diagonals, scales, row_sums, found.strongest, strongest_scaled,
                                 longest, hub_sums(row_sums), as_parts(found.weights), found.links,
                                 found.priorities);
    return found;
}

}  // namespace weft::detail::multigrid
