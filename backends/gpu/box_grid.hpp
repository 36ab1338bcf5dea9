#pragma once

#include <weft/backends/gpu/divisor.hpp>
#include <weft/backends/gpu/tuning.hpp>
#include <weft/detail/runtime/layout.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>

// For short lines, and for operands that are permuted against one another. A team takes a box that spans any
// of the domain's axes, shaped to hold long runs of each operand, so that the team uses whole cache sectors.

namespace weft::detail {

/// A digit of a number in a mixed base.
struct digit_place {
    divisor unit;
    divisor base;

    [[nodiscard]] WEFT_KERNEL_FUNCTION std::uint32_t in(std::uint32_t number) const {
        std::uint32_t rest = unit.quotient(number);
        return base.take_digit(rest);
    }
};

struct box_axis {
    digit_place of_team;
    digit_place of_thread;
    std::uint32_t side = 1;    ///< of a box
    std::uint32_t extent = 1;  ///< 1 for the axis of a reduction or a scan
};

/// A thread takes up to `steps` positions, which lie `step` apart along `step_axis`.
struct box_steps {
    std::uint32_t threads = 1;  ///< of a team that have any
    std::uint32_t step_axis = 0;
    std::uint32_t step = 1;
    std::uint32_t steps = 1;

    // Of a reduction or a scan, in which a thread walks from each of its positions.
    std::uint32_t walked_axis = 0;
    std::uint32_t terms = 0;
};

struct box_grid {
    box_steps steps;
    box_axis axes[most_slab_rank];
    int64_t teams = 1;  ///< last, since an OpenCL kernel is not given it
};

/// For a kernel of up to `most_slab_rank` axes that fits one launch.
box_grid make_box_grid(const kernel& work);

/// Whether a warp that follows the result through memory would take several runs of some operand where it
/// could take one.
bool has_crossing_layouts(const kernel& work);

#if WEFT_DEFINITIONS

class box_planner {
public:
    explicit box_planner(const kernel& work) : work_(work) {
        for (std::size_t axis = 0; axis != work.rank(); ++axis) {
            extents_[axis] = work.walks_axis() && axis == work.axis ? 1 : work.extent(axis);
            sides_[axis] = 1;
        }
        const auto weight = [&](const operand& each) {
            return std::pair(each.is(role::target), bytes_in_memory(each));
        };
        for (const operand& each : work.operands) {
            if (is_followed(each) && (leaders_[0] == nullptr || weight(each) > weight(*leaders_[0])))
                leaders_[0] = &each;
        }
        find_crossing_operands();
    }

    [[nodiscard]] bool is_crossed() const { return leaders_[1] != nullptr; }

    box_grid grid() {
        const int together =  // the positions that a thread takes at a time
            work_.walks_axis() ? short_walks_side_by_side(work_.type->sum_bytes) : elements_side_by_side;
        if (is_crossed()) grow(leaders_[0], work_.walks_axis() ? least_box_run : 2 * least_box_run);
        if (leaders_[2] != nullptr) grow(leaders_[2], threads() * (least_box_run / 2));
        if (is_crossed()) fill(leaders_[1]);
        fill(leaders_[0]);

        box_grid grid;
        const std::size_t stepped = axis_to_step(together);
        const int64_t rounds = divide_up(pieces(stepped), together);
        const int64_t steps =
            together * divide_up(rounds, divide_up(rounds, most_steps(together) / together));
        grid.steps = {word(threads()), word(stepped), word(sides_[stepped]), word(steps)};
        if (work_.walks_axis()) {
            grid.steps.walked_axis = word(work_.axis);
            grid.steps.terms = word(work_.extent(work_.axis));
        }
        int64_t unit = 1;
        for (const std::size_t axis : thread_order_) {
            grid.axes[axis].of_thread = {divisor::of(unit), divisor::of(sides_[axis])};
            unit *= sides_[axis];
        }
        sides_[stepped] *= steps;
        for (const std::size_t axis : team_order()) {
            box_axis& along = grid.axes[axis];
            along.of_team = {divisor::of(grid.teams), divisor::of(pieces(axis))};
            along.side = word(sides_[axis]);
            along.extent = word(extents_[axis]);
            grid.teams *= pieces(axis);
        }
        return grid;
    }

private:
    struct axis_list {
        std::array<std::size_t, most_slab_rank> axes{};
        std::size_t count = 0;

        [[nodiscard]] const std::size_t* begin() const { return axes.data(); }
        [[nodiscard]] const std::size_t* end() const { return axes.data() + count; }

        void include(std::size_t axis) {
            if (std::find(begin(), end(), axis) == end()) axes[count++] = axis;
        }

        /// Keeps the order of equals.
        template <class Key>
        void sort_by(const Key& key) {
            for (std::size_t next = 1; next < count; ++next) {
                for (std::size_t at = next; at != 0 && key(axes[at]) < key(axes[at - 1]); --at)
                    std::swap(axes[at], axes[at - 1]);
            }
        }
    };

    /// An operand's neighbours in memory that the box holds, and the axis along which they go on.
    struct run {
        int64_t elements = 1;
        std::size_t axis = most_slab_rank;
    };

    static std::uint32_t word(auto number) { return static_cast<std::uint32_t>(number); }

    static bool is_followed(const operand& each) {
        return each.is_load() && each.type->gathers == 0 && !each.is(role::total);
    }

    [[nodiscard]] int most_steps(int together) const {
        if (work_.walks_axis() || work_.positions() < 2 * most_box_steps * least_box_threads())
            return together;
        const int bytes = work_.rank() == 2 && is_crossed() ? box_thread_bytes / 2 : box_thread_bytes;
        return std::clamp(bytes / static_cast<int>(work_.type->widest_element), together, most_box_steps);
    }

