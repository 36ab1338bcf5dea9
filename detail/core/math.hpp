#pragma once

#include <weft/detail/core/numbers.hpp>
#include <weft/detail/core/portability.hpp>

#include <cmath>

// The functions that a form may call. Each has the name and meaning that it has in OpenCL C.

namespace weft::detail::math {

// NOLINTBEGIN(misc-unused-using-decls)
using std::acos, std::asin, std::atan, std::atan2, std::cos, std::sin, std::tan;
using std::ceil, std::copysign, std::fabs, std::floor, std::fmod, std::isinf, std::isnan, std::rint;
using std::cosh, std::erf, std::erfc, std::sinh, std::tanh;
using std::exp, std::expm1, std::hypot, std::log, std::log1p, std::pow, std::sqrt;
// NOLINTEND(misc-unused-using-decls)

template <class R>
WEFT_KERNEL_FUNCTION complex_number<R> complex_of(R x, R y) {
    return {x, y};
}

// On x86-64, glibc's libmvec has most of them for whole vector registers, and libm links it.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__CUDACC__) && \
    (__GLIBC__ * 100 + __GLIBC_MINOR__ >= 235)

inline constexpr bool takes_vectors = true;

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
#define WEFT_VECTOR_MATH(V, T, bytes, abi, suffix, precision)                                           \
    using V [[gnu::vector_size(bytes)]] = T;                                                            \
    WEFT_UNARY(V, abi, exp, suffix) WEFT_UNARY(V, abi, expm1, suffix) WEFT_BINARY(V, abi, pow, suffix)  \
    WEFT_UNARY(V, abi, log, suffix) WEFT_UNARY(V, abi, log1p, suffix)                                   \
    WEFT_UNARY(V, abi, sin, suffix) WEFT_UNARY(V, abi, cos, suffix) WEFT_UNARY(V, abi, tan, suffix)     \
    WEFT_UNARY(V, abi, asin, suffix) WEFT_UNARY(V, abi, acos, suffix) WEFT_UNARY(V, abi, atan, suffix)  \
    WEFT_UNARY(V, abi, sinh, suffix) WEFT_UNARY(V, abi, cosh, suffix) WEFT_UNARY(V, abi, tanh, suffix)  \
    WEFT_UNARY(V, abi, erf, suffix) WEFT_UNARY(V, abi, erfc, suffix) WEFT_BINARY(V, abi, atan2, suffix) \
    inline V sqrt(V a) {                                                                                \
        asm(WEFT_SQRT_INSTRUCTION precision " %0, %0" : "+x"(a));                                       \
        return a;                                                                                       \
    }

WEFT_VECTOR_MATH(float4, float, 16, "bN4", "f", "s")
WEFT_VECTOR_MATH(double2, double, 16, "bN2", "", "d")
#if defined(__AVX2__) && defined(__FMA__)
WEFT_VECTOR_MATH(float8, float, 32, "dN8", "f", "s")
WEFT_VECTOR_MATH(double4, double, 32, "dN4", "", "d")
#elif defined(__AVX__)
WEFT_VECTOR_MATH(float8, float, 32, "cN8", "f", "s")
WEFT_VECTOR_MATH(double4, double, 32, "cN4", "", "d")
#endif
#if defined(__AVX512F__)
WEFT_VECTOR_MATH(float16, float, 64, "eN16", "f", "s")
WEFT_VECTOR_MATH(double8, double, 64, "eN8", "", "d")
#endif
// clang-format on

#undef WEFT_VECTOR_MATH
#undef WEFT_BINARY
#undef WEFT_UNARY
#undef WEFT_SQRT_INSTRUCTION

#else

inline constexpr bool takes_vectors = false;

#endif

}  // namespace weft::detail::math
