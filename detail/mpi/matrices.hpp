#pragma once

#include <weft/detail/mpi/entry_lists.hpp>
#include <weft/detail/mpi/entry_operands.hpp>

// Sparse expressions run as the same expression on each process's rows. Any step that makes a pattern is
// early work, and leaves a stored matrix. What the functions here are given is therefore a stored matrix,
// under transposes and functions of its values.

namespace weft::detail::mpi {

template <class Matrix>
using stored_as = divided_matrix_node<typename Matrix::value_type, index_for<Matrix>>;

template <class Run>
constexpr bool can_store_matrices() {
    constexpr bool launches = std::same_as<Run, evaluation_on<typename Run::backend>>;
    static_assert(
        launches,
        "explain() cannot show the making of a distributed sparse matrix: assign it to a csr first, "
        "or explain the same work on local(S).");
    return launches;
}

/// Evaluates an ordinary sparse graph, or if `Flipped` its transpose, on this process alone.
template <class B, bool Flipped = false, class Matrix>
auto evaluated_here(const Matrix& matrix) {
    using index = index_for<Matrix>;
    auto made =
        assign_matrix<B, Flipped, index>(stored_matrix<typename Matrix::value_type, index>{}, matrix,
                                         [](const csr_pattern<index>& found) { return owned<B>(found); });
    if constexpr (has_check<Matrix>) wait_and_check<B>();
    return made;
}

/// It lives as long as the evaluation.
template <class T, class Index>
auto kept_matrix(evaluation& run, divided_matrix_node<T, Index> matrix) {
    return detail::borrow_storage(run.keep(std::move(matrix)));
}

/// The stored matrix, with the values that the expression has at its entries.
template <class Run, class Matrix>
stored_as<Matrix> with_stored_values(Run& run, const Matrix& matrix) {
    using B = typename Run::backend;
    if constexpr (divided_sparse<Matrix>) {
        const auto& values = child<0>(matrix);
        return make_divided_matrix(matrix.op.pattern,
                                   device_array<typename Matrix::value_type>{
                                       {values.op.storage->shared(), values.op.address}, values.shape, {}});
    } else if constexpr (made_by<Matrix, transposed_matrix>) {
        return mpi::with_stored_values(run, child<0>(matrix));
    } else if constexpr (can_store_matrices<Run>()) {
        const auto ready = mpi::with_local_operands<reads_columns<Matrix>>(run, matrix);
        device_array<typename Matrix::value_type> values;
        run.settle();
        run.processes.on_all([&] {
            values = mpi::with_own_storage<B>(
                mpi::evaluated_here<B, axis_of<Matrix> == 0>(mpi::own_block_of<B>(ready)).values);
        });
        return make_divided_matrix(mpi::stored_matrix_in(matrix).op.pattern, values);
    } else {
        return no_matrix<B, typename Matrix::value_type, index_for<Matrix>>();
    }
}

/// The expression as a stored matrix whose rows are divided. It may share an operand's values.
template <class Run, class Matrix>
stored_as<Matrix> stored_by_rows(Run& run, const Matrix& matrix) {
    using B = typename Run::backend;
    using index = index_for<Matrix>;
    entry_lists<typename Matrix::value_type> entries;
    if constexpr (axis_of<Matrix> == 1) {
        return mpi::with_stored_values(run, matrix);
    } else if constexpr (!can_store_matrices<Run>()) {
        return no_matrix<B, typename Matrix::value_type, index>();
    } else if constexpr (axis_of<Matrix> == 0) {
        const auto flipped = mpi::with_stored_values(run, matrix);
        entries = mpi::own_entries<B>(flipped);
        std::swap(entries.rows, entries.columns);
        return mpi::assemble<B, index>(std::move(entries), flipped.op.pattern->column_division(),
                                       matrix.shape[1]);
    } else {
        run.settle();
        run.processes.on_all([&] { entries = mpi::entries_in<B>(mpi::evaluated_here<B>(matrix)); });
        require_replicated("sparse matrix", {matrix.shape[0], matrix.shape[1], std::ssize(entries.rows)});
        return mpi::from_replicated<B, index>(std::move(entries), matrix.shape);
    }
}

/// A stored matrix's block, as a leaf of an ordinary graph.
template <class B, class T, class Index>
auto block_leaf(const divided_matrix_node<T, Index>& matrix) {
    const shared_pattern<Index> block = matrix.op.pattern->template own_block_on<B>();
    return make_node<T>(matrix_leaf<Index>{{}, block}, block->shape(), child<0>(matrix));
}

/// A slice of the rows, or of the columns, of a stored matrix. Rows stay where they are unless it reverses
/// them.
template <class B, bool OfRows, class T, class Index>
divided_matrix_node<T, Index> sliced_matrix_of(const divided_matrix_node<T, Index>& matrix, window taken) {
    const int64_t step = taken.step == 0 ? 1 : taken.step;
    entry_lists<T> entries = mpi::own_entries<B>(matrix);
    entries.filter([&](int64_t& row, int64_t& column) {
        int64_t& place = OfRows ? row : column;
        const int64_t distance = place - taken.start;
        place = distance / step;
        return distance % step == 0 && place >= 0 && place < taken.count;
    });
    const division& rows = matrix.op.pattern->rows;
    return mpi::assemble<B, Index>(std::move(entries),
                                   OfRows ? for_new_array(rows.sliced(taken.start, step, taken.count)) : rows,
                                   OfRows ? matrix.shape[1] : taken.count);
}

/// Does a step that makes a pattern. Its result is divided as its first operand is.
template <class Run, class Matrix>
auto made_matrix(Run& run, const Matrix& whole) {
    using B = typename Run::backend;
    using T = typename Matrix::value_type;
    using index = index_for<Matrix>;
    if constexpr (!can_store_matrices<Run>()) {
        auto none = mpi::kept_matrix(run, no_matrix<B, T, index>());
        if constexpr (axis_of<Matrix> == 0) {
            return make_transposed(none);
        } else {
            return none;
        }
    } else if constexpr (made_by<Matrix, selected_rows>) {
        const window taken = window{0, 1, whole.shape[0]}.through(child<1>(whole).op.slices[0]);
        auto part = mpi::kept_matrix(run, mpi::sliced_matrix_of<B, axis_of<Matrix> == 1>(
                                              mpi::with_stored_values(run, child<0>(whole)), taken));
        if constexpr (axis_of<Matrix> == 0) {
            return make_transposed(part);
        } else {
            return part;
        }
    } else if constexpr (made_by<Matrix, staged_matrix>) {
        return mpi::kept_matrix(run, mpi::stored_by_rows(run, child<0>(whole)));
    } else {
        const auto first = mpi::stored_by_rows(run, child<0>(whole));
        const division& rows = first.op.pattern->rows;
        const row_range block = own_block(rows);
        const auto with = [&](const auto& make_second) {
            run.settle();
            return mpi::kept_matrix(run, mpi::from_blocks<B, T, index>(rows, [&] {
                                        return mpi::evaluated_here<B>(
                                            make_node<T>(whole.op, with_extent<1>(whole.shape, block.size()),
                                                         mpi::block_leaf<B>(first), make_second()));
                                    }));
        };
        if constexpr (made_by<Matrix, filtered_matrix>) {
            return with([&] {
                return narrower<B>({block, 0}, block).template part<1>(child<1>(whole), window_of(block));
            });
        } else if constexpr (is_matrix_product<typename Matrix::op_type>) {
            return with([&] { return child<1>(whole); });
        } else {
            const auto second = mpi::divided_as<B>(mpi::stored_by_rows(run, child<1>(whole)), rows);
            return with([&] { return mpi::block_leaf<B>(second); });
        }
    }
}

/// The matrix, ready for work that needs its global columns.
template <class Run, class Matrix>
auto with_global_columns(Run& run, const Matrix& matrix) {
    if constexpr (axis_of<Matrix> == 0 || reads_columns<Matrix>) {
        return mpi::with_local_operands<false>(run, mpi::kept_matrix(run, mpi::stored_by_rows(run, matrix)));
    } else {
        return mpi::with_local_operands<false>(run, matrix);
    }
}

/// Stores the dense values that `op` gives for each process's rows of a matrix.
template <class Run, class Node, class Matrix>
auto stored_for_rows(Run& run, const Node& whole, const typename Node::op_type& op, const Matrix& ready,
                     const division& rows) {
    using T = typename Node::value_type;
    auto result = run.template divided_temporary<T, Node::rank - 1>(whole.shape, rows);
    const auto own = mpi::own_rows(result);
    mpi::settle_totals_in(run, ready);
    if (element_count(own.shape) > 0) {
        run.run_here([&] {
            return hana::make_basic_tuple(detail::assignment(
                make_node<T>(op, own.shape, mpi::own_block_of<typename Run::backend>(ready)), own));
        });
    }
    if constexpr (has_check<Matrix>) run.attempt(run.own.wait);
    run.doubt();
    return result;
}

/// The matrix with its entries as they are stored.
template <class Matrix>
auto as_it_is_stored(const Matrix& matrix) {
    if constexpr (axis_of<Matrix> == 0) {
        return make_transposed(matrix);
    } else {
        return matrix;
    }
}

// The dense values of a matrix, as an array.

template <class Run, one_of<densified, first_gaps> Op, class Node>
auto dense_values(Run& run, Op op, const Node& whole) {
    const auto ready = mpi::with_global_columns(run, child<0>(whole));
    return mpi::stored_for_rows(run, whole, op, ready, mpi::stored_matrix_in(ready).op.pattern->rows);
}

template <class Run, class Node>
auto dense_values(Run& run, matrix_diagonal op, const Node& whole) {
    if (axis_under<0, Node> == 0) std::swap(op.top, op.left);
    const auto ready = mpi::with_global_columns(run, mpi::as_it_is_stored(child<0>(whole)));
    const division& rows = mpi::stored_matrix_in(ready).op.pattern->rows;
    const division places = rows.sliced(op.top, 1, whole.shape[0]);
    const int64_t first = own_block(places).first;
    op.top += first - own_block(rows).first;
    op.left += first;
    return mpi::stored_for_rows(run, whole, op, ready, places);
}

/// It joins the statement's other totals in their all-reduce.
template <class Run, class Combine, class Finish, class Node>
auto dense_values(Run& run, [[maybe_unused]] entry_total<Combine, Finish> op, const Node& whole) {
    using matrix = child_type<0, Node>;
    using terms = computed_by<matrix>;
    using T = typename Node::value_type;
    const auto ready = mpi::with_local_operands<reads_columns<matrix>>(run, child<0>(whole));
    const auto& pattern = *mpi::stored_matrix_in(ready).op.pattern;
    const auto result = run.template replicated_temporary<T>(whole.shape);
    open_total total{&total_type_of<Combine, Finish, in_kernel<terms>, in_kernel<T>>, 1,
                     pattern.entries.extent, result.op.storage, 0};
    if constexpr (requires { Finish::count_of; }) total.terms = Finish::count_of(total.terms, op.places);
    mpi::settle_totals_in(run, ready);

    piece_plan plan(run, pattern.rows);
    plan.add_total(total);
    const auto launch = [&](const piece& /*block*/) {
        run.run_here([&] {
            auto part = make_load<terms>(*total.parts, whole.shape);
            part.op.address.offset = total.first_of_parts;
            return hana::make_basic_tuple(
                detail::assignment(make_node<terms>(entry_total<Combine, keep_total>{}, whole.shape,
                                                    mpi::own_block_of<typename Run::backend>(ready)),
                                   part));
        });
    };
    plan.run("", launch, [](function_ref<void()> work) { work(); });
    if constexpr (has_check<matrix>) run.risk(run.own.wait);
    return result;
}

}  // namespace weft::detail::mpi
