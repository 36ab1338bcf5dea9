#pragma once

#include <cmath>
#include <type_traits>
#include <utility>

// The mathematical functions of the compiler's vectors.

namespace weft::detail::math {

// On x86-64, glibc's libmvec has most of them for whole vector registers, and libm links it.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__CUDACC__) && \
    (__GLIBC__ * 100 + __GLIBC_MINOR__ >= 235)

inline constexpr bool takes_vectors = true;

/// A polynomial in `t`, from its highest coefficient. The compiler has no say in which steps it contracts.
template <class V, class... Floats>
[[gnu::always_inline]] inline V horner(V t, float highest, Floats... lower) {
    V sum = V{} + highest;
    const auto step = [&](float coefficient) __attribute__((always_inline)) {
#if defined(__FMA__)
        asm("vfmadd213ps %2, %1, %0" : "+v"(sum) : "v"(t), "vm"(V{} + coefficient));
#else
        sum = sum * t + coefficient;
#endif
    };
    (step(lower), ...);
    return sum;
}

/// libmvec's erf of floats gathers from a table, which takes several times as long as this. The quotient is a
/// minimax fit on [0, 3.92], past which the result rounds to 1. It is within 7 units in the last place.
template <class V>
    requires std::is_same_v<std::remove_reference_t<decltype(std::declval<V&>()[0])>, float>
V erf(V a) {
    const V limit = V{} + 3.92F;
    const V x = a > limit ? limit : a < -limit ? -limit : a;
    const V t = x * x;
    const V above =
        horner(t, 2.05008405e-06F, 0.000284883776F, 0.00376565359F, 0.0527488366F, 0.190407291F, 1.12837911F);
    const V below =
        horner(t, 3.80917372e-05F, 0.00116254482F, 0.0149692893F, 0.114109457F, 0.502076805F, 1.0F);
    const V quotient = x * above / below;
    const V unit = V{} + 1.0F;
    return quotient > unit ? unit : quotient < -unit ? -unit : quotient;
}

#if defined(__AVX__)
#define WEFT_SQRT_INSTRUCTION "vsqrtp"
#else
#define WEFT_SQRT_INSTRUCTION "sqrtp"
#endif

// The symbols follow the x86-64 vector function ABI: instruction set, lanes, a `v` for each operand, name.
#define WEFT_UNARY(V, abi, name, suffix) [[gnu::const]] V name(V) noexcept asm("_ZGV" abi "v_" #name suffix);
#define WEFT_BINARY(V, abi, name, suffix) \
    [[gnu::const]] V name(V, V) noexcept asm("_ZGV" abi "vv_" #name suffix);

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_VECTOR_MATH(V, T, bytes, abi, suffix, precision)                                           \
    using V [[gnu::vector_size(bytes)]] = T;                                                            \
    WEFT_UNARY(V, abi, exp, suffix) WEFT_UNARY(V, abi, expm1, suffix) WEFT_BINARY(V, abi, pow, suffix)  \
    WEFT_UNARY(V, abi, log, suffix) WEFT_UNARY(V, abi, log1p, suffix)                                   \
    WEFT_UNARY(V, abi, sin, suffix) WEFT_UNARY(V, abi, cos, suffix) WEFT_UNARY(V, abi, tan, suffix)     \
    WEFT_UNARY(V, abi, asin, suffix) WEFT_UNARY(V, abi, acos, suffix) WEFT_UNARY(V, abi, atan, suffix)  \
    WEFT_UNARY(V, abi, sinh, suffix) WEFT_UNARY(V, abi, cosh, suffix) WEFT_UNARY(V, abi, tanh, suffix)  \
    WEFT_UNARY(V, abi, asinh, suffix) WEFT_UNARY(V, abi, acosh, suffix) WEFT_UNARY(V, abi, atanh, suffix) \
    WEFT_UNARY(V, abi, log2, suffix) WEFT_UNARY(V, abi, log10, suffix)                                  \
    WEFT_UNARY(V, abi, cbrt, suffix) WEFT_BINARY(V, abi, hypot, suffix)                                 \
    WEFT_UNARY(V, abi, erfc, suffix) WEFT_BINARY(V, abi, atan2, suffix)                                 \
    inline V sqrt(V a) {                                                                                \
        asm(WEFT_SQRT_INSTRUCTION precision " %0, %0" : "+x"(a));                                       \
        return a;                                                                                       \
    }

#define WEFT_VECTORS(Floats, Doubles, bytes, float_abi, double_abi)                                     \
    WEFT_VECTOR_MATH(Floats, float, bytes, float_abi, "f", "s")                                         \
    WEFT_VECTOR_MATH(Doubles, double, bytes, double_abi, "", "d")                                       \
    WEFT_UNARY(Doubles, double_abi, erf, "")

WEFT_VECTORS(float4, double2, 16, "bN4", "bN2")
#if defined(__AVX2__) && defined(__FMA__)
WEFT_VECTORS(float8, double4, 32, "dN8", "dN4")
#elif defined(__AVX__)
WEFT_VECTORS(float8, double4, 32, "cN8", "cN4")
#endif
#if defined(__AVX512F__)
WEFT_VECTORS(float16, double8, 64, "eN16", "eN8")
#endif
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#undef WEFT_VECTORS
#undef WEFT_VECTOR_MATH
#undef WEFT_BINARY
#undef WEFT_UNARY
#undef WEFT_SQRT_INSTRUCTION

#else

inline constexpr bool takes_vectors = false;

#endif

}  // namespace weft::detail::math
