#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/element.hpp>
#include <weft/detail/core/math.hpp>
#include <weft/detail/core/portability.hpp>

#include <limits>
#include <string>
#include <string_view>

namespace weft::detail {

/// The body of an OpenCL C function that converts `a` as `convert_to` does.
std::string opencl_conversion(element_type from, element_type to);

/// The elementwise operation behind casts, promotion and assignment. Reals saturate at an integer type's
/// limits and NaN gives 0: C++ leaves both undefined, and devices would disagree.
template <class To>
struct convert_to {
    static constexpr std::string_view name = "cast";
    static constexpr int cost = 0;
    using real = real_part<as_computed<To>>;
    static constexpr real lowest = std::numeric_limits<real>::lowest();
    static constexpr real highest = std::numeric_limits<real>::max();

    template <class From>
    WEFT_KERNEL_FUNCTION static in_kernel<To> apply(From a) {
        if constexpr (is_half<From>) {
            return apply(static_cast<float>(a));
        } else if constexpr (is_complex<From> && is_complex<To>) {
            return {part(a.x), part(a.y)};
        } else if constexpr (is_complex<From> && std::same_as<To, bool>) {
            return a.x != 0 || a.y != 0;
        } else if constexpr (is_complex<From>) {
            return apply(a.x);
        } else if constexpr (is_complex<To>) {
            return {part(a), real{0}};
        } else if constexpr (is_half<To>) {
            return To(a);
        } else if constexpr (integer<To> && std::is_floating_point_v<From>) {
            if (a >= static_cast<From>(highest)) return highest;
            if (a > static_cast<From>(lowest)) return static_cast<To>(a);
            return a < 0 ? lowest : To{0};
        } else {
            return part(a);
        }
    }

    template <class From>
    static std::string opencl() {
        return opencl_conversion(type_of<From>, type_of<To>);
    }

private:
    /// GCC 12's vectorizer drops a conversion to float that is followed by one back to double.
    template <class From>
    WEFT_KERNEL_FUNCTION static real part(From a) {
#if !defined(__CUDA_ARCH__)
        if constexpr (std::same_as<From, double> && std::same_as<real, float>)
            return math::rounded(static_cast<real>(a));
#endif
        return static_cast<real>(a);
    }
};

template <class F>
inline constexpr bool is_conversion = false;

template <class To>
inline constexpr bool is_conversion<convert_to<To>> = true;

#if WEFT_DEFINITIONS

/// Declares the `value` that `before_narrowing` gives. A device may have no doubles to take integers through.
inline std::string opencl_before_narrowing(element_type from, std::string_view real) {
    const std::string_view kept = "(whole | ((whole & cut) + cut)) & ~cut";
    if (component_of(from) == type_of<double>) {
        return text("const ulong whole = as_ulong(", real, "), cut = (1UL << 40) - 1; ",
                    "const float value = as_double(", kept, "); ");
    }
    if (from.kind == element_kind::integer && from.bytes >= sizeof(float)) {
        return text("const ulong whole = abs(a), cut = (1UL << max(40 - (int)clz(whole), 0)) - 1; ",
                    "const float value = (a < 0 ? -1.0f : 1.0f) * (float)(", kept, "); ");
    }
    return text("const float value = ", real, "; ");
}

/// Loading and storing a `half` need no extension.
inline std::string opencl_narrowing(element_type from, std::string_view real, element_type to) {
    return text(opencl_before_narrowing(from, real),
                to.is_bfloat
                    ? "const uint bits = as_uint(value); "
                      "return (isnan(value) ? bits | 0x400000 : bits + 0x7FFF + (bits >> 16 & 1)) >> 16;"
                    : "ushort bits; vstore_half_rte(value, 0, (private half*)&bits); return bits;");
}

WEFT_OUT_OF_LINE std::string opencl_conversion(element_type from, element_type to) {
    if (from.is_half()) {
        return text("const float wide = ",
                    from.is_bfloat ? "as_float((uint)a << 16)" : "vload_half(0, (const private half*)&a)",
                    "; { const float a = wide; ", opencl_conversion(type_of<float>, to), " }");
    }
    const bool from_complex = from.kind == element_kind::complex;
    const std::string_view real = from_complex ? "a.x" : "a";
    if (to.is_half()) return opencl_narrowing(from, real, to);
    if (to.kind == element_kind::boolean)
        return from_complex ? "return a.x != 0 || a.y != 0;" : "return a != 0;";
    if (to.kind == element_kind::complex) {
        const std::string part = opencl_name_of(component_of(to));
        return text("return (", opencl_name_of(to), ")((", part, ")", real, ", (", part, ")",
                    from_complex ? "a.y" : "0", ");");
    }
    if (to.kind == element_kind::integer && from.kind >= element_kind::real)
        return text("return isnan(", real, ") ? 0 : convert_", opencl_name_of(to), "_sat(", real, ");");
    return text("return ", real, ";");
}

#endif

}  // namespace weft::detail
