#pragma once

#include <weft/detail/core/math.hpp>

#include <cmath>
#include <type_traits>

// The functions of <math.h> that the body of a WEFT_FUNCTION can call on any mix of numbers, each with its
// count of arguments.

// clang-format off
#define WEFT_C_LIBRARY(each)                                                                                  \
    each(acos, 1) each(acosh, 1) each(asin, 1) each(asinh, 1) each(atan, 1) each(atanh, 1) each(cbrt, 1)      \
    each(ceil, 1) each(cos, 1) each(cosh, 1) each(erf, 1) each(erfc, 1) each(exp, 1) each(exp2, 1)            \
    each(expm1, 1) each(fabs, 1) each(floor, 1) each(isfinite, 1) each(isinf, 1) each(isnan, 1) each(log, 1)  \
    each(log10, 1) each(log1p, 1) each(log2, 1) each(rint, 1) each(round, 1) each(signbit, 1) each(sin, 1)    \
    each(sinh, 1) each(sqrt, 1) each(tan, 1) each(tanh, 1) each(tgamma, 1) each(trunc, 1) each(atan2, 2)      \
    each(copysign, 2) each(fdim, 2) each(fmax, 2) each(fmin, 2) each(fmod, 2) each(hypot, 2)                  \
    each(nextafter, 2) each(pow, 2) each(remainder, 2) each(fma, 3)
// clang-format on

namespace weft::detail {

/// The base of such a body's class. Its members hide any other function of their names, the one that is being
/// defined included. Each computes in the common type of its arguments, or in double if those are integers.
struct c_library {
    template <class... Ts>
    using weft_real = std::conditional_t<(std::is_integral_v<Ts> && ...), double, std::common_type_t<Ts...>>;

#define WEFT_C_FUNCTION(name, count)                                  \
    template <class... Ts>                                            \
    WEFT_KERNEL_FUNCTION static auto name(Ts... operands) {           \
        return std::name(static_cast<weft_real<Ts...>>(operands)...); \
    }
    WEFT_C_LIBRARY(WEFT_C_FUNCTION)
#undef WEFT_C_FUNCTION

    template <class T>
    WEFT_KERNEL_FUNCTION static auto lgamma(T a) {
        return math::lgamma(static_cast<weft_real<T>>(a));
    }

    template <class T>
    WEFT_KERNEL_FUNCTION static auto abs(T a) {
        return a <= 0 ? 0 - a : +a;
    }
};

}  // namespace weft::detail
