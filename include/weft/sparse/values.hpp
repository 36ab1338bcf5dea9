#pragma once

#include <weft/detail/frontend/sparse_expression.hpp>
#include <weft/detail/graph/let.hpp>
#include <weft/ops/cast.hpp>
#include <weft/ops/parts.hpp>

#include <concepts>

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

/// The argument of a function while it builds its values. An `entry` would be taken for that of any other
/// matrix that the function uses.
template <class Function>
struct open_entry {};

}  // namespace detail

/// `function(v)` at each entry, where `v` is its value as a scalar expression. Places without an entry stay
/// empty.
template <sparse_operand S, class Function>
auto map_values(const S& matrix, Function&& function) {
    using T = detail::value_of<S>;
    using B = detail::backend_of<S>;
    using name = detail::open_entry<std::remove_cvref_t<Function>>;
    using argument = detail::node<detail::variable<name>, T, 0>;
    static_assert(std::invocable<Function, expression<detail::seal<argument>, B>>,
                  "The function of map_values() takes one expression: declare its parameter auto.");
    const auto values = std::forward<Function>(function)(detail::make_expression<B>(argument{}));
    using returned = std::remove_const_t<decltype(values)>;
    static_assert(dense_operand<returned>,
                  "The function of map_values() returns an expression of its argument.");
    static_assert(detail::rank_of<returned> == 0 && detail::uses_in_place<name, detail::graph_of<returned>>,
                  "map_values() works on one value at a time: use S * D for a dense matrix, and S.values() "
                  "for the rest.");
    detail::require_backend<B, returned>();
    return detail::make_sparse_expression<B>(detail::make_mapped(
        detail::access::graph(matrix),
        detail::substitute<name>(detail::access::graph(values), detail::entry_node<T>{})));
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

/// Always store this matrix before it is used.
template <sparse_operand S>
auto staged(const S& matrix) {
    const auto& graph = detail::access::graph(matrix);
    return detail::make_sparse_expression<detail::backend_of<S>>(
        detail::make_node<detail::value_of<S>>(detail::staged_matrix{}, graph.shape, graph));
}

}  // namespace weft
