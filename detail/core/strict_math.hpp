#pragma once

// Under -ffast-math and its parts, the code between WEFT_BEGIN_STRICT_MATH and WEFT_END_STRICT_MATH is still
// compiled by the rules of IEEE 754. The user's own code keeps the flags.

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)

// Other libraries' headers come first, so that they keep the flags too.
#if !defined(WEFT_COMPILED) || defined(WEFT_COMPILING) || defined(__CUDACC__)
#include <Kokkos_Core.hpp>
#endif
#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/transform.hpp>
#include <boost/hana/unpack.hpp>

#include <algorithm>
#include <bit>
#include <complex>
#include <forward_list>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#if defined(__clang__)
#define WEFT_BEGIN_STRICT_MATH                                                   \
    _Pragma("float_control(precise, on, push)") _Pragma("clang diagnostic push") \
        _Pragma("clang diagnostic ignored \"-Wunknown-warning-option\"")         \
            _Pragma("clang diagnostic ignored \"-Wnan-infinity-disabled\"")
#define WEFT_END_STRICT_MATH _Pragma("clang diagnostic pop") _Pragma("float_control(pop)")
#else
#define WEFT_BEGIN_STRICT_MATH                                                                  \
    _Pragma("GCC push_options") _Pragma("GCC optimize(\"no-unsafe-math-optimizations\")")       \
        _Pragma("GCC optimize(\"no-finite-math-only,no-associative-math,no-reciprocal-math\")") \
            _Pragma("GCC optimize(\"signed-zeros\")")
#define WEFT_END_STRICT_MATH _Pragma("GCC pop_options")
#endif

#else

#define WEFT_BEGIN_STRICT_MATH
#define WEFT_END_STRICT_MATH

#endif

namespace weft::detail {

/// Linking with -ffast-math makes the processor take subnormal numbers for 0. While this lives, the calling
/// thread's does not.
class keeping_subnormals {
public:
#if defined(__x86_64__)
    keeping_subnormals() {
        asm volatile("stmxcsr %0" : "=m"(outer_));
        if ((outer_ & flush_to_zero) != 0) set(outer_ & ~flush_to_zero);
    }
    keeping_subnormals(const keeping_subnormals&) = delete;
    keeping_subnormals& operator=(const keeping_subnormals&) = delete;
    ~keeping_subnormals() {
        if ((outer_ & flush_to_zero) != 0) set(outer_);
    }

private:
    static constexpr unsigned flush_to_zero = 0x8040;  // results, and operands

    static void set(unsigned control) { asm volatile("ldmxcsr %0" : : "m"(control) : "memory"); }

    unsigned outer_ = 0;
#else
    keeping_subnormals() = default;
#endif
};

}  // namespace weft::detail
