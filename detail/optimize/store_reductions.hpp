#pragma once

#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/walk.hpp>

namespace weft::detail {

struct store_reductions_rule {
    template <node_of<node_kind::reduce> Reduction>
    auto operator()(const Reduction& reduction) const {
        return detail::store<reason::reduction>(reduction);
    }

    /// A reduction that the user staged is now stored twice over.
    template <node_of<node_kind::stored> Cut>
        requires node_of<child_type<0, Cut>, node_kind::stored>
    auto operator()(const Cut& cut) const {
        return child<0>(cut);
    }
};

/// A reduction ends its kernel: nothing can use the total before every element is in.
template <class Graph>
auto store_reductions(const Graph& graph) {
    return detail::rewrite(graph, store_reductions_rule{});
}

}  // namespace weft::detail
