#pragma once

#include <weft/backends/kokkos/cpu/routines.hpp>
#include <weft/backends/kokkos/cpu/row_pointers.hpp>
#include <weft/backends/kokkos/kernel/row_search.hpp>
#include <weft/detail/sparse/spgemm_numeric.hpp>

#include <atomic>

// Dynamic scheduling of SpGEMM's rows over CPU threads, each of which has a table indexed by column.

namespace weft::detail::kokkos {

template <class Index>
row_pointers<Index> rows_of(const csr_pattern<Index>& pattern) {
    return {lowered(pattern.offsets), lowered(pattern.columns)};
}

template <class T, class Index>
struct matrix_pointers : row_pointers<Index> {
    in_kernel<T>* values;

    explicit matrix_pointers(const matrix_in_memory<T, Index>& matrix)
        : row_pointers<Index>(rows_of(matrix.pattern)), values(lowered(matrix.values)) {}
};

class product_workers {
public:
    product_workers(const pattern_facts& a, const pattern_facts& b)
        : rows_(a.rows),
          block_steps_(std::clamp<int64_t>(terms_per_block * b.rows / larger<int64_t>(b.entries, 1), 1,
                                           terms_per_block)),
          blocks_(divide_up(a.rows + a.entries, block_steps_)),
          count_(smaller<int64_t>(blocks_, worker_count())),
          table_bytes_((std::clamp<int64_t>(256 * (a.entries + b.entries), 1 << 16, 8 << 20) +
                        16 * smaller(b.cols, b.rows + b.entries)) /
                       count_) {}

    /// The budget for each worker's table. Together they take at most 8 MB plus 16 bytes a column.
    [[nodiscard]] int64_t table_bytes() const { return table_bytes_; }

    /// Each worker calls `start()` once, and then calls the function that it returns on each of its rows.
    /// Blocks are small and taken one at a time, so a long row holds up only its own worker.
    template <class B, class Index, class Start>
    void run(const char* name, const Index* offsets, const Start& start) const {
        std::atomic<int64_t> next{0};
        const auto first_row = [&](int64_t block) {
            return place_after(block * block_steps_, offsets, 0, rows_).row;
        };
        const auto work = [&](int64_t /*worker*/) {
            auto do_row = start();
            for (int64_t block = next++; block < blocks_; block = next++) {
                for (int64_t row = first_row(block), last = first_row(block + 1); row < last; ++row)
                    do_row(row);
            }
        };
        launch_blocks(name, count_, block_function(work),
                      blocks_ < blocks_of_long_work ? block_threads::limited : block_threads::all);
        ++counters<B>().launches;
    }

private:
    static constexpr int64_t terms_per_block = 16384;

    int64_t rows_;
    int64_t block_steps_;
    int64_t blocks_;
    int64_t count_;
    int64_t table_bytes_;
};

}  // namespace weft::detail::kokkos
