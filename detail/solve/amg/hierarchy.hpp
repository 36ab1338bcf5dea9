#pragma once

#include <weft/detail/frontend/semirings.hpp>
#include <weft/detail/solve/amg/coarsest.hpp>
#include <weft/detail/solve/amg/transfer.hpp>
#include <weft/detail/sparse/spgemm_numeric.hpp>

#include <optional>
#include <vector>

// The levels of smoothed aggregation. Each matrix is the Galerkin product R A P of the one before.

namespace weft::detail::multigrid {

/// A level with so few rows is inverted.
inline constexpr int64_t most_inverted_rows = 100;

/// Of the prolongator's Jacobi step. The best is near 4/3 over the spectral radius, which is up to 2 on a mesh,
/// and less among aggregates.
inline constexpr double finest_damping = 0.7;
inline constexpr double coarse_damping = 0.8;

/// On a graph that expands, a smoothed prolongator fills the coarse matrix. It is given up where A P, or R A P,
/// would have more than so many times the entries of A.
inline constexpr double most_fill_of_half_product = 3;
inline constexpr double most_fill_of_product = 1.5;

/// Coarsening has stalled if it keeps more of the rows.
inline constexpr double most_rows_kept = 0.8;

/// The last level has no restriction. Its prolongator is its inverse, or nothing if it is too large: then its
/// rows are dominant, or would not coarsen, and it is only smoothed.
template <class T, class Index>
struct level_parts {
    stored_matrix<T, Index> matrix;
    device_array<T> weights;
    stored_matrix<T, Index> prolongator{};
    stored_matrix<T, Index> restriction{};
};

/// The product, unless it has more than `most` entries.
template <class B, class T, class Index>
std::optional<stored_matrix<T, Index>> product_within(const stored_matrix<T, Index>& a,
                                                      const stored_matrix<T, Index>& b, double most) {
    shared_pattern<Index> pattern;
    try {
        pattern = spgemm_symbolic<B>(*a.pattern, *b.pattern, {"amg", sizeof(T)});
    } catch (const format_error&) {
        return {};  // more than Index can count
    }
    if (static_cast<double>(pattern->entries) > most) return {};
    const auto values = new_array<B, T>(pattern->entries);
    spgemm_numeric<B, plus_times_semiring, T, Index>({*a.pattern, borrow(a.values)},
                                                     {*b.pattern, borrow(b.values)},
                                                     {*pattern, borrow(values)}, nullptr);
    return stored_matrix<T, Index>{pattern, values};
}

/// Gives the level its transfers, and returns the next matrix, unless that would pass the limits on fill.
/// Without damping it never does.
template <class B, class T, class Index>
std::optional<stored_matrix<T, Index>> coarsened(level_parts<T, Index>& level, const strength<T>& found,
                                                 const aggregates<T, Index>& groups, double damping,
                                                 int64_t finest_entries) {
    const auto entries = static_cast<double>(level.matrix.pattern->entries);
    level.prolongator = prolongator_of<B>(level.matrix, found, groups, static_cast<real_part<T>>(damping));
    const auto half = product_within<B>(level.matrix, level.prolongator, most_fill_of_half_product * entries);
    if (!half) return {};
    level.restriction = restriction_of<B>(level.prolongator);
    return product_within<B>(level.restriction, *half,
                             most_fill_of_product * smaller(entries, static_cast<double>(finest_entries)) +
                                 (damping == 0 ? entries : 0));
}

/// `finest` is square and not empty, and has offsets.
template <class B, class T, class Index>
std::vector<level_parts<T, Index>> hierarchy_of(const stored_matrix<T, Index>& finest) {
    std::vector<level_parts<T, Index>> levels;
    stored_matrix<T, Index> matrix = finest;
    device_array<real_part<T>> noise{};
    for (;;) {
        const strength<T> found = strength_of<B>(matrix, noise);
        level_parts<T, Index>& level = levels.emplace_back(level_parts<T, Index>{matrix, found.weights});
        const int64_t rows = matrix.pattern->rows;
        if (rows <= most_inverted_rows) {
            level.prolongator = inverse_of<B>(matrix, found);
            return levels;
        }
        const aggregates<T, Index> groups = aggregates_of<B>(matrix, found);
        if (groups.count == 0 || static_cast<double>(groups.count) > most_rows_kept * static_cast<double>(rows))
            return levels;

        std::optional<stored_matrix<T, Index>> next;
        for (double damping = levels.size() == 1 ? finest_damping : coarse_damping; !next; damping = 0)
            next = coarsened<B>(level, found, groups, damping, finest.pattern->entries);
        matrix = *next;
        noise = restricted_noise<B>(level.restriction, found.noise);
    }
}

}  // namespace weft::detail::multigrid
