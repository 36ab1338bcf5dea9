#pragma once

#include <weft/detail/mpi/narrow.hpp>
#include <weft/detail/mpi/uses.hpp>

// Finds, for each position of a process's block, the rows of other processes that a statement reads there.

namespace weft::detail::mpi {

/// Computes a value that has no early work left, with its rows divided in this way.
template <std::size_t Axis, class Run, class Value>
divided_node<typename Value::value_type, Value::rank, Axis> stored_along(Run& run, const Value& value,
                                                                         const division& rows);

/// Asks for the rows that `count` valid indices name, and replaces each index with its place among those.
inline row_requests list_indices(evaluation& run, const buffer& indices, int64_t count,
                                 const division& holders, bool keeps_repeats = false) {
    if (run.dry() != nullptr) return {};
    row_list rows;
    run.attempt([&] {
        row_list found(static_cast<std::size_t>(count));
        run.own.download(found.data(), indices, 0, count * int64_t{sizeof(int64_t)});
        rows = keeps_repeats ? list_with_repeats(found) : list_distinct(std::span(found));
        run.own.upload(indices, found.data(), 0, count * int64_t{sizeof(int64_t)});
    });
    return request_rows(run.own, rows, holders);
}

inline void note_by_index(const evaluation& run, std::string_view what, int64_t indices, int64_t row_bytes) {
    if (run.dry() == nullptr) return;
    run.note(text(what, " by index: one all-to-all of counts, and then up to ", indices, " rows of ",
                  row_bytes, " bytes, with 8 for each index"));
}

/// An index operand, with extent 1 along the axes that it does not vary along, but for `Kept`.
template <int Kept, class Index>
auto without_repeats(const Index& index) {
    auto shape = index.shape;
    for (std::size_t axis = 0; axis != Index::rank; ++axis) {
        int64_t& extent = shape[Index::rank - 1 - axis];
        if (static_cast<int>(axis) != Kept && !contains(index_axes<Index>(), axis))
            extent = smaller<int64_t>(extent, 1);
    }
    // A kernel reads a `bound` only as an index.
    const auto numbers = make_position(shape_of_rank<1>{larger<int64_t>(index.op.extent, 2)});
    return laid_out<0>(make_node<int64_t>(reindex<gathered<0>>{}, index.shape, numbers, index), shape);
}

/// Brings the rows that a process's indices name, and returns the array that their places refer to.
template <class Run, divided_array Source>
auto gathered_rows(Run& run, const Source& source, const buffer& indices, int64_t count) {
    constexpr std::size_t axis = Source::op_type::divided_axis;
    note_by_index(run, "gather", count, row_elements<axis>(source.shape) * element_bytes<Source>);
    const row_requests& listed = run.keep(list_indices(run, indices, count, source.op.rows));
    exchange traffic(run);
    const auto rows = mpi::pull_rows(run, traffic, listed, source);
    traffic.run("gather");
    return rows;
}

/// The index operand that reads such places, in a view of this shape. Kernels take whole lines at a time
/// only if its type says which `Axes` it varies along.
template <axis_set Axes = 0, class Places>
auto as_index(const Places& places, const shape_of_rank<Places::rank>& shape, int64_t rows) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        constexpr std::size_t last = Places::rank - 1;
        const reindex<std::conditional_t<contains(Axes, last - I), follows<last - I>, pinned>...> op;
        return make_node<int64_t>(bound<trust_index>{rows}, shape, make_node<int64_t>(op, shape, places));
    }(std::make_index_sequence<Places::rank>{});
}

template <class Run>
class fetcher {
public:
    fetcher(Run& run, piece_plan& plan) : run_(run), plan_(plan) {}

    /// Position `i` of the domain reads position `reads.start + reads.step * i` of the node's `Axis`.
    template <int Axis, class Node>
    auto fetch(const Node& root, [[maybe_unused]] window reads) {
        if constexpr (!has_divided<Node> || node_of<Node, node_kind::variable>) {
            return root;
        } else if constexpr (writes_partial<Node>) {
            plan_.add_total(*root.op.total);
            return detail::with_children(root, terms<Axis>(child<0>(root), reads, numbers_under<0, Node>{}));
        } else {
            if (!statement<Node> && extent_of(root.shape, Axis) == 1) reads = {0, 0, reads.count};
            if constexpr (divided_array<Node>) {
                return leaf(root, reads);
            } else if constexpr (gathers_across<Node>) {
                return gather<Axis>(root, reads, typename Node::child_numbers{});
            } else if constexpr (node_of<Node, node_kind::product> && axis_under<0, Node> == 1) {
                return product(root);
            } else {
                return children<Axis>(root, reads, typename Node::child_numbers{});
            }
        }
    }

private:
    template <int Axis, class Total, std::size_t... I>
    auto terms(const Total& total, window reads, std::index_sequence<I...> /*children*/) {
        return mpi::in_order(total, in_turn{fetch<summed_axis<Total, I, Axis>>(child<I>(total), reads)...});
    }

