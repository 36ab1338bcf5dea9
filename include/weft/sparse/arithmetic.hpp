#pragma once

#include <weft/ops/arithmetic.hpp>
#include <weft/ops/compound.hpp>
#include <weft/sparse/values.hpp>

// `*` is elementwise here too.

namespace weft {
namespace detail {

inline void require_same_shape(std::string_view operation, any_shape a, any_shape b) {
    if (std::equal(a.begin(), a.end(), b.begin(), b.end())) return;
    throw shape_error(text(operation, ": shapes ", shape_text(a), " and ", shape_text(b),
                           " differ, and sparse matrices do not broadcast"));
}

template <class F, bool Unites, class X, class Y>
auto merged(const X& a, const Y& b) {
    using T = promoted<value_of<X>, value_of<Y>>;
    const shape_of_rank<2> shape = access::graph(a).shape;
    require_same_shape(F::name, shape, access::graph(b).shape);
    return make_sparse_expression<backend_of<X, Y>>(make_node<T>(merged_matrices<F, Unites>{}, shape,
                                                                 convert_matrix<T>(access::graph(a)),
                                                                 convert_matrix<T>(access::graph(b))));
}

/// With `auto`, this error comes before any that follows from it.
template <class X>
constexpr auto require_scale() {
    if constexpr (dense_operand<X>) {
        static_assert(rank_of<X> == 0 || rank_of<X> == 2,
                      "A sparse matrix does not meet a vector elementwise: write matmul(S, x) for the "
                      "product, or S * d(all, newaxis) to scale rows.");
    }
}

/// `values` is elementwise work on the entry and on a dense operand.
template <class S, class Values>
auto scaled(std::string_view operation, const S& matrix, const Values& values) {
    if (!broadcasts_to(values.shape(), matrix.shape())) {
        throw shape_error(text(operation, ": shape ", shape_text(values.shape()),
                               " does not broadcast to the sparse matrix's ", shape_text(matrix.shape())));
    }
    return with_entry_values(matrix, values);
}

/// The dense side of a sum with X.
template <class X, class S>
auto as_dense(const S& matrix) {
    static_assert(dense_operand<X>,
                  "Adding a scalar would fill a sparse matrix: write to_dense(S) + s, or use map_values().");
    const auto& graph = access::graph(matrix);
    return make_expression<backend_of<S>>(make_node<value_of<S>>(densified{}, graph.shape, graph));
}

/// A `csr`, `csc` or `coo`.
template <class S>
concept stored_sparse = sparse_operand<S> && requires(S& matrix) { matrix.nnz(); };

}  // namespace detail

/// The result has the entries of both, even where they cancel.
template <sparse_operand X, sparse_operand Y>
auto operator+(const X& a, const Y& b) {
    return detail::merged<detail::add_operation, true>(a, b);
}

template <sparse_operand X, sparse_operand Y>
auto operator-(const X& a, const Y& b) {
    detail::require_subtractable<detail::value_of<X>, detail::value_of<Y>>();
    return detail::merged<detail::subtract_operation, true>(a, b);
}

/// The result has the entries that they share. If one is a product, only those are computed.
template <sparse_operand X, sparse_operand Y>
auto operator*(const X& a, const Y& b) {
    return detail::merged<detail::multiply_operation, false>(a, b);
}

/// With a scalar, or a dense matrix that broadcasts. It is read only at the entries.
template <sparse_operand S, elementwise_operand X>
auto operator*(const S& matrix, const X& scale) {
    detail::require_scale<X>();
    return detail::scaled("multiply", matrix, detail::entry_of<S>() * scale);
}

template <elementwise_operand X, sparse_operand S>
auto operator*(const X& scale, const S& matrix) {
    return matrix * scale;
}

template <sparse_operand S, elementwise_operand X>
auto operator/(const S& matrix, const X& divisor) {
    detail::require_scale<X>();
    return detail::scaled("divide", matrix, detail::entry_of<S>() / divisor);
}

template <sparse_operand S>
auto operator-(const S& matrix) {
    return detail::with_entry_values(matrix, -detail::entry_of<S>());
}

template <sparse_operand S>
auto operator+(const S& matrix) {
    return detail::with_entry_values(matrix, detail::entry_of<S>());
}

/// The result is dense.
template <sparse_operand S, elementwise_operand X>
auto operator+(const S& a, const X& b) {
    return detail::as_dense<X>(a) + b;
}

template <elementwise_operand X, sparse_operand S>
auto operator+(const X& a, const S& b) {
    return a + detail::as_dense<X>(b);
}

template <sparse_operand S, elementwise_operand X>
auto operator-(const S& a, const X& b) {
    return detail::as_dense<X>(a) - b;
}

template <elementwise_operand X, sparse_operand S>
auto operator-(const X& a, const S& b) {
    return a - detail::as_dense<X>(b);
}

template <dense_operand X, sparse_operand S>
decltype(auto) operator+=(X&& a, const S& b) {
    return std::forward<X>(a) += detail::as_dense<X>(b);
}

template <dense_operand X, sparse_operand S>
decltype(auto) operator-=(X&& a, const S& b) {
    return std::forward<X>(a) -= detail::as_dense<X>(b);
}

// As any assignment does, these write in place unless they change the pattern.

template <detail::stored_sparse S, sparse_operand Y>
S& operator+=(S& a, const Y& b) {
    return a = a + b;
}

template <detail::stored_sparse S, sparse_operand Y>
S& operator-=(S& a, const Y& b) {
    return a = a - b;
}

template <detail::stored_sparse S, class Y>
    requires sparse_operand<Y> || elementwise_operand<Y>
S& operator*=(S& a, const Y& b) {
    return a = a * b;
}

template <detail::stored_sparse S, elementwise_operand Y>
S& operator/=(S& a, const Y& b) {
    return a = a / b;
}

}  // namespace weft
