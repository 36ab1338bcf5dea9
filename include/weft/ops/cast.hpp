#pragma once

#include <weft/detail/frontend/expression.hpp>
#include <weft/detail/graph/map.hpp>

namespace weft {

/// Reals become integers by truncation, saturating at the type's limits; NaN becomes 0.
template <array_element T, dense_operand E>
constexpr auto cast(E&& operand) {
    return detail::make_expression<detail::backend_of<E>>(
        detail::convert_node<T>(detail::access::graph(std::forward<E>(operand))));
}

}  // namespace weft
