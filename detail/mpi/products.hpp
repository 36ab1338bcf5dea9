#pragma once

#include <weft/detail/mpi/fetch.hpp>
#include <weft/ops/gather.hpp>

#include <bit>

// How a sparse product comes by its operand.
//
//   replicated        the matrix keeps its global columns, and nothing travels
//   an array          a halo, planned once: see divided_pattern.hpp
//   a gather          the indices are read at the matrix's columns, and only those rows travel
//   any other value   it is stored, and is then an array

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
    auto matrix = matrix_of(whole);
    auto& stored = mpi::stored_matrix_in(matrix).op;
    const auto& pattern = *stored.pattern;
    stored.form = &pattern.template compact<B>().rows;
    const row_requests& owners = pattern.template column_owners<B>();

    const auto operand = [&] {
        const auto& given = operand_of(whole);
        if constexpr (made_by<child_type<1, Product>, divided_leaf<Product::rank, axis>>) {
            if (have_same_blocks(given.op.rows, pattern.rows)) return given;
        }
        return mpi::stored_along<axis>(run, given, pattern.rows);
    }();
    const message_room room = room_for_listed<T, axis>(run, owners, whole.shape);
    const auto parts = room.as_rows<T, axis>(with_extent<axis>(whole.shape, owners.listed));
    const row_range block = own_block(pattern.rows);
    const auto result = run.template divided_temporary<T, axis>(whole.shape, pattern.column_division());
    run.move(make_constant(std::bit_cast<T>(kokkos::identity_of<add, in_kernel<T>>())),
             mpi::own_rows(result));
    if (!run.totals().is_empty()) run.settle();
    run.run_here([&] {
        const auto factor = narrower<B>({block, 0}, block).matrix(matrix);
        return hana::make_basic_tuple(
            detail::assignment(make_node<T>(whole.op, parts.shape, factor, mpi::own_rows(operand)), parts));
    });
    mpi::push_rows<add, T>(run, owners, room, result, "sums of columns");
    return result;
}

/// `without_early_work` is for the gathers that this adds.
template <class Run, class Product, class Early>
auto planned_product(Run& run, const Product& whole, [[maybe_unused]] const Early& without_early_work) {
    if constexpr (axis_under<0, Product> == 0) {
        return mpi::transposed_product(run, whole);
    } else if constexpr (axis_under<1, Product> == replicated) {
        return whole;
    } else if constexpr (gathers_rows_below<child_type<1, Product>>) {
        auto matrix = matrix_of(whole);
        auto& stored = mpi::stored_matrix_in(matrix).op;
        const auto& compact = stored.pattern->template compact<typename Run::backend>();
        compact.rows.forget_odd_parts();
        stored.form = &compact.rows;
        const auto operand =
            without_early_work(mpi::only_rows<Product::rank>(operand_of(whole), compact.columns));
        return detail::with_children(whole, matrix,
                                     mpi::as_local_graph(run, operand, compact.columns.op.rows));
    } else {
        return detail::with_children(whole, matrix_of(whole), mpi::as_array(run, operand_of(whole)));
    }
}

}  // namespace weft::detail::mpi
