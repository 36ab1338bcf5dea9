#pragma once

#include <weft/detail/sparse/arrays.hpp>

// The sums of a sparse matrix's repeated entries, which sorting has put into runs. A run is cut into pieces
// from its own start, so its sum has the same bits wherever it lies: on any back end, and in any process's
// block.

namespace weft::detail {

// clang-format off
/// Sums all but the first piece of each run, so that threads share a long run. At most one such piece starts in
/// each `piece` places, and its run holds the first of them.
template <class Index, class T, class Semiring>
struct add_later_pieces : routine {
    WEFT_SHARED T plus(T a, T b) { return Semiring::add::apply(a, b); }

    WEFT_ROUTINE(add_later_pieces,
    WEFT_SHARED void run(share own, WEFT_IN(T) values, int64_t count, WEFT_IN(Index) starts, int64_t runs,
                         int64_t piece, WEFT_OUT(T) later) {
        for (int64_t slot = own.first; slot < own.last; ++slot) {
            const int64_t i = row_holding(starts, runs, slot * piece);
            const int64_t first = slot * piece + starts[i] % piece;
            const int64_t end = i + 1 < runs ? starts[i + 1] : count;
            if (first == starts[i] || first >= end) continue;
            T sum = values[first];
            for (int64_t k = first + 1; k < end && k < first + piece; ++k) sum = plus(sum, values[k]);
            later[slot] = sum;
        }
    })
};

/// In three levels, so that a long sum does not stall: pieces, blocks of `piece` pieces, and the run.
template <class Index, class T, class Semiring>
struct add_repeats : routine {
    WEFT_SHARED T plus(T a, T b) { return Semiring::add::apply(a, b); }

    WEFT_ROUTINE(add_repeats,
    WEFT_SHARED T block_sum(T sum, WEFT_IN(T) later, int64_t piece, int64_t first, int64_t end) {
        for (int64_t k = 1; k < piece && first + k * piece < end; ++k) sum = plus(sum, later[first / piece + k]);
        return sum;
    }

    WEFT_SHARED void run(share own, WEFT_IN(T) values, int64_t count, WEFT_IN(Index) starts, int64_t runs,
                         int64_t piece, WEFT_IN(T) later, WEFT_OUT(T) sums) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t start = starts[i];
            const int64_t end = i + 1 < runs ? starts[i + 1] : count;
            T sum = values[start];
            for (int64_t k = start + 1; k < end && k < start + piece; ++k) sum = plus(sum, values[k]);
            sum = block_sum(sum, later, piece, start, end);
            for (int64_t first = start + piece * piece; first < end; first += piece * piece)
                sum = plus(sum, block_sum(later[first / piece], later, piece, first, end));
            sums[i] = sum;
        }
    })
};
// clang-format on

/// `starts` has the first place in `values` of each of the runs.
template <class B, class Semiring, class T, class Index>
device_array<T> sums_of_runs(const device_array<T>& values, const device_array<Index>& starts, int64_t runs) {
    constexpr int64_t piece = 256;
    const int64_t count = values.shape[0];
    const int64_t slots = divide_up(count, piece);
    const auto later = new_array<B, T>(slots);
    const auto sums = new_array<B, T>(runs);
    if (count - runs >= piece)
        run_routine<B, add_later_pieces<Index, in_kernel<T>, Semiring>>(slots, values, count, starts, runs,
                                                                        piece, later);
    run_routine<B, add_repeats<Index, in_kernel<T>, Semiring>>(runs, values, count, starts, runs, piece,
                                                               later, sums);
    return sums;
}

}  // namespace weft::detail
