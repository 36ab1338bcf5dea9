#pragma once

#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/walk.hpp>

namespace weft::detail {

struct borrow_storage_rule {
    template <class T, std::size_t Rank>
    auto operator()(const leaf_node<T, Rank>& owner) const {
        return detail::borrow(owner);
    }

    template <class T, class... Parts>
    auto operator()(const node<owned_sparse, T, 2, Parts...>& owner) const {
        return node<borrowed_sparse, T, 2, Parts...>{{owner.op.facts.get()}, owner.shape, owner.children};
    }
};

/// Leaves become loads. The user's graph outlives the evaluation, so later passes count no references.
template <class Graph>
auto borrow_storage(const Graph& graph) {
    return detail::rewrite(graph, borrow_storage_rule{});
}

}  // namespace weft::detail
