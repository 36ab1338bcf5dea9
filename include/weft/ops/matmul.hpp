#pragma once

#include <weft/detail/graph/dense_product.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/optimize/store_costly_operands.hpp>
#include <weft/ops/arithmetic.hpp>

namespace weft {
namespace detail {

struct plus_times_semiring {
    using add = add_operation;
    using multiply = multiply_operation;
};

template <class E>
constexpr void require_factor_rank() {
    static_assert(rank_of<E> == 1 || rank_of<E> == 2,
                  "matmul() multiplies by a vector or a matrix: index the operand down to rank 1 or 2.");
}

/// A vector is read once for each line of the matrix.
template <class Vector>
auto worth_rereading(Vector vector) {
    if constexpr (costly<Vector>) {
        return detail::store<reason::costly_operand>(std::move(vector));
    } else {
        return vector;
    }
}

/// With a vector, each element of the matrix is used once. The product is then a reduction, and all that
/// feeds it fuses.
template <class Semiring, class Left, class Right>
auto make_dense_product(Left left, Right right) {
    require_matching_factors(left.shape, right.shape);
    using add = typename Semiring::add;
    using multiply = typename Semiring::multiply;
    if constexpr (Left::rank == 2 && Right::rank == 2) {
        const shape_of_rank<2> shape{left.shape[0], right.shape[1]};
        return make_node<typename Left::value_type>(dense_product<Semiring>{}, shape, std::move(left),
                                                    std::move(right));
    } else if constexpr (Left::rank == 2) {
        return make_axis_reduce<add>(make_map<multiply>(std::move(left), worth_rereading(std::move(right))),
                                     0);
    } else if constexpr (Right::rank == 2) {
        auto column = detail::subscript(worth_rereading(std::move(left)), weft::all, weft::newaxis);
        return make_axis_reduce<add>(make_map<multiply>(std::move(column), std::move(right)), 1);
    } else {
        return make_reduce<add>(make_map<multiply>(std::move(left), std::move(right)));
    }
}

}  // namespace detail

/// A sparse matrix times a dense vector or matrix. An empty row gives 0.
template <sparse_operand S, dense_operand E>
auto matmul(const S& a, E&& b) {
    detail::require_factor_rank<E>();
    return detail::make_expression<detail::backend_of<S, E>>(
        detail::make_product<detail::plus_times_semiring>(detail::access::graph(a),
                                                          detail::access::graph(std::forward<E>(b))));
}

/// Dense vectors and matrices. Unlike `dot`, it conjugates nothing and keeps integers at their width.
template <dense_operand X, dense_operand Y>
auto matmul(X&& a, Y&& b) {
    detail::require_factor_rank<X>();
    detail::require_factor_rank<Y>();
    using T = decltype(detail::common_element<X, Y>());
    return detail::make_expression<detail::backend_of<X, Y>>(
        detail::make_dense_product<detail::plus_times_semiring>(
            detail::operand_as<T>("matmul", std::forward<X>(a)),
            detail::operand_as<T>("matmul", std::forward<Y>(b))));
}

}  // namespace weft
