#pragma once

#include <weft/detail/graph/axes.hpp>
#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/reindex.hpp>
#include <weft/detail/graph/walk.hpp>

#include <utility>

namespace weft::detail {

/// The index operand that a load with these axes takes on along one axis: a tuple of one or none.
template <axis_set Axes, std::size_t Axis, class View>
auto index_taken_on(const View& view) {
    using op = typename View::op_type;
    if constexpr (op::gathers(Axes, Axis)) {
        return hana::make_basic_tuple(child<1 + op::route_of(Axis).from>(view));
    } else {
        return hana::basic_tuple<>{};
    }
}

/// `source`, which holds no view, as seen through `view`.
template <class Source, class View>
auto seen_through(const Source& source, const View& view) {
    using T = typename Source::value_type;
    if constexpr (loaded_axes<Source> == 0) {
        return source;
    } else if constexpr (addressed<Source>) {
        constexpr axis_set axes = strided_axes<typename Source::op_type>;
        const auto op = detail::with_address(source.op, detail::compose(source.op.address, view.op));
        const auto indices = [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
            return detail::join(hana::transform(source.children,
                                                [&](const auto& index) { return seen_through(index, view); }),
                                index_taken_on<axes, Axis>(view)...);
        }(std::make_index_sequence<View::op_type::source_rank>{});
        return hana::unpack(indices,
                            [&](const auto&... index) { return make_node<T>(op, view.shape, index...); });
    } else {
        return hana::unpack(source.children, [&](const auto&... children) {
            return make_node<T>(source.op, view.shape, detail::seen_through(children, view)...);
        });
    }
}

struct sink_views_rule {
    template <node_of<node_kind::reindex> View>
    auto operator()(const View& view) const {
        auto sunk = detail::seen_through(child<0>(view), view);
        // What varies along no axis comes back unchanged, and must still take the view's shape.
        return hana::unpack(sunk.children, [&](const auto&... children) {
            return make_node<typename View::value_type>(sunk.op, view.shape, children...);
        });
    }
};

/// Views move down through elementwise work and vanish into the addressing of the loads.
/// It runs on one kernel's graph, after the products have been taken from under views.
template <class Graph>
decltype(auto) sink_views(const Graph& graph) {
    return rewrite_types<node_kind::reindex>(graph, sink_views_rule{});
}

}  // namespace weft::detail
