#pragma once

#include <weft/detail/frontend/complex_parts.hpp>
#include <weft/detail/frontend/math_function.hpp>

// Circular and hyperbolic functions. The complex forms avoid cancellation near the axes, and take the side of
// a branch cut from the sign of zero.

namespace weft {

// clang-format off
// cosh(u + iv) and sinh(u + iv), as the products of a wave and a size. Far out, both sizes are exp(|u|) / 2.
#define WEFT_HYPERBOLIC_PARTS(u, v)                                                    \
    WEFT_SPLIT_EXPONENT(fabs(u), v)                                                    \
    const R even = first > 1 ? exp(rest) / 2 : cosh(u);                                \
    const R odd = first > 1 ? copysign(even, u) : sinh(u);

WEFT_MATH_FUNCTION(sin, WEFT_FORM(complexes,
    WEFT_HYPERBOLIC_PARTS(a.y, a.x) return complex_of(WEFT_GROWN(sine, even), WEFT_GROWN(cosine, odd));))
WEFT_MATH_FUNCTION(cos, WEFT_FORM(complexes,
    WEFT_HYPERBOLIC_PARTS(a.y, a.x) return complex_of(WEFT_GROWN(cosine, even), -WEFT_GROWN(sine, odd));))
WEFT_MATH_FUNCTION(sinh, WEFT_FORM(complexes,
    WEFT_HYPERBOLIC_PARTS(a.x, a.y) return complex_of(WEFT_GROWN(cosine, odd), WEFT_GROWN(sine, even));))
WEFT_MATH_FUNCTION(cosh, WEFT_FORM(complexes,
    WEFT_HYPERBOLIC_PARTS(a.x, a.y) return complex_of(WEFT_GROWN(cosine, even), WEFT_GROWN(sine, odd));))

// tanh(u + iv) is `along + i * across`. Past 20, the square of sinh(u) could overflow, and 1 no longer counts.
#define WEFT_TANH_PARTS(u, v)                                                          \
    const bool is_far = isinf(u) || (fabs(u) > 20 && isfinite(v));                     \
    const R size = is_far ? 1 : sinh(u) * sinh(u) + cos(v) * cos(v);                   \
    const R along = (u) == 0 ? (u) : is_far ? copysign((R)1, u) : sinh(u) * cosh(u) / size; \
    const R across = (v) == 0 || (isinf(u) && !isfinite(v))                            \
                         ? copysign((R)0, v)                                           \
                         : sin(v) * cos(v) * (is_far ? 4 * exp(-2 * fabs(u)) : 1 / size);

WEFT_MATH_FUNCTION(tanh, WEFT_FORM(complexes, WEFT_TANH_PARTS(a.x, a.y) return complex_of(along, across);))
WEFT_MATH_FUNCTION(tan, WEFT_FORM(complexes, WEFT_TANH_PARTS(a.y, a.x) return complex_of(across, along);))

// The point lies on an ellipse with foci -1 and 1. `over_one` and `over_x` are the roots of its semi-major
// axis's excess over 1 and over x. Each is a sum of positive terms, with y taken out where its square could
// underflow. Far out, the ellipse is a circle, and near 0 the arc is the point itself.
#define WEFT_ARC_PARTS(u, v)                                                           \
    const R x = fabs(u);                                                               \
    const R y = fabs(v);                                                               \
    R adjacent = y;                                                                    \
    R height;                                                                          \
    if (x > WEFT_TWO_TO(32, 64) || y > WEFT_TWO_TO(32, 64)) {                          \
        height = log(hypot(x / 2, y / 2)) + log((R)4);                                 \
    } else if ((x < WEFT_TWO_TO(-32, -64) && y < WEFT_TWO_TO(-32, -64)) || (x == 0 && isnan(y))) { \
        adjacent = 1;                                                                  \
        height = y;                                                                    \
    } else {                                                                           \
        const R outer = hypot(x + 1, y) + x + 1;                                       \
        const R inner = hypot(x - 1, y) + fabs(x - 1);                                 \
        const R slim = inner == 0 ? inner : y / sqrt(inner) * sqrt((inner / outer + 1) / 2); \
        const R wide = sqrt(y * (y / outer) + inner) * sqrt((R)1 / 2);                 \
        const R over_one = x < 1 ? slim : wide;                                        \
        const R over_x = x < 1 ? wide : slim;                                          \
        adjacent = over_x * sqrt(over_x * over_x + 2 * x);                             \
        height = log1p(over_one * (over_one + sqrt(over_one * over_one + 2)));         \
    }

WEFT_MATH_FUNCTION(asin, WEFT_FORM(complexes,
    WEFT_ARC_PARTS(a.x, a.y) return complex_of(atan2(a.x, adjacent), copysign(height, a.y));))
WEFT_MATH_FUNCTION(acos, WEFT_FORM(complexes,
    WEFT_ARC_PARTS(a.x, a.y) return complex_of(atan2(adjacent, a.x), copysign(height, -a.y));))
WEFT_MATH_FUNCTION(asinh, WEFT_FORM(complexes,
    WEFT_ARC_PARTS(a.y, a.x) return complex_of(copysign(height, a.x), atan2(a.y, adjacent));))
WEFT_MATH_FUNCTION(acosh, WEFT_FORM(complexes,
    WEFT_ARC_PARTS(a.x, a.y) return complex_of(height, copysign(atan2(adjacent, a.x), a.y));))

// atan(u + iv) is `angle + i * height`.
#define WEFT_ATAN_PARTS(u, v)                                                          \
    const R y = fabs(v);                                                               \
    R angle, height;                                                                   \
    if (fabs(u) > WEFT_TWO_TO(32, 64) || y > WEFT_TWO_TO(32, 64)) {                    \
        const R half_size = hypot((u) / 2, y / 2);                                     \
        height = isinf(half_size) ? (R)0 : y / half_size / 4 / half_size;              \
        angle = isnan(height) ? height : isnan(u) ? (u) : copysign(acos((R)0), u);     \
    } else {                                                                           \
        height = y == 1 && fabs(u) < WEFT_TWO_TO(-32, -64)                             \
                     ? (log((R)2) - log(fabs(u))) / 2                                  \
                     : y == 0 ? y : log1p(4 * y / ((1 - y) * (1 - y) + (u) * (u))) / 4; \
        angle = atan2(2 * (u), (1 - y) * (1 + y) - (u) * (u)) / 2;                     \
    }

WEFT_MATH_FUNCTION(atan, WEFT_FORM(complexes,
    WEFT_ATAN_PARTS(a.x, a.y) return complex_of(angle, copysign(height, a.y));))
WEFT_MATH_FUNCTION(atanh, WEFT_FORM(complexes,
    WEFT_ATAN_PARTS(a.y, a.x) return complex_of(copysign(height, a.x), angle);))
// clang-format on

#undef WEFT_ARC_PARTS
#undef WEFT_ATAN_PARTS
#undef WEFT_HYPERBOLIC_PARTS
#undef WEFT_TANH_PARTS

namespace detail {

struct atan2_operation : library_function {
    static constexpr std::string_view name = "atan2";
    WEFT_FORM(reals, return atan2(a, b);)
};

/// CUDA's own overflows for the largest double, however small the other side is.
struct hypot_operation : library_function {
    static constexpr std::string_view name = "hypot";
    // clang-format off
    WEFT_FORM(reals,
        const T x = fabs(a), y = fabs(b);
        return y < x * WEFT_TWO_TO(-13, -28) ? x : x < y * WEFT_TWO_TO(-13, -28) ? y : hypot(x, y);)
    // clang-format on
};

}  // namespace detail

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto hypot(X&& a, Y&& b) {
    return detail::elementwise<detail::hypot_operation, detail::as_floating>(std::forward<X>(a),
                                                                             std::forward<Y>(b));
}

template <class Y, class X>
    requires elementwise_operands<Y, X>
constexpr auto atan2(Y&& y, X&& x) {
    return detail::elementwise<detail::atan2_operation, detail::as_floating>(std::forward<Y>(y),
                                                                             std::forward<X>(x));
}

}  // namespace weft
