#pragma once

#include <weft/backends/kokkos/kernel/composed.hpp>
#include <weft/detail/frontend/expression.hpp>
#include <weft/detail/graph/let.hpp>
#include <weft/detail/kernel/spell_steps.hpp>

#include <bit>
#include <concepts>
#include <type_traits>
#include <utility>

// From a generic function over expressions to an operation. The type of what it returns gives the steps. The
// values of its constants are not in that type, so they come from running it at compile time.

namespace weft::detail {

template <std::size_t I>
struct argument_name {};

template <std::size_t I, class T>
using argument_node = node<variable<argument_name<I>>, T, 0>;

template <std::size_t I, class T>
using traced_argument = const expression<seal<argument_node<I, T>>, shell::any_backend>;

/// The graph of `function(a, b)`.
template <class Result, class A, class B, class Function>
constexpr auto graph_of_call(const Function& function) {
    static_assert(std::invocable<const Function&, traced_argument<0, A>&, traced_argument<1, B>&>,
                  "The function takes two expressions: declare its parameters auto.");
    traced_argument<0, A> a(access{}, {});
    traced_argument<1, B> b(access{}, {});
    const auto value = function(a, b);
    static_assert(dense_operand<decltype(value)>, "The function returns an expression of its arguments.");
    static_assert(
        converts_silently<value_of<decltype(value)>, Result>,
        "The function gives a higher kind of element than it takes: cast the operands to that kind.");
    return detail::convert_node<Result>(access::graph(value));
}

template <class Function, class Result, class A, class B>
struct whole_call {
    using graph = decltype(graph_of_call<Result, A, B>(std::declval<const Function&>()));

    /// A lambda that starts with `[&]` has no default constructor, even if it captures nothing.
    static constexpr graph get()
        requires(std::is_empty_v<Function> && std::is_trivially_copyable_v<Function>)
    {
        return graph_of_call<Result, A, B>(std::bit_cast<Function>(char{}));
    }
};

template <class Parent, std::size_t I>
struct part_of_call {
    using graph = child_type<I, typename Parent::graph>;

    static constexpr graph get() {
        const auto parent = Parent::get();
        return child<I>(parent);
    }
};

template <class Part>
concept known_at_compile_time = requires { typename std::bool_constant<(Part::get(), true)>; };

template <class R>
constexpr uint64_t bits_of(R value) {
    if constexpr (std::integral<R>) {
        return static_cast<uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse, cert-str34-c)
    } else {
        return std::bit_cast<word_for<R>>(value);
    }
}

template <class Node>
inline constexpr bool is_traceable = node_of<Node, node_kind::constant>;

template <std::size_t I, class T>
inline constexpr bool is_traceable<argument_node<I, T>> = true;

template <class F, class T, class... Operands>
inline constexpr bool is_traceable<node<map<F>, T, 0, Operands...>> = (is_traceable<Operands> && ...);

template <class F, class T, class... Operands>
struct step_for : std::type_identity<call_step<F, T, Operands...>> {};

template <class T, class Condition, class Then, class Else>
    requires(calls_user_code<Then> || calls_user_code<Else>)
struct step_for<where_operation, T, Condition, Then, Else>
    : std::type_identity<branch_step<T, Condition, Then, Else>> {};

template <class Part, std::size_t... I>
auto steps_in(std::index_sequence<I...> /*children*/) {
    using graph = typename Part::graph;
    using T = typename graph::value_type;
    if constexpr (node_of<graph, node_kind::map>) {
        return typename step_for<typename graph::op_type::operation, T,
                                 decltype(steps_in<part_of_call<Part, I>>(
                                     numbers_under<I, graph>{}))...>::type{};
    } else if constexpr (node_of<graph, node_kind::variable>) {
        return argument_step<(is_variable<argument_name<0>, graph> ? 0 : 1), T>{};
    } else if constexpr (is_complex<T>) {
        constexpr T value = Part::get().op.value;
        return literal_step<T, bits_of(value.real()), bits_of(value.imag())>{};
    } else {
        return literal_step<T, bits_of(Part::get().op.value)>{};
    }
}

template <class Call>
auto steps_of_call() {
    using graph = typename Call::graph;
    static_assert(is_traceable<graph>,
                  "The function works on one pair of elements: give it no arrays, reductions or let().");
    if constexpr (has_kind<node_kind::constant, graph>) {
        static_assert(known_at_compile_time<Call>,
                      "The function's numbers must be known at compile time: capture nothing, and make "
                      "them literals or static constexpr, and its helpers constexpr.");
    }
    return steps_in<Call>(typename graph::child_numbers{});
}

template <class Function, class Result, class A = Result, class B = A>
using steps_of = decltype(steps_of_call<whole_call<Function, Result, A, B>>());

template <class Steps>
struct operation_for : std::type_identity<composed<Steps>> {};

template <class F, class T>
struct operation_for<call_step<F, T, argument_step<0, T>, argument_step<1, T>>> : std::type_identity<F> {};

/// The operation that `Function` is on two T's. If it only applies another, it is that one, with all that
/// kernels know of it.
template <class Function, class T>
using traced = typename operation_for<steps_of<Function, T>>::type;

}  // namespace weft::detail
