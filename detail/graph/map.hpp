#pragma once

#include <weft/detail/core/convert.hpp>
#include <weft/detail/graph/node.hpp>

#include <algorithm>
#include <concepts>
#include <string>
#include <string_view>

namespace weft::detail {

/// An elementwise operation on operands of type T, written once for every back end:
///
///   name           in plans, error messages and generated source
///   cost           roughly in additions; it decides what a product may recompute for each entry
///   apply(a, b)    the C++ form
///   opencl<T>()    the OpenCL C form: an expression in `a` and `b`
///
/// and optionally
///
///   symbol         for plans to print it as an operator
///   takes_vectors  true if `apply` also works on the compiler's vectors of float and double
///   identity<T>    for reductions and products
template <class F, class T>
concept elementwise_operation = requires {
    { F::name } -> std::convertible_to<std::string_view>;
    { F::cost } -> std::convertible_to<int>;
    { F::template opencl<T>() } -> std::same_as<std::string>;
};

template <class F>
struct map {
    static constexpr node_kind kind = node_kind::map;
    using operation = F;
};

template <class F, class First, class... Rest>
    requires elementwise_operation<F, typename First::value_type>
auto make_map(First first, Rest... rest) {
    using result = decltype(F::apply(typename First::value_type{}, typename Rest::value_type{}...));
    shape_of_rank<std::max({First::rank, Rest::rank...})> shape{};
    shape.fill(1);
    const std::array<any_shape, 1 + sizeof...(Rest)> shapes{first.shape, rest.shape...};
    detail::broadcast(F::name, shapes, shape);
    return make_node<result>(map<F>{}, shape, std::move(first), std::move(rest)...);
}

template <class T, class Node>
auto convert_node(Node operand) {
    if constexpr (std::same_as<typename Node::value_type, T>) {
        return operand;
    } else {
        return detail::make_map<convert_to<T>>(std::move(operand));
    }
}

}  // namespace weft::detail
