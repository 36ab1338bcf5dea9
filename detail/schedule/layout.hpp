#pragma once

#include <weft/detail/graph/axes.hpp>
#include <weft/detail/graph/walk.hpp>
#include <weft/detail/schedule/kernel.hpp>

#include <algorithm>
#include <cstddef>

// Kernels walk their domain in lines along the innermost axis, a pack of neighbouring elements at a time.
// This file decides how long the lines are, and whether the operands allow packs.

namespace weft::detail {

/// The size of the widest element that a graph computes with. Indices and matrices are read singly.
template <class Node>
inline constexpr std::size_t widest_element = sizeof(typename Node::value_type);

template <class Op, class T, std::size_t Rank, class... Children>
    requires(Op::kind == node_kind::map)
inline constexpr std::size_t widest_element<node<Op, T, Rank, Children...>> =
    std::max({sizeof(T), widest_element<Children>...});

template <class Op, class T, std::size_t Rank, class Matrix, class Operand>
    requires(Op::kind == node_kind::product)
inline constexpr std::size_t widest_element<node<Op, T, Rank, Matrix, Operand>> = widest_element<Operand>;

/// How many elements make a pack of `bytes`. The rows of a matrix-vector product are finished one by one.
template <class Kernel>
constexpr int pack_length(std::size_t bytes) {
    using value = typename Kernel::value_graph;
    if (Kernel::rank == 0 || (Kernel::rank == 1 && has_product<value>)) return 1;
    const std::size_t stored = Kernel::reduces ? 1 : sizeof(typename Kernel::target_type);
    return static_cast<int>(bytes / std::max(widest_element<value>, stored));
}

/// Whether each line is contiguous and starts at a multiple of `alignment` elements.
template <class Address>
bool has_contiguous_lines(const Address& address, int alignment) {
    bool aligned = address.offset % alignment == 0;
    for (std::size_t axis = 1; axis < address.strides.size(); ++axis)
        aligned &= address.strides[axis] % alignment == 0;
    for (const int64_t stride : address.gather_strides) aligned &= stride % alignment == 0;
    return aligned && address.stride(0) == 1;
}

template <class Node>
bool reads_packs(const Node& value, int alignment) {
    if constexpr (node_of<Node, node_kind::load>) {
        return gathers_elements<Node> || value.op.address.stride(0) == 0 ||
               has_contiguous_lines(value.op.address, alignment);
    } else if constexpr (node_of<Node, node_kind::product>) {
        return detail::reads_packs(operand_of(value), alignment);
    } else {
        return hana::unpack(value.children, [&](const auto&... children) {
            return (detail::reads_packs(children, alignment) && ...);
        });
    }
}

template <class Kernel>
bool allows_packs(const Kernel& work, int alignment) {
    return reads_packs(work.value, alignment) &&
           (Kernel::reduces || has_contiguous_lines(work.target.op.address, alignment));
}

/// Whether each line starts where the one before it ends.
template <class Address>
bool lines_adjoin(const Address& address, any_shape domain) {
    int64_t expected = address.stride(0);
    for (std::size_t axis = 1; axis < domain.size(); ++axis) {
        expected *= extent_of(domain, axis - 1);
        if (extent_of(domain, axis) > 1 && address.stride(axis) != expected) return false;
    }
    return true;
}

/// The kernel with its domain as one long line, if it has no product and that touches the same elements.
template <class Kernel>
Kernel with_longest_lines(Kernel work) {
    if constexpr (Kernel::rank > 1 && !has_product<typename Kernel::value_graph>) {
        const bool operands_adjoin = fold(work.value, [&]<class Node>(const Node& visited, auto... children) {
            if constexpr (node_of<Node, node_kind::load>) {
                if (!lines_adjoin(visited.op.address, work.domain)) return false;
            }
            return (children && ...);
        });
        if (operands_adjoin && (Kernel::reduces || lines_adjoin(work.target.op.address, work.domain))) {
            const int64_t count = element_count(work.domain);
            work.domain.fill(1);
            work.domain.back() = count;
            // The outer strides are now only ever multiplied by 0, and must not count against alignment.
            const auto without_outer_strides = []<node_of<node_kind::load> Load>(Load source) {
                auto& strides = source.op.address.strides;
                if (!strides.empty()) std::fill(strides.begin() + 1, strides.end(), 0);
                return source;
            };
            work.value = rewrite(work.value, without_outer_strides);
            work.target = without_outer_strides(work.target);
        }
    }
    return work;
}

}  // namespace weft::detail
