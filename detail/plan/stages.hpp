#pragma once

#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/walk.hpp>

namespace weft::detail {

/// One kernel of a plan: a graph without cuts, and the temporary that it fills.
template <class Body>
struct stage {
    Body body;
    reason why;
    buffer* temporary;  ///< null for the last stage, which writes the destination
};

template <class Body>
stage<Body> make_stage(const Body& body, reason why, buffer* temporary) {
    return {body, why, temporary};
}

/// The result is stored anyway, so a cut at the root would only add a copy.
template <class Graph>
auto without_root_cut(const Graph& graph) {
    if constexpr (node_of<Graph, node_kind::stored>) {
        return detail::without_root_cut(child<0>(graph));
    } else {
        return graph;
    }
}

struct assign_temporary_rule {
    buffer*& next;

    template <node_of<node_kind::stored> Cut>
    auto operator()(Cut cut) const {
        cut.op.temporary = next++;
        return cut;
    }
};

struct load_temporary_rule {
    template <node_of<node_kind::stored> Cut>
    auto operator()(const Cut& cut) const {
        return make_load<typename Cut::value_type>(*cut.op.temporary, cut.shape);
    }
};

/// Splits a graph at its cuts into a tuple of stages, in the order that they run. `temporaries` has a slot
/// for each stage but the last; nothing is allocated here.
template <class Graph>
auto split_into_stages(const Graph& graph, buffer* temporaries) {
    const auto root = detail::rewrite(detail::without_root_cut(graph), assign_temporary_rule{temporaries});
    return hana::unpack(collect<node_kind::stored>(root), [&]<class... Cuts>(const Cuts&... cuts) {
        return hana::make_basic_tuple(
            make_stage(rewrite(child<0>(cuts), load_temporary_rule{}), Cuts::op_type::why,
                       cuts.op.temporary)...,
            make_stage(rewrite(root, load_temporary_rule{}), reason::result, nullptr));
    });
}

}  // namespace weft::detail
