#pragma once

#include <weft/detail/core/form.hpp>

// Statements that the complex forms of several functions share. They keep each step within range.

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)

/// Declares `name`, a power of two that brings (u, v) well inside the range of R, and is 1 if it is there.
#define WEFT_INWARD_SCALE(name, u, v)                                                   \
    const R name = fabs(u) + fabs(v) > WEFT_TWO_TO(64, 512)     ? WEFT_TWO_TO(-64, -512) \
                   : fabs(u) + fabs(v) < WEFT_TWO_TO(-64, -512) ? WEFT_TWO_TO(64, 512)   \
                                                                : (R)1;

/// Declares `log_size`, the logarithm of hypot(u, v). Near the unit circle that would lose its digits, so the
/// squares are taken with their rounding errors.
#define WEFT_LOG_SIZE(u, v)                                                             \
    const R major = fabs(u) > fabs(v) ? fabs(u) : fabs(v);                              \
    const R minor = fabs(u) > fabs(v) ? fabs(v) : fabs(u);                              \
    const R major_square = rounded_product(major, major);                               \
    const R minor_square = rounded_product(minor, minor);                               \
    const R square_error = fma(major, major, -major_square) + fma(minor, minor, -minor_square); \
    WEFT_INWARD_SCALE(inward, major, minor)                                             \
    const R log_size = 2 * major_square > 1 && major_square < 2                         \
                           ? log1p(((major_square - 1) + minor_square) + square_error) / 2 \
                           : log(hypot(major * inward, minor * inward)) - log(inward);

/// Splits exp(u + iv) into `first * second * exp(rest)`, which are finite wherever some multiple of it is, and
/// `cosine + i * sine`. An infinite size with no direction stays infinite in one part, as in C's Annex G.
#define WEFT_SPLIT_EXPONENT(u, v)                                                       \
    const R limit = sizeof(R) == 4 ? 88 : 709;                                          \
    const R first = (u) > limit ? exp(limit) : (R)1;                                    \
    const R second = (u) > 2 * limit ? first : (R)1;                                    \
    const R rest = (u) > 2 * limit ? (u) - 2 * limit : (u) > limit ? (u) - limit : (u); \
    const R cosine = isinf(u) && !isfinite(v) ? (R)1 : cos(v);                          \
    const R sine = sin(v);

/// After such a split, `wave * first * second * size`. An exact zero stays so, even beside infinity and NaN.
#define WEFT_GROWN(wave, size)                                                          \
    ((wave) == 0 || ((size) == 0 && (rest == 0 || isinf(rest))) ? copysign((R)0, wave) * copysign((R)1, size) \
                                                                : (wave) * first * second * (size))

/// Declares `x` and `y`, the parts of the complex `u * v`. A partial product may overflow where its part does not,
/// or cancel a true infinity, so a part that is not finite is taken again at a smaller scale. Where that
/// turns the factor beside an infinity into 0, a multiply-add avoids the overflow instead.
#define WEFT_PRODUCT_PARTS(u, v)                                                        \
    R x = rounded_product(u.x, v.x) - rounded_product(u.y, v.y);                        \
    R y = rounded_product(u.x, v.y) + rounded_product(u.y, v.x);                        \
    if (!isfinite(x + y)) {                                                             \
        const R up = WEFT_TWO_TO(64, 512);                                              \
        const R small_x = rounded_product(u.x / up, v.x / up) - rounded_product(u.y / up, v.y / up); \
        const R small_y = rounded_product(u.x / up, v.y / up) + rounded_product(u.y / up, v.x / up); \
        if (!isfinite(x)) x = isnan(small_x) ? fma(u.x, v.x, -u.y * v.y) : rounded_product(small_x * up, up); \
        if (!isfinite(y)) y = isnan(small_y) ? fma(u.x, v.y, u.y * v.x) : rounded_product(small_y * up, up); \
    }

// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
