#pragma once

#include <weft/detail/interop/eigen_maps.hpp>

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include <concepts>
#include <type_traits>

// Telling Eigen's types apart.

namespace weft::detail {

template <class X>
using eigen_derived = std::remove_cvref_t<decltype(std::declval<X&>().derived())>;

template <class X>
concept eigen_dense = std::derived_from<eigen_derived<X>, Eigen::DenseBase<eigen_derived<X>>>;

template <class X>
concept eigen_sparse = std::derived_from<eigen_derived<X>, Eigen::SparseMatrixBase<eigen_derived<X>>>;

/// A matrix or array in memory, or a map, block, transpose or reference to one.
template <class X>
concept stored_eigen_dense = (X::Flags & Eigen::DirectAccessBit) != 0 && requires(X& x) { x.data(); };

/// A sparse matrix or vector in memory, or a map, run of inner vectors, transpose or reference to one.
template <class X>
concept stored_eigen_sparse = std::derived_from<X, Eigen::SparseCompressedBase<X>>;

template <class X>
inline constexpr bool may_own_elements = std::derived_from<X, Eigen::PlainObjectBase<X>>;

template <class T, int Options, class Index>
inline constexpr bool may_own_elements<Eigen::SparseMatrix<T, Options, Index>> = true;

template <class T, int Options, class Index>
inline constexpr bool may_own_elements<Eigen::SparseVector<T, Options, Index>> = true;

/// It holds a copy of whatever it cannot point to.
template <class Plain, int Options, class Stride>
inline constexpr bool may_own_elements<Eigen::Ref<const Plain, Options, Stride>> = true;

template <class Map>
inline constexpr bool may_own_elements<shell::owning_map<Map>> = true;

/// Whether an argument deduced as X&& takes its elements with it at the end of the statement.
template <class X>
concept temporary_owner = !std::is_reference_v<X> &&
                          (may_own_elements<eigen_derived<X>> || may_own_elements<std::remove_const_t<X>>);

/// The steps to the next row and the next column. Eigen 5.0 reports wrong ones for some indexed views, so
/// they come from the elements' addresses wherever Eigen gives those.
template <class X>
shape_of_rank<2> eigen_strides(const X& dense) {
    if constexpr (std::is_lvalue_reference_v<decltype(dense.coeff(0, 0))>) {
        const auto step_to = [&](Eigen::Index row, Eigen::Index column) {
            return row < dense.rows() && column < dense.cols()
                       ? &dense.coeff(row, column) - &dense.coeff(0, 0)
                       : 0;
        };
        return {step_to(1, 0), step_to(0, 1)};
    } else {
        return {dense.rowStride(), dense.colStride()};
    }
}

}  // namespace weft::detail
