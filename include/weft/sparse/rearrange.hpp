#pragma once

#include <weft/ops/compare.hpp>
#include <weft/ops/logic.hpp>
#include <weft/ops/rearrange.hpp>
#include <weft/sparse/values.hpp>

// Some entries of a sparse matrix, or the same ones in other places.

namespace weft {
namespace detail {

template <class S, class Keep>
auto filtered(const S& matrix, const Keep& keep) {
    const auto& graph = access::graph(matrix);
    return make_sparse_expression<backend_of<S, Keep>>(
        make_node<value_of<S>>(filtered_matrix{}, graph.shape, graph, access::graph(keep)));
}

/// How far each place is above the main diagonal.
template <class S>
auto height_in(const S& matrix) {
    auto height = make_position(access::graph(matrix).shape);
    height.op.address.strides = {matrix.cols() == 1 ? 0 : 1, matrix.rows() == 1 ? 0 : -1};
    return make_expression<backend_of<S>>(height);
}

}  // namespace detail

template <sparse_operand S>
auto transpose(const S& matrix) {
    return detail::make_sparse_expression<detail::backend_of<S>>(
        detail::make_transposed(detail::access::graph(matrix)));
}

template <sparse_operand S>
auto adjoint(const S& matrix) {
    return weft::conj(weft::transpose(matrix));
}

/// The entries on and below the diagonal that is `offset` places above the main one.
template <sparse_operand S>
auto tril(const S& matrix, std::int64_t offset = 0) {
    return detail::filtered(matrix, detail::height_in(matrix) <= offset);
}

/// The entries on and above that diagonal.
template <sparse_operand S>
auto triu(const S& matrix, std::int64_t offset = 0) {
    return detail::filtered(matrix, detail::height_in(matrix) >= offset);
}

/// Drops the entries whose size is `tolerance` or less. NaN stays.
template <sparse_operand S, elementwise_operand Tolerance = int>
auto prune(const S& matrix, const Tolerance& tolerance = 0) {
    const auto size = weft::abs(weft::cast<detail::as_floating<detail::value_of<S>>>(detail::entry_of<S>()));
    static_assert(detail::rank_of<decltype(size <= tolerance)> == 0,
                  "prune() takes one tolerance: give it a scalar.");
    return detail::filtered(matrix, !(size <= tolerance));
}

/// The main diagonal as a dense vector, or the one `offset` places above it.
template <sparse_operand S>
auto diagonal(const S& matrix, std::int64_t offset = 0) {
    const auto& graph = detail::access::graph(matrix);
    const auto [top, left, count] = detail::diagonal_of(graph.shape, offset);
    return detail::make_expression<detail::backend_of<S>>(detail::make_node<detail::value_of<S>>(
        detail::matrix_diagonal{{}, top, left}, detail::shape_of_rank<1>{count}, graph));
}

}  // namespace weft