    template <int Axis, std::size_t I, class Node>
    auto under(const Node& root, window reads) {
        constexpr int axis = axis_in_child<Node, I, Axis>();
        if constexpr (node_of<Node, node_kind::reindex> && I == 0 && axis >= 0)
            reads = reads.through(root.op.slice_of(axis));
        return fetch<axis>(child<I>(root), reads);
    }

    template <int Axis, class Node, std::size_t... I>
    auto children(const Node& root, window reads, std::index_sequence<I...> /*children*/) {
        return mpi::in_order(root, in_turn{under<Axis, I>(root, reads)...});
    }

    template <class Op, class T, std::size_t Rank>
    auto leaf(const node<Op, T, Rank>& source, window reads) {
        constexpr std::size_t axis = Op::divided_axis;
        const auto pack = [&](window rows, message_room into, int64_t first_row) {
            const auto part = rows_of<axis>(source, rows);
            run_.move(part, into.as_rows<T, axis>(part.shape, first_row));
        };
        const row_source rows{source.op.rows,
                              source.op.storage.get(),
                              source.op.address.offset,
                              source.op.address.strides[axis],
                              row_elements<axis>(source.shape),
                              sizeof(T),
                              pack};
        auto& segments = run_.keep(std::vector<segment>{});
        if constexpr (requires { source.op.shift; }) {
            for (const even_run& each : runs_of_shift(source.op.rule, source.op.rows.extent,
                                                      reads.through(axis_slice{source.op.shift, 1})))
                fetch_run(run_, plan_, rows, each, segments);
        } else {
            fetch_run(run_, plan_, rows, {{0, reads.count}, reads.start, reads.step}, segments);
        }
        return make_node<T>(fetched<Rank, axis>{&segments, source.op.address}, source.shape);
    }

    template <int Axis, class View, std::size_t... I>
    auto gather(const View& view, window reads, std::index_sequence<0, I...> /*children*/) {
        constexpr auto axis = static_cast<std::size_t>(Axis);
        constexpr std::size_t row_index = 1 + divided_route<View>.from;
        const auto indices = mpi::stored_along<axis>(
            run_, mpi::sliced_along<axis>(mpi::without_repeats<Axis>(child<row_index>(view)), reads),
            plan_.domain);
        const auto rows = mpi::gathered_rows(run_, child<0>(view), *indices.op.storage,
                                             element_count(mpi::own_rows(indices).shape));
        // The places are by position of the domain, wherever the view is read.
        auto places = leaf(indices, {0, 1, reads.count});
        places.shape = with_extent<axis>(places.shape, extent_of(view.shape, axis));
        const auto index = [&]<std::size_t K>(std::integral_constant<std::size_t, K>) {
            if constexpr (K == row_index) {
                return mpi::as_index<index_axes<row_index_of<View>>() | 1U << axis>(
                    places, view.shape, extent_of(rows.shape, axis_under<0, View>));
            } else {
                return fetch<Axis>(child<K>(view), reads);
            }
        };
        return mpi::in_order(view, in_turn{rows, index(std::integral_constant<std::size_t, I>{})...});
    }

    template <class Product>
    auto product(const Product& whole) {
        if constexpr (axis_under<1, Product> == replicated) {
            return whole;
        } else {
            using B = typename Run::backend;
            using T = typename Product::value_type;
            auto matrix = matrix_of(whole);
            auto& stored = mpi::stored_matrix_in(matrix).op;
            const auto& operand = operand_of(whole);
            const auto& planned = *run_.keep(stored.pattern->template halo_for<B>(operand.op.rows));
            stored.form = &planned.rows;
            const int64_t first = plan_.block.first;
            const auto [before, inside, after] = planned.rows.natural_parts();
            for (const row_range rows : {before, after})
                plan_.cut({first + rows.first, first + rows.last}, true);
            const halo_operand<T, Product::rank> op{
                {first + inside.first, first + inside.last},
                mpi::own_rows(operand),
                mpi::pull_rows(run_, plan_.traffic, planned.requests, operand)};
            return detail::with_children(whole, matrix, make_node<T>(op, operand.shape));
        }
    }

