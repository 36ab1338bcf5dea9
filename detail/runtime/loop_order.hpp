#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/function_ref.hpp>
#include <weft/detail/kernel/record.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <utility>

// The order in which a kernel without a product visits its domain. Axes are sorted to follow memory, and
// those that every operand steps through evenly become one.

namespace weft::detail {

/// Puts a kernel of rank 2 or more into the best order that its compiled loops allow. The operands' extents
/// follow.
void order_loops(kernel& work);

/// The same for loops whose tiles may span any axes, and not only the two innermost. This and the next leave
/// the operands' extents stale.
void sort_loops(kernel& work);

/// As `order_loops`, where the axes that are `kept_apart` merge with no other. `moved(from, to)` is called
/// for each of those, unless the order stays.
void order_loops(kernel& work, axis_set kept_apart, function_ref<void(std::size_t, std::size_t)> moved);

#if WEFT_DEFINITIONS

class loop_order {
public:
    loop_order(kernel& work, axis_set kept_apart,
               bool tiles_two_axes)  // NOLINT(*-member-init): set up to the kernel's rank
        : work_(work),
          rank_(work.rank()),
          walked_(work.walks_axis() ? work.axis : none),
          kept_apart_(kept_apart) {
        for (std::size_t axis = 0; axis != rank_; ++axis) loops_[axis] = {axis, work.extent(axis)};
        follow(lead());
        std::array<loop, most_axes> sorted;  // NOLINT(*-member-init)
        std::copy_n(loops_.begin(), rank_, sorted.begin());
        merge_neighbours(true);
        if (tiles_two_axes && walked_ == none) bring_crossing_axis_in();
        if (is_possible()) return;
        // What is the same along a line has strides only on its own axes.
        std::copy_n(sorted.begin(), rank_, loops_.begin());
        merge_neighbours(false);
    }

    /// False if some operand would need a stride that its type has no room for.
    [[nodiscard]] bool is_possible() const {
        for (const operand& each : work_.operands) {
            for (std::size_t axis = 0; axis != rank_; ++axis) {
                if (stride(each, axis) != 0 && !contains(each.type->axes, axis)) return false;
            }
        }
        return true;
    }

    void apply(function_ref<void(std::size_t, std::size_t)> moved) const {
        for (operand& each : work_.operands) {
            std::array<int64_t, most_axes> strides;  // NOLINT(*-member-init)
            for (std::size_t axis = 0; axis != rank_; ++axis) strides[axis] = stride(each, axis);
            for (std::size_t axis = 0; axis != smaller(rank_, each.type->rank); ++axis)
                each.dimensions[axis].stride = strides[axis];
        }
        for (std::size_t axis = 0; axis != rank_; ++axis) {
            work_.extent_to_change(axis) = loops_[axis].extent;
            if (walked_ != none && loops_[axis].from == walked_) work_.axis = axis;
            if (is_kept_apart(axis)) moved(loops_[axis].from, axis);
        }
    }

private:
    static constexpr std::size_t most_axes = std::numeric_limits<axis_set>::digits;
    static constexpr std::size_t none = most_axes;

    struct loop {
        std::size_t from;  ///< the axis that has its strides, or `none` once it is merged away
        int64_t extent;
    };

    [[nodiscard]] int64_t stride(const operand& each, std::size_t axis) const {
        return each.stride(loops_[axis].from);
    }

    [[nodiscard]] std::size_t weight_of(const operand& each) const {
        std::size_t weight = 0;
        for (const dimension& along : each.axes()) weight += each.is_load() && along.stride != 0 ? 1 : 0;
        if (!each.is(role::target)) return weight;
        return work_.is(kernel_kind::axis_reduction) ? 0 : weight * (rank_ + 1);
    }

    /// Stores follow their target. Reductions follow the operand that varies along the most axes.
    [[nodiscard]] const operand& lead() const {
        const operand* best = work_.operands.data();
        for (const operand& each : work_.operands) {
            if (weight_of(each) > weight_of(*best)) best = &each;
        }
        return *best;
    }

