#pragma once

#include <weft/detail/graph/node.hpp>

#include <concepts>

namespace weft::detail {

template <node_kind Kind, class Node>
inline constexpr bool has_kind = false;

template <node_kind Kind, class Op, class T, std::size_t Rank, class... Children>
inline constexpr bool has_kind<Kind, node<Op, T, Rank, Children...>> =
    Op::kind == Kind || (has_kind<Kind, Children> || ...);

template <class Node, node_kind... Kinds>
concept has_any_kind = (has_kind<Kinds, std::remove_const_t<Node>> || ...);

template <node_kind... About, class Node, class Rule, class Numbers>
    requires(!has_any_kind<Node, About...>)
const Node& rewrite_node(const Node& root, const Rule& /*rule*/, Numbers /*children*/) {
    return root;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

template <node_kind... About, class Node, class Rule, std::size_t... I>
    requires has_any_kind<Node, About...>
auto rewrite_node(const Node& root, [[maybe_unused]] const Rule& rule,
                  std::index_sequence<I...> /*children*/) {
    using rebuilt = decltype(detail::with_children(
        root, rewrite_node<About...>(child<I>(root), rule, numbers_under<I, Node>{})...));
    if constexpr (requires(const rebuilt& given) { rule(given); }) {
        const rebuilt given = detail::with_children(
            root, rewrite_node<About...>(child<I>(root), rule, numbers_under<I, Node>{})...);
        return rule(given);
    } else {
        return detail::with_children(
            root, rewrite_node<About...>(child<I>(root), rule, numbers_under<I, Node>{})...);
    }
}

/// Rebuilds a graph from the leaves up. `rule` replaces the nodes that it accepts; the others stay. It sees
/// only the parts that hold a node of a kind that it is `About`, since each part costs compile time.
template <node_kind... About, class Node, class Rule>
auto rewrite(const Node& root, const Rule& rule) {
    return rewrite_node<About...>(root, rule, typename Node::child_numbers{});
}

/// The same for a rule whose every change shows in the type. A graph whose type it keeps is not walked, and
/// is returned as a reference.
template <node_kind... About, class Node, class Rule>
decltype(auto) rewrite_types(const Node& root, [[maybe_unused]] const Rule& rule) {
    if constexpr (std::same_as<std::remove_cvref_t<decltype(rewrite_node<About...>(
                                   root, rule, typename Node::child_numbers{}))>,
                               Node>) {
        return root;
    } else {
        return rewrite_node<About...>(root, rule, typename Node::child_numbers{});
    }
}

template <node_kind... Kinds, class Node, class Use, std::size_t... I>
void visit_node([[maybe_unused]] Node& root, [[maybe_unused]] const Use& use,
                std::index_sequence<I...> /*children*/) {
    if constexpr (((Node::kind == Kinds) || ...)) use(root);
    if constexpr (Node::kind == node_kind::sequence) {
        ((root.op.runs(I) ? visit_node<Kinds...>(child<I>(root), use, numbers_under<I, Node>{}) : void()),
         ...);
    } else if constexpr ((has_any_kind<child_type<I, Node>, Kinds...> || ...)) {
        (visit_node<Kinds...>(child<I>(root), use, numbers_under<I, Node>{}), ...);
    }
}

/// Calls `use` on each node of these kinds, parents first, and skips the statements that a sequence does not
/// run. It may change the nodes if `root` is not const.
template <node_kind... Kinds, class Node, class Use>
void visit(Node& root, const Use& use) {
    visit_node<Kinds...>(root, use, typename Node::child_numbers{});
}

/// The addresses of the nodes of one kind, children before their parents.
template <node_kind Kind, class Node>
auto collect(const Node& root) {
    if constexpr (!has_kind<Kind, Node>) {
        return hana::basic_tuple<>{};
    } else {
        return hana::unpack(root.children, [&](const auto&... children) {
            if constexpr (node_of<Node, Kind>) {
                return detail::join(detail::collect<Kind>(children)...,
                                    hana::basic_tuple<const Node*>{&root});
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
