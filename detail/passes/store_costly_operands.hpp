#pragma once

#include <weft/detail/graph/cost.hpp>
#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/walk.hpp>

namespace weft::detail {

struct store_costly_operands_rule {
    template <node_of<node_kind::product> Product>
        requires costly<child_type<1, Product>>
    auto operator()(const Product& product) const {
        return detail::with_children(product, matrix_of(product),
                                     detail::store<reason::costly_operand>(operand_of(product)));
    }
};

/// A product reads its operand once for each stored entry, so it would repeat costly arithmetic as often.
template <class Graph>
decltype(auto) store_costly_operands(const Graph& graph) {
    return rewrite_types<node_kind::product>(graph, store_costly_operands_rule{});
}

}  // namespace weft::detail