    void follow(const operand& leader) {
        const auto distance = [&](std::size_t axis) {
            constexpr int64_t far = std::numeric_limits<int64_t>::max();
            const int64_t step = std::abs(stride(leader, axis));
            return loops_[axis].extent == 1 ? far : step == 0 ? far - 1 : step;
        };
        for (std::size_t next = 1; next != rank_; ++next) {
            for (std::size_t axis = next; axis != 0 && distance(axis) < distance(axis - 1); --axis)
                std::swap(loops_[axis], loops_[axis - 1]);
        }
    }

    [[nodiscard]] bool is_kept_apart(std::size_t axis) const {
        return loops_[axis].from != none && contains(kept_apart_, loops_[axis].from);
    }

    /// The axis of a reduction or a scan merges with no other.
    [[nodiscard]] bool continues(std::size_t inner, std::size_t outer) const {
        bool evenly = loops_[inner].from != walked_ && loops_[outer].from != walked_ &&
                      !is_kept_apart(inner) && !is_kept_apart(outer);
        for (const operand& each : work_.operands)
            evenly = evenly && stride(each, outer) == stride(each, inner) * loops_[inner].extent;
        return evenly;
    }

    void merge_neighbours(bool closes_gaps) {
        std::size_t inner = 0;
        for (std::size_t outer = 1; outer != rank_; ++outer) {
            if (continues(inner, outer)) {
                loops_[inner].extent *= std::exchange(loops_[outer], {none, 1}).extent;
            } else {
                inner = closes_gaps ? inner + 1 : outer;
                std::swap(loops_[inner], loops_[outer]);
            }
        }
    }

    static bool has_unit_stride(const operand& each) {
        const auto axes = each.axes();
        return std::any_of(axes.begin(), axes.end(),
                           [](const dimension& along) { return std::abs(along.stride) == 1; });
    }

    /// Tiles span the two innermost axes, so a transposed operand's contiguous axis must be one of them.
    void bring_crossing_axis_in() {
        for (const operand& each : work_.operands) {
            if (!each.is_load() || std::abs(stride(each, 0)) <= 1) continue;
            for (std::size_t axis = 1; axis != rank_; ++axis) {
                const int64_t apart = std::abs(stride(each, axis));
                if (apart == 1 || (apart == 2 && std::abs(stride(each, 0)) > 2 && !has_unit_stride(each)))
                    return std::swap(loops_[1], loops_[axis]);
            }
        }
    }

    kernel& work_;
    std::size_t rank_;
    std::size_t walked_;
    axis_set kept_apart_;
    std::array<loop, most_axes> loops_;  ///< innermost first
};

[[gnu::noinline]] inline void apply_loop_order(kernel& work, axis_set kept_apart, bool tiles_two_axes,
                                               function_ref<void(std::size_t, std::size_t)> moved) {
    if (work.rank() < 2 || work.type->folds || work.operands.empty() || work.positions() == 0) return;
    if (const loop_order order(work, kept_apart, tiles_two_axes); order.is_possible()) order.apply(moved);
}

WEFT_OUT_OF_LINE void order_loops(kernel& work, axis_set kept_apart,
                                  function_ref<void(std::size_t, std::size_t)> moved) {
    apply_loop_order(work, kept_apart, true, moved);
}

WEFT_OUT_OF_LINE void order_loops(kernel& work) {
    apply_loop_order(work, 0, true, [](std::size_t /*from*/, std::size_t /*to*/) {});
    for (const operand& each : work.operands) {
        for (std::size_t axis = 0; dimension& along : each.axes()) along.extent = work.extent(axis++);
    }
}

WEFT_OUT_OF_LINE void sort_loops(kernel& work) {
    apply_loop_order(work, 0, false, [](std::size_t /*from*/, std::size_t /*to*/) {});
}

#endif

}  // namespace weft::detail
