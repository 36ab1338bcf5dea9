#pragma once

#include <weft/detail/graph/axes.hpp>
#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/walk.hpp>

namespace weft::detail {

struct count_of_element_gathers {
    template <class Node>
    static constexpr int of = gathers_elements<Node> ? 1 : 0;
};

template <class Operand>
concept worth_storing_if_reused =
    !has_inlined_part<Operand> && (kernel_total<count_of_element_gathers, Operand> > 0);

struct mark_adaptive_rule {
    template <class Semiring, class T, std::size_t Rank, class Matrix, worth_storing_if_reused Operand>
    auto operator()(const node<product<Semiring>, T, Rank, Matrix, Operand>& fused) const {
        return node<product<Semiring, true>, T, Rank, Matrix, Operand>{{}, fused.shape, fused.children};
    }
};

/// A gather of single elements doubles a product's scattered loads. Whether storing it first pays depends
/// on sizes, so the choice is left to the run time. It runs after views have sunk.
template <class Graph>
decltype(auto) mark_adaptive(const Graph& graph) {
    return rewrite_types<node_kind::product>(graph, mark_adaptive_rule{});
}

}  // namespace weft::detail
