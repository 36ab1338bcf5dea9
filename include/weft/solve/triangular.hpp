#pragma once

#include <weft/csr.hpp>
#include <weft/detail/graph/opaque.hpp>
#include <weft/detail/solve/pivots.hpp>
#include <weft/detail/solve/sweeps.hpp>

namespace weft {

/// The half of a square matrix that counts, with the diagonal.
enum class triangle { lower, upper };

/// Whether a triangular matrix's diagonal is read, or taken to be all ones.
enum class diagonal_kind { stored, unit };

inline constexpr diagonal_kind unit_diagonal = diagonal_kind::unit;

namespace detail {

/// Children: the right-hand side, and the matrix's values.
template <class Index>
struct triangular_solve : opaque_operation {
    static constexpr opaque_facts facts{
        .name = "solve_triangular", .heading = "triangular solve", .positions = {"", "kk"}};

    shared_pattern<Index> pattern;
    bool is_transposed;  ///< the pattern is that of the matrix's transpose
    bool is_upper;
    bool is_unit;

    template <class B, class Statement>
    static void run(bound_kernel<Statement>& work) {
        using T = typename child_type<1, Statement>::value_type;
        const triangular_solve& own = source_of(work.statement).op;
        const auto& stored = child<1>(source_of(work.statement));
        auto values = make_leaf<T>(shared_buffer(stored.op.storage, nullptr), stored.shape);
        values.op.address.offset = stored.op.address.offset;
        shared_pattern<Index> rows = own.pattern;
        if (own.is_transposed) {
            const derived_pattern<Index>& transposed = cached_transpose<B>(*own.pattern);
            rows = transposed.pattern;
            values = gathered_from<B>(values, transposed.sources);
        }
        const auto analysis = cached_analysis<B>(*with_offsets<B>(*rows), own.is_upper);
        const auto pivots =
            own.is_unit ? device_array<T>{} : checked_pivots<B, T>(facts.name, analysis->diagonal, values);
        analysis->sweeps.solve_once(
            values, sweep_job_of(work.statement, own.is_unit ? pivot_use::none : pivot_use::divides, pivots));
    }
};

template <class Graph>
inline constexpr bool is_stored_matrix = false;

template <class T, class Index>
inline constexpr bool is_stored_matrix<matrix_leaf_node<T, Index>> = true;

template <class T, class Rows>
inline constexpr bool is_stored_matrix<node<transposed_matrix, T, 2, Rows>> = is_stored_matrix<Rows>;

/// `matrix` is a stored one, under any number of transpositions.
template <class B, class T, class Matrix, class Dense>
auto solved_with(const Matrix& matrix, const Dense& b, bool is_transposed, bool is_upper, bool is_unit) {
    if constexpr (std::same_as<typename Matrix::op_type, transposed_matrix>) {
        return detail::solved_with<B, T>(child<0>(matrix), b, !is_transposed, is_upper, is_unit);
    } else {
        const triangular_solve<index_for<Matrix>> solve{
            {}, matrix.op.pattern, is_transposed, is_upper, is_unit};
        return make_expression<B>(make_node<T>(solve, b.shape, detail::convert_node<T>(b),
                                               detail::convert_node<T>(child<0>(matrix))));
    }
}

}  // namespace detail

/// The x for which one triangle of `matrix`, times x, is `b`: a vector, or a matrix with a system in each
/// column. Entries of the other triangle are ignored, and so are those of a `unit_diagonal`.
///
/// The result is lazy, but a sparse expression other than a transpose is evaluated at once. Evaluating the
/// result throws an `error` with the first row whose pivot is zero or missing, before anything is written.
/// The order of the rows is worked out once, and kept with the pattern.
template <sparse_operand S, dense_operand E>
auto solve_triangular(const S& matrix, const E& b, triangle part,
                      diagonal_kind pivots = diagonal_kind::stored) {
    using B = detail::or_default<detail::backend_of<S, E>>;
    using T = detail::as_floating<detail::promoted<detail::value_of<S>, detail::value_of<E>>>;
    detail::require_square("solve_triangular", matrix.rows(), matrix.cols());
    detail::require_right_hand_side("solve_triangular", detail::access::graph(b).shape, matrix.rows());
    const auto solved = [&](const auto& stored) {
        return detail::solved_with<B, T>(detail::access::graph(stored), detail::access::graph(b), false,
                                         part == triangle::upper, pivots == unit_diagonal);
    };
    if constexpr (detail::is_stored_matrix<detail::graph_of<S>>) {
        return solved(matrix);
    } else {
        return solved(csr<T, B, detail::index_for<detail::graph_of<S>>>(matrix));
    }
}

template <sparse_operand S, dense_operand E>
    requires distributed_backend<detail::backend_of<S, E>>
auto solve_triangular(const S& /*matrix*/, const E& b, triangle /*part*/, diagonal_kind /*pivots*/ = {}) {
    static_assert(detail::never<S>,
                  "A triangular solve does not cross processes: solve on the inner back end, or use ilu0(A) "
                  "for each process's diagonal block.");
    return b;  // so that its uses add no errors
}

}  // namespace weft
