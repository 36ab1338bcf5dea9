#pragma once

#include <weft/detail/frontend/math_function.hpp>
#include <weft/ops/arithmetic.hpp>

// Powers, roots and logarithms, and the functions that are built on them.

namespace weft {

// clang-format off
WEFT_MATH_FUNCTION(exp, WEFT_FORM(complexes,
    const R size = exp(a.x);
    return complex_of(size * cos(a.y), a.y == 0 ? a.y : size * sin(a.y));))

WEFT_MATH_FUNCTION(expm1, WEFT_FORM(complexes,
    const R sine = sin(a.y / 2);
    return complex_of(expm1(a.x) * cos(a.y) - 2 * sine * sine, a.y == 0 ? a.y : exp(a.x) * sin(a.y));))

WEFT_MATH_FUNCTION(log, WEFT_FORM(complexes,
    return complex_of(log(hypot(a.x, a.y)), atan2(a.y, a.x));))

WEFT_MATH_FUNCTION(log1p, WEFT_FORM(complexes,
    const bool is_small = 2 * (fabs(a.x) + fabs(a.y)) < 1;
    const R size = is_small ? log1p(a.x * (2 + a.x) + a.y * a.y) / 2 : log(hypot(1 + a.x, a.y));
    return complex_of(size, atan2(a.y, 1 + a.x));))

// Small numbers are scaled up, since halving a subnormal one may leave 0.
WEFT_MATH_FUNCTION(sqrt, static constexpr int cost = 6; WEFT_FORM(complexes,
    if (isinf(a.y) || (a.x == 0 && a.y == 0)) return complex_of(fabs(a.y), a.y);
    const R scale = fabs(a.x) + fabs(a.y) < 1 ? (R)((int64_t)1 << 32) : (R)1;
    const R factor = scale * scale / 2;
    const R larger = sqrt(fabs(a.x) * factor + hypot(a.x * factor, a.y * factor)) / scale;
    if (a.x >= 0) return complex_of(larger, a.y / (2 * larger));
    return complex_of(fabs(a.y) / (2 * larger), copysign(larger, a.y));))

WEFT_MATH_FUNCTION(erf, )
WEFT_MATH_FUNCTION(erfc, )

namespace detail {

/// An integer to a negative power is truncated, as a division is. Small whole powers of a complex number are
/// multiplied out, so that they are exact where they can be.
struct pow_operation : library_function {
    static constexpr std::string_view name = "pow";
#define WEFT_POWER_BY_SQUARING                                         \
    U power = 1;                                                       \
    U square = (U)a;                                                   \
    for (U rest = (U)b; rest != 0; rest /= 2, square *= square)        \
        power *= rest % 2 == 0 ? 1 : square;                           \
    return (T)power;
    WEFT_FORM(signed_integers, if (b < 0 && a != 1 && a != -1) return (T)0; WEFT_POWER_BY_SQUARING)
    WEFT_FORM(unsigned_integers, WEFT_POWER_BY_SQUARING)
#undef WEFT_POWER_BY_SQUARING
    WEFT_FORM(reals, return pow(a, b);)
    WEFT_FORM(complexes,
        if (b.y == 0 && b.x >= 0 && b.x <= 16 && b.x == floor(b.x)) {
            T power = b.x == 0 ? complex_of((R)1, (R)0) : a;
            for (int i = 1; i < (int)b.x; ++i)
                power = complex_of(power.x * a.x - power.y * a.y, power.x * a.y + power.y * a.x);
            return power;
        }
        if (a.x == 0 && a.y == 0 && b.x > 0) return complex_of((R)0, (R)0);
        const R logarithm = log(hypot(a.x, a.y));
        const R angle = atan2(a.y, a.x);
        const R size = exp(b.x * logarithm - b.y * angle);
        const R turn = b.y * logarithm + b.x * angle;
        return complex_of(size * cos(turn), size * sin(turn));)
};
// clang-format on

}  // namespace detail

template <class X, class Y>
    requires elementwise_operands<X, Y>
auto pow(X&& base, Y&& exponent) {
    return detail::elementwise<detail::pow_operation, detail::as_number>(std::forward<X>(base),
                                                                         std::forward<Y>(exponent));
}

template <dense_operand E>
auto rsqrt(E&& operand) {
    return 1 / weft::sqrt(std::forward<E>(operand));
}

template <dense_operand E>
auto sigmoid(E&& operand) {
    return 1 / (1 + weft::exp(detail::elementwise<detail::negate_operation, detail::as_floating>(
                        std::forward<E>(operand))));
}

}  // namespace weft
