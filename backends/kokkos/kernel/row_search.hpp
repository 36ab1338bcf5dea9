#pragma once

#include <weft/backends/gpu/merge_path_grid.hpp>
#include <weft/detail/core/integer.hpp>

namespace weft::detail::kokkos {

/// The place reached after `steps` steps, where each entry and each row's end is one step. Dividing by steps
/// balances long rows and empty ones alike. The answer's row must lie in [low, high].
template <class Index>
WEFT_KERNEL_FUNCTION task_start place_after(int64_t steps, const Index* offsets, int64_t low, int64_t high) {
    while (low < high) {
        const int64_t middle = low + (high - low + 1) / 2;
        if (offsets[middle] + middle <= steps) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return {low, steps - low};
}

}  // namespace weft::detail::kokkos
