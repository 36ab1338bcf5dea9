#pragma once

#include <weft/detail/graph/statement.hpp>

#include <algorithm>
#include <type_traits>

namespace weft::detail {

/// Children: a definition, and a body in which `variable<Name>` stands for it.
template <class Name>
struct let {
    static constexpr node_kind kind = node_kind::let;
    using name = Name;
};

template <class Name>
struct variable {
    static constexpr node_kind kind = node_kind::variable;
    using name = Name;
};

/// The body of a `let` with several results, before it meets its destinations.
struct results {
    static constexpr node_kind kind = node_kind::results;
};

template <class Name, class Node>
concept is_variable = std::same_as<typename Node::op_type, variable<Name>>;

template <class Name, class Node>
inline constexpr bool uses = is_variable<Name, Node>;

template <class Name, class Op, class T, std::size_t Rank, class First, class... Rest>
inline constexpr bool uses<Name, node<Op, T, Rank, First, Rest...>> =
    uses<Name, First> || (!std::same_as<Op, let<Name>> && (uses<Name, Rest> || ...));

/// Whether each use is at the position where the body is computed, so that the value can stay in a register.
template <class Name, class Node>
inline constexpr bool uses_in_place = true;

template <class Name, class Op, class T, std::size_t Rank, class... Children>
    requires(uses<Name, Children> || ...)
inline constexpr bool uses_in_place<Name, node<Op, T, Rank, Children...>> = [] {
    using parent = node<Op, T, Rank, Children...>;
    if constexpr (writes_total<parent>) {
        return uses_in_place<Name, child_type<0, child_type<0, parent>>>;
    } else {
        return (Op::kind == node_kind::map || Op::kind == node_kind::let || statement<parent>) &&
               (uses_in_place<Name, Children> && ...);
    }
}();

template <class Name, class Node, class Value, std::size_t... I>
auto substitute_node(const Node& root, [[maybe_unused]] const Value& value,
                     std::index_sequence<I...> /*children*/) {
    if constexpr (!uses<Name, Node>) {
        return root;
    } else if constexpr (is_variable<Name, Node>) {
        return value;
    } else if constexpr (std::same_as<typename Node::op_type, let<Name>>) {
        return detail::with_children(
            root, substitute_node<Name>(child<0>(root), value, numbers_under<0, Node>{}), child<1>(root));
    } else {
        return detail::with_children(
            root, substitute_node<Name>(child<I>(root), value, numbers_under<I, Node>{})...);
    }
}

/// Replaces each use of a variable with `value`.
template <class Name, class Node, class Value>
auto substitute(const Node& root, const Value& value) {
    return substitute_node<Name>(root, value, typename Node::child_numbers{});
}

template <class Name, class Node>
inline constexpr int children_using = 0;

template <class Name, class Op, class T, std::size_t Rank, class... Children>
inline constexpr int children_using<Name, node<Op, T, Rank, Children...>> =
    (0 + ... + (uses<Name, Children> ? 1 : 0));

template <class Name, class Definition, class Op, class T, std::size_t Rank, class... Children>
auto bind_at_root(const Definition& definition, const node<Op, T, Rank, Children...>& body) {
    return make_node<T>(let<Name>{}, body.shape, definition, body);
}

/// A `let` stays above a sparse expression, which has no place for one.
template <class Name, class Node>
consteval bool matrix_uses() {
    if constexpr (node_of<Node, node_kind::product> || node_of<Node, node_kind::from_sparse>) {
        return uses<Name, child_type<0, Node>>;
    } else {
        return false;
    }
}

/// Binds a variable as low in the body as its uses allow. If some use is then at another position, as in
/// `v / sum(v)`, the definition is stored.
template <class Name, class Definition, class Body>
auto bind(const Definition& definition, const Body& body) {
    if constexpr (!uses<Name, Body> || is_variable<Name, Body> || Definition::arity == 0 ||
                  (is_inlined<Definition> && !uses_in_place<Name, Body>)) {
        return detail::substitute<Name>(body, definition);
    } else if constexpr (children_using<Name, Body> == 1 && !node_of<Body, node_kind::together> &&
                         !matrix_uses<Name, Body>()) {
        return hana::unpack(body.children, [&](const auto&... children) {
            return detail::with_children(body, detail::bind<Name>(definition, children)...);
        });
    } else if constexpr (uses_in_place<Name, Body>) {
        return detail::bind_at_root<Name>(definition, body);
    } else {
        return detail::bind_at_root<Name>(detail::store<reason::shared_value>(definition), body);
    }
}

/// A variable is named after its function while the body is built, and then gets a number: nvcc refuses a
/// lambda's type in a kernel's name. A number above all those in the body cannot be captured by them.
template <int Number>
using numbered = std::integral_constant<int, Number>;

template <class Op>
inline constexpr int let_number = 0;

template <int Number>
inline constexpr int let_number<let<numbered<Number>>> = Number;

template <int Number>
inline constexpr int let_number<variable<numbered<Number>>> = Number;

template <class Node>
inline constexpr int highest_let = 0;

template <class Op, class T, std::size_t Rank, class... Children>
inline constexpr int highest_let<node<Op, T, Rank, Children...>> =
    std::max({let_number<Op>, highest_let<Children>...});

/// Whether a graph was taken from inside the function of a `let` that is still being built.
template <class Node>
inline constexpr bool has_open_variable = false;

template <class Op, class T, std::size_t Rank, class... Children>
inline constexpr bool has_open_variable<node<Op, T, Rank, Children...>> =
    (has_open_variable<Children> || ...);

template <class Name, class T, std::size_t Rank>
inline constexpr bool has_open_variable<node<variable<Name>, T, Rank>> = !requires { Name::value; };

}  // namespace weft::detail
