#pragma once

#include <weft/detail/graph/product.hpp>
#include <weft/ops/arithmetic.hpp>

namespace weft {
namespace detail {

struct plus_times_semiring {
    using add = add_operation;
    using multiply = multiply_operation;
};

}  // namespace detail

/// A sparse matrix times a dense vector or matrix. An empty row gives 0.
template <sparse_operand S, dense_operand E>
auto matmul(const S& a, E&& b) {
    static_assert(detail::rank_of<E> == 1 || detail::rank_of<E> == 2,
                  "matmul() multiplies by a vector or a matrix: index the operand down to rank 1 or 2.");
    return detail::make_expression<detail::backend_of<S, E>>(
        detail::make_product<detail::plus_times_semiring>(detail::access::graph(a),
                                                          detail::access::graph(std::forward<E>(b))));
}

}  // namespace weft
