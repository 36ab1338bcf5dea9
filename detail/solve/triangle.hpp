#pragma once

#include <weft/detail/sparse/rows.hpp>
#include <weft/ops/arithmetic.hpp>

// One triangle of a square pattern, and what every back end's sweeps over it share. A sweep goes down a lower
// triangle and up an upper one.

namespace weft::detail {

/// Each row's entries in the strict triangle are [starts, ends) of the whole pattern's.
template <class Index>
struct triangle_rows {
    int64_t count;
    bool is_upper;
    device_array<Index> starts;
    device_array<Index> ends;
    device_array<Index> columns;
};

/// What a sweep does with the number that it is given for each row.
enum class pivot_use {
    none,     ///< x = b - sum
    divides,  ///< x = (b - sum) / number
    scales    ///< x = b * number - sum, which keeps it off the path from one row to the next
};

/// A vector or matrix in strided memory.
template <class T>
struct strided_columns {
    load_node<T, 1> first;  ///< only its storage and offset count
    int64_t row_stride;
    int64_t column_stride;

    template <class Load>
    static strided_columns of(const Load& array) {
        load_node<T, 1> start{};
        start.op.storage = array.op.storage;
        start.op.address.offset = array.op.address.offset;
        return {start, array.op.address.stride(Load::rank - 1), array.op.address.stride(0)};
    }

    [[nodiscard]] strided_columns from_column(int64_t column) const {
        strided_columns rest = *this;
        rest.first.op.address.offset += column * column_stride;
        return rest;
    }
};

/// All of a triangular system but its strict triangle. `b` and `x` are the same elements, or lie apart.
template <class T>
struct sweep_job {
    pivot_use use;
    device_array<T> pivots;
    int64_t columns;
    strided_columns<T> b;
    strided_columns<T> x;
};

/// The base of routines that compute with reals or complex numbers.
struct arithmetic_routine : routine {
    using operations = routine_operations<subtract_operation, term_operation, divide_operation>;

    template <class T>
    WEFT_SHARED T subtract(T a, T b) {
        return subtract_operation::apply(a, b);
    }
    template <class T>
    WEFT_SHARED T times(T a, T b) {
        return term_operation::apply(a, b);
    }
    template <class T>
    WEFT_SHARED T divide(T a, T b) {
        return divide_operation::apply(a, b);
    }
};

// clang-format off
/// Each row's first entry that lies `height` or more above the diagonal.
template <class Index>
struct split_at_diagonal : routine {
    WEFT_ROUTINE(split_at_diagonal,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, int64_t height, WEFT_OUT(Index) splits) {
        for (int64_t row = own.first; row < own.last; ++row)
            splits[row] = (Index)next_from(columns, offsets[row], offsets[row + 1], row + height);
    })
};

/// One step of ILU(0), in place: from the rest of a row, up to `end`, it subtracts the multiple of an earlier
/// row that would clear `entry`. That entry stays undivided, so several lanes can share the step. They walk
/// the shorter of the two rows and search the other, so a dense row or column costs only its own length.
template <class Index, class T>
struct elimination : arithmetic_routine {
    WEFT_ROUTINE(elimination,
    WEFT_SHARED void eliminate(WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(Index) diagonal, WEFT_OUT(T) values,
                               int64_t entry, int64_t end, int lane, int lanes) {
        const int64_t pivot = diagonal[columns[entry]];
        if (pivot < 0) return;
        const int64_t pivot_end = offsets[columns[entry] + 1];
        const T multiple = divide(values[entry], values[pivot]);
        const bool walks_own = end - entry < pivot_end - pivot;
        const int64_t walk_end = walks_own ? end : pivot_end;
        const int64_t search_end = walks_own ? pivot_end : end;
        int64_t found = (walks_own ? pivot : entry) + 1;
        for (int64_t walked = (walks_own ? entry : pivot) + 1 + lane; walked < walk_end; walked += lanes) {
            found = next_from(columns, found, search_end, columns[walked]);
            if (found == search_end) return;
            if (columns[found] != columns[walked]) continue;
            const int64_t updated = walks_own ? walked : found;
            values[updated] = subtract(values[updated], times(multiple, values[walks_own ? found : walked]));
        }
    }

    WEFT_SHARED void factor_row(WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(Index) diagonal, WEFT_OUT(T) values,
                                int64_t row) {
        const int64_t end = offsets[row + 1];
        for (int64_t entry = offsets[row]; entry < end && columns[entry] < row; ++entry)
            eliminate(offsets, columns, diagonal, values, entry, end, 0, 1);
    })
};
// clang-format on

/// Each row's end, given the offsets.
template <class Index>
device_array<Index> ends_in(device_array<Index> offsets) {
    ++offsets.op.address.offset;
    --offsets.shape[0];
    return offsets;
}

template <class B, class Index>
triangle_rows<Index> triangle_of(const csr_pattern<Index>& whole, bool is_upper) {
    const auto splits = new_array<B, Index>(whole.rows);
    run_routine<B, split_at_diagonal<Index>>(whole.rows, whole.offsets, whole.columns, int64_t{is_upper},
                                             splits);
    if (is_upper) return {whole.rows, true, splits, ends_in(whole.offsets), whole.columns};
    return {whole.rows, false, whole.offsets, splits, whole.columns};
}

}  // namespace weft::detail
