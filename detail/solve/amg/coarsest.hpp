#pragma once

#include <weft/detail/solve/amg/strength.hpp>

// The dense inverse of the coarsest level, by Gauss-Jordan elimination.

namespace weft::detail::multigrid {

// clang-format off
/// Spreads a matrix of `size` rows over a full pattern.
template <class Index, class T>
struct fill_in : entry_routine {
    WEFT_ROUTINE(amg_fill_in,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(T) values, int64_t parts,
                         int64_t size, WEFT_OUT(Index) full_offsets, WEFT_OUT(Index) full_columns,
                         WEFT_OUT(T) full_values) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t row = i / size;
            const int64_t column = i % size;
            set_value(full_values, parts, i, element_at(offsets, columns, values, parts, row, column));
            full_columns[i] = (Index)column;
            if (i == 0) full_offsets[0] = 0;
            if (column == 0) full_offsets[row + 1] = (Index)(i + size);
        }
    })
};

/// Eliminates unknown k. The pivot is the energy of the vector that stands above it in its column, so that
/// vector also says how much noise the pivot holds. One that is all noise is replaced by the smoother's
/// diagonal. That grounds one unknown in each singular component: the result is still definite, and solves any
/// consistent system.
template <class Index, class T>
struct eliminate : entry_routine {
    static constexpr int64_t grain = 4;

    WEFT_ROUTINE(amg_eliminate,
    WEFT_SHARED void run(share own, WEFT_IN(T) before, int64_t parts, int64_t size, int64_t k, WEFT_IN(T) noise,
                         WEFT_IN(T) weights, WEFT_OUT(T) after) {
        T doubt = noise[k];
        for (int64_t row = 0; row < k; ++row) {
            const T element = magnitude(value_at(before, parts, row * size + k));
            doubt += element * noise[row] * element;
        }
        const WEFT_COMPLEX(T) pivot = value_at(before, parts, k * size + k);
        const WEFT_COMPLEX(T) inverse = magnitude(pivot) <= doubt ? value_at(weights, parts, k) : reciprocal_of(pivot);
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t row = (int)i / (int)size;
            const int64_t column = i - row * size;
            WEFT_COMPLEX(T) value = column == k ? inverse : product_of(inverse, value_at(before, parts, k * size + column));
            if (row != k) value = product_of(scaled(value_at(before, parts, row * size + k), (T)-1), value);
            set_value(after, parts, i, row != k && column != k ? sum_of(value_at(before, parts, i), value) : value);
        }
    })
};
// clang-format on

/// It is stored as a sparse matrix, so that the cycle needs no other kernel for it.
template <class B, class T, class Index>
stored_matrix<T, Index> inverse_of(const stored_matrix<T, Index>& a, const strength<T>& found) {
    const int64_t size = a.pattern->rows;
    const auto offsets = new_array<B, Index>(size + 1);
    const auto columns = new_array<B, Index>(size * size);
    auto values = new_array<B, T>(size * size);
    auto next = new_array<B, T>(size * size);
    run_on_matrix<B, fill_in>(size * size, a, size, offsets, columns, as_parts(values));
    for (int64_t k = 0; k < size; ++k) {
        run_routine<B, eliminate<std::int32_t, real_part<T>>>(size * size, as_parts(values), parts_in<T>,
                                                              size, k, found.noise, as_parts(found.weights),
                                                              as_parts(next));
        std::swap(values, next);
    }
    return {make_pattern({size, size}, size, offsets, columns), values};
}

}  // namespace weft::detail::multigrid