    Run& run_;
    piece_plan& plan_;
};

/// Completes the open totals if these graphs read one.
template <class... Graphs>
void settle_totals_in(evaluation& run, const Graphs&... graphs) {
    bool reads_open_total = false;
    const auto look_at = [&](const auto& source) {
        reads_open_total |= run.totals().will_write(source.op.storage);
    };
    if (!run.totals().is_empty()) (visit<node_kind::load>(graphs, look_at), ...);
    if (reads_open_total) run.settle();
}

/// Runs statements whose targets and sparse matrices are divided as `domain` is. Unless all processes are
/// known to have come this far, only temporaries are written.
template <class Run, statement... Statements>
void run_in_pieces(Run& run, const division& domain, bool writes_arrays, const Statements&... statements) {
    mpi::settle_totals_in(run, statements...);
    piece_plan plan(run, domain);
    fetcher finder(run, plan);
    const window all{0, 1, domain.extent};
    const hana::basic_tuple<decltype(finder.template fetch<axis_of<Statements>>(statements, all))...> ready{
        finder.template fetch<axis_of<Statements>>(statements, all)...};
    if (writes_arrays) run.settle();
    const auto launch = [&](const piece& part) {
        run.run_here([&] {
            const narrower<typename Run::backend> local(part, plan.block);
            return hana::unpack(ready, [&](const auto&... each) {
                return hana::make_basic_tuple(local.template work<axis_of<Statements>>(each)...);
            });
        });
    };
    plan.run((has_kind<node_kind::product, Statements> || ...) ? "halo" : "shift", launch,
             [](function_ref<void()> work) { Run::as_part_of_kernel(work); });
    if constexpr ((has_check<Statements> || ...)) run.risk(run.own.wait);
}

template <std::size_t Axis, class Run, class Value>
divided_node<typename Value::value_type, Value::rank, Axis> stored_along(Run& run, const Value& value,
                                                                         const division& rows) {
    using T = typename Value::value_type;
    const auto statement_for = [&](const auto& target) { return detail::assignment(value, target); };
    const auto result = run.template divided_temporary<T, Axis>(value.shape, rows);
    if constexpr (has_kind<node_kind::product, Value>) {
        const auto work = statement_for(result);
        const array_uses used = mpi::uses_in(work);
        const division domain = choose_domain(used, rows.extent);
        require_matrices_in_place(used, domain);
        if (!have_same_blocks(domain, rows)) {
            const auto near_matrix = run.template divided_temporary<T, Axis>(value.shape, domain);
            mpi::run_in_pieces(run, domain, false, statement_for(near_matrix));
            mpi::run_in_pieces(run, rows, false, detail::assignment(near_matrix, result));
            run.doubt();
            return result;
        }
    }
    mpi::run_in_pieces(run, rows, false, statement_for(result));
    run.doubt();
    return result;
}

/// An array itself, or else the value, stored where its operands lie.
template <class Run, class Value>
auto as_array(Run& run, const Value& value) {
    constexpr auto axis = static_cast<std::size_t>(axis_of<Value>);
    if constexpr (std::same_as<Value, divided_node<typename Value::value_type, Value::rank, axis>>) {
        return value;
    } else {
        return mpi::stored_along<axis>(run, value,
                                       choose_domain(mpi::uses_in(value), mpi::positions_of(value)));
    }
}

/// All of an array, on every process.
template <class Run, class T, std::size_t Rank, std::size_t Axis>
load_node<T, Rank> replicate(Run& run, const divided_node<T, Rank, Axis>& source) {
    const int64_t row_bytes = run.bytes_in(row_elements<Axis>(source.shape), sizeof(T));
    const int64_t bytes = run.bytes_in(source.op.rows.extent, row_bytes);
    const message_room room = run.room(bytes, bytes);
    const row_range block = own_block(source.op.rows);
    const auto held = mpi::own_rows(source);
    run.move(held, room.as_rows<T, Axis>(held.shape, block.first));
    broadcast_blocks(run, room, source.op.rows, row_bytes);
    return room.as_rows<T, Axis>(source.shape);
}

}  // namespace weft::detail::mpi
