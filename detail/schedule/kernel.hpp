#pragma once

#include <weft/detail/graph/bound.hpp>
#include <weft/detail/graph/dense_product.hpp>
#include <weft/detail/graph/let.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/statement.hpp>
#include <weft/detail/plan/groups.hpp>

#include <algorithm>

// A kernel is what a back end is asked to run: a statement, or a sequence of them, with no cut and no view.

namespace weft::detail {

template <class Kernel>
concept reduces_axis = node_of<Kernel, node_kind::write> && axis_reduction<child_type<0, Kernel>>;

template <class Kernel>
concept scans = computes<Kernel, node_kind::scan>;

template <class Kernel>
concept walks_axis = reduces_axis<Kernel> || scans<Kernel>;

template <class Kernel>
concept multiplies_dense = computes<Kernel, node_kind::dense_product>;

struct count_of_totals {
    template <class Node>
    static constexpr int of = writes_total<Node> ? 1 : 0;
};

/// The number of whole reductions that a kernel stores when it ends.
template <class Kernel>
inline constexpr int total_count = kernel_total<count_of_totals, Kernel>;

/// Those writes, in order.
template <class Kernel>
auto totals_of(const Kernel& work) {
    if constexpr (writes_total<Kernel>) {
        return hana::make_basic_tuple(work);
    } else if constexpr (total_count<Kernel> == 0) {
        return hana::basic_tuple<>{};
    } else {
        return hana::unpack(work.children, [](const auto&... children) {
            return detail::join(detail::totals_of(children)...);
        });
    }
}

/// An empty domain still has totals, and an empty axis still has sums.
template <class Kernel>
bool has_work(const Kernel& work) {
    if constexpr (reduces_axis<Kernel>) {
        return element_count(target_of(work).shape) > 0;
    } else {
        return total_count<Kernel> > 0 || element_count(work.shape) > 0;
    }
}

/// Where in its buffer each element of a load lies.
template <axis_set Axes, std::size_t Gathers, class T, std::size_t Rank, class... Indices>
node<position<Axes, Gathers>, int64_t, Rank, Indices...> addresses_of(
    const node<load<Axes, Gathers>, T, Rank, Indices...>& source) {
    return {{source.op.address}, source.shape, source.children};
}

/// The same access, with room for a stride on each of the domain's axes.
template <std::size_t Rank>
struct widen_rule {
    template <addressed Access, axis_set Axes = strided_axes<typename Access::op_type>>
        requires(contains(Axes, 0) && Axes != all_axes(Rank))
    auto operator()(const Access& narrow) const {
        const auto& address = narrow.op.address;
        addressing<all_axes(Rank), Access::arity> wide{address.offset, {}, address.gather_strides};
        std::copy(address.strides.begin(), address.strides.end(), wide.strides.begin());
        return hana::unpack(narrow.children, [&](const auto&... indices) {
            return make_node<typename Access::value_type>(with_address(narrow.op, wide), narrow.shape,
                                                          indices...);
        });
    }
};

/// The target of a reduction along an axis, addressed by the positions of the domain.
template <class Kernel>
auto target_in_domain(const Kernel& work) {
    const auto& target = target_of(work);
    const std::size_t reduced = source_of(work).op.axis;
    load<all_axes(Kernel::rank)> op{target.op.storage, {target.op.address.offset, {}, {}}};
    auto shape = work.shape;
    shape[Kernel::rank - 1 - reduced] = 1;
    for (std::size_t axis = 0; axis != Kernel::rank - 1; ++axis)
        op.address.strides[axis < reduced ? axis : axis + 1] = target.op.address.strides[axis];
    return make_node<typename child_type<1, Kernel>::value_type>(op, shape);
}

template <class Node, std::size_t Rank>
inline constexpr bool has_narrow_access = false;

template <class Op, class T, std::size_t NodeRank, class... Children, std::size_t Rank>
inline constexpr bool has_narrow_access<node<Op, T, NodeRank, Children...>, Rank> =
    (contains(strided_axes<Op>, 0) && strided_axes<Op> != all_axes(Rank)) ||
    (has_narrow_access<Children, Rank> || ...);

template <std::size_t Rank, class Graph>
auto widened_to(const Graph& graph) {
    if constexpr (has_narrow_access<Graph, Rank>) {
        return rewrite<node_kind::load, node_kind::position>(graph, widen_rule<Rank>{});
    } else {
        return graph;
    }
}

/// Gives a statement's operands the types that let `arranged` choose the order of its axes at run time.
template <statement Statement>
decltype(auto) make_kernel(const Statement& work) {
    if constexpr (Statement::rank < 2 || has_product<Statement> || multiplies_dense<Statement>) {
        return work;
    } else if constexpr (reduces_axis<Statement>) {
        return detail::with_children(work, widened_to<Statement::rank>(source_of(work)),
                                     detail::target_in_domain(work));
    } else {
        return widened_to<Statement::rank>(work);
    }
}

}  // namespace weft::detail
