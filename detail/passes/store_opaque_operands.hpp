#pragma once

#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/opaque.hpp>
#include <weft/detail/graph/walk.hpp>

namespace weft::detail {

/// Whether a graph will be an offset and strides into memory once its views have sunk, conjugated at most
/// once. A variable under an opaque operation is always a stored one.
template <class Node, bool MayConjugate>
consteval bool is_strided_memory() {
    if constexpr (node_of<Node, node_kind::reindex> && Node::arity == 1) {
        return is_strided_memory<child_type<0, Node>, MayConjugate>();
    } else if constexpr (is_conjugate<Node> && MayConjugate) {
        return is_strided_memory<child_type<0, Node>, false>();
    } else {
        return node_of<Node, node_kind::load> || node_of<Node, node_kind::stored> ||
               node_of<Node, node_kind::variable>;
    }
}

struct store_opaque_operands_rule {
    template <node_of<node_kind::opaque> Node>
    auto operator()(const Node& work) const {
        return hana::unpack(work.children, [&](const auto&... operands) {
            return detail::with_children(work, in_memory<Node::op_type::facts.reads_conjugates>(operands)...);
        });
    }

private:
    template <bool MayConjugate, class Operand>
    static auto in_memory(const Operand& operand) {
        if constexpr (is_strided_memory<Operand, MayConjugate>()) {
            return operand;
        } else {
            return detail::store<reason::opaque_operand>(operand);
        }
    }
};

/// An opaque operation reads only from memory, as the vendors' libraries do.
template <class Graph>
decltype(auto) store_opaque_operands(const Graph& graph) {
    return rewrite_types<node_kind::opaque>(graph, store_opaque_operands_rule{});
}

}  // namespace weft::detail