    [[nodiscard]] int64_t pieces(std::size_t axis) const { return divide_up(extents_[axis], sides_[axis]); }

    /// Or those of them that have different elements of an operand.
    [[nodiscard]] int64_t threads(const operand* of = nullptr) const {
        int64_t count = 1;
        for (std::size_t axis = 0; axis != work_.rank(); ++axis)
            count *= of == nullptr || of->stride(axis) != 0 ? sides_[axis] : 1;
        return count;
    }

    /// The nearest in memory first. Without an operand, it is the domain's order.
    [[nodiscard]] axis_list axes_of(const operand* each) const {
        axis_list order;
        for (std::size_t axis = 0; axis != work_.rank(); ++axis) order.axes[order.count++] = axis;
        if (each != nullptr)
            order.sort_by([&](std::size_t axis) {
                return static_cast<std::uint64_t>(std::abs(each->stride(axis)) - 1);
            });
        return order;
    }

    [[nodiscard]] run run_of(const operand* each) const {
        run found;
        for (const std::size_t axis : axes_of(each)) {
            if (each != nullptr && each->stride(axis) == 0) continue;
            found.elements *= sides_[axis];
            if (pieces(axis) > 1) return {found.elements, axis};
        }
        return found;
    }

    /// The two largest.
    void find_crossing_operands() {
        const auto before = sides_;
        grow(leaders_[0], warp_size);
        for (const operand& each : work_.operands) {
            if (!is_followed(each) || threads(&each) < 3 * run_of(&each).elements) continue;
            const operand* other = &each;
            for (const operand*& leader : std::span(leaders_).subspan(1)) {
                if (other != nullptr &&
                    (leader == nullptr || bytes_in_memory(*other) > bytes_in_memory(*leader)))
                    std::swap(leader, other);
            }
        }
        sides_ = before;
        thread_order_ = {};
    }

    void widen(std::size_t axis, int64_t side) {
        sides_[axis] = larger(sides_[axis], side);
        if (side > 1) thread_order_.include(axis);
    }

    /// Follows an operand until the box has about this many threads.
    void grow(const operand* each, int64_t wanted) {
        for (const std::size_t axis : axes_of(each)) {
            if (threads() >= wanted) return;
            const int64_t others = threads() / sides_[axis];
            const int64_t side = divide_up(wanted, others);
            widen(axis, smaller(extents_[axis] < 2 * side ? extents_[axis] : side, team_size / others));
        }
    }

    /// Follows an operand until the box has a whole team.
    void fill(const operand* each) {
        for (const std::size_t axis : axes_of(each))
            widen(axis, best_side(extents_[axis], team_size / (threads() / sides_[axis])));
    }

    /// The longest that idles few threads, where other axes take up the rest of the room.
    static int64_t best_side(int64_t extent, int64_t room) {
        if (extent <= smaller(room, least_box_run)) return extent;
        int64_t best = room;
        double best_share = 0;
        for (int64_t limit = room; limit == room || limit >= least_box_run; limit /= 2) {
            const int64_t count = divide_up(extent, limit);
            for (const int64_t side : {smaller(limit, extent), divide_up(extent, count)}) {
                const double share =  // NOLINTNEXTLINE(bugprone-integer-division): only whole sides fit
                    static_cast<double>(extent * (room / side)) / static_cast<double>(count * room);
                if (share <= 1.15 * best_share) continue;
                best = side;
                best_share = share;
            }
        }
        return best;
    }

    /// Steps lengthen the shortest run, unless its axis has too few of them left.
    [[nodiscard]] std::size_t axis_to_step(int together) const {
        std::size_t best = 0;
        for (std::size_t axis = 1; axis != work_.rank(); ++axis)
            best = pieces(axis) > pieces(best) ? axis : best;
        int64_t shortest = std::numeric_limits<int64_t>::max();
        for (const operand* each : leaders_) {
            if (each == nullptr) continue;
            const auto [elements, axis] = run_of(each);
            const int64_t bytes = elements * each->element_bytes();
            if (axis == most_slab_rank || bytes >= shortest ||
                4 * pieces(axis) < 3 * together * divide_up(pieces(axis), together))
                continue;
            best = axis;
            shortest = bytes;
        }
        return best;
    }

    /// Teams that share an operand's elements, or its sectors, should run at about the same time.
    [[nodiscard]] axis_list team_order() const {
        constexpr int64_t cached_bytes = int64_t{4} << 20;
        axis_set shared = 0;
        for (const operand& each : work_.operands) {
            if (!is_followed(each) || bytes_in_memory(each) < cached_bytes) continue;
            for (std::size_t axis = 0; axis != work_.rank(); ++axis)
                shared |= each.stride(axis) == 0 || run_of(&each).axis == axis ? 1U << axis : 0;
        }
        axis_list order = axes_of(leaders_[0]);
        order.sort_by([&](std::size_t axis) {
            return contains(shared, axis) ? pieces(axis) : std::numeric_limits<int64_t>::max();
        });
        return order;
    }

    const kernel& work_;
    std::array<int64_t, most_slab_rank> extents_{};
    std::array<int64_t, most_slab_rank> sides_{};
    std::array<const operand*, 3>
        leaders_{};           ///< the result, and the operands that cross it; any may be null
    axis_list thread_order_;  ///< neighbouring threads follow the first of these axes
};

WEFT_OUT_OF_LINE box_grid make_box_grid(const kernel& work) { return box_planner(work).grid(); }

WEFT_OUT_OF_LINE bool has_crossing_layouts(const kernel& work) { return box_planner(work).is_crossed(); }

#endif

}  // namespace weft::detail
