#pragma once

#include <weft/detail/core/element.hpp>
#include <weft/detail/frontend/default_backend.hpp>
#include <weft/detail/graph/node.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace weft {

namespace detail::shell {

struct dense_tag {};
struct sparse_tag {};

/// Lookup follows a type's template arguments, but not those of the class that it is a member of.
template <class Graph>
struct sealed {
    struct type {
        using graph = Graph;
    };
};

/// The back end that an argument is tied to, which may be `any_backend`.
template <class B>
struct tied_to {
    using backend_type = or_default<B>;
};

}  // namespace detail::shell

/// The element type of a view: const makes it read-only.
template <class T>
concept view_element = array_element<std::remove_const_t<T>>;

template <class Sealed, backend_tag B>
class expression;

template <class Sealed, backend_tag B>
class selection;

template <view_element T, std::size_t Rank, backend_tag B = default_backend>
class view;

template <array_element T, std::size_t Rank, backend_tag B = default_backend>
class array;

/// An array, a view or a dense expression.
template <class X>
concept dense_operand = std::derived_from<std::remove_cvref_t<X>, detail::shell::dense_tag>;

/// A sparse matrix or a sparse expression.
template <class X>
concept sparse_operand = std::derived_from<std::remove_cvref_t<X>, detail::shell::sparse_tag>;

/// A dense or sparse array or expression.
template <class X>
concept array_operand = dense_operand<X> || sparse_operand<X>;

/// A dense operand or a C++ scalar.
template <class X>
concept elementwise_operand = dense_operand<X> || array_element<std::remove_cvref_t<X>>;

/// Operands of one elementwise operation: C++ scalars alone are not weft's business.
template <class... Xs>
concept elementwise_operands = (elementwise_operand<Xs> && ...) && (dense_operand<Xs> || ...);

namespace detail {

/// The one door to the graph inside the public types.
struct access {
    template <class X>
    static constexpr const auto& graph(const X& operand) {
        return operand.graph_;
    }

    /// A temporary expression gives up its graph, which spares a reference count for each leaf.
    template <class Sealed, class B>
    static constexpr typename Sealed::graph graph(expression<Sealed, B>&& operand) {
        return std::move(operand.graph_);
    }

    template <class X, class Graph>
    static constexpr X make(Graph&& graph) {
        return X(access{}, std::forward<Graph>(graph));
    }
};

template <class X>
using graph_of = std::remove_cvref_t<decltype(access::graph(std::declval<const std::remove_cvref_t<X>&>()))>;

template <class X>
using value_of = typename graph_of<X>::value_type;

template <class X>
inline constexpr std::size_t rank_of = graph_of<X>::rank;

template <class B>
B tie_of(const shell::tied_to<B>*);
shell::any_backend tie_of(const void*);

template <class B, class... Ties>
struct common_backend {
    using type = B;
};

template <class B, class Tie, class... Ties>
struct common_backend<B, Tie, Ties...>
    : common_backend<std::conditional_t<one_of<Tie, shell::any_backend, inner_backend<B>>, B, Tie>, Ties...> {
    static_assert(one_of<shell::any_backend, B, Tie> || std::same_as<inner_backend<B>, inner_backend<Tie>>,
                  "One expression uses one back end: copy the other operands across with weft::to<B>(x).");
};

/// The back end that these arguments share. Scalars, slices and generators fit any, and a distributed one
/// takes operands of its inner one.
template <class... Xs>
using backend_of = typename common_backend<
    shell::any_backend, decltype(detail::tie_of(std::declval<const std::remove_cvref_t<Xs>*>()))...>::type;

/// The one that evaluates them for a destination on B.
template <class B, class... Xs>
using backend_with = backend_of<shell::tied_to<B>, Xs...>;

template <class B, class... Xs>
constexpr void require_backend() {
    static_assert(backend_tag<backend_with<B, Xs...>>);
}

template <class Graph>
using seal = typename shell::sealed<Graph>::type;

template <class B, class Graph>
constexpr auto make_expression(Graph graph) {
    return access::make<expression<seal<Graph>, B>>(std::move(graph));
}

/// Whether elements can be assigned through an X, which keeps its const.
template <class X>
inline constexpr bool is_writable = false;

template <class X>
inline constexpr bool is_writable<X&> = is_writable<X>;

template <class T, std::size_t Rank, class B>
inline constexpr bool is_writable<array<T, Rank, B>> = true;

template <class T, std::size_t Rank, class B>
inline constexpr bool is_writable<view<T, Rank, B>> = !std::is_const_v<T>;

template <class Sealed, class B>
inline constexpr bool is_writable<selection<Sealed, B>> = true;

template <class X>
inline constexpr bool is_array = false;

template <class T, std::size_t Rank, class B>
inline constexpr bool is_array<array<T, Rank, B>> = true;

/// Views and selections are references, so their own const does not matter.
template <class X>
inline constexpr bool is_writable<const X> = !is_array<X> && is_writable<X>;

}  // namespace detail
}  // namespace weft
