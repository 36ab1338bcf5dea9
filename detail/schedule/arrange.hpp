#pragma once

#include <weft/detail/schedule/kernel.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <span>

// The order in which a kernel without a product visits its domain. Axes are sorted to follow memory, and
// those that every access steps through evenly become one.

namespace weft::detail {

template <std::size_t Rank>
struct access_strides {
    std::array<int64_t, Rank> strides{};
    axis_set allowed = 0;  ///< the axes that its type has a stride for
    int rank_as_lead = 0;  ///< the access that ranks highest sets the order
};

template <std::size_t Rank>
class axis_order {
public:
    static constexpr std::size_t no_axis = Rank;

    std::array<int64_t, Rank> extents;  ///< innermost first
    std::size_t walked;                 ///< the axis of a reduction or a scan, which merges with no other
    std::span<access_strides<Rank>> accesses;

    /// False if some access's type cannot follow the new order.
    bool arrange() {
        if (accesses.empty()) return false;
        follow_lead();
        merge_neighbours();
        if (walked == no_axis) bring_crossing_axis_in();
        return std::all_of(accesses.begin(), accesses.end(), [](const access_strides<Rank>& each) {
            for (std::size_t axis = 0; axis != Rank; ++axis) {
                if (each.strides[axis] != 0 && !contains(each.allowed, axis)) return false;
            }
            return true;
        });
    }

private:
    void exchange(std::size_t a, std::size_t b) {
        std::swap(extents[a], extents[b]);
        for (auto& each : accesses) std::swap(each.strides[a], each.strides[b]);
        walked = walked == a ? b : walked == b ? a : walked;
    }

    void follow_lead() {
        const auto& lead =
            *std::max_element(accesses.begin(), accesses.end(),
                              [](const auto& a, const auto& b) { return a.rank_as_lead < b.rank_as_lead; });
        const auto distance = [&](std::size_t axis) {
            constexpr int64_t far = std::numeric_limits<int64_t>::max();
            return extents[axis] == 1        ? far
                   : lead.strides[axis] == 0 ? far - 1
                                             : std::abs(lead.strides[axis]);
        };
        for (std::size_t next = 1; next != Rank; ++next) {
            for (std::size_t axis = next; axis != 0 && distance(axis) < distance(axis - 1); --axis)
                exchange(axis, axis - 1);
        }
    }

    [[nodiscard]] bool continues(std::size_t inner, std::size_t outer) const {
        return walked != inner && walked != outer &&
               std::all_of(accesses.begin(), accesses.end(), [&](const access_strides<Rank>& each) {
                   return each.strides[outer] == each.strides[inner] * extents[inner];
               });
    }

    void merge_neighbours() {
        std::size_t inner = 0;
        for (std::size_t outer = 1; outer != Rank; ++outer) {
            if (continues(inner, outer)) {
                extents[inner] *= std::exchange(extents[outer], 1);
                for (auto& each : accesses) each.strides[outer] = 0;
            } else {
                exchange(++inner, outer);
            }
        }
    }

    /// Tiles span the two innermost axes.
    void bring_crossing_axis_in() {
        for (const auto& each : accesses) {
            if (each.rank_as_lead == 0 || std::abs(each.strides[0]) <= 1) continue;
            for (std::size_t axis = 1; axis != Rank; ++axis) {
                if (std::abs(each.strides[axis]) == 1) return exchange(1, axis);
            }
        }
    }
};

struct count_of_accesses {
    template <class Node>
    static constexpr int of = addressed<Node> ? 1 : 0;
};

// These two are no lambdas, so that kernels share the code for the parts that they have in common.

/// Stores follow their target. Reductions follow the operand that varies along the most axes.
template <std::size_t Rank>
struct read_strides {
    access_strides<Rank>*& next;
    const void*& target;
    int weight_of_target;

    template <class Node>
    void operator()(const Node& visited) const {
        if constexpr (node_of<Node, node_kind::write>) {
            target = &target_of(visited);
        } else {
            access_strides<Rank>& found = *next++;
            found.allowed = strided_axes<typename Node::op_type>;
            for (std::size_t axis = 0; axis != Rank; ++axis) {
                found.strides[axis] = visited.op.address.stride(axis);
                if (node_of<Node, node_kind::load> && found.strides[axis] != 0) ++found.rank_as_lead;
            }
            if (&visited == target) found.rank_as_lead *= weight_of_target;
        }
    }
};

template <std::size_t Rank>
struct write_strides {
    access_strides<Rank>*& next;

    template <class Access>
    void operator()(Access& visited) const {
        auto& strides = visited.op.address.strides;
        for (std::size_t axis = 0; axis != strides.size(); ++axis) strides[axis] = next->strides[axis];
        ++next;
    }
};

/// The same work, in the best order that its types allow. Only the root's shape is kept up to date.
template <class Kernel>
    requires(Kernel::rank > 1)
Kernel arranged(Kernel work) {
    constexpr std::size_t rank = Kernel::rank;
    std::array<access_strides<rank>, kernel_total<count_of_accesses, Kernel>> accesses{};
    access_strides<rank>* next = accesses.data();
    const void* target = nullptr;
    visit<node_kind::write, node_kind::load, node_kind::position>(
        work, read_strides<rank>{next, target, reduces_axis<Kernel> ? 0 : int{rank} + 1});

    axis_order<rank> order{{}, axis_order<rank>::no_axis, {accesses.data(), next}};
    std::reverse_copy(work.shape.begin(), work.shape.end(), order.extents.begin());
    if constexpr (walks_axis<Kernel>) order.walked = source_of(work).op.axis;
    if (folds<Kernel> || element_count(work.shape) == 0 || !order.arrange()) return work;

    std::reverse_copy(order.extents.begin(), order.extents.end(), work.shape.begin());
    if constexpr (walks_axis<Kernel>) child<0>(work).op.axis = order.walked;
    next = accesses.data();
    visit<node_kind::load, node_kind::position>(work, write_strides<rank>{next});
    return work;
}

template <class Kernel>
    requires(Kernel::rank < 2)
const Kernel& arranged(const Kernel& work) {
    return work;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

}  // namespace weft::detail
