#pragma once

#include <weft/detail/graph/map.hpp>
#include <weft/detail/graph/reindex.hpp>
#include <weft/detail/graph/walk.hpp>
#include <weft/detail/sparse/row_slices.hpp>

// Sparse expressions. What they do to values is an ordinary dense graph over the matrix's rows and columns,
// in which an `entry` node stands for the value that is stored there.

namespace weft::detail {

struct entry {
    static constexpr node_kind kind = node_kind::entry;
};

template <class T>
using entry_node = node<entry, T, 0>;

/// The entries of a matrix further down are its own.
template <class Node>
inline constexpr bool reads_entry = node_of<Node, node_kind::entry>;

template <class Op, class T, std::size_t Rank, class First, class... Rest>
inline constexpr bool reads_entry<node<Op, T, Rank, First, Rest...>> =
    Op::kind != node_kind::sparse && Op::kind != node_kind::csr &&
    (reads_entry<First> || ... || reads_entry<Rest>);

struct matrix_op {
    static constexpr node_kind kind = node_kind::sparse;
};

/// Compressed rows during evaluation. The child is the values. A null pattern has no rows and no columns.
template <class Index>
struct matrix_load : matrix_op {
    const csr_pattern<Index>* pattern = nullptr;
};

/// The same, owning its pattern.
template <class Index>
struct matrix_leaf : matrix_op {
    shared_pattern<Index> pattern;
};

/// The same two for a frozen matrix.
template <class Index>
struct frozen_load : matrix_op {
    const frozen_pattern<Index>* pattern = nullptr;
};

template <class Index>
struct frozen_leaf : matrix_op {
    counted_ptr<frozen_pattern<Index>> pattern;
};

struct transposed_matrix : matrix_op {};

/// Children: a matrix, and its new values.
struct mapped_matrix : matrix_op {};

/// The ops whose pattern or values are computed before the kernels of their statement.
struct reads_arrays_early {};

/// Children: a matrix, and the valid number of each row to take.
struct selected_rows : matrix_op, reads_arrays_early {
    bool may_decline = false;  ///< the optimizer chose it, and the whole matrix would do
};

/// Children: a matrix, and whether to keep each entry.
struct filtered_matrix : matrix_op, reads_arrays_early {};

/// `F` of two matrices, at the entries of either if it `Unites` them, and otherwise at those of both.
template <class F, bool Unites>
struct merged_matrices : matrix_op {};

template <class Semiring>
struct matrix_product : matrix_op, reads_arrays_early {};

struct staged_matrix : matrix_op, reads_arrays_early {};

/// Dense values of a matrix, which is the child.
struct from_matrix_op {
    static constexpr node_kind kind = node_kind::from_sparse;
};

struct densified : from_matrix_op, reads_arrays_early {};

/// A reduction of the entries.
template <class Combine, class Finish>
struct entry_total : from_matrix_op {
    int64_t places = 0;  ///< with an entry or without, for a `Finish` that has `count_of(entries, places)`
};

/// The first column of each row that has no entry, or the number of columns.
struct first_gaps : from_matrix_op {};

struct matrix_diagonal : from_matrix_op {
    int64_t top = 0;
    int64_t left = 0;
};

template <class Node, class Op>
concept made_by = std::same_as<typename Node::op_type, Op>;

template <class T, class Index>
using matrix_leaf_node = node<matrix_leaf<Index>, T, 2, device_array<T>>;

template <class T, class Index>
using frozen_leaf_node = node<frozen_leaf<Index>, T, 2, device_array<T>>;

template <class Node>
inline constexpr bool prepares_early = false;

template <class Op, class T, std::size_t Rank, class... Children>
inline constexpr bool prepares_early<node<Op, T, Rank, Children...>> =
    (std::derived_from<Op, reads_arrays_early> || ... || prepares_early<Children>);

template <class Node>
inline constexpr bool has_wide_indices = false;

template <class Op, class T, std::size_t Rank, class... Children>
    requires(Op::kind == node_kind::sparse)
inline constexpr bool has_wide_indices<node<Op, T, Rank, Children...>> =
    (one_of<Op, matrix_leaf<int64_t>, matrix_load<int64_t>, frozen_leaf<int64_t>, frozen_load<int64_t>> ||
     ... || has_wide_indices<Children>);

/// A sparse expression works in the widest index type among its matrices and its destination.
template <class Matrix, class Destination = std::int32_t>
using index_for = std::conditional_t<has_wide_indices<Matrix>, int64_t, Destination>;

template <class Matrix>
auto make_transposed(Matrix matrix) {
    if constexpr (made_by<Matrix, transposed_matrix>) {
        return child<0>(matrix);
    } else {
        const shape_of_rank<2> shape{matrix.shape[1], matrix.shape[0]};
        return make_node<typename Matrix::value_type>(transposed_matrix{}, shape, std::move(matrix));
    }
}

template <class Matrix, class Values>
auto make_mapped(Matrix matrix, Values values) {
    if constexpr (node_of<Values, node_kind::entry>) {
        return matrix;
    } else {
        const shape_of_rank<2> shape = matrix.shape;
        return make_node<typename Values::value_type>(mapped_matrix{}, shape, std::move(matrix),
                                                      std::move(values));
    }
}

template <class T, class Matrix>
auto convert_matrix(Matrix matrix) {
    return detail::make_mapped(std::move(matrix),
                               detail::convert_node<T>(entry_node<typename Matrix::value_type>{}));
}

template <class Matrix, class Ids>
auto make_selected(Matrix matrix, Ids ids, bool may_decline = false) {
    const shape_of_rank<2> shape{ids.shape[0], matrix.shape[1]};
    return make_node<typename Matrix::value_type>(selected_rows{{}, {}, may_decline}, shape,
                                                  std::move(matrix), std::move(ids));
}

}  // namespace weft::detail
