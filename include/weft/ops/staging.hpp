#pragma once

#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/frontend/expression.hpp>
#include <weft/detail/graph/hints.hpp>

namespace weft {

/// Never store this operand, whatever it costs to recompute. A product or a reduction inside it is still
/// stored where the kernel cannot hold it.
template <dense_operand E>
auto inlined(E&& operand) {
    return detail::elementwise<detail::keep_inline>(std::forward<E>(operand));
}

/// Always store this operand before it is used.
template <dense_operand E>
auto staged(E&& operand) {
    return detail::make_expression<detail::backend_of<E>>(
        detail::store<detail::reason::requested>(detail::access::graph(std::forward<E>(operand))));
}

}  // namespace weft
