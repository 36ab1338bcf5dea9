#pragma once

#include <weft/detail/kernel/traits.hpp>

#include <bit>
#include <cstring>

// Where each node of a statement lies in its kernel's record. Nodes take their slots in the graph's order,
// parents first, so the statement's type alone says which they are.

namespace weft::detail {

struct slot_counts {
    std::size_t operands = 0;
    std::size_t scalars = 0;
    std::size_t reductions = 0;

    friend constexpr slot_counts operator+(const slot_counts& a, const slot_counts& b) {
        return {a.operands + b.operands, a.scalars + b.scalars, a.reductions + b.reductions};
    }
};

/// A node's own, without its children's.
constexpr slot_counts own_slots(node_kind kind, std::size_t value_bytes) {
    switch (kind) {
        case node_kind::load:
        case node_kind::position:
            return {.operands = 1};
        case node_kind::constant:
            return {.scalars = (value_bytes + sizeof(int64_t) - 1) / sizeof(int64_t)};
        case node_kind::bound:
            return {.scalars = 1};
        case node_kind::sequence:
            return {.scalars = 2};
        case node_kind::reduce:
            return {.reductions = 1};
        default:
            return {};
    }
}

/// Those of a node and its first `Count` children.
template <class Node, std::size_t Count = Node::arity>
inline constexpr slot_counts slots_in{};

template <class Op, class T, std::size_t Rank, class... Children, std::size_t Count>
inline constexpr slot_counts slots_in<node<Op, T, Rank, Children...>, Count> = [] {
    const slot_counts each[]{own_slots(Op::kind, sizeof(T)), slots_in<Children>...};
    slot_counts sum;
    for (std::size_t i = 0; i <= Count; ++i) sum = sum + each[i];
    return sum;
}();

/// The rank of a kernel whose axes are put in order at run time, and otherwise 0.
template <class Statement>
inline constexpr std::size_t ordered_rank =
    Statement::rank < 2 || has_product<Statement> || is_opaque<Statement> ? 0 : Statement::rank;

/// Added to such a rank, it asks for loops whose lines may run along any axis.
inline constexpr std::size_t crossed = 64;

/// The axes that a load has strides for. In a kernel with such a rank, one that varies along the lines may
/// come to vary along any axis.
constexpr axis_set widened(axis_set axes, std::size_t rank) {
    if (contains(axes, 0)) return axes | all_axes(rank % crossed);
    return rank >= crossed && axes != 0 ? axes | innermost_axis : axes;
}

/// Where the slots of a node, and of those under it, start.
struct slot_cursor {
    const operand* operands;
    const int64_t* scalars;

    template <class T>
    [[nodiscard]] T scalar() const {
        T value;
        std::memcpy(static_cast<void*>(&value), scalars, sizeof value);
        return value;
    }

    slot_cursor operator+(slot_counts skipped) const {
        return {operands + skipped.operands, scalars + skipped.scalars};
    }
};

inline slot_cursor first_slots(const kernel& work) { return {work.all_operands.data(), work.scalars}; }

/// The same, naming the node. `Rank` is its kernel's `ordered_rank`.
template <class Node, std::size_t Rank>
struct slots_of : slot_cursor {};

template <std::size_t I, class Node, std::size_t Rank>
slots_of<child_type<I, Node>, Rank> slots_under(slots_of<Node, Rank> parent) {
    return {parent + slots_in<Node, I>};
}

template <class Product>
slots_of<Product, 0> product_slots(const kernel& work) {
    return {{work.product_operands, work.product_scalars}};
}

}  // namespace weft::detail
