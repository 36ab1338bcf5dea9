#pragma once

#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/frontend/expression.hpp>
#include <weft/detail/graph/where.hpp>

namespace weft {
namespace detail {

struct and_operation {
    static constexpr std::string_view name = "and";
    static constexpr std::string_view symbol = "&&";
    static constexpr int cost = 1;
    static constexpr bool takes_masks = true;

    template <class T>
    static constexpr T identity = true;

    WEFT_FORM(anything, return a && b;)
};

struct or_operation {
    static constexpr std::string_view name = "or";
    static constexpr std::string_view symbol = "||";
    static constexpr int cost = 1;
    static constexpr bool takes_masks = true;

    template <class T>
    static constexpr T identity = false;

    WEFT_FORM(anything, return a || b;)
};

struct not_operation {
    static constexpr std::string_view name = "not";
    static constexpr std::string_view symbol = "!";
    static constexpr int cost = 1;
    static constexpr bool takes_masks = true;
    WEFT_FORM(anything, return !a;)
};

}  // namespace detail

// Any element that is not 0 counts as true. Both sides are always computed.

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator&&(X&& a, Y&& b) {
    return detail::elementwise_as<detail::and_operation, bool>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator||(X&& a, Y&& b) {
    return detail::elementwise_as<detail::or_operation, bool>(std::forward<X>(a), std::forward<Y>(b));
}

template <dense_operand X>
constexpr auto operator!(X&& a) {
    return detail::elementwise_as<detail::not_operation, bool>(std::forward<X>(a));
}

template <class Condition, class X, class Y>
    requires elementwise_operands<Condition, X, Y>
constexpr auto where(Condition&& condition, X&& a, Y&& b) {
    using T = decltype(detail::common_element<X, Y>());
    return detail::make_expression<detail::backend_of<Condition, X, Y>>(
        detail::make_map<detail::where_operation>(
            detail::operand_as<bool>("where", std::forward<Condition>(condition)),
            detail::operand_as<T>("where", std::forward<X>(a)),
            detail::operand_as<T>("where", std::forward<Y>(b))));
}

}  // namespace weft
