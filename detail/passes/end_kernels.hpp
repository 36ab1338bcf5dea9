#pragma once

#include <weft/detail/graph/statement.hpp>
#include <weft/detail/graph/walk.hpp>

namespace weft::detail {

struct end_kernels_rule {
    template <class Op, class T, std::size_t Rank, class... Children>
        requires(Op::kind != node_kind::write && Op::kind != node_kind::stored &&
                 (ends_kernel<Children> || ...))
    auto operator()(const node<Op, T, Rank, Children...>& parent) const {
        return hana::unpack(parent.children, [&](const auto&... children) {
            return detail::with_children(parent, end(children)...);
        });
    }

private:
    template <class Node>
    static auto end(const Node& operand) {
        if constexpr (!ends_kernel<Node>) {
            return operand;
        } else if constexpr (node_of<Node, node_kind::opaque>) {
            return detail::store<reason::opaque_result>(operand);
        } else {
            return detail::store<reason::reduction>(operand);
        }
    }
};

/// Reductions, scans and opaque operations are stored before anything uses them.
template <class Graph>
decltype(auto) end_kernels(const Graph& graph) {
    return rewrite_types<node_kind::reduce, node_kind::scan, node_kind::opaque>(graph, end_kernels_rule{});
}

}  // namespace weft::detail
