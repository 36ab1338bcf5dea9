#pragma once

#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/frontend/expression.hpp>

#include <cmath>

namespace weft {
namespace detail {

struct exp_operation {
    static constexpr std::string_view name = "exp";
    static constexpr int cost = 16;

    template <class T>
    WEFT_KERNEL_FUNCTION static T apply(T a) {
        return std::exp(a);
    }

    template <class T>
    static std::string opencl() {
        return "exp(a)";
    }
};

}  // namespace detail

/// Integers give doubles.
template <dense_operand E>
auto exp(E&& operand) {
    return detail::elementwise<detail::exp_operation, detail::as_real>(std::forward<E>(operand));
}

}  // namespace weft
