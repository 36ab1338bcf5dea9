#pragma once

#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/frontend/expression.hpp>

namespace weft {
namespace detail {

struct relu_operation {
    static constexpr std::string_view name = "relu";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;

    template <class T>
    WEFT_KERNEL_FUNCTION static T apply(T a) {
        return a <= T{} ? T{} : a;
    }

    template <class T>
    static std::string opencl() {
        return "a <= 0 ? 0 : a";
    }
};

}  // namespace detail

/// Negative elements become 0. NaN stays NaN.
template <dense_operand E>
auto relu(E&& operand) {
    return detail::elementwise<detail::relu_operation>(std::forward<E>(operand));
}

}  // namespace weft
