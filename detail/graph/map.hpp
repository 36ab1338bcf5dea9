#pragma once

#include <weft/detail/core/convert.hpp>
#include <weft/detail/core/form.hpp>
#include <weft/detail/core/long_sums.hpp>
#include <weft/detail/graph/node.hpp>

#include <algorithm>
#include <concepts>
#include <string>
#include <string_view>

namespace weft::detail {

/// One that is made of others: see composed.hpp.
template <class F>
concept composed_operation = requires { typename F::steps; };

/// An elementwise operation whose first operand is a T, written once for every back end:
///
///   name           in plans, error messages and generated source
///   cost           roughly in additions; it decides what a product may recompute for each entry
///   apply(a, ...)  the C++ form
///   opencl<T>()    the OpenCL C form: a function body in `a`, `b` and `c`. WEFT_FORM gives both forms
///
/// and optionally
///
///   symbol         for plans to print it as an operator
///   takes_vectors  true if `apply` also works on the compiler's vectors of float and double
///   takes_integer_vectors   true if it works on those of integers
///   takes_masks    true if it works on the results of comparing such vectors
///   identity<T>    for reductions and products
///   is_approximate<T>   true unless every processor and compiler gives the same bits
template <class F, class T>
concept elementwise_operation = requires {
    { F::name } -> std::convertible_to<std::string_view>;
    { F::cost } -> std::convertible_to<int>;
} && (composed_operation<F> || requires {
                                    { F::template opencl<T>() } -> std::same_as<std::string>;
                                });

template <class F, class T>
concept approximate = !std::integral<T> && requires { requires F::template is_approximate<T>; };

template <class F, class... Operands>
using result_of = in_graph<decltype(F::apply(in_kernel<as_computed<Operands>>{}...))>;

template <class F>
struct map {
    static constexpr node_kind kind = node_kind::map;
    using operation = F;
};

/// It takes copies, since a reference to a shape would keep the whole node out of registers.
template <std::size_t... Ranks>
[[noreturn]] void refuse_shapes(std::string_view operation, shape_of_rank<Ranks>... shapes) {
    refuse_broadcast(operation, std::array<any_shape, sizeof...(Ranks)>{shapes...});
}

template <std::size_t Rank, std::size_t... Ranks>
shape_of_rank<Rank> broadcast_shape(std::string_view operation, shape_of_rank<Ranks>... shapes) {
    shape_of_rank<Rank> shape{};
    shape.fill(1);
    if (!(detail::stretch(shape, shapes) && ...)) detail::refuse_shapes(operation, shapes...);
    return shape;
}

/// Only vectors are so quick to work on that a call would show. Others share one copy of the code.
template <std::size_t Rank, std::size_t... Ranks>
[[gnu::noinline]] shape_of_rank<Rank> shared_broadcast(std::string_view operation,
                                                       shape_of_rank<Ranks>... shapes) {
    return broadcast_shape<Rank>(operation, shapes...);
}

template <class F, class First, class... Rest>
constexpr auto make_map(First first, Rest... rest) {
    static_assert(
        elementwise_operation<F, typename First::value_type>,
        "The operation is not defined for this kind of element: cast it, or take real(e) or abs(e).");
    constexpr std::size_t rank = std::max({First::rank, Rest::rank...});
    shape_of_rank<rank> shape{};
    if constexpr (((Rest::rank == 0) && ...)) {
        shape = first.shape;
    } else if constexpr (First::rank == 0 && sizeof...(Rest) == 1) {
        shape = (rest.shape, ...);
    } else if constexpr (rank == 1) {
        shape = broadcast_shape<rank>(F::name, first.shape, rest.shape...);
    } else {
        shape = shared_broadcast<rank>(F::name, first.shape, rest.shape...);
    }
    return make_node<result_of<F, typename First::value_type, typename Rest::value_type...>>(
        map<F>{}, shape, std::move(first), std::move(rest)...);
}

template <class T, class Node>
constexpr auto convert_node(Node operand) {
    if constexpr (std::same_as<typename Node::value_type, T>) {
        return operand;
    } else {
        return detail::make_map<convert_to<T>>(std::move(operand));
    }
}

template <class Node>
using computed_by = as_computed<typename Node::value_type>;

/// Only conversions take 16-bit reals. Any other operation reads them as floats.
template <class F, class First, class... Rest>
    requires(!is_conversion<F> &&
             (is_half<typename First::value_type> || ... || is_half<typename Rest::value_type>))
constexpr auto make_map(First first, Rest... rest) {
    return detail::make_map<F>(detail::convert_node<computed_by<First>>(std::move(first)),
                               detail::convert_node<computed_by<Rest>>(std::move(rest))...);
}

/// A node that converts a 16-bit real to a float.
template <class Node>
concept widens_halves = std::same_as<typename Node::op_type, map<convert_to<float>>> &&
                        is_half<typename child_type<0, Node>::value_type>;

}  // namespace weft::detail
