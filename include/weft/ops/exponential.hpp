#pragma once

#include <weft/detail/frontend/complex_parts.hpp>
#include <weft/detail/frontend/math_function.hpp>
#include <weft/ops/arithmetic.hpp>

// Powers, roots and logarithms, and the functions that are built on them.

namespace weft {

// clang-format off
WEFT_MATH_FUNCTION(exp, WEFT_FORM(complexes,
    WEFT_SPLIT_EXPONENT(a.x, a.y)
    const R size = exp(rest);
    return complex_of(WEFT_GROWN(cosine, size), WEFT_GROWN(sine, size));))

WEFT_MATH_FUNCTION(expm1, WEFT_FORM(complexes,
    WEFT_SPLIT_EXPONENT(a.x, a.y)
    const R size = exp(rest);
    const R half_sine = sin(a.y / 2);
    const R x = a.x > 1 || isinf(a.x) ? WEFT_GROWN(cosine, size) - 1 : expm1(a.x) * cosine - 2 * half_sine * half_sine;
    return complex_of(x, WEFT_GROWN(sine, size));))

WEFT_MATH_FUNCTION(log, WEFT_FORM(complexes,
    WEFT_LOG_SIZE(a.x, a.y)
    return complex_of(log_size, atan2(a.y, a.x));))

WEFT_MATH_FUNCTION(log2, WEFT_FORM(complexes,
    WEFT_LOG_SIZE(a.x, a.y)
    return complex_of(log_size / log((R)2), atan2(a.y, a.x) / log((R)2));))

WEFT_MATH_FUNCTION(log10, WEFT_FORM(complexes,
    WEFT_LOG_SIZE(a.x, a.y)
    return complex_of(log_size / log((R)10), atan2(a.y, a.x) / log((R)10));))

WEFT_MATH_FUNCTION(log1p, WEFT_FORM(complexes,
    const R angle = atan2(a.y, 1 + a.x);
    if (2 * (fabs(a.x) + fabs(a.y)) < 1) return complex_of(log1p(a.x * (2 + a.x) + a.y * a.y) / 2, angle);
    WEFT_LOG_SIZE(1 + a.x, a.y)
    return complex_of(log_size, angle);))

// Small numbers are scaled up, since halving a subnormal one may leave 0, and large ones down.
WEFT_MATH_FUNCTION(sqrt,
    static constexpr int cost = 6;
    template <class T> static constexpr bool is_approximate = is_complex<T>;
    WEFT_FORM(complexes,
    if (isinf(a.y) || (a.x == 0 && a.y == 0)) return complex_of(fabs(a.y), a.y);
    const R scale = fabs(a.x) + fabs(a.y) < 1 ? WEFT_TWO_TO(32, 32) : (R)1 / 2;
    const R factor = scale * scale / 2;
    const R larger = sqrt(fabs(a.x) * factor + hypot(a.x * factor, a.y * factor)) / scale;
    if (a.x >= 0) return complex_of(larger, a.y / (2 * larger));
    return complex_of(fabs(a.y) / (2 * larger), copysign(larger, a.y));))

WEFT_MATH_FUNCTION(cbrt, )
WEFT_MATH_FUNCTION(lgamma, static constexpr bool takes_vectors = false;)
WEFT_MATH_FUNCTION(erf, )
WEFT_MATH_FUNCTION(erfc, )

namespace detail {

/// An integer to a negative power is truncated, as a division is. Small whole powers of a complex number are
/// multiplied out, so that they are exact where they can be.
struct pow_operation : library_function {
    static constexpr std::string_view name = "pow";
#define WEFT_POWER_BY_SQUARING                                         \
    if (b == 2) return (T)((U)a * (U)a);                               \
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
            for (int i = 1; i < (int)b.x; ++i) {
                WEFT_PRODUCT_PARTS(power, a)
                power = complex_of(x, y);
            }
            return power;
        }
        if (a.x == 0 && a.y == 0 && b.x > 0) return complex_of((R)0, (R)0);
        WEFT_LOG_SIZE(a.x, a.y)
        const R angle = atan2(a.y, a.x);
        const R exponent = b.x * log_size - b.y * (isinf(log_size) ? (R)0 : angle);
        const R turn = b.y * log_size + b.x * angle;
        WEFT_SPLIT_EXPONENT(exponent, turn)
        const R size = exp(rest);
        return complex_of(WEFT_GROWN(cosine, size), WEFT_GROWN(sine, size));)
};

