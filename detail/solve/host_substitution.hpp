#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>
#include <weft/backends/kokkos/kernel/routine_arguments.hpp>
#include <weft/detail/solve/triangle.hpp>

#include <array>
#include <cstdint>

// What one thread of `cpu` does with a range of a triangle's rows.

namespace weft::detail {

// clang-format off
/// For each row, how many in a run after it need the row before them, and have that row's columns moved by
/// one, as a stencil's do. A sweep goes from a row to `row + step`.
template <class Index>
struct count_repeats : routine {
    WEFT_ROUTINE(count_repeats,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, int64_t step, WEFT_OUT(std::uint8_t) repeats) {
        int64_t next = step > 0 ? own.last - 1 : own.first;
        repeats[next] = 0;
        for (int64_t row = next - step; row >= own.first && row < own.last; next = row, row -= step) {
            const int64_t length = offsets[row + 1] - offsets[row];
            bool is_repeated = length > 0 && offsets[next + 1] - offsets[next] == length &&
                               columns[offsets[next] + (step > 0 ? length - 1 : 0)] == row;
            for (int64_t i = 0; is_repeated && i < length; ++i)
                is_repeated = columns[offsets[next] + i] == columns[offsets[row] + i] + step;
            repeats[row] = (std::uint8_t)(is_repeated ? smaller(repeats[next] + 1, 255) : 0);
        }
    })
};
// clang-format on

/// A triangle's rows, numbered in the order of its sweep.
template <class Index>
struct swept_rows {
    int64_t count;
    bool is_upper;
    const Index* starts;
    const Index* ends;
    const Index* columns;

    explicit swept_rows(const triangle_rows<Index>& rows)
        : count(rows.count),
          is_upper(rows.is_upper),
          starts(kokkos::lowered(rows.starts)),
          ends(kokkos::lowered(rows.ends)),
          columns(kokkos::lowered(rows.columns)) {}

    /// From a row to its turn, or back.
    [[nodiscard]] int64_t turned(int64_t row) const { return is_upper ? count - 1 - row : row; }

    [[nodiscard]] int64_t terms(int64_t turn) const { return ends[turned(turn)] - starts[turned(turn)]; }

    [[nodiscard]] int64_t last_before(int64_t turn, int64_t bound) const {
        const int64_t row = turned(turn);
        for (int64_t i = 0; i < ends[row] - starts[row]; ++i) {
            const int64_t needed = turned(columns[is_upper ? starts[row] + i : ends[row] - 1 - i]);
            if (needed < bound) return needed;
        }
        return -1;
    }
};

/// The loops of forward and backward substitution.
template <class Index, class T>
struct host_substitution : arithmetic_routine {
    /// Longer rows are summed pairwise, so that no sum stalls.
    static constexpr int64_t longest_plain_sum = 256;
    static constexpr int columns_together = 4;
    static constexpr int64_t rows_asked_past_run = 6;
    static constexpr int64_t terms_asked_ahead = 192;

    swept_rows<Index> rows;
    const T* values;
    const std::uint8_t* repeats;  ///< null, or what `count_repeats` gives
    pivot_use use;
    const T* pivots;
    const T* b;
    T* x;
    std::array<int64_t, 2> b_strides;
    std::array<int64_t, 2> x_strides;

    void solve(int64_t first, int64_t last, int64_t left, int64_t right) const {
        if (right == 1 && b_strides[0] == 1 && x_strides[0] == 1)
            return rows.is_upper ? solve_contiguous<-1>(first, last) : solve_contiguous<1>(first, last);
        for (int64_t turn = first; turn < last; ++turn) {
            int64_t column = left;
            for (; column + columns_together <= right; column += columns_together)
                solve_row<columns_together>(rows.turned(turn), column);
            for (; column < right; ++column) solve_row<1>(rows.turned(turn), column);
        }
    }

