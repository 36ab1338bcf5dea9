#pragma once

#include <weft/backends/kokkos/kernel/row_search.hpp>

#include <algorithm>

namespace weft::detail::kokkos {

/// Blocks of whole rows with about equal work. They depend on sizes alone, and never on the thread count.
class row_blocks {
public:
    row_blocks(int64_t rows, int64_t entries, int64_t width)
        : rows_(rows),
          steps_(rows + entries),
          block_size_(std::max<int64_t>(256, work_per_block / std::max<int64_t>(width, 8))) {}

    [[nodiscard]] int64_t count() const { return divide_up(steps_, block_size_); }

    template <class Index>
    [[nodiscard]] int64_t first_row(int64_t block, const Index* offsets) const {
        return place_after(block * block_size_, offsets, 0, rows_).row;
    }

private:
    static constexpr int64_t work_per_block = int64_t{1} << 18;

    int64_t rows_;
    int64_t steps_;
    int64_t block_size_;
};

}  // namespace weft::detail::kokkos