/// The same where the exponent is one number, so that every lane takes the same branch. Small ones are multiplied
/// out, within 2 units in the last place.
struct scalar_pow_operation : library_function {
    static constexpr std::string_view name = "pow";

    WEFT_FORM(reals,
        const R exponent = first_lane(b);
        if (exponent == 2) return rounded_product(a, a);
        if (exponent == 3) return rounded_product(a * a, a);
        if (exponent == 4) return rounded_product(a * a, a * a);
        if (exponent == 1) return a;
        if (exponent == -1) return 1 / a;
        if (exponent == -2) return rounded_product(1 / a, 1 / a);
        if (2 * exponent != 1 && 2 * exponent != -1) return pow(a, b);
        const T root = a == -(R)INFINITY ? -a : fabs(sqrt(a));
        return exponent > 0 ? root : 1 / root;)
};

/// Equal operands may be infinite, and then have no difference.
struct logaddexp_operation : library_function {
    static constexpr std::string_view name = "logaddexp";
    static constexpr int cost = 32;
    WEFT_FORM(reals,
        const T zero = {0};
        return (a > b ? a : b) + rounded(log1p(rounded(exp(a == b ? zero : -fabs(a - b)))));)
};

/// It takes the exponential of whichever of `a` and `-a` makes that small. The complex form writes 1 plus
/// that with half the angle, so that nothing cancels near a pole.
struct sigmoid_operation : library_function {
    static constexpr std::string_view name = "sigmoid";
    static constexpr int cost = 24;
    WEFT_FORM(reals,
        const T zero = {0};
        const T decay = rounded(exp(-fabs(a)));
        return (a < zero ? decay : zero + 1) / (1 + decay);)
    WEFT_FORM(complexes,
        const R decay = exp(-fabs(a.x));
        const R angle = isinf(a.x) && !isfinite(a.y) ? (R)0 : a.y;
        const R x = decay * cos(angle);
        const R y = decay * sin(angle);
        const R half_cosine = cos(angle / 2);
        const R shortfall = -expm1(-fabs(a.x));
        const R bend = 2 * decay * half_cosine * half_cosine;
        const R size = shortfall * shortfall + 2 * bend;
        const R along = a.x >= 0 ? shortfall + bend : 2 * decay < 1 ? x + decay * decay : bend - decay * shortfall;
        return complex_of(along / size, y / size);)
};
// clang-format on

}  // namespace detail

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto pow(X&& base, Y&& exponent) {
    using common = decltype(detail::common_element<X, Y>());
    using operation = std::conditional_t<!dense_operand<Y> && std::floating_point<common>,
                                         detail::scalar_pow_operation, detail::pow_operation>;
    return detail::elementwise<operation, detail::as_number>(std::forward<X>(base),
                                                             std::forward<Y>(exponent));
}

/// `log(exp(a) + exp(b))`, without overflow.
template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto logaddexp(X&& a, Y&& b) {
    return detail::elementwise<detail::logaddexp_operation, detail::as_floating>(std::forward<X>(a),
                                                                                 std::forward<Y>(b));
}

template <dense_operand E>
constexpr auto rsqrt(E&& operand) {
    return 1 / weft::sqrt(std::forward<E>(operand));
}

template <dense_operand E>
constexpr auto sigmoid(E&& operand) {
    return detail::elementwise<detail::sigmoid_operation, detail::as_floating>(std::forward<E>(operand));
}

}  // namespace weft
