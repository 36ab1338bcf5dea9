#pragma once

#include <weft/detail/sparse/arrays.hpp>

// The sums of a sparse matrix's repeated entries, which sorting has put into runs. A run is cut into pieces
// from its own start, so its sum has the same bits wherever it lies: on any back end, and in any process's
// block.

namespace weft::detail {

// clang-format off
template <class T, class Semiring>
struct piece_routine : routine {
    WEFT_SHARED T plus(T a, T b) { return Semiring::add::apply(a, b); }

    WEFT_ROUTINE(pieces,
    enum { piece = 256 };

    WEFT_SHARED T piece_sum(WEFT_IN(T) values, int64_t first, int64_t end) {
        T sum = values[first];
        for (int64_t k = first + 1; k < end && k < first + piece; ++k) sum = plus(sum, values[k]);
        return sum;
    }

    /// Adds the later pieces of a block of `piece` pieces to its first one's `sum`.
    WEFT_SHARED T block_sum(T sum, WEFT_IN(T) later, int64_t first, int64_t end) {
        for (int64_t k = 1; k < piece && first + k * piece < end; ++k) sum = plus(sum, later[first / piece + k]);
        return sum;
    })
    static constexpr std::string_view helpers = source;
};

/// Sums all but the first piece of each run, so that threads share a long run. At most one such piece starts in
/// each `piece` places, and its run holds the first of them.
template <class Index, class T, class Semiring>
struct add_later_pieces : piece_routine<T, Semiring> {
    using base = piece_routine<T, Semiring>;
    using base::piece, base::piece_sum, base::row_holding;

    WEFT_ROUTINE(add_later_pieces,
    WEFT_SHARED void run(share own, WEFT_IN(T) values, int64_t count, WEFT_IN(Index) starts, int64_t runs,
                         WEFT_OUT(T) later) {
        for (int64_t slot = own.first; slot < own.last; ++slot) {
            const int64_t i = row_holding(starts, runs, slot * piece);
            const int64_t first = slot * piece + starts[i] % piece;
            const int64_t end = i + 1 < runs ? starts[i + 1] : count;
            if (first != starts[i] && first < end) later[slot] = piece_sum(values, first, end);
        }
    })
};

/// In three levels, so that a long sum does not stall: pieces, blocks, and the run.
template <class Index, class T, class Semiring>
struct add_repeats : piece_routine<T, Semiring> {
    using base = piece_routine<T, Semiring>;
    using base::piece, base::piece_sum, base::block_sum, base::plus;

    WEFT_ROUTINE(add_repeats,
    WEFT_SHARED void run(share own, WEFT_IN(T) values, int64_t count, WEFT_IN(Index) starts, int64_t runs,
                         WEFT_IN(T) later, WEFT_OUT(T) sums) {
        const int64_t block = (int64_t)piece * piece;
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t start = starts[i];
            const int64_t end = i + 1 < runs ? starts[i + 1] : count;
            T sum = block_sum(piece_sum(values, start, end), later, start, end);
            for (int64_t first = start + block; first < end; first += block)
                sum = plus(sum, block_sum(later[first / piece], later, first, end));
            sums[i] = sum;
        }
    })
};
// clang-format on

/// `starts` has the first place in `values` of each of the runs.
template <class B, class Semiring, class T, class Index>
device_array<T> sums_of_runs(const device_array<T>& values, const device_array<Index>& starts, int64_t runs) {
    constexpr int64_t piece = piece_routine<in_kernel<T>, Semiring>::piece;
    const int64_t count = values.shape[0];
    const int64_t slots = divide_up(count, piece);
    const auto later = new_array<B, T>(slots);
    const auto sums = new_array<B, T>(runs);
    if (count - runs >= piece)
        run_routine<B, add_later_pieces<Index, in_kernel<T>, Semiring>>(slots, values, count, starts, runs,
                                                                        later);
    run_routine<B, add_repeats<Index, in_kernel<T>, Semiring>>(runs, values, count, starts, runs, later,
                                                               sums);
    return sums;
}

}  // namespace weft::detail
