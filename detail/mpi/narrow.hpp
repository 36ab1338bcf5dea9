#pragma once

#include <weft/detail/mpi/divided_pattern.hpp>
#include <weft/detail/mpi/nodes.hpp>

// From a fetched statement to the ordinary one that computes a piece of it.

namespace weft::detail::mpi {

/// Whether a node can compute some positions of an axis alone. The others are computed whole, and sliced.
template <class Node, int Axis>
consteval bool narrows() {
    using op = typename Node::op_type;
    if constexpr (axis_of<Node> == Axis) {
        return true;
    } else if constexpr (op::kind == node_kind::scan) {
        if constexpr (requires { op::along; }) return static_cast<int>(op::along) != Axis;
        return false;
    } else if constexpr (op::kind == node_kind::opaque) {
        return is_gemm<op> || std::same_as<op, sorted_search> ||
               (sorted_axis<op> >= 0 && sorted_axis<op> != Axis);
    } else {
        return op::kind != node_kind::product && op::kind != node_kind::from_sparse;
    }
}

template <class B>
class narrower {
public:
    /// `block` holds the piece.
    narrower(const piece& part, row_range block) : part_(part), block_(block) {}

    template <int Axis, bool Alone = true, statement Statement>
    [[nodiscard]] auto work(const Statement& whole) const {
        const window rows = window_of(part_.rows);
        if constexpr (writes_partial<Statement>) {
            const auto value = partial<Axis>(child<0>(whole), rows);
            const open_total& total = *whole.op.total;
            auto target = make_load<typename decltype(value)::value_type>(*total.parts, value.shape);
            target.op.address.offset = total.first_of_parts + part_.number * total.count;
            return detail::make_write(write<>{}, value, target);
        } else if constexpr (node_of<Statement, node_kind::write>) {
            return detail::assignment<typename Statement::op_type::operation, Alone>(
                part<Axis>(source_of(whole), rows), part<Axis>(target_of(whole), rows));
        } else if constexpr (node_of<Statement, node_kind::let>) {
            const auto body = work<Axis, Alone>(child<1>(whole));
            return make_node<nothing>(whole.op, body.shape, part<Axis>(child<0>(whole), rows), body);
        } else {
            return hana::unpack(whole.children, [&](const auto&... writes) {
                return detail::in_one_pass(this->template work<Axis, false>(writes)...);
            });
        }
    }

    /// The positions `rows` along `Axis` of a value.
    template <int Axis, class Node>
    [[nodiscard]] auto part(const Node& whole, [[maybe_unused]] window rows) const {
        if constexpr (requires { whole.op.interior; }) {
            return !part_.rows.is_empty() && whole.op.interior.holds(part_.rows) ? whole.op.own
                                                                                 : whole.op.listed;
        } else if constexpr (Axis < 0 || Axis >= static_cast<int>(Node::rank)) {
            return whole;
        } else if constexpr (node_of<Node, node_kind::sparse>) {
            return matrix(whole);
        } else if constexpr (!narrows<Node, Axis>()) {
            return mpi::sliced_along<Axis>(whole, rows.within(extent_of(whole.shape, Axis)));
        } else {
            return narrowed<Axis>(whole, rows.within(extent_of(whole.shape, Axis)),
                                  typename Node::child_numbers{});
        }
    }

