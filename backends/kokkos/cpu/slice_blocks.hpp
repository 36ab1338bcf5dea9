#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>
#include <weft/backends/kokkos/cpu/row_blocks.hpp>
#include <weft/detail/core/long_sums.hpp>
#include <weft/detail/sparse/row_slices.hpp>

#include <algorithm>
#include <bit>

// The slices that `cpu` asks of a frozen matrix, and how its threads share them.

namespace weft::detail::kokkos {

inline slicing_rules cpu_slicing_rules(const pattern_facts& matrix) {
    // A row that is much longer than most would leave its slice nearly empty.
    return {.coded_height = coded_slice_height,
            .longest_row =
                std::clamp<int64_t>(4 * matrix.entries / larger<int64_t>(matrix.rows, 1), 32, longest_run),
            .diagonal_cost = 3,
            .narrow_cost = 4,
            .wide_cost = 8,  // compressed rows prefetch far gathers
            .compressed_cost = 6,
            .row_cost = 32,
            .widest_factor = widest_narrow_spmm(sizeof(float))};
}

/// Blocks of slices with about equal work. They follow the thread count only where no total would show it.
template <class Index>
class slice_blocks {
public:
    slice_blocks(const pattern_facts& facts, const Index* offsets, int64_t width, bool has_totals)
        : layout_(*facts.slices),
          offsets_(offsets),
          rows_(facts.rows),
          unit_(layout_.is_coded() ? slice_window : tallest_slice),
          count_(row_blocks(facts.rows, facts.entries, width).count()) {
        if (width == 1 && facts.rows + facts.entries <= most_unshared_slice_steps) count_ = 1;
        if (count_ == 1) return;
        count_ += count_ % 2;  // as the number of threads mostly is
        // Taking over another thread's block would move its part of a small matrix between their caches.
        if (!has_totals && facts.slices->bytes <= most_settled_bytes)
            count_ = smaller<int64_t>(count_, worker_count());
        block_steps_ = divide_up(facts.rows + facts.entries, count_);
    }

    [[nodiscard]] int64_t count() const { return count_; }

    /// Calls `use(first, last)` for the rows that a block has in each window.
    template <class Use>
    void for_windows(int64_t block, const Use& use) const {
        const int64_t end = first_row(block + 1);
        for (int64_t first = first_row(block); first < end;) {
            const int64_t last = smaller((first | (slice_window - 1)) + 1, end);
            use(first, last);
            first = last;
        }
    }

    /// Calls `use(row)` for each of such rows that the slices leave out.
    template <class Use>
    void for_long_rows(int64_t first, int64_t last, const Use& use) const {
        if (!layout_.leaves_long_rows) return;
        const auto* order = static_cast<const std::uint8_t*>(layout_.order->handle());
        // The sort leaves them last in their window, with the empty ones.
        for (int64_t place = last; place-- > first;) {
            const int64_t row = order == nullptr ? place : first + order[place];
            const int64_t length = offsets_[row + 1] - offsets_[row];
            if (length > layout_.longest_row) {
                use(row);
            } else if (length > 0 && order != nullptr) {
                return;
            }
        }
    }

private:
    /// The multiple of `unit_` that has most nearly the earlier blocks' share of rows and entries before it.
    [[nodiscard]] int64_t first_row(int64_t block) const {
        if (block == 0) return 0;
        if (block == count_) return rows_;
        const auto excess_at = [&](int64_t row) { return offsets_[row] + row - block * block_steps_; };
        int64_t low = 0;
        for (auto step = static_cast<int64_t>(std::bit_floor(static_cast<std::uint64_t>(rows_)));
             step >= unit_; step /= 2)
            low += excess_at(smaller(low + step, rows_)) <= 0 && low + step < rows_ ? step : 0;
        const int64_t high = smaller(low + unit_, rows_);
        return -excess_at(low) < excess_at(high) ? low : high;
    }

    const row_slices& layout_;
    const Index* offsets_;
    int64_t rows_;
    int64_t unit_;  ///< rows that must stay together
    int64_t count_;
    int64_t block_steps_ = 0;
};

}  // namespace weft::detail::kokkos
