#pragma once

#include <weft/ops/logic.hpp>

namespace weft {
namespace detail {

struct bit_and_operation {
    static constexpr std::string_view name = "bit_and";
    static constexpr std::string_view symbol = "&";
    static constexpr int cost = 1;
    static constexpr bool takes_integer_vectors = true;

    template <class T>
    static constexpr T identity = static_cast<T>(-1);

    WEFT_FORM(integers, return (T)(a & b);)
};

struct bit_or_operation {
    static constexpr std::string_view name = "bit_or";
    static constexpr std::string_view symbol = "|";
    static constexpr int cost = 1;
    static constexpr bool takes_integer_vectors = true;

    template <class T>
    static constexpr T identity{};

    WEFT_FORM(integers, return (T)(a | b);)
};

struct bit_xor_operation {
    static constexpr std::string_view name = "bit_xor";
    static constexpr std::string_view symbol = "^";
    static constexpr int cost = 1;
    static constexpr bool takes_integer_vectors = true;

    template <class T>
    static constexpr T identity{};

    WEFT_FORM(integers, return (T)(a ^ b);)
};

struct bit_not_operation {
    static constexpr std::string_view name = "bit_not";
    static constexpr std::string_view symbol = "~";
    static constexpr int cost = 1;
    static constexpr bool takes_integer_vectors = true;
    WEFT_FORM(integers, return (T) ~(U)a;)
};

// A count that is negative, or no less than the width, shifts every bit out.

struct shift_left_operation {
    static constexpr std::string_view name = "shift_left";
    static constexpr std::string_view symbol = "<<";
    static constexpr int cost = 1;
    WEFT_FORM(integers, return (U)b < 8 * sizeof(T) ? (T)((U)a << b) : (T)0;)
};

struct shift_right_operation {
    static constexpr std::string_view name = "shift_right";
    static constexpr std::string_view symbol = ">>";
    static constexpr int cost = 1;
    WEFT_FORM(signed_integers, return (T)(a >> ((U)b < 8 * sizeof(T) ? (int)b : 8 * (int)sizeof(T) - 1));)
    WEFT_FORM(unsigned_integers, return b < 8 * sizeof(T) ? (T)(a >> b) : (T)0;)
};

}  // namespace detail

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator&(X&& a, Y&& b) {
    return detail::elementwise<detail::bit_and_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator|(X&& a, Y&& b) {
    return detail::elementwise<detail::bit_or_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator^(X&& a, Y&& b) {
    return detail::elementwise<detail::bit_xor_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <dense_operand X>
constexpr auto operator~(X&& a) {
    using operation = std::conditional_t<std::same_as<detail::value_of<X>, bool>, detail::not_operation,
                                         detail::bit_not_operation>;
    return detail::elementwise<operation>(std::forward<X>(a));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator<<(X&& a, Y&& b) {
    return detail::elementwise<detail::shift_left_operation, detail::as_number>(std::forward<X>(a),
                                                                                std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator>>(X&& a, Y&& b) {
    return detail::elementwise<detail::shift_right_operation, detail::as_number>(std::forward<X>(a),
                                                                                 std::forward<Y>(b));
}

}  // namespace weft
