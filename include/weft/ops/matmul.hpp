#pragma once

#include <weft/detail/frontend/semirings.hpp>
#include <weft/detail/frontend/sparse_expression.hpp>
#include <weft/detail/graph/cost.hpp>
#include <weft/detail/graph/opaque.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/reduce.hpp>
#include <weft/detail/runtime/gemm.hpp>
#include <weft/ops/rearrange.hpp>

namespace weft {
namespace detail {
namespace shell {

template <class Sealed>
struct semiring {};

}  // namespace shell

template <class Semiring, class X, class Y>
auto product_element() {
    static_assert(rank_of<X> > 0 && rank_of<Y> > 0, "matmul() takes no scalars: multiply by one with *.");
    static_assert((dense_operand<X> && dense_operand<Y>) || (rank_of<X> <= 2 && rank_of<Y> <= 2),
                  "A sparse matrix multiplies a vector or a matrix: index the operand down to rank 1 or 2.");
    using T = typename Semiring::template element<promoted<value_of<X>, value_of<Y>>>;
    static_assert(elementwise_operation<typename Semiring::add, in_kernel<T>>,
                  "Complex numbers have no order: take real(e) or abs(e) first.");
    return T{};
}

/// The axes before the last two broadcast.
template <std::size_t Left, std::size_t Right>
auto shape_of_product(const shape_of_rank<Left>& left, const shape_of_rank<Right>& right) {
    shape_of_rank<Left> rows = left;
    shape_of_rank<Right> columns = right;
    rows[Left - 1] = columns[Right - 2] = 1;
    shape_of_rank<larger(Left, Right)> shape{};
    shape.fill(1);
    if (!detail::stretch(shape, rows) || !detail::stretch(shape, columns)) refuse_batches(left, right);
    return shape;
}

/// With a vector, each element of the matrix is used once. The product is then a reduction, and all that
/// feeds it fuses. The vector is read once for each line of the matrix.
template <class Semiring, class Left, class Right>
auto make_dense_product(Left left, Right right) {
    using add = typename Semiring::add;
    using multiply = typename Semiring::multiply;
    if constexpr (Left::rank > 1 && Right::rank > 1) {
        const auto shape = shape_of_product(left.shape, right.shape);
        return make_node<computed_by<Left>>(dense_product<Semiring>{}, shape, std::move(left),
                                            std::move(right));
    } else if constexpr (Left::rank > 1) {
        return make_axis_reduce<0, add, finish_of<Semiring>>(
            make_map<multiply>(std::move(left), worth_rereading(std::move(right))));
    } else if constexpr (Right::rank > 1) {
        auto column = detail::subscript(worth_rereading(std::move(left)), weft::all, weft::newaxis);
        return make_axis_reduce<1, add, finish_of<Semiring>>(
            make_map<multiply>(std::move(column), std::move(right)));
    } else {
        return make_reduce<add, finish_of<Semiring>>(make_map<multiply>(std::move(left), std::move(right)));
    }
}

/// Elsewhere, 16-bit factors are stored as floats first, since a tuned GEMM of those is the fastest there is.
template <class Semiring, class X, class Y>
concept suits_tensor_cores =
    is_half<value_of<X>> && std::same_as<value_of<X>, value_of<Y>> && (rank_of<X> > 1) && (rank_of<Y> > 1) &&
    ordinary_semiring<Semiring> && std::same_as<backend_of<X, Y>, backend::cuda>;

/// A matrix whose values are the last two steps of a softmax: see weft/sparse/softmax.hpp.
template <class Matrix>
concept softmax_of_rows = made_by<Matrix, mapped_matrix> &&
                          requires { typename child_type<1, Matrix>::op_type::operation::fused_semiring; };

template <class Semiring, class Matrix, class Operand>
auto make_sparse_product(Matrix matrix, Operand operand) {
    if constexpr (softmax_of_rows<Matrix> && ordinary_semiring<Semiring> &&
                  std::same_as<typename Matrix::value_type, typename Operand::value_type>) {
        return make_product<typename child_type<1, Matrix>::op_type::operation::fused_semiring>(
            child<0>(child<0>(matrix)), std::move(operand));
    } else {
        return make_product<Semiring>(std::move(matrix), std::move(operand));
    }
}

/// A dense operand on the left meets the matrix's columns, which are the rows of its transpose.
template <class Semiring, class Left, class Matrix>
auto make_product_from_left(const Left& left, Matrix matrix) {
    if constexpr (Left::rank == 1) {
        return make_sparse_product<Semiring>(make_transposed(std::move(matrix)), left);
    } else {
        return permuted<0, 1>(
            make_sparse_product<Semiring>(make_transposed(std::move(matrix)), permuted<0, 1>(left)));
    }
}

}  // namespace detail

// What a product adds and multiplies with. A sum of nothing is 0, infinity (or the largest integer), 0 and
// false.
inline constexpr detail::shell::semiring<detail::seal<detail::plus_times_semiring>> plus_times{};
inline constexpr detail::shell::semiring<detail::seal<detail::min_plus_semiring>> min_plus{};
inline constexpr detail::shell::semiring<detail::seal<detail::max_times_semiring>> max_times{};
/// Its operands and its result are bools.
inline constexpr detail::shell::semiring<detail::seal<detail::or_and_semiring>> or_and{};

/// Any mix of vectors, dense matrices and sparse ones; the product of two sparse ones is sparse. A dense
/// operand of higher rank is a batch of matrices. Unlike `dot`, it conjugates nothing and keeps integers at
/// their width.
template <array_operand X, array_operand Y, class Sealed = detail::seal<detail::plus_times_semiring>>
[[gnu::flatten]] auto matmul(X&& a, Y&& b, detail::shell::semiring<Sealed> /*semiring*/ = {}) {
    using semiring = typename Sealed::graph;
    using B = detail::backend_of<X, Y>;
    using T = decltype(detail::product_element<semiring, X, Y>());
    auto left = detail::access::graph(std::forward<X>(a));
    auto right = detail::access::graph(std::forward<Y>(b));
    detail::require_matching_factors(left.shape, right.shape);

    if constexpr (sparse_operand<X> && sparse_operand<Y>) {
        const detail::shape_of_rank<2> shape{left.shape[0], right.shape[1]};
        return detail::make_sparse_expression<B>(detail::make_node<T>(
            detail::matrix_product<semiring>{}, shape, detail::convert_matrix<T>(std::move(left)),
            detail::convert_matrix<T>(std::move(right))));
    } else if constexpr (sparse_operand<X>) {
        return detail::make_expression<B>(detail::make_sparse_product<semiring>(
            std::move(left), detail::convert_node<T>(std::move(right))));
    } else if constexpr (sparse_operand<Y>) {
        return detail::make_expression<B>(
            detail::make_product_from_left<typename detail::swapped<semiring>::type>(
                detail::convert_node<T>(std::move(left)), std::move(right)));
    } else if constexpr (detail::suits_tensor_cores<semiring, X, Y>) {
        return detail::make_expression<B>(
            detail::make_dense_product<detail::half_factors_semiring>(std::move(left), std::move(right)));
    } else {
        return detail::make_expression<B>(detail::make_dense_product<semiring>(
            detail::convert_node<T>(std::move(left)), detail::convert_node<T>(std::move(right))));
    }
}

}  // namespace weft
