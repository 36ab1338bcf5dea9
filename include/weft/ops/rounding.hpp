#pragma once

#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/frontend/expression.hpp>

// Whole values, and values that are no number. Integers keep their type.

namespace weft {
namespace detail {

struct floor_operation {
    static constexpr std::string_view name = "floor";
    static constexpr int cost = 1;
    WEFT_FORM(integers, return a;)
    WEFT_FORM(reals, return floor(a);)
};

struct ceil_operation {
    static constexpr std::string_view name = "ceil";
    static constexpr int cost = 1;
    WEFT_FORM(integers, return a;)
    WEFT_FORM(reals, return ceil(a);)
};

struct round_operation {
    static constexpr std::string_view name = "round";
    static constexpr int cost = 1;
    WEFT_FORM(integers, return a;)
    WEFT_FORM(reals, return rint(a);)
    WEFT_FORM(complexes, return complex_of(rint(a.x), rint(a.y));)
};

struct isnan_operation {
    static constexpr std::string_view name = "isnan";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
    WEFT_FORM(integers, return false;)
    WEFT_FORM(reals, return a != a;)
    WEFT_FORM(complexes, return isnan(a.x) || isnan(a.y);)
};

struct isinf_operation {
    static constexpr std::string_view name = "isinf";
    static constexpr int cost = 1;
    WEFT_FORM(integers, return false;)
    WEFT_FORM(reals, return (bool)isinf(a);)
    WEFT_FORM(complexes, return isinf(a.x) || isinf(a.y);)
};

}  // namespace detail

template <dense_operand E>
auto floor(E&& operand) {
    return detail::elementwise<detail::floor_operation>(std::forward<E>(operand));
}

template <dense_operand E>
auto ceil(E&& operand) {
    return detail::elementwise<detail::ceil_operation>(std::forward<E>(operand));
}

/// Halves go to the even neighbour.
template <dense_operand E>
auto round(E&& operand) {
    return detail::elementwise<detail::round_operation>(std::forward<E>(operand));
}

template <dense_operand E>
auto isnan(E&& operand) {
    return detail::elementwise<detail::isnan_operation>(std::forward<E>(operand));
}

template <dense_operand E>
auto isinf(E&& operand) {
    return detail::elementwise<detail::isinf_operation>(std::forward<E>(operand));
}

}  // namespace weft