    /// A row's nearest term comes last, and from a register if that is the row before: the path from one row
    /// to the next is then one multiply-add.
    template <int Step>
    void solve_contiguous(int64_t first, int64_t last) const {
        const host_substitution own = *this;  // no store can change a copy
        int64_t held_row = -1;
        T held{};
        for (int64_t row = rows.turned(first), end = rows.turned(last); row != end; row += Step) {
            const int64_t start = own.rows.starts[row];
            const int64_t length = own.rows.ends[row] - start;
            if (length > longest_plain_sum) [[unlikely]] {
                solve_long_row(row);
                continue;
            }
            T value = own.use == pivot_use::scales ? times(own.b[row], own.pivots[row]) : own.b[row];
            if (length > 0) {
                const int64_t nearest = Step > 0 ? start + length - 1 : start;
                for (int64_t entry = Step > 0 ? start : start + length - 1; entry != nearest; entry += Step)
                    value = subtract(value, times(own.values[entry], own.x[own.rows.columns[entry]]));
                if (own.rows.columns[nearest] != held_row) held = own.x[own.rows.columns[nearest]];
                value = subtract(value, times(own.values[nearest], held));
            }
            held = own.use == pivot_use::divides ? divide(value, own.pivots[row]) : value;
            own.x[row] = held;
            if (own.repeats != nullptr && own.repeats[row] > 0) {
                const auto count = smaller<int64_t>(own.repeats[row], (end - row) * Step - 1);
                if (length == 2) {
                    held = solve_repeats<Step, 2>(row, count, held);
                } else if (length == 3) {
                    held = solve_repeats<Step, 3>(row, count, held);
                } else {
                    held = solve_repeats<Step, 0>(row, count, held);
                }
                row += count * Step;
            }
            held_row = row;
        }
    }

    /// The `count` rows after `model`, for which no indices need be read. `Length` is theirs, or 0 for any.
    /// It takes the model's result, and returns the last row's.
    template <int Step, int Length>
    T solve_repeats(int64_t model, int64_t count, T held) const {
        const host_substitution own = *this;
        const int64_t length = Length > 0 ? Length : rows.ends[model] - rows.starts[model];
        const int64_t farthest = Step > 0 ? rows.starts[model] : rows.ends[model] - 1;
        const Index* columns = rows.columns + farthest;
        const T* terms = values + farthest;
        // The processor cannot foresee the jump to the indices of the rows that follow.
        const auto ask_for = []<class Element>(const Element* from, int64_t steps) {
            kokkos::prefetch_cache_line(from, static_cast<std::size_t>(steps * Step) * sizeof(Element));
        };
        for (const int64_t ahead : {count, count + rows_asked_past_run}) {
            ask_for(rows.starts + model, ahead);
            ask_for(repeats + model, ahead);
        }
        for (int64_t ahead = 0; ahead <= rows_asked_past_run * length;
             ahead += kokkos::cache_line / int64_t{sizeof(Index)})
            ask_for(columns, count * length + ahead);

        for (int64_t shift = Step; shift != (count + 1) * Step; shift += Step) {
            const int64_t row = model + shift;
            terms += length * Step;
            ask_for(terms, terms_asked_ahead);
            T value = own.use == pivot_use::scales ? times(own.b[row], own.pivots[row]) : own.b[row];
            WEFT_UNROLL
            for (int64_t i = 0; i < length - 1; ++i)
                value = subtract(value, times(terms[i * Step], own.x[columns[i * Step] + shift]));
            held = subtract(value, times(terms[(length - 1) * Step], held));
            if (own.use == pivot_use::divides) held = divide(held, own.pivots[row]);
            own.x[row] = held;
        }
        return held;
    }

    [[gnu::noinline]] void solve_long_row(int64_t row) const { solve_row<1>(row, 0); }

    template <std::size_t Width>
    void solve_row(int64_t row, int64_t column) const {
        const auto sums = negated_sums<Width>(rows.starts[row], rows.ends[row], x + column * x_strides[1]);
        for (const T& sum : sums) {
            T value = b[row * b_strides[0] + column * b_strides[1]];
            value = add_operation::apply(use == pivot_use::scales ? times(value, pivots[row]) : value, sum);
            x[row * x_strides[0] + column * x_strides[1]] =
                use == pivot_use::divides ? divide(value, pivots[row]) : value;
            ++column;
        }
    }

    template <std::size_t Width>
    std::array<T, Width> negated_sums(int64_t first, int64_t last, const T* known) const {
        if (last - first > longest_plain_sum) return sums_of_halves<Width>(first, last, known);
        std::array<T, Width> sums{};
        for (int64_t entry = first; entry < last; ++entry) {
            const T* line = known + rows.columns[entry] * x_strides[0];
            WEFT_UNROLL
            for (std::size_t i = 0; i < Width; ++i)
                sums[i] =
                    subtract(sums[i], times(values[entry], line[static_cast<int64_t>(i) * x_strides[1]]));
        }
        return sums;
    }

    template <std::size_t Width>
    [[gnu::noinline]] std::array<T, Width> sums_of_halves(int64_t first, int64_t last, const T* known) const {
        const int64_t middle = first + (last - first) / 2;
        auto sums = negated_sums<Width>(first, middle, known);
        const auto rest = negated_sums<Width>(middle, last, known);
        for (std::size_t i = 0; i < Width; ++i) sums[i] = add_operation::apply(sums[i], rest[i]);
        return sums;
    }
};

}  // namespace weft::detail
