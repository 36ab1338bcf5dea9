#pragma once

#include <weft/detail/kernel/record.hpp>
#include <weft/detail/passes/keep_local.hpp>
#include <weft/detail/runtime/layout.hpp>

#include <array>

// One of a kernel's several stages. Dense ones are cut into slabs; those along sparse rows stay whole.

namespace weft::detail {

/// How one axis of a stage is cut. Slab number n takes piece `n / period % pieces`.
struct slab_axis {
    int64_t extent = 1;
    int64_t step = 1;  ///< the positions in a piece
    int64_t pieces = 1;
    int64_t period = 1;
};

struct slab_stage {
    kernel* work;
    bool runs;  ///< false if it repeats an earlier one
    std::array<slab_axis, most_slab_rank> axes{};
    axis_map from_last{};  ///< the axes of the last stage that are cut, in this one

    [[nodiscard]] const operand& largest_operand() const { return detail::largest_operand(*work); }

    /// Whether each slab is one range of the positions in row-major order.
    [[nodiscard]] bool is_cut_in_order() const {
        bool is_cut = false;
        for (const slab_axis& axis : axes) {
            if (is_cut && axis.step > 1) return false;
            is_cut |= axis.pieces > 1;
        }
        return true;
    }
};

}  // namespace weft::detail
