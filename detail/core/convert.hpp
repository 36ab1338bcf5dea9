#pragma once

#include <weft/detail/core/element.hpp>
#include <weft/detail/core/portability.hpp>

#include <limits>
#include <string>
#include <string_view>

namespace weft::detail {

/// The elementwise operation behind casts, promotion and assignment. Reals saturate at an integer type's
/// limits and NaN gives 0: C++ leaves both undefined, and devices would disagree.
template <class To>
struct convert_to {
    static constexpr std::string_view name = "cast";
    static constexpr int cost = 0;
    static constexpr To lowest = std::numeric_limits<To>::lowest();
    static constexpr To highest = std::numeric_limits<To>::max();

    template <class From>
    static constexpr bool saturates = integer<To> && std::is_floating_point_v<From>;

    template <class From>
    WEFT_KERNEL_FUNCTION static To apply(From a) {
        if constexpr (saturates<From>) {
            if (a >= static_cast<From>(highest)) return highest;
            if (a > static_cast<From>(lowest)) return static_cast<To>(a);
            return a < 0 ? lowest : To{0};
        } else {
            return static_cast<To>(a);
        }
    }

    template <class From>
    static std::string opencl() {
        return saturates<From> ? text("isnan(a) ? 0 : convert_", opencl_name_of(type_of<To>), "_sat(a)")
                               : "a";
    }
};

}  // namespace weft::detail
