#pragma once

#include <weft/detail/frontend/sparse_expression.hpp>
#include <weft/detail/graph/let.hpp>
#include <weft/ops/cast.hpp>
#include <weft/ops/parts.hpp>

// Work on the values of a sparse matrix. It keeps the pattern, and is done wherever the values are loaded.

namespace weft {
namespace detail {

/// The value of each entry, as a scalar expression.
template <class S>
auto entry_of() {
    return make_expression<backend_of<S>>(entry_node<value_of<S>>{});
}

template <class S, class Values>
auto with_entry_values(const S& matrix, const Values& values) {
    return make_sparse_expression<backend_of<S, Values>>(
        detail::make_mapped(access::graph(matrix), access::graph(values)));
}

/// Whether the entry is used only by elementwise work.
template <class Node>
inline constexpr bool reads_entry_in_place = true;

template <class Op, class T, std::size_t Rank, class... Children>
    requires(reads_entry<Children> || ...)
inline constexpr bool reads_entry_in_place<node<Op, T, Rank, Children...>> =
    (Op::kind == node_kind::map || Op::kind == node_kind::let) && (reads_entry_in_place<Children> && ...);

}  // namespace detail

/// `function(v)` at each entry, where `v` is its value as a scalar expression. Places without an entry stay
/// empty.
template <sparse_operand S, class Function>
auto map_values(const S& matrix, Function&& function) {
    const auto values = std::forward<Function>(function)(detail::entry_of<S>());
    using returned = std::remove_const_t<decltype(values)>;
    static_assert(dense_operand<returned>,
                  "The function of map_values() returns an expression of its argument.");
    static_assert(detail::rank_of<returned> == 0 && detail::reads_entry_in_place<detail::graph_of<returned>>,
                  "map_values() works on one value at a time: use S * D for a dense matrix, and S.values() "
                  "for the rest.");
    return detail::with_entry_values(matrix, values);
}

/// 1 at each entry. The values are never read.
template <sparse_operand S>
auto pattern(const S& matrix) {
    return detail::make_sparse_expression<detail::backend_of<S>>(
        detail::make_mapped(detail::access::graph(matrix),
                            detail::make_constant(detail::convert_scalar<detail::value_of<S>>(1))));
}

template <array_element T, sparse_operand S>
auto cast(const S& matrix) {
    return detail::with_entry_values(matrix, weft::cast<T>(detail::entry_of<S>()));
}

template <sparse_operand S>
auto abs(const S& matrix) {
    return detail::with_entry_values(matrix, weft::abs(detail::entry_of<S>()));
}

template <sparse_operand S>
auto conj(const S& matrix) {
    return detail::with_entry_values(matrix, weft::conj(detail::entry_of<S>()));
}

template <sparse_operand S>
auto real(const S& matrix) {
    return detail::with_entry_values(matrix, weft::real(detail::entry_of<S>()));
}

template <sparse_operand S>
auto imag(const S& matrix) {
    return detail::with_entry_values(matrix, weft::imag(detail::entry_of<S>()));
}

/// Always store this matrix before it is used. A product with it is not taken apart.
template <sparse_operand S>
auto staged(const S& matrix) {
    const auto& graph = detail::access::graph(matrix);
    return detail::make_sparse_expression<detail::backend_of<S>>(
        detail::make_node<detail::value_of<S>>(detail::staged_matrix{}, graph.shape, graph));
}

}  // namespace weft
