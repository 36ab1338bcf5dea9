#pragma once

#include <weft/detail/core/promotion.hpp>
#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/map.hpp>
#include <weft/detail/graph/walk.hpp>
#include <weft/detail/sparse/pattern_facts.hpp>

#include <memory>

namespace weft::detail {

/// Children: row offsets, column indices and values, each contiguous. `Facts` owns or borrows.
template <class Facts>
struct sparse {
    static constexpr node_kind kind = node_kind::sparse;
    Facts facts;
};

using owned_sparse = sparse<std::shared_ptr<const pattern_facts>>;
using borrowed_sparse = sparse<const pattern_facts*>;

template <class T, class Index>
using csr_node = node<owned_sparse, T, 2, leaf_node<Index, 1>, leaf_node<Index, 1>, leaf_node<T, 1>>;

template <node_of<node_kind::sparse> Matrix>
const auto& offsets_of(const Matrix& matrix) {
    return child<0>(matrix);
}

template <node_of<node_kind::sparse> Matrix>
const auto& columns_of(const Matrix& matrix) {
    return child<1>(matrix);
}

template <node_of<node_kind::sparse> Matrix>
const auto& values_of(const Matrix& matrix) {
    return child<2>(matrix);
}

template <node_of<node_kind::sparse> Matrix>
int64_t entries_of(const Matrix& matrix) {
    return columns_of(matrix).shape[0];
}

/// Children: the matrix and the dense operand, whose outermost axis runs over the matrix's columns.
/// `Semiring` names two elementwise operations, `add` and `multiply`.
template <class Semiring, bool Adaptive = false>
struct product {
    static constexpr node_kind kind = node_kind::product;
    static constexpr bool adaptive = Adaptive;  ///< the run time may store the operand first
    using semiring = Semiring;
};

inline void require_matching_factors(any_shape left, any_shape right) {
    if (left.back() == right.front()) return;
    throw shape_error(text("matmul: shapes ", shape_text(left), " and ", shape_text(right),
                           " do not match: ", left.back(), left.size() == 1 ? " elements" : " columns",
                           " against ", right.front(), right.size() == 1 ? " elements" : " rows"));
}

template <class Semiring, class Matrix, class Operand>
auto make_product(Matrix matrix, Operand operand) {
    require_matching_factors(matrix.shape, operand.shape);
    using result = promoted<typename Matrix::value_type, typename Operand::value_type>;
    auto shape = operand.shape;
    shape[0] = matrix.shape[0];
    return make_node<result>(product<Semiring>{}, shape, std::move(matrix),
                             detail::convert_node<result>(std::move(operand)));
}

template <node_of<node_kind::product> Product>
const auto& matrix_of(const Product& product) {
    return child<0>(product);
}

template <node_of<node_kind::product> Product>
const auto& operand_of(const Product& product) {
    return child<1>(product);
}

template <class Node>
concept has_product = computes<Node, node_kind::product>;

/// The one product of a kernel.
template <has_product Node>
auto product_in(const Node& root) {
    return hana::at_c<0>(collect<node_kind::product>(root));
}

}  // namespace weft::detail
