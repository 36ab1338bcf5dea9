#pragma once

#include <weft/detail/graph/dense_product.hpp>
#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/walk.hpp>

namespace weft::detail {

/// Whether a graph will be an offset and strides into memory once its views have sunk, conjugated at most
/// once. A variable under a product is always a stored one.
template <class Node, bool MayConjugate = true>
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

struct store_dense_factors_rule {
    template <node_of<node_kind::dense_product> Product>
    auto operator()(const Product& product) const {
        return detail::with_children(product, in_memory(child<0>(product)), in_memory(child<1>(product)));
    }

private:
    template <class Factor>
    static auto in_memory(const Factor& factor) {
        if constexpr (is_strided_memory<Factor>()) {
            return factor;
        } else {
            return detail::store<reason::dense_factor>(factor);
        }
    }
};

/// A dense product reads each element many times, and the tuned libraries read only from memory.
template <class Graph>
auto store_dense_factors(const Graph& graph) {
    return rewrite<node_kind::dense_product>(graph, store_dense_factors_rule{});
}

}  // namespace weft::detail
