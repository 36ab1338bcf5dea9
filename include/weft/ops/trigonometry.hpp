#pragma once

#include <weft/detail/frontend/math_function.hpp>

// Circular and hyperbolic functions. The complex forms avoid cancellation near the axes, and take the side of
// a branch cut from the sign of zero.

namespace weft {

// clang-format off
WEFT_MATH_FUNCTION(sin, WEFT_FORM(complexes, return complex_of(sin(a.x) * cosh(a.y), cos(a.x) * sinh(a.y));))
WEFT_MATH_FUNCTION(cos, WEFT_FORM(complexes, return complex_of(cos(a.x) * cosh(a.y), -sin(a.x) * sinh(a.y));))
WEFT_MATH_FUNCTION(sinh, WEFT_FORM(complexes, return complex_of(sinh(a.x) * cos(a.y), cosh(a.x) * sin(a.y));))
WEFT_MATH_FUNCTION(cosh, WEFT_FORM(complexes, return complex_of(cosh(a.x) * cos(a.y), sinh(a.x) * sin(a.y));))

// tanh(u + iv) is `along + i * across`. Past 20, the square of sinh(u) could overflow, and 1 no longer counts.
#define WEFT_TANH_PARTS(u, v)                                                          \
    const bool is_far = fabs(u) > 20;                                                  \
    const R size = is_far ? 1 : sinh(u) * sinh(u) + cos(v) * cos(v);                   \
    const R along = is_far ? copysign((R)1, u) : sinh(u) * cosh(u) / size;             \
    const R across = sin(v) * cos(v) * (is_far ? 4 * exp(-2 * fabs(u)) : 1 / size);

WEFT_MATH_FUNCTION(tanh, WEFT_FORM(complexes, WEFT_TANH_PARTS(a.x, a.y) return complex_of(along, across);))
WEFT_MATH_FUNCTION(tan, WEFT_FORM(complexes, WEFT_TANH_PARTS(a.y, a.x) return complex_of(across, along);))

// The point lies on an ellipse with foci -1 and 1. Its semi-major axis is `1 + beyond_one`, and also
// `x + beyond_x`. Each excess is a sum of positive terms.
#define WEFT_ARC_PARTS                                                                 \
    const R x = fabs(a.x);                                                             \
    const R y = fabs(a.y);                                                             \
    const R outer = y * (y / (hypot(x + 1, y) + x + 1));                               \
    const R sum = hypot(x - 1, y) + fabs(x - 1);                                       \
    const R excess = sum == 0 ? sum : y * (y / sum);                                   \
    const R beyond_one = (outer + (x < 1 ? excess : sum)) / 2;                         \
    const R beyond_x = (outer + (x < 1 ? sum : excess)) / 2;                           \
    const R adjacent = sqrt(beyond_x) * sqrt(beyond_x + 2 * x);                        \
    const R height = x < 1 && 1 + y == 1 ? y / adjacent                                \
                                         : log1p(beyond_one + sqrt(beyond_one) * sqrt(beyond_one + 2));

WEFT_MATH_FUNCTION(asin, WEFT_FORM(complexes,
    WEFT_ARC_PARTS return complex_of(atan2(a.x, adjacent), copysign(height, a.y));))
WEFT_MATH_FUNCTION(acos, WEFT_FORM(complexes,
    WEFT_ARC_PARTS return complex_of(atan2(adjacent, a.x), copysign(height, -a.y));))

WEFT_MATH_FUNCTION(atan, WEFT_FORM(complexes,
    const R y = fabs(a.y);
    const R height = log1p(4 * y / ((1 - y) * (1 - y) + a.x * a.x)) / 4;
    return complex_of(atan2(2 * a.x, (1 - y) * (1 + y) - a.x * a.x) / 2, copysign(height, a.y));))
// clang-format on

#undef WEFT_ARC_PARTS
#undef WEFT_TANH_PARTS

namespace detail {

struct atan2_operation : library_function {
    static constexpr std::string_view name = "atan2";
    WEFT_FORM(reals, return atan2(a, b);)
};

}  // namespace detail

template <class Y, class X>
    requires elementwise_operands<Y, X>
auto atan2(Y&& y, X&& x) {
    return detail::elementwise<detail::atan2_operation, detail::as_floating>(std::forward<Y>(y),
                                                                             std::forward<X>(x));
}

}  // namespace weft
