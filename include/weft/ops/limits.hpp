#pragma once

#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/frontend/expression.hpp>

#include <limits>

// Keeping values within limits. NaN stays NaN.

namespace weft {
namespace detail {

struct minimum_operation {
    static constexpr std::string_view name = "minimum";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
    static constexpr bool takes_integer_vectors = true;

    template <class T>
    static constexpr T identity =
        std::integral<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::infinity();

    WEFT_FORM(integers, return a < b ? a : b;)
    WEFT_FORM(reals, const T least = a < b ? a : b; return a != a ? a : least;)
};

struct maximum_operation {
    static constexpr std::string_view name = "maximum";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
    static constexpr bool takes_integer_vectors = true;

    template <class T>
    static constexpr T identity = std::integral<T> ? std::numeric_limits<T>::lowest()
                                                   : static_cast<T>(-std::numeric_limits<T>::infinity());

    WEFT_FORM(integers, return a > b ? a : b;)
    WEFT_FORM(reals, const T most = a > b ? a : b; return a != a ? a : most;)
};

struct relu_operation {
    static constexpr std::string_view name = "relu";
    static constexpr bool rectifies = true;  // see gemm_epilogue.hpp
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
    static constexpr bool takes_integer_vectors = true;
    WEFT_FORM(ordered, const T zero = {0}; return a <= zero ? zero : a;)
};

}  // namespace detail

template <class X, class Y>
    requires elementwise_operands<X, Y>
auto minimum(X&& a, Y&& b) {
    return detail::elementwise<detail::minimum_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
auto maximum(X&& a, Y&& b) {
    return detail::elementwise<detail::maximum_operation>(std::forward<X>(a), std::forward<Y>(b));
}

/// Where `low` is above `high`, the result is `high`.
template <class E, class Low, elementwise_operand High>
    requires elementwise_operands<E, Low>
auto clamp(E&& operand, Low&& low, High&& high) {
    return weft::minimum(weft::maximum(std::forward<E>(operand), std::forward<Low>(low)),
                         std::forward<High>(high));
}

/// Negative elements become 0.
template <dense_operand E>
auto relu(E&& operand) {
    return detail::elementwise<detail::relu_operation>(std::forward<E>(operand));
}

}  // namespace weft
