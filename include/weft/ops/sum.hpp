#pragma once

#include <weft/detail/graph/reduce.hpp>
#include <weft/ops/arithmetic.hpp>

namespace weft {

/// The total of all elements, as a rank-0 expression. Integers are added in 64 bits.
template <dense_operand E>
auto sum(E&& operand) {
    using total = detail::as_total<detail::value_of<E>>;
    return detail::make_expression<detail::backend_of<E>>(detail::make_reduce<detail::add_operation>(
        detail::convert_node<total>(detail::access::graph(std::forward<E>(operand)))));
}

/// The inner product of two vectors of equal length. Integers are multiplied and added in 64 bits.
template <dense_operand X, dense_operand Y>
auto dot(X&& a, Y&& b) {
    static_assert(detail::rank_of<X> == 1 && detail::rank_of<Y> == 1,
                  "dot() takes two vectors: write sum(a * b) for other ranks.");
    if (a.size() != b.size()) {
        throw shape_error(detail::text("dot: shapes ", detail::shape_text(a.shape()), " and ",
                                       detail::shape_text(b.shape()), " differ"));
    }
    return weft::sum(detail::elementwise<detail::multiply_operation, detail::as_total>(std::forward<X>(a),
                                                                                       std::forward<Y>(b)));
}

}  // namespace weft
