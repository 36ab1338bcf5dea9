#pragma once

#include <weft/backends/kokkos/cpu/pipeline.hpp>
#include <weft/backends/kokkos/kernel/routine_arguments.hpp>
#include <weft/detail/solve/triangle.hpp>
#include <weft/detail/sparse/running_totals.hpp>

#include <array>

// Sweeps on `cpu`. The rows keep their order, and threads share them through a `row_pipeline`.

namespace weft::detail {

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

    swept_rows<Index> rows;
    const T* values;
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
            held_row = row;
            own.x[row] = held;
        }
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

// clang-format off
template <class Index>
struct count_triangle : routine {
    WEFT_ROUTINE(count_triangle,
    WEFT_SHARED void run(share own, WEFT_IN(Index) starts, WEFT_IN(Index) ends, WEFT_OUT(int64_t) lengths) {
        for (int64_t row = own.first; row < own.last; ++row) lengths[row] = ends[row] - starts[row];
    })
};

template <class Index, class T>
struct copy_triangle : routine {
    WEFT_ROUTINE(copy_triangle,
    WEFT_SHARED void run(share own, WEFT_IN(Index) starts, WEFT_IN(Index) columns, WEFT_IN(T) values, WEFT_IN(Index) offsets,
                         WEFT_OUT(Index) new_columns, WEFT_OUT(T) new_values) {
        for (int64_t row = own.first; row < own.last; ++row) {
            for (int64_t to = offsets[row], from = starts[row]; to < offsets[row + 1]; ++to, ++from) {
                new_columns[to] = columns[from];
                new_values[to] = values[from];
            }
        }
    })
};
// clang-format on

/// See `sweeps_on` for what its members do.
template <class Index>
class host_sweeps {
    using B = backend::cpu;

public:
    template <class T>
    struct packed {
        triangle_rows<Index> rows;
        device_array<T> values;
    };

    explicit host_sweeps(const triangle_rows<Index>& rows)
        : rows_(rows), pipeline_(rows.count, swept_rows(rows)) {}

    template <class T>
    packed<T> pack(const device_array<T>& values) const {
        const count_array counts = new_counts<B>(rows_.count);
        run_routine<B, count_triangle<Index>>(rows_.count, rows_.starts, rows_.ends, counts);
        const int64_t entries = accumulate_and_count<B>(counts);
        const auto offsets = converted_to<B, Index>(counts);
        const packed<T> apart{
            {rows_.count, rows_.is_upper, offsets, ends_in(offsets), new_array<B, Index>(entries)},
            new_array<B, T>(entries)};
        run_routine<B, copy_triangle<Index, in_kernel<T>>>(rows_.count, rows_.starts, rows_.columns, values,
                                                           offsets, apart.rows.columns, apart.values);
        return apart;
    }

    template <class T>
    void solve(const packed<T>& triangle, const sweep_job<T>& job) const {
        using kokkos::lowered;
        const host_substitution<Index, in_kernel<T>> loops{{},
                                                           swept_rows(triangle.rows),
                                                           lowered(triangle.values),
                                                           job.use,
                                                           lowered(job.pivots),
                                                           lowered(job.b.first),
                                                           lowered(job.x.first),
                                                           {job.b.row_stride, job.b.column_stride},
                                                           {job.x.row_stride, job.x.column_stride}};
        constexpr std::string_view name = "weft::substitute";
        ++counters<B>().launches;
        if (pipeline_.is_parallel()) {
            const auto some_rows = [&](int64_t first, int64_t last) {
                loops.solve(first, last, 0, job.columns);
            };
            return pipeline_.run(name, kokkos::row_function(some_rows));
        }
        // Threads can still take columns of their own, if those fill cache lines.
        const int64_t least = larger(int64_t{128 / sizeof(T)}, kokkos::least_block_terms / rows_.count);
        const int64_t width = divide_up(divide_up(job.columns, least), kokkos::worker_count()) * least;
        kokkos::run_blocks(name, divide_up(job.columns, width), kokkos::block_function([&](int64_t block) {
                               loops.solve(0, rows_.count, block * width,
                                           smaller(job.columns, (block + 1) * width));
                           }));
    }

    template <class T>
    void solve_once(const device_array<T>& values, const sweep_job<T>& job) const {
        solve(packed<T>{rows_, values}, job);
    }

    template <class T>
    void factor(const csr_pattern<Index>& whole, const device_array<Index>& diagonal,
                const device_array<T>& values) const {
        using kokkos::lowered;
        ++counters<B>().launches;
        const auto some_rows = [offsets = lowered(whole.offsets), columns = lowered(whole.columns),
                                pivots = lowered(diagonal),
                                numbers = lowered(values)](int64_t first, int64_t last) {
            for (int64_t row = first; row < last; ++row)
                elimination<Index, in_kernel<T>>::factor_row(offsets, columns, pivots, numbers, row);
        };
        pipeline_.run("weft::factor_rows", kokkos::row_function(some_rows));
    }

private:
    triangle_rows<Index> rows_;
    kokkos::row_pipeline pipeline_;
};

}  // namespace weft::detail
