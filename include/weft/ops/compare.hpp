#pragma once

#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/frontend/expression.hpp>

namespace weft {
namespace detail {

struct comparison {
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
};

struct equal_operation : comparison {
    static constexpr std::string_view name = "equal";
    static constexpr std::string_view symbol = "==";
    static constexpr bool takes_integer_vectors = true;
    WEFT_FORM(ordered, return a == b;)
    WEFT_FORM(complexes, return a.x == b.x && a.y == b.y;)
};

struct not_equal_operation : comparison {
    static constexpr std::string_view name = "not_equal";
    static constexpr std::string_view symbol = "!=";
    static constexpr bool takes_integer_vectors = true;
    WEFT_FORM(ordered, return a != b;)
    WEFT_FORM(complexes, return a.x != b.x || a.y != b.y;)
};

struct less_operation : comparison {
    static constexpr std::string_view name = "less";
    static constexpr std::string_view symbol = "<";
    static constexpr bool is_threshold = true;
    static constexpr bool takes_integer_vectors = true;
    WEFT_FORM(ordered, return a < b;)
};

struct less_equal_operation : comparison {
    static constexpr std::string_view name = "less_equal";
    static constexpr std::string_view symbol = "<=";
    static constexpr bool takes_integer_vectors = true;
    WEFT_FORM(ordered, return a <= b;)
};

struct greater_operation : comparison {
    static constexpr std::string_view name = "greater";
    static constexpr std::string_view symbol = ">";
    static constexpr bool takes_integer_vectors = true;
    WEFT_FORM(ordered, return a > b;)
};

struct greater_equal_operation : comparison {
    static constexpr std::string_view name = "greater_equal";
    static constexpr std::string_view symbol = ">=";
    static constexpr bool takes_integer_vectors = true;
    WEFT_FORM(ordered, return a >= b;)
};

/// The sign of `a - b`, where one is signed and the other a uint64. No integer type holds both.
struct difference_sign_operation {
    static constexpr std::string_view name = "difference_sign";
    static constexpr int cost = 2;
    WEFT_FORM(signed_integers, return a < 0 || (uint64_t)a < b ? -1 : (uint64_t)a == b ? 0 : 1;)
    WEFT_FORM(unsigned_integers, return b < 0 || a > (uint64_t)b ? 1 : a == (uint64_t)b ? 0 : -1;)
};

/// Integers compare by value, whatever their types.
template <class F, class X, class Y>
constexpr auto compare(X&& a, Y&& b) {
    using common = promoted<element_of<X>, element_of<Y>>;
    if constexpr (!std::integral<element_of<X>> || !std::integral<element_of<Y>>) {
        return elementwise<F>(std::forward<X>(a), std::forward<Y>(b));
    } else if constexpr (std::integral<common>) {
        return elementwise_as<F, common>(std::forward<X>(a), std::forward<Y>(b));
    } else {
        return elementwise<F>(
            elementwise_as_given<difference_sign_operation>(std::forward<X>(a), std::forward<Y>(b)), 0);
    }
}

}  // namespace detail

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator==(X&& a, Y&& b) {
    return detail::compare<detail::equal_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator!=(X&& a, Y&& b) {
    return detail::compare<detail::not_equal_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator<(X&& a, Y&& b) {
    return detail::compare<detail::less_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator<=(X&& a, Y&& b) {
    return detail::compare<detail::less_equal_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator>(X&& a, Y&& b) {
    return detail::compare<detail::greater_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator>=(X&& a, Y&& b) {
    return detail::compare<detail::greater_equal_operation>(std::forward<X>(a), std::forward<Y>(b));
}

}  // namespace weft
