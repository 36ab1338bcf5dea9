#pragma once

#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/walk.hpp>

namespace weft::detail {

/// About as much arithmetic as hides behind one scattered load.
inline constexpr int most_fused_cost = 8;

template <class Op>
inline constexpr int cost_of = 0;

template <class F>
inline constexpr int cost_of<map<F>> = F::cost;

struct arithmetic_cost {
    template <class Node>
    static constexpr int of = cost_of<typename Node::op_type>;
};

template <class Operand>
concept costly = !has_inlined_part<Operand> && (kernel_total<arithmetic_cost, Operand> > most_fused_cost);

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
auto store_costly_operands(const Graph& graph) {
    return rewrite<node_kind::product>(graph, store_costly_operands_rule{});
}

}  // namespace weft::detail
