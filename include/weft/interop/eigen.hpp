#pragma once

#include <weft/weft.hpp>

// After weft.hpp, which shields what it includes from -ffast-math.
#include <weft/detail/interop/borrow.hpp>
#include <weft/detail/interop/eigen_maps.hpp>
#include <weft/detail/interop/eigen_sparse.hpp>
#include <weft/detail/interop/eigen_types.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

// Eigen's dense and sparse matrices, on cpu. Only to_csr copies. A Map keeps weft's storage alive, but Eigen
// shares no ownership, so a matrix that is wrapped must outlive the result, and keep its size.

namespace weft {

/// A view of rank 1 if Eigen's type is a vector, and otherwise of rank 2.
template <detail::eigen_dense X>
auto wrap(X&& source) {
    static_assert(detail::stored_eigen_dense<detail::eigen_derived<X>>,
                  "An Eigen expression has no memory to share: assign it to a matrix first.");
    static_assert(!detail::temporary_owner<X>,
                  "A view of a temporary Eigen matrix or const Ref would dangle: give it a name.");
    // Eigen 5.0 cannot compile the writable data() of a const matrix's indexed view.
    constexpr bool is_lvalue = (detail::eigen_derived<X>::Flags & Eigen::LvalueBit) != 0;
    using derived = std::remove_reference_t<decltype(source.derived())>;
    std::conditional_t<is_lvalue, derived, const derived>& dense = source.derived();
    const auto strides = detail::eigen_strides(dense);
    if constexpr (detail::eigen_derived<X>::IsVectorAtCompileTime) {
        using sizes = detail::shape_of_rank<1>;
        return detail::wrap_foreign<backend::cpu>(dense.data(), sizes{dense.size()},
                                                  sizes{strides[dense.rows() > 1 ? 0 : 1]});
    } else {
        return detail::wrap_foreign<backend::cpu>(
            dense.data(), detail::shape_of_rank<2>{dense.rows(), dense.cols()}, strides);
    }
}

/// A read-only sparse expression over a compressed matrix. Its values may change, and its pattern may not.
template <detail::eigen_sparse X>
auto wrap(X&& source) {
    using sparse = detail::eigen_derived<X>;
    static_assert(detail::stored_eigen_sparse<sparse>,
                  "A sparse Eigen expression has no memory to share: copy it with to_csr(S).");
    static_assert(!detail::temporary_owner<X>,
                  "A temporary sparse Eigen matrix would dangle: give it a name, or copy it with to_csr(S).");
    static_assert(sparse_index<typename sparse::StorageIndex>,
                  "weft's indices are std::int32_t or std::int64_t: copy this matrix with to_csr(S).");
    detail::require_own_element<typename sparse::Scalar>();
    const auto rows = detail::access::graph(detail::borrowed_outer_vectors(source.derived()));
    if constexpr (sparse::IsRowMajor) {
        return detail::make_sparse_expression<backend::cpu>(rows);
    } else {
        return detail::make_sparse_expression<backend::cpu>(detail::make_transposed(rows));
    }
}

/// A copy of any sparse matrix or expression of Eigen's, compressed or not.
template <sparse_index Index = std::int32_t, detail::eigen_sparse S>
auto to_csr(const S& source) {
    using sparse = detail::eigen_derived<const S>;
    detail::require_own_element<typename sparse::Scalar>();
    if constexpr (detail::stored_eigen_sparse<sparse> && sparse::IsRowMajor) {
        return detail::copied_rows<Index>(source.derived());
    } else {
        using by_rows =
            Eigen::SparseMatrix<typename sparse::Scalar, Eigen::RowMajor, typename sparse::StorageIndex>;
        return detail::copied_rows<Index>(by_rows(source.derived()));
    }
}

/// A Map of a column vector or a row-major matrix. That of a view has run-time strides.
template <dense_operand X>
auto as_eigen(X&& source) {
    static_assert(detail::rank_of<X> == 1 || detail::rank_of<X> == 2,
                  "Eigen has vectors and matrices: index or reshape the operand to rank 1 or 2.");
    const auto lent = detail::lend("as_eigen", source);
    static_assert(std::same_as<detail::backend_of<X>, backend::cpu>,
                  "Eigen reads host memory: copy the operand with to<backend::cpu>(x) first.");
    if constexpr (detail::is_array<std::remove_cvref_t<X>>) {
        return detail::dense_map(lent, Eigen::Stride<0, 0>());
    } else {
        return detail::strided_map(lent);
    }
}

/// A read-only Map of a `csr` or `csc`, in the same order. `as_eigen(S.values())` is writable.
template <sparse_operand S>
auto as_eigen(const S& source) {
    static_assert(
        requires { source.offsets(); }, "Eigen maps compressed storage: assign this to a csr or csc first.");
    static_assert(std::same_as<detail::backend_of<S>, backend::cpu>,
                  "Eigen reads host memory: copy the operand with to<backend::cpu>(x) first.");
    return detail::sparse_map(source);
}

}  // namespace weft
