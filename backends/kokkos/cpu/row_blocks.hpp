#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/row_search.hpp>

#include <algorithm>

namespace weft::detail::kokkos {

/// Blocks of whole rows with about equal work. They depend on sizes alone, and never on the thread count.
class row_blocks {
public:
    row_blocks(int64_t rows, int64_t entries, int64_t width)
        : rows_(rows), steps_(rows + entries), block_size_(size_for(steps_, std::max<int64_t>(width, 8))) {}

    [[nodiscard]] int64_t count() const { return steps_ == block_size_ ? 1 : divide_up(steps_, block_size_); }

    template <class Index>
    [[nodiscard]] int64_t first_row(int64_t block, const Index* offsets) const {
        if (steps_ == block_size_) return block == 0 ? 0 : rows_;
        return place_after(block * block_size_, offsets, 0, rows_).row;
    }

private:
    /// A small product gets smaller blocks, down to the work that is worth waking a thread for.
    static int64_t size_for(int64_t steps, int64_t work_per_step) {
        if (steps <= 2 * least_block_terms &&
            steps * smaller(work_per_step, 4 * least_block_terms) <= 2 * least_block_terms)
            return std::max<int64_t>(steps, 1);
        const int64_t size = std::clamp(steps / ample_blocks, least_block_terms / work_per_step,
                                        most_block_terms / work_per_step);
        return std::max<int64_t>(256, size);
    }

    int64_t rows_;
    int64_t steps_;
    int64_t block_size_;
};

}  // namespace weft::detail::kokkos
