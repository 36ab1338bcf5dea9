#pragma once

#include <weft/detail/mpi/matrices.hpp>
#include <weft/ops/gather.hpp>

#include <bit>

// How a sparse product comes by its operand.
//
//   replicated        the matrix keeps its global columns, and nothing travels
//   an array          a halo, planned once: see divided_pattern.hpp
//   a gather          the indices are read at the matrix's columns, and only those rows travel
//   any other value   it is stored, and is then an array
//
// A matrix whose values read dense operands has one numbering of its columns for them all, and so no
// interior.

namespace weft::detail::mpi {

/// Whether elementwise work leads down to a gather of rows.
template <class Node>
inline constexpr bool gathers_rows_below = false;

template <class F, class T, std::size_t Rank, class... Operands>
inline constexpr bool gathers_rows_below<node<map<F>, T, Rank, Operands...>> =
    (gathers_rows_below<Operands> || ...);

template <class... Routes, class T, std::size_t Rank, class Source, class... Indices>
    requires(sizeof...(Indices) > 0)
inline constexpr bool gathers_rows_below<node<reindex<Routes...>, T, Rank, Source, Indices...>> =
    source_axis<reindex<Routes...>>(Rank - 1) == replicated;

/// `value(rows)` along the outermost of `Rank` axes, with that gather moved down into any indices.
template <std::size_t Rank, class Node, class Rows>
auto only_rows(const Node& value, const Rows& rows) {
    if constexpr (Node::rank < Rank) {
        return value;
    } else {
        const auto shape = with_extent<Rank - 1>(value.shape, rows.shape[0]);
        const auto with = [&](const auto&... children) {
            return make_node<typename Node::value_type>(value.op, shape, children...);
        };
        if constexpr (node_of<Node, node_kind::reindex> && gathers_rows_below<Node>) {
            return hana::unpack(value.children, [&](const auto& source, const auto&... indices) {
                return with(source, mpi::only_rows<Rank>(indices, rows)...);
            });
        } else if constexpr (node_of<Node, node_kind::bound> || gathers_rows_below<Node>) {
            return hana::unpack(value.children, [&](const auto&... each) {
                return with(mpi::only_rows<Rank>(each, rows)...);
            });
        } else if constexpr (made_by<Node, reindex<follows<Rank - 1>>>) {
            return with(mpi::only_rows<1>(child<0>(value), rows));
        } else {
            // An operand of one row is broadcast.
            const auto index = make_gather<clamp_index>(rows);
            return detail::subscript_along<Rank - 1>(value, index);
        }
    }
}

/// A value's rows on this process, as an ordinary graph. All its arrays are divided as `rows` is, or
/// gathered.
template <class Run, class Value>
auto as_local_graph(Run& run, const Value& value, const division& rows) {
    constexpr int axis = Value::rank - 1;
    run.settle();
    piece_plan plan(run, rows);
    const auto ready = fetcher(run, plan).template fetch<axis>(value, {0, 1, rows.extent});
    return narrower<typename Run::backend>({plan.block, 0}, plan.block)
        .template part<axis>(ready, window_of(plan.block));
}

/// Each process multiplies by its own rows, and the owners of the columns combine what they give.
template <class Run, class Product>
auto transposed_product(Run& run, const Product& whole) {
    using B = typename Run::backend;
    using T = typename Product::value_type;
    using add = typename Product::op_type::semiring::add;
    constexpr std::size_t axis = Product::rank - 1;
    const auto matrix = mpi::with_local_operands<true>(run, matrix_of(whole));
    const auto& pattern = *mpi::stored_matrix_in(matrix).op.pattern;
    const row_requests& owners =
        run.keep(pattern.template column_owners<B>(pattern.column_division()))->requests;

    const auto operand = [&] {
        const auto& given = operand_of(whole);
        if constexpr (made_by<child_type<1, Product>, divided_leaf<Product::rank, axis>>) {
            if (have_same_blocks(given.op.rows, pattern.rows)) return given;
        }
        return mpi::stored_along<axis>(run, given, pattern.rows);
    }();
    const message_room room = room_for_listed<T, axis>(run, owners, whole.shape);
    const auto parts = room.as_rows<T, axis>(with_extent<axis>(whole.shape, owners.listed));
    auto result = run.template divided_temporary<T, axis>(whole.shape, pattern.column_division());
    run.move(make_constant(std::bit_cast<T>(kokkos::identity_of<add, in_kernel<T>>())),
             mpi::own_rows(result));
    mpi::settle_totals_in(run, matrix);
    run.run_here([&] {
        const auto factor = mpi::own_block_of<B, true>(matrix);
        return hana::make_basic_tuple(
            detail::assignment(make_node<T>(whole.op, parts.shape, factor, mpi::own_rows(operand)), parts));
    });
    if constexpr (has_check<child_type<0, Product>>) run.attempt(run.own.wait);
    run.doubt();
    mpi::push_rows<add, T>(run, owners, room, result, "sums of columns");
    return result;
}

/// A product's operand, at the columns of its matrix's compact form.
template <class Run, class Index, class Operand, class Early>
auto listed_operand(Run& run, const divided_pattern<Index>& pattern, const Operand& operand,
                    [[maybe_unused]] const Early& without_early_work) {
    [[maybe_unused]] const auto& compact = pattern.template compact<typename Run::backend>();
    if constexpr (axis_of<Operand> == replicated) {
        return mpi::at_listed_columns<Operand::rank - 1>(compact, operand);
    } else if constexpr (gathers_rows_below<Operand>) {
        return mpi::as_local_graph(
            run, without_early_work(mpi::only_rows<Operand::rank>(operand, compact.columns)),
            compact.columns.op.rows);
    } else {
        return mpi::at_listed_columns(run, pattern, mpi::as_array(run, operand));
    }
}

/// `without_early_work` is for the gathers that this adds.
template <class Run, class Product, class Early>
auto planned_product(Run& run, const Product& whole, [[maybe_unused]] const Early& without_early_work) {
    using matrix = child_type<0, Product>;
    const auto& operand = operand_of(whole);
    if constexpr (needs_whole_rows<Product>) {
        const auto stored = mpi::kept_matrix(run, mpi::stored_by_rows(run, matrix_of(whole)));
        return mpi::planned_product(run, detail::with_children(whole, stored, operand), without_early_work);
    } else if constexpr (axis_of<matrix> == 0) {
        return mpi::transposed_product(run, whole);
    } else if constexpr (axis_under<1, Product> == replicated && !reads_columns<matrix>) {
        return detail::with_children(whole, mpi::with_local_operands<false>(run, matrix_of(whole)), operand);
    } else if constexpr (has_operands<matrix> || gathers_rows_below<child_type<1, Product>>) {
        const auto ready = mpi::with_local_operands<true>(run, matrix_of(whole));
        return detail::with_children(
            whole, ready,
            mpi::listed_operand(run, *mpi::stored_matrix_in(ready).op.pattern, operand, without_early_work));
    } else {
        return detail::with_children(whole, matrix_of(whole), mpi::as_array(run, operand));
    }
}

}  // namespace weft::detail::mpi
