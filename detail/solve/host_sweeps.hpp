#pragma once

#include <weft/backends/kokkos/cpu/pipeline.hpp>
#include <weft/detail/solve/host_substitution.hpp>
#include <weft/detail/sparse/running_totals.hpp>

// Sweeps on `cpu`. The rows keep their order, and threads share them through a `row_pipeline`.

namespace weft::detail {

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
        device_array<std::uint8_t> repeats{};  ///< empty unless the triangle is stored apart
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
            new_array<B, T>(entries),
            new_array<B, std::uint8_t>(rows_.count)};
        run_routine<B, copy_triangle<Index, in_kernel<T>>>(rows_.count, rows_.starts, rows_.columns, values,
                                                           offsets, apart.rows.columns, apart.values);
        run_routine<B, count_repeats<Index>>(rows_.count, offsets, apart.rows.columns,
                                             int64_t{rows_.is_upper ? -1 : 1}, apart.repeats);
        return apart;
    }

    template <class T>
    void solve(const packed<T>& triangle, const sweep_job<T>& job) const {
        using kokkos::lowered;
        const host_substitution<Index, in_kernel<T>> loops{{},
                                                           swept_rows(triangle.rows),
                                                           lowered(triangle.values),
                                                           lowered(triangle.repeats),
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
            return pipeline_.run(name, kokkos::row_function(some_rows), rows_.is_upper);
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
