#pragma once

#include <weft/detail/frontend/semirings.hpp>
#include <weft/detail/solve/amg/coarsest.hpp>
#include <weft/detail/solve/amg/skew.hpp>
#include <weft/detail/solve/amg/transfer.hpp>
#include <weft/detail/sparse/spgemm_numeric.hpp>

#include <optional>
#include <vector>

// The levels of smoothed aggregation. Each matrix is the Galerkin product R A P of the one before.

namespace weft::detail::multigrid {

/// A level with so few rows is inverted.
inline constexpr int64_t most_inverted_rows = 128;

/// Of the prolongator's Jacobi step. The best is near 4/3 over the spectral radius, which is up to 2 on a
/// mesh, and less among aggregates.
inline constexpr double finest_damping = 0.7;
inline constexpr double coarse_damping = 0.8;

/// On a graph that expands, a smoothed prolongator fills the coarse matrix. It is given up where A P, or R A
/// P, would have more than so many times the entries of A.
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
    spgemm_numeric<B, plus_times_semiring, T, Index>(
        {*a.pattern, borrow(a.values)}, {*b.pattern, borrow(b.values)}, {*pattern, borrow(values)}, nullptr);
    return stored_matrix<T, Index>{pattern, values};
}

/// Gives the level these transfers, and returns the next matrix, unless it would have more than `most`
/// entries.
template <class B, class T, class Index>
std::optional<stored_matrix<T, Index>> coarsened(level_parts<T, Index>& level,
                                                 const stored_matrix<T, Index>& prolongator, double most) {
    const auto entries = static_cast<double>(level.matrix.pattern->entries);
    const auto half = product_within<B>(level.matrix, prolongator, most_fill_of_half_product * entries);
    if (!half) return {};
    level.prolongator = prolongator;
    level.restriction = restriction_of<B>(prolongator);
    return product_within<B>(level.restriction, *half, most);
}

/// `finest` is square and not empty, and has offsets.
template <class B, class T, class Index>
std::vector<level_parts<T, Index>> hierarchy_of(const stored_matrix<T, Index>& finest) {
    std::vector<level_parts<T, Index>> levels;
    stored_matrix<T, Index> matrix = finest;
    device_array<real_part<T>> noise{};
    for (bool is_skewed = false;;) {
        const strength<T> found = strength_of<B>(matrix, noise);
        level_parts<T, Index>& level = levels.emplace_back(level_parts<T, Index>{matrix, found.weights});
        const int64_t rows = matrix.pattern->rows;
        if (rows <= most_inverted_rows) {
            level.prolongator = inverse_of<B>(matrix, found);
            return levels;
        }
        const aggregates<T, Index> groups = aggregates_of<B>(matrix, found);
        if (groups.count == 0 ||
            static_cast<double>(groups.count) > most_rows_kept * static_cast<double>(rows))
            return levels;

        const bool is_finest = levels.size() == 1;
        if (is_finest) is_skewed = looks_skewed<B>(matrix, found);
        const auto skews = is_skewed ? skews_of<B>(matrix, found) : device_array<real_part<T>>{};
        auto damping = static_cast<real_part<T>>(is_finest ? finest_damping : coarse_damping);
        double most = most_fill_of_product *
                      static_cast<double>(smaller(matrix.pattern->entries, finest.pattern->entries));
        std::optional<stored_matrix<T, Index>> next;
        // Without smoothing, neither product has more entries than A.
        for (; !next; damping = 0, most = static_cast<double>(matrix.pattern->entries))
            next = coarsened<B>(level, prolongator_of<B>(matrix, found, groups, damping, skews), most);
        matrix = *next;
        noise = absolute_product<B>(level.restriction, found.noise);
    }
}

}  // namespace weft::detail::multigrid
