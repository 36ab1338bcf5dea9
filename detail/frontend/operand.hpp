#pragma once

#include <weft/detail/core/backend.hpp>
#include <weft/detail/core/element.hpp>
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

}  // namespace detail::shell

template <class Sealed, backend_tag B>
class expression;

/// An array, a view or a dense expression.
template <class X>
concept dense_operand = std::derived_from<std::remove_cvref_t<X>, detail::shell::dense_tag>;

/// A sparse matrix.
template <class X>
concept sparse_operand = std::derived_from<std::remove_cvref_t<X>, detail::shell::sparse_tag>;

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
    static const auto& graph(const X& operand) {
        return operand.graph_;
    }

    /// A temporary expression gives up its graph, which spares a reference count for each leaf.
    template <class Sealed, class B>
    static typename Sealed::graph graph(expression<Sealed, B>&& operand) {
        return std::move(operand.graph_);
    }

    template <class X, class Graph>
    static X make(Graph graph) {
        return X(access{}, std::move(graph));
    }
};

template <class X>
using graph_of = std::remove_cvref_t<decltype(access::graph(std::declval<const std::remove_cvref_t<X>&>()))>;

template <class X>
using value_of = typename graph_of<X>::value_type;

template <class X>
inline constexpr std::size_t rank_of = graph_of<X>::rank;

template <class B, class X>
constexpr auto meet_backend() {
    if constexpr (requires { typename X::backend_type; }) {
        static_assert(
            std::is_void_v<B> || std::same_as<B, typename X::backend_type>,
            "One expression uses one back end: copy the other operands across with weft::to<B>(x).");
        return std::type_identity<typename X::backend_type>{};
    } else {
        return std::type_identity<B>{};
    }
}

template <class B, class... Xs>
struct common_backend {
    using type = B;
};

template <class B, class X, class... Xs>
struct common_backend<B, X, Xs...> : common_backend<typename decltype(meet_backend<B, X>())::type, Xs...> {};

/// The back end that these arguments share. Scalars and slices have none.
template <class... Xs>
using backend_of = typename common_backend<void, std::remove_cvref_t<Xs>...>::type;

template <class B, class Graph>
auto make_expression(Graph graph) {
    return access::make<expression<typename shell::sealed<Graph>::type, B>>(std::move(graph));
}

}  // namespace detail
}  // namespace weft
