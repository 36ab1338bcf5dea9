#pragma once

#include <weft/detail/graph/node.hpp>

#include <concepts>

namespace weft::detail {

/// Rebuilds a graph from the leaves up. `rule` replaces the nodes that it accepts; the others stay.
template <class Node, class Rule>
auto rewrite(const Node& root, const Rule& rule) {
    auto rebuilt = hana::unpack(root.children, [&](const auto&... children) {
        return detail::with_children(root, detail::rewrite(children, rule)...);
    });
    if constexpr (std::invocable<const Rule&, const decltype(rebuilt)&>) {
        return rule(rebuilt);
    } else {
        return rebuilt;
    }
}

/// Folds a graph from the leaves up: `combine(node, results of its children...)`.
template <class Node, class Combine>
auto fold(const Node& root, const Combine& combine) {
    return hana::unpack(root.children, [&](const auto&... children) {
        return combine(root, detail::fold(children, combine)...);
    });
}

template <node_kind Kind, class Node>
inline constexpr bool has_kind = false;

template <node_kind Kind, class Op, class T, std::size_t Rank, class... Children>
inline constexpr bool has_kind<Kind, node<Op, T, Rank, Children...>> =
    Op::kind == Kind || (has_kind<Kind, Children> || ...);

/// Calls `use` on each node that it accepts, parents first, and skips the statements that a sequence does not
/// run. It may change the nodes if `root` is not const.
template <class Node, class Use>
void visit(Node& root, const Use& use) {
    if constexpr (std::invocable<const Use&, Node&>) use(root);
    hana::unpack(root.children, [&](auto&... children) {
        if constexpr (Node::kind == node_kind::sequence) {
            std::size_t statement = 0;
            ((root.op.runs(statement++) ? detail::visit(children, use) : void()), ...);
        } else {
            (detail::visit(children, use), ...);
        }
    });
}

/// The nodes of one kind, children before their parents.
template <node_kind Kind, class Node>
auto collect(const Node& root) {
    if constexpr (!has_kind<Kind, Node>) {
        return hana::basic_tuple<>{};
    } else {
        return hana::unpack(root.children, [&](const auto&... children) {
            if constexpr (node_of<Node, Kind>) {
                return detail::join(detail::collect<Kind>(children)..., hana::make_basic_tuple(root));
            } else {
                return detail::join(detail::collect<Kind>(children)...);
            }
        });
    }
}

/// Adds up `Measure::of<Node>` over the nodes that one kernel computes: it does not look past a cut.
template <class Measure, class Node>
inline constexpr int kernel_total = 0;

template <class Measure, class Op, class T, std::size_t Rank, class... Children>
    requires(Op::kind != node_kind::stored)
inline constexpr int kernel_total<Measure, node<Op, T, Rank, Children...>> =
    (Measure::template of<node<Op, T, Rank, Children...>> + ... + kernel_total<Measure, Children>);

template <node_kind Kind>
struct count_of_kind {
    template <class Node>
    static constexpr int of = node_of<Node, Kind> ? 1 : 0;
};

/// Whether the kernel that computes `Node` includes a node of this kind.
template <class Node, node_kind Kind>
concept computes = kernel_total<count_of_kind<Kind>, Node> > 0;

}  // namespace weft::detail
