#pragma once

#include <weft/detail/solve/amg/aggregate.hpp>
#include <weft/detail/sparse/sort.hpp>

// The prolongator P from a level's aggregates to its rows, and the restriction R, its conjugate transpose.

namespace weft::detail::multigrid {

// clang-format off
/// One step of Jacobi on the tentative prolongator, with A's weak entries lumped into its diagonal. A hub's row
/// stays as it is, as does one that would reach more than `widest` aggregates, and all without damping. It
/// runs twice: to count each row's entries, and to write them.
template <class Index, class T>
struct smooth_prolongator : entry_routine {
    WEFT_ROUTINE(amg_smooth_prolongator,
    enum { widest = 12 };

    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(T) values, int64_t parts,
                         WEFT_IN(T) diagonals, WEFT_IN(T) strongest, WEFT_IN(Index) aggregates, WEFT_IN(T) phases,
                         T full_damping, int64_t is_skewed, WEFT_IN(T) skews, int64_t longest,
                         WEFT_OUT(int64_t) starts, int64_t writes, WEFT_OUT(Index) new_columns, WEFT_OUT(T) new_values) {
        for (int64_t row = own.first; row < own.last; ++row) {
            const Index home = aggregates[row];
            if (home < 0) {
                if (!writes) starts[row] = 0;
                continue;
            }
            const WEFT_COMPLEX(T) diagonal = value_at(diagonals, parts, row);
            const T most = strongest[row];
            const T damping = is_skewed ? full_damping * (1 - skews[row]) : full_damping;
            Index reached[widest];
            T sums[2 * widest];
            reached[0] = home;
            sums[0] = sums[1] = 0;
            int count = 1;
            T strong = 0;
            T lumped = magnitude(diagonal);
            bool smooths = full_damping != 0 && damping > 0 && offsets[row + 1] - offsets[row] <= longest;
            for (int64_t entry = offsets[row], end = offsets[row + 1]; smooths && entry < end; ++entry) {
                const int64_t column = columns[entry];
                if (column == row) continue;
                const WEFT_COMPLEX(T) pull = pull_of(value_at(values, parts, entry), diagonal);
                if (!is_strong(coupling_of(pull), most)) {
                    lumped += repels(pull) ? magnitude(pull) : -magnitude(pull);
                    continue;
                }
                strong += magnitude(pull);
                const Index other = aggregates[column];
                if (other < 0) continue;
                int place = 0;
                while (place < count && reached[place] != other) ++place;
                smooths = place < widest;
                if (!smooths) break;
                const bool is_new = place == count;
                if (is_new) reached[count++] = other;
                if (!writes) continue;
                const WEFT_COMPLEX(T) term = product_of(pull, value_at(phases, parts, column));
                sums[2 * place] = is_new ? term.x : sums[2 * place] + term.x;
                if (parts == 2) sums[2 * place + 1] = is_new ? term.y : sums[2 * place + 1] + term.y;
            }
            if (!smooths) count = 1;
            if (!writes) {
                starts[row] = count;
                continue;
            }

            const T factor = smooths ? damping / (lumped > strong ? lumped : strong) : 0;
            const WEFT_COMPLEX(T) kept = scaled(value_at(phases, parts, row), smooths ? 1 - damping : 1);
            for (int i = 0; i < count; ++i) {
                int64_t entry = starts[row];
                for (int other = 0; other < count; ++other) entry += reached[other] < reached[i];
                const WEFT_COMPLEX(T) value = scaled(number_of(sums[2 * i], parts == 2 ? sums[2 * i + 1] : 0), factor);
                new_columns[entry] = reached[i];
                set_value(new_values, parts, entry, i == 0 ? sum_of(value, kept) : value);
            }
        }
    })
};

template <class Index, class T>
struct gather_conjugates : entry_routine {
    WEFT_ROUTINE(amg_gather_conjugates,
    WEFT_SHARED void run(share own, WEFT_IN(T) given, int64_t parts, WEFT_IN(Index) sources, WEFT_OUT(T) gathered) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const WEFT_COMPLEX(T) value = value_at(given, parts, sources[i]);
            set_value(gathered, parts, i, number_of(value.x, -value.y));
        }
    })
};
// clang-format on

/// `skews` is empty for a symmetric matrix.
template <class B, class T, class Index>
stored_matrix<T, Index> prolongator_of(const stored_matrix<T, Index>& a, const strength<T>& found,
                                       const aggregates<T, Index>& groups, real_part<T> damping,
                                       const device_array<real_part<T>>& skews) {
    const int64_t rows = a.pattern->rows;
    const count_array starts = new_counts<B>(rows);
    const auto run = [&](bool writes, const device_array<Index>& columns, const device_array<T>& values) {
        run_on_matrix<B, smooth_prolongator>(
            rows, a, as_parts(found.diagonals), found.strongest, groups.of_row, as_parts(groups.phases),
            scalar_argument<real_part<T>>{damping}, skews.shape[0] > 0, skews, longest_walked_row(*a.pattern),
            starts, writes, columns, as_parts(values));
    };
    run(false, {}, {});
    const int64_t entries = accumulate_and_count<B>(starts);  // no more than A has
    const auto columns = new_array<B, Index>(entries);
    const auto values = new_array<B, T>(entries);
    run(true, columns, values);
    constexpr int64_t widest = smooth_prolongator<Index, real_part<T>>::widest;
    return {make_pattern({rows, groups.count}, widest, converted_to<B, Index>(starts), columns), values};
}

template <class B, class T, class Index>
stored_matrix<T, Index> restriction_of(const stored_matrix<T, Index>& prolongator) {
    const derived_pattern<Index> flipped = transpose_pattern<B>(*prolongator.pattern);
    const auto values = new_array<B, T>(flipped.pattern->entries);
    run_routine<B, gather_conjugates<Index, real_part<T>>>(values.shape[0], as_parts(prolongator.values),
                                                           parts_in<T>, flipped.sources, as_parts(values));
    return {with_offsets<B>(*flipped.pattern), values};
}

}  // namespace weft::detail::multigrid