    /// The piece's rows of the stored matrix, under the same operations.
    template <bool MayBeFrozen = true, class Matrix>
    [[nodiscard]] auto matrix(const Matrix& whole) const {
        if constexpr (divided_sparse<Matrix>) {
            const row_range rows{part_.rows.first - block_.first, part_.rows.last - block_.first};
            return whole.op.form->template matrix < B,
                   MayBeFrozen && Matrix::op_type::is_frozen > (rows, child<0>(whole));
        } else if constexpr (made_by<Matrix, transposed_matrix>) {
            return make_transposed(matrix<MayBeFrozen>(child<0>(whole)));
        } else {
            return make_mapped(matrix<MayBeFrozen>(child<0>(whole)),
                               part<axis_of<Matrix>>(child<1>(whole), window_of(part_.rows)));
        }
    }

private:
    template <int Axis, class Op, class T, std::size_t Rank, class... Children, std::size_t... I>
    [[nodiscard]] auto narrowed(const node<Op, T, Rank, Children...>& whole, window rows,
                                std::index_sequence<I...> /*children*/) const {
        using whole_type = node<Op, T, Rank, Children...>;
        constexpr auto axis = static_cast<std::size_t>(Axis);
        const auto shape = with_extent<axis>(whole.shape, rows.count);
        if constexpr (std::same_as<Op, fetched<Rank, axis>>) {
            return in_segment<T>(whole.op, shape);
        } else if constexpr (Op::kind == node_kind::variable) {
            return make_node<T>(variable<typename Op::name>{}, shape);
        } else if constexpr (addressed<whole_type>) {
            Op op = whole.op;
            if constexpr (contains(Op::address_type::axes, axis)) {
                op.address.offset += rows.start * op.address.strides[axis];
                op.address.strides[axis] = rows.stride_from(op.address.strides[axis]);
            }
            return make_node<T>(op, shape);
        } else if constexpr (Op::kind == node_kind::reindex) {
            constexpr int passed = source_axis<Op>(Axis);
            Op op = whole.op;
            const window below = narrow_view(op, axis, passed, rows);
            return make_node<T>(op, shape,
                                part<I == 0 ? passed : Axis>(child<I>(whole), I == 0 ? below : rows)...);
        } else {
            return make_node<T>(whole.op, shape,
                                part<axis_in_child<whole_type, I, Axis>()>(child<I>(whole), rows)...);
        }
    }

    /// The source's axis `passed` is narrowed too. Returns its positions.
    template <class View>
    static window narrow_view(View& view, std::size_t axis, int passed, window rows) {
        window below;
        for (std::size_t source = 0; source != View::source_rank; ++source) {
            const route way = View::route_of(source);
            axis_slice& taken = view.slices[View::source_rank - 1 - source];
            if (static_cast<int>(source) == passed) {
                below = rows.through(std::exchange(taken, {}));
            } else if (way.is_strided() && way.from == axis) {
                taken = {rows.through(taken).start, rows.stride_from(taken.step)};
            }
            if constexpr (View::spread_rank > 0) {
                taken.start += rows.start * view.spread_steps[axis];
                view.spread_steps[axis] = rows.stride_from(view.spread_steps[axis]);
            }
        }
        return below;
    }

    template <class T, std::size_t Rank, std::size_t Axis>
    [[nodiscard]] load_node<T, Rank> in_segment(const fetched<Rank, Axis>& source,
                                                const shape_of_rank<Rank>& shape) const {
        segment found;
        for (const segment& each : *source.segments) found = each.rows.holds(part_.rows) ? each : found;
        load_node<T, Rank> result{
            {found.storage, found.is_received ? packed<Axis>(shape) : source.own}, shape, {}};
        result.op.address.offset = found.offset + (part_.rows.first - found.rows.first) * found.stride;
        result.op.address.strides[Axis] = extent_of(shape, Axis) == 1 ? 0 : found.stride;
        return result;
    }

    /// A total of the piece's terms, without its `Finish`.
    template <int Axis, class Total>
    [[nodiscard]] auto partial(const Total& whole, window rows) const {
        using op = typename Total::op_type;
        if constexpr (is_gemm<op>) {
            return detail::with_children(whole, part<0>(child<0>(whole), rows),
                                         part<1>(child<1>(whole), rows));
        } else if constexpr (op::whole) {
            return make_reduce<typename op::operation>(part<Axis>(child<0>(whole), rows));
        } else {
            return make_axis_reduce<op::along, typename op::operation>(part<Axis>(child<0>(whole), rows));
        }
    }

    piece part_;
    row_range block_;
};

}  // namespace weft::detail::mpi
