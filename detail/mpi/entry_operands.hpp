#pragma once

#include <weft/detail/mpi/fetch.hpp>
#include <weft/ops/gather.hpp>

// The dense operands in a sparse matrix's values, as in `S * left(all, newaxis) * right(newaxis, all)`. Those
// along its rows go to the rows' owners, and those along its columns are read at the compact form's list. The
// values then fuse as they do on one process.

namespace weft::detail::mpi {

/// An array at the columns that this process's rows of a matrix have. One of extent 1 is broadcast.
template <class Run, class Index, class T, std::size_t Rank, std::size_t Axis>
load_node<T, Rank> at_listed_columns(Run& run, const divided_pattern<Index>& pattern,
                                     divided_node<T, Rank, Axis> source) {
    if (source.op.rows.extent == 1) source.op.rows = source.op.rows.sliced(0, 0, pattern.cols());
    const auto& owners = *run.keep(pattern.template column_owners<typename Run::backend>(source.op.rows));
    exchange traffic(run);
    const auto found = mpi::pull_rows(run, traffic, owners.requests, source);
    traffic.run("halo");
    return found;
}

/// The same for a value that needs no message.
template <std::size_t Axis, class Index, class Value>
auto at_listed_columns(const compact_form<Index>& form, const Value& value) {
    auto columns = mpi::own_rows(form.columns);
    if (extent_of(value.shape, Axis) == 1) columns.op.address.strides[0] = 0;
    return detail::subscript_along<Axis>(value, make_gather<clamp_index>(columns));
}

template <class Node>
inline constexpr axis_set varying_axes = all_axes(Node::rank);

template <class... Routes, class T, std::size_t Rank, class Source>
inline constexpr axis_set varying_axes<node<reindex<Routes...>, T, Rank, Source>> =
    reindex<Routes...>::axes_followed_by(all_axes(Source::rank));

template <class Run, class Index, bool Compact>
class entry_operands {
public:
    entry_operands(Run& run, const divided_pattern<Index>& pattern) : run_(run), pattern_(pattern) {}

    template <class Matrix>
    auto matrix(const Matrix& whole) {
        if constexpr (divided_sparse<Matrix>) {
            Matrix stored = whole;
            stored.op.form = Compact ? &compact().rows : &pattern_.template global_form<B>();
            return stored;
        } else if constexpr (made_by<Matrix, transposed_matrix>) {
            return detail::with_children(whole, matrix(child<0>(whole)));
        } else {
            const auto below = matrix(child<0>(whole));
            return detail::with_children(whole, below, values<axis_of<Matrix>>(child<1>(whole)));
        }
    }

private:
    using B = typename Run::backend;

    [[nodiscard]] const compact_form<Index>& compact() const { return pattern_.template compact<B>(); }

    /// The stored matrix's rows lie along `Rows`.
    template <int Rows, class Values>
    auto values(const Values& whole) {
        using T = typename Values::value_type;
        constexpr int columns = 1 - Rows;
        if constexpr (Values::rank == 0) {
            return whole;
        } else if constexpr (node_of<Values, node_kind::variable>) {
            return make_node<T>(variable<typename Values::op_type::name>{}, fitted<columns>(whole.shape));
        } else if constexpr (sampled_product<Values>) {
            const auto left = operand<Rows, 1>(child<0>(whole));
            return make_node<T>(whole.op, fitted<columns>(whole.shape), left,
                                operand<Rows, 0>(child<1>(whole)));
        } else if constexpr (work_on_entries<Values>) {
            auto found = hana::unpack(whole.children, [&](const auto&... each) {
                return mpi::in_order(whole, in_turn{this->template values<Rows>(each)...});
            });
            found.shape = fitted<columns>(whole.shape);
            return found;
        } else if constexpr (axis_of<Values> == columns) {
            return operand<Rows, columns>(whole);
        } else if constexpr (contains(varying_axes<Values>, columns)) {
            return operand<Rows, columns>(operand<Rows, Rows>(whole));
        } else {
            return operand<Rows, Rows>(whole);
        }
    }

    /// Prepares one axis of an operand.
    template <int Rows, int Axis, class Value>
    auto operand(const Value& value) {
        if constexpr (axis_of<Value> == Axis && Axis == Rows) {
            return beside_rows(mpi::as_array(run_, value));
        } else if constexpr (axis_of<Value> == Axis) {
            return mpi::at_listed_columns(run_, pattern_, mpi::as_array(run_, value));
        } else if constexpr (Compact && Axis != Rows) {
            return mpi::at_listed_columns<Axis>(compact(), value);
        } else {
            return value;
        }
    }

    /// The result has global addressing, and is read only at this process's rows.
    template <class T, std::size_t Rank, std::size_t Axis>
    load_node<T, Rank> beside_rows(divided_node<T, Rank, Axis> array) {
        if (array.op.rows.extent != pattern_.rows.extent) return mpi::replicate(run_, array);
        if (!have_same_blocks(array.op.rows, pattern_.rows))
            array = mpi::stored_along<Axis>(run_, array, pattern_.rows);
        return {{array.op.storage.get(), array.op.address}, array.shape, {}};
    }

    template <int Columns, std::size_t Rank>
    [[nodiscard]] shape_of_rank<Rank> fitted(const shape_of_rank<Rank>& shape) const {
        if constexpr (Compact && Columns < static_cast<int>(Rank)) {
            return with_extent<Columns>(shape, std::ssize(compact().rows.listed));
        } else {
            return shape;
        }
    }

    Run& run_;
    const divided_pattern<Index>& pattern_;
};

/// The same matrix, with its form chosen and nothing divided left in its values. One that `reads_columns`
/// must be `Compact`.
template <bool Compact, class Run, class Matrix>
auto with_local_operands(Run& run, const Matrix& matrix) {
    const auto& stored = mpi::stored_matrix_in(matrix).op;
    using index = typename std::remove_cvref_t<decltype(stored)>::index_type;
    return entry_operands<Run, index, Compact>(run, *stored.pattern).matrix(matrix);
}

/// All this process's rows of such a matrix, as an ordinary graph.
template <class B, bool MayBeFrozen = false, class Matrix>
auto own_block_of(const Matrix& matrix) {
    const row_range block = own_block(mpi::stored_matrix_in(matrix).op.pattern->rows);
    return narrower<B>({block, 0}, block).template matrix<MayBeFrozen>(matrix);
}

}  // namespace weft::detail::mpi
