#pragma once

#include <weft/detail/graph/axes.hpp>
#include <weft/detail/graph/walk.hpp>
#include <weft/detail/schedule/kernel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdlib>

// Kernels walk their domain in lines along the innermost axis, a pack of neighbouring elements at a time.
// This file decides how long a pack is, and whether the operands allow packs.

namespace weft::detail {

template <class T>
inline constexpr std::size_t lane_bytes =
    is_ranked<T> ? sizeof(int64_t) : sizeof(T) / larger(scaled_parts<T>, 1);

/// The size of the widest element that a graph computes with. Indices and matrices are read singly.
template <class Node>
inline constexpr std::size_t widest_element = lane_bytes<typename Node::value_type>;

template <class Op, class T, std::size_t Rank, class First, class... Rest>
    requires(Op::kind != node_kind::load && Op::kind != node_kind::position)
inline constexpr std::size_t widest_element<node<Op, T, Rank, First, Rest...>> =
    Op::kind == node_kind::product  ? std::max({std::size_t{1}, widest_element<Rest>...})
    : Op::kind == node_kind::reduce ? widest_element<First>
    : writes_total<node<Op, T, Rank, First, Rest...>>
        ? widest_element<First>
        : std::max({lane_bytes<T>, widest_element<First>, widest_element<Rest>...});

struct bytes_of_totals {
    template <class Node>
    static constexpr int of = [] {
        if constexpr (whole_reduction<Node>) return static_cast<int>(element_bytes<child_type<0, Node>>);
        return 0;
    }();
};

/// How many elements make a pack of `bytes`. The rows of a matrix-vector product are finished one by one.
template <class Kernel>
constexpr int pack_length(std::size_t bytes) {
    if (Kernel::rank == 0 || (Kernel::rank == 1 && has_product<Kernel>)) return 1;
    return static_cast<int>(bytes / widest_element<Kernel>);
}

/// Whether each line starts at a multiple of `alignment` elements.
template <class Load>
bool has_aligned_lines(const Load& source, int alignment) {
    const auto& address = source.op.address;
    bool aligned =
        (address.offset + source.op.storage->misalignment() / element_bytes<Load>) % alignment == 0;
    for (std::size_t axis = 1; axis < address.strides.size(); ++axis)
        aligned &= address.strides[axis] % alignment == 0;
    for (const int64_t stride : address.gather_strides) aligned &= stride % alignment == 0;
    return aligned;
}

/// Whether each access can move whole packs. With `any_stride`, lines that are not contiguous go lane by
/// lane.
template <class Node, std::size_t... I>
bool allows_packs_under([[maybe_unused]] const Node& root, [[maybe_unused]] int alignment,
                        [[maybe_unused]] bool any_stride, std::index_sequence<I...> /*children*/) {
    if constexpr (node_of<Node, node_kind::load>) {
        const int64_t stride = root.op.address.stride(0);
        if (gathers_elements<Node> || stride == 0) return true;
        return stride == 1 ? has_aligned_lines(root, alignment) : any_stride;
    } else if constexpr (node_of<Node, node_kind::position> || node_of<Node, node_kind::sparse>) {
        return true;
    } else {
        // The results of a reduction along an axis are stored singly.
        return (((reduces_axis<Node> && I == 1) ||
                 allows_packs_under(child<I>(root), alignment, any_stride, numbers_under<I, Node>{})) &&
                ...);
    }
}

template <class Kernel>
bool allows_packs(const Kernel& work, int alignment, bool any_stride = false) {
    return detail::allows_packs_under(work, alignment, any_stride, typename Kernel::child_numbers{});
}

struct note_contiguous {
    bool& all;

    template <class Load>
    void operator()(const Load& source) const {
        all &= !contains(strided_axes<typename Load::op_type>, 0) || source.op.address.stride(0) == 1;
    }
};

/// Whether every access that has a stride along the lines has 1.
template <class Graph>
bool has_contiguous_lines(const Graph& graph) {
    bool all = true;
    visit<node_kind::load>(graph, note_contiguous{all});
    return all;
}

/// An access whose neighbours in memory lie in neighbouring lines, as a transposed matrix's do.
template <class Load>
bool crosses_lines(const Load& source) {
    return Load::arity == 0 && std::abs(source.op.address.stride(0)) > 1 &&
           std::abs(source.op.address.stride(1)) == 1;
}

struct note_crossing {
    bool& found;

    template <class Load>
    void operator()(const Load& source) const {
        found |= crosses_lines(source);
    }
};

/// Whether a kernel should take its lines a tile at a time.
template <class Kernel>
bool wants_tiles(const Kernel& work) {
    constexpr int64_t least_extent = 8;
    bool crosses = false;
    visit<node_kind::load>(work, note_crossing{crosses});
    return crosses && extent_of(work.shape, 0) >= least_extent && extent_of(work.shape, 1) >= least_extent;
}

}  // namespace weft::detail
