#pragma once

#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/product.hpp>

namespace weft::detail {

/// Leaves become loads. The user's graph outlives the evaluation, so later passes count no references.
/// `rewrite` would copy each owner on the way.
template <class Graph>
auto borrow_storage(const Graph& graph) {
    if constexpr (node_of<Graph, node_kind::leaf>) {
        return detail::borrow(graph);
    } else {
        return hana::unpack(graph.children, [&](const auto&... children) {
            if constexpr (std::same_as<typename Graph::op_type, owned_sparse>) {
                return make_node<typename Graph::value_type>(borrowed_sparse{graph.op.facts.get()}, graph.shape,
                                                             detail::borrow_storage(children)...);
            } else {
                return detail::with_children(graph, detail::borrow_storage(children)...);
            }
        });
    }
}

}  // namespace weft::detail
