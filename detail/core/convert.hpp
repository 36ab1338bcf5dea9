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
    using real = real_part<To>;
    static constexpr real lowest = std::numeric_limits<real>::lowest();
    static constexpr real highest = std::numeric_limits<real>::max();

    template <class From>
    WEFT_KERNEL_FUNCTION static in_kernel<To> apply(From a) {
        if constexpr (is_complex<From> && is_complex<To>) {
            return {part(a.x), part(a.y)};
        } else if constexpr (is_complex<From> && std::same_as<To, bool>) {
            return a.x != 0 || a.y != 0;
        } else if constexpr (is_complex<From>) {
            return apply(a.x);
        } else if constexpr (is_complex<To>) {
            return {part(a), real{0}};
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

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE std::string opencl_conversion(element_type from, element_type to) {
    const bool from_complex = from.kind == element_kind::complex;
    const std::string_view real = from_complex ? "a.x" : "a";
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
