#pragma once

#include <weft/detail/core/numbers.hpp>
#include <weft/detail/core/portability.hpp>
#include <weft/detail/core/vector_math.hpp>

#include <cmath>
#include <type_traits>

// The functions that a form may call. Each has the name and meaning that it has in OpenCL programs.

namespace weft::detail::math {

// The overloads in namespace std would keep a user's -ffast-math: see strict_math.hpp.
// clang-format off
#define WEFT_UNARY(name)                                                       \
    WEFT_KERNEL_FUNCTION float name(float a) { return ::name##f(a); }          \
    WEFT_KERNEL_FUNCTION double name(double a) { return ::name(a); }
#define WEFT_BINARY(name)                                                      \
    WEFT_KERNEL_FUNCTION float name(float a, float b) { return ::name##f(a, b); } \
    WEFT_KERNEL_FUNCTION double name(double a, double b) { return ::name(a, b); }

WEFT_UNARY(acos) WEFT_UNARY(asin) WEFT_UNARY(atan) WEFT_UNARY(cos) WEFT_UNARY(sin) WEFT_UNARY(tan)
WEFT_UNARY(acosh) WEFT_UNARY(asinh) WEFT_UNARY(atanh) WEFT_UNARY(cbrt) WEFT_UNARY(log2) WEFT_UNARY(log10)
WEFT_UNARY(cosh) WEFT_UNARY(sinh) WEFT_UNARY(tanh) WEFT_UNARY(erf) WEFT_UNARY(erfc)
WEFT_UNARY(exp) WEFT_UNARY(expm1) WEFT_UNARY(log) WEFT_UNARY(log1p) WEFT_UNARY(sqrt)
WEFT_UNARY(ceil) WEFT_UNARY(fabs) WEFT_UNARY(floor) WEFT_UNARY(rint) WEFT_UNARY(trunc)
WEFT_BINARY(atan2) WEFT_BINARY(copysign) WEFT_BINARY(fmod) WEFT_BINARY(hypot) WEFT_BINARY(pow)
WEFT_BINARY(nextafter)

#undef WEFT_BINARY
#undef WEFT_UNARY

WEFT_KERNEL_FUNCTION float ldexp(float a, int b) { return ::ldexpf(a, b); }
// clang-format on
WEFT_KERNEL_FUNCTION double ldexp(double a, int b) { return ::ldexp(a, b); }
WEFT_KERNEL_FUNCTION float fma(float a, float b, float c) { return ::fmaf(a, b, c); }
WEFT_KERNEL_FUNCTION double fma(double a, double b, double c) { return ::fma(a, b, c); }

/// The C library's own stores a sign in a global, which threads would race for.
template <class R>
WEFT_KERNEL_FUNCTION R lgamma(R a) {
#if defined(__CUDA_ARCH__)
    return ::lgamma(a);
#else
    int sign = 0;
    return static_cast<R>(::lgamma_r(a, &sign));
#endif
}

template <class R>
WEFT_KERNEL_FUNCTION bool isnan(R a) {
    return a != a;
}

template <class R>
WEFT_KERNEL_FUNCTION bool isinf(R a) {
    return fabs(a) == static_cast<R>(HUGE_VAL);
}

template <class R>
WEFT_KERNEL_FUNCTION bool isfinite(R a) {
    return fabs(a) < static_cast<R>(HUGE_VAL);
}

#if !defined(__CUDACC__)
template <vector_of_reals V>
V fabs(V a) {
    using bits = decltype(a < a);
    return __builtin_bit_cast(V, __builtin_bit_cast(bits, a) & ~__builtin_bit_cast(bits, -V{}));
}

template <vector_of_reals V>
V fma(V a, V b, V c) {
#if defined(__x86_64__) && defined(__FMA__)
    if constexpr (sizeof(a[0]) == sizeof(float)) {
        asm("vfmadd231ps %2, %1, %0" : "+v"(c) : "v"(a), "v"(b));
    } else {
        asm("vfmadd231pd %2, %1, %0" : "+v"(c) : "v"(a), "v"(b));
    }
#else
    for (std::size_t lane = 0; lane < sizeof a / sizeof a[0]; ++lane)
        c[lane] = fma(a[lane], b[lane], c[lane]);
#endif
    return c;
}
#endif

template <class T>
WEFT_KERNEL_FUNCTION auto first_lane(T a) {
    if constexpr (vector_of_reals<T>) {
        return a[0];
    } else {
        return a;
    }
}

/// The same value, which the compiler can no longer contract with what follows into a multiply-add.
template <class T>
WEFT_KERNEL_FUNCTION T rounded(T a) {
#if defined(__CUDA_ARCH__)
    // The assembler contracts too, unless an instruction names its rounding.
    if constexpr (std::is_same_v<T, float>) {
        asm("add.rn.f32 %0, %0, 0f80000000;" : "+f"(a));
    } else {
        asm("add.rn.f64 %0, %0, 0d8000000000000000;" : "+d"(a));
    }
#elif defined(__x86_64__) && !defined(__CUDACC__)
    asm("" : "+v"(a));
#elif defined(__x86_64__)
    asm("" : "+x"(a));
#elif defined(__aarch64__)
    asm("" : "+w"(a));
#else
    asm("" : "+m"(a));
#endif
    return a;
}

/// `rounded(a * b)`, in one instruction on a GPU too.
template <class T>
WEFT_KERNEL_FUNCTION T rounded_product(T a, T b) {
#if defined(__CUDA_ARCH__)
    if constexpr (std::is_same_v<T, float>) {
        return __fmul_rn(a, b);
    } else {
        return __dmul_rn(a, b);
    }
#else
    return rounded(a * b);
#endif
}

// NVIDIA's instructions for -a and |a| are arithmetic, which loses the sign of a NaN.

template <class T>
WEFT_KERNEL_FUNCTION T with_sign_flipped(T a) {
#if defined(__CUDA_ARCH__)
    if constexpr (std::is_same_v<T, float>) {
        asm("xor.b32 %0, %0, 0x80000000;" : "+f"(a));
    } else {
        asm("xor.b64 %0, %0, 0x8000000000000000;" : "+d"(a));
    }
    return a;
#else
    return -a;
#endif
}

template <class T>
WEFT_KERNEL_FUNCTION T with_sign_cleared(T a) {
#if defined(__CUDA_ARCH__)
    if constexpr (std::is_same_v<T, float>) {
        asm("and.b32 %0, %0, 0x7FFFFFFF;" : "+f"(a));
    } else {
        asm("and.b64 %0, %0, 0x7FFFFFFFFFFFFFFF;" : "+d"(a));
    }
    return a;
#else
    return fabs(a);
#endif
}

template <class R>
WEFT_KERNEL_FUNCTION complex_number<R> complex_of(R x, R y) {
    return {x, y};
}

template <class P>
WEFT_KERNEL_FUNCTION scaled_total<P> scaled_of(P x, P y, P z, P w) {
    return {x, y, z, w};
}

template <class P>
WEFT_KERNEL_FUNCTION scaled_total<P, 2> pair_of(P x, P y) {
    return {x, y};
}

}  // namespace weft::detail::math
