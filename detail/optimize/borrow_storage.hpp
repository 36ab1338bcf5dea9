#pragma once

#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/product.hpp>

namespace weft::detail {

template <class Graph, std::size_t... I>
auto borrow_node(const Graph& graph, std::index_sequence<I...> /*children*/) {
    if constexpr (node_of<Graph, node_kind::leaf>) {
        return detail::borrow(graph);
    } else if constexpr (requires { graph.op.borrowed(); }) {
        return make_node<typename Graph::value_type>(graph.op.borrowed(), graph.shape,
                                                     detail::borrow(child<I>(graph))...);
    } else {
        return detail::with_children(graph,
                                     detail::borrow_node(child<I>(graph), numbers_under<I, Graph>{})...);
    }
}

/// Leaves become loads. The user's graph outlives the evaluation, so later passes count no references.
/// `rewrite` would copy each owner on the way.
template <class Graph>
auto borrow_storage(const Graph& graph) {
    return detail::borrow_node(graph, typename Graph::child_numbers{});
}

}  // namespace weft::detail
