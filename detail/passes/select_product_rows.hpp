#pragma once

#include <weft/detail/graph/bound.hpp>
#include <weft/detail/graph/matrix.hpp>
#include <weft/detail/graph/product.hpp>

namespace weft::detail {

/// Whether elementwise work leads down to a product of the same rank.
template <class Node, std::size_t Rank>
inline constexpr bool leads_to_product = node_of<Node, node_kind::product> && Node::rank == Rank;

template <class F, class T, std::size_t Rank, class... Operands>
inline constexpr bool leads_to_product<node<map<F>, T, Rank, Operands...>, Rank> =
    (leads_to_product<Operands, Rank> || ...);

/// Whether an axis of the source is driven by the same axis of the view alone.
template <class View, std::size_t Axis>
consteval bool keeps_axis() {
    constexpr route way = View::op_type::route_of(Axis);
    if constexpr (way.kind == route_kind::gathered) {
        using ids = child_type<0, child_type<1 + way.from, View>>;
        return made_by<ids, reindex<follows<Axis>>> && !needs_kernels<ids>;
    } else {
        return way.is_strided() && way.from == Axis;
    }
}

template <class View>
concept selects_from_product =
    node_of<View, node_kind::reindex> && View::rank == View::op_type::source_rank &&
    leads_to_product<child_type<0, View>, View::rank> && keeps_axis<View, 0>() &&
    keeps_axis<View, View::rank - 1>();

template <class View>
inline constexpr bool gathers_rows = View::op_type::route_of(View::rank - 1).kind == route_kind::gathered;

template <bool GathersRows>
struct select_product_rows_rule {
    template <selects_from_product View>
        requires(GathersRows || !gathers_rows<View>)
    auto operator()(const View& view) const {
        return seen(child<0>(view), view);
    }

private:
    /// The view with another source, and perhaps other routes.
    template <class Op, std::size_t Rank, class Source, class View>
    static auto applied(const Op& op, const shape_of_rank<Rank>& shape, const Source& source,
                        const View& view) {
        return hana::unpack(view.children, [&](const auto& /*source*/, const auto&... indices) {
            return make_node<typename Source::value_type>(op, shape, source, indices...);
        });
    }

    template <class Node, class View>
    static auto seen(const Node& source, const View& view) {
        using T = typename Node::value_type;
        if constexpr (Node::rank == 0) {
            return source;
        } else if constexpr (!leads_to_product<Node, View::rank>) {
            return applied(view.op, view.shape, source, view);
        } else if constexpr (node_of<Node, node_kind::map>) {
            return hana::unpack(source.children, [&](const auto&... operands) {
                return make_node<T>(source.op, view.shape, seen(operands, view)...);
            });
        } else {
            return make_node<T>(
                source.op, view.shape,
                make_selected(child<0>(source), rows_of(source.shape[0], view), gathers_rows<View>),
                columns_of(child<1>(source), view));
        }
    }

    /// The row that each row of the view shows. A product of one row may have been broadcast, and then has no
    /// stride.
    template <class View>
    static auto rows_of(int64_t rows, const View& view) {
        if constexpr (View::rank == 1) {
            return applied(view.op, view.shape, make_position(shape_of_rank<1>{rows}), view);
        } else {
            const auto numbers =
                make_node<int64_t>(position<2>{{0, {0, rows == 1 ? 0 : 1}, {}}}, shape_of_rank<2>{rows, 1});
            return make_node<int64_t>(reindex<follows<0>, pinned>{}, shape_of_rank<1>{view.shape[0]},
                                      applied(view.op, view.shape, numbers, view));
        }
    }

    template <class Operand, class View>
    static auto columns_of(const Operand& operand, [[maybe_unused]] const View& view) {
        if constexpr (View::rank == 1) {
            return operand;
        } else {
            constexpr route way = View::op_type::route_of(0);
            const reindex<follows<1>, route_constant<way.kind, way.from>> op{
                {axis_slice{}, view.op.slice_of(0)}};
            return applied(op, shape_of_rank<2>{operand.shape[0], view.shape[1]}, operand, view);
        }
    }
};

/// `matmul(S, x)(rows)` becomes `matmul(S(rows, all), x)`, so that only those rows are computed. Index
/// arrays, which may repeat rows, are taken only if it `GathersRows`.
template <bool GathersRows, class Graph>
auto select_product_rows(const Graph& graph) {
    if constexpr (has_kind<node_kind::reindex, Graph>) {
        return rewrite<node_kind::product>(graph, select_product_rows_rule<GathersRows>{});
    } else {
        return graph;
    }
}

}  // namespace weft::detail
