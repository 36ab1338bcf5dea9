#pragma once

#include <weft/detail/graph/divided.hpp>
#include <weft/detail/graph/let.hpp>
#include <weft/detail/graph/matrix.hpp>
#include <weft/detail/mpi/axis_refusals.hpp>
#include <weft/detail/order/line_sort.hpp>
#include <weft/detail/order/search.hpp>
#include <weft/detail/passes/sparse/traits.hpp>
#include <weft/detail/runtime/gemm.hpp>

// Along which axis each node of a graph is divided, by its type alone.

namespace weft::detail::mpi {

template <class Op>
concept has_divided_axis = requires { Op::divided_axis; };

template <class Node>
inline constexpr bool has_divided = false;

template <class Op, class T, std::size_t Rank, class... Children>
inline constexpr bool has_divided<node<Op, T, Rank, Children...>> =
    (has_divided_axis<Op> || ... || has_divided<Children>);

/// A view that one process holds.
template <class Node>
concept held_by_one = divided_array<Node> && Node::op_type::divided_axis == Node::rank;

template <class Node>
consteval int find_axis();

template <class Node>
inline constexpr int axis_of = find_axis<Node>();

template <std::size_t I, class Node>
inline constexpr int axis_under = axis_of<child_type<I, Node>>;

/// The outermost axis of a view's source that this axis of the view drives, if any.
template <class View>
consteval int source_axis(int view_axis) {
    for (auto axis = static_cast<int>(View::source_rank); axis-- != 0;) {
        const route way = View::route_of(static_cast<std::size_t>(axis));
        if (way.is_strided() && static_cast<int>(way.from) == view_axis) return axis;
    }
    return replicated;
}

/// The axes of a view along which one of its index operands may vary.
template <class Index>
consteval axis_set index_axes() {
    using laid = child_type<0, Index>;
    if constexpr (node_of<laid, node_kind::reindex> && laid::arity == 1) {
        return laid::op_type::axes_followed_by(all_axes(laid::op_type::source_rank));
    } else {
        return all_axes(Index::rank);
    }
}

/// What a view does with the divided axis of its source.
template <class View>
inline constexpr route divided_route = View::op_type::route_of(static_cast<std::size_t>(axis_under<0, View>));

/// A view that takes its source's rows by index, from whichever process holds them.
template <class Node>
concept gathers_across = node_of<Node, node_kind::reindex> && axis_under<0, Node> >= 0 &&
                         divided_route<Node>.kind == route_kind::gathered;

template <class View>
using row_index_of = child_type<1 + divided_route<View>.from, View>;

template <class View, class Source, class... Indices>
consteval int axis_of_view() {
    constexpr int source = axis_of<Source>, indices = shared_axis(axis_of<Indices>...);
    if constexpr (source < 0) {
        return shared_axis(source, indices);
    } else if constexpr (constexpr route way = divided_route<View>; way.is_strided()) {
        constexpr auto from = static_cast<int>(way.from);
        return source_axis<typename View::op_type>(from) == source ? shared_axis(from, indices)
                                                                   : crossed_axes;
    } else if constexpr (indices != replicated || way.kind == route_kind::pinned) {
        return indices;
    } else if constexpr (way.kind == route_kind::spread) {
        return static_cast<int>(View::rank) - 1;
    } else {
        return static_cast<int>(std::bit_width(index_axes<row_index_of<View>>())) - 1;
    }
}

template <class Op>
inline constexpr bool is_gemm = false;

template <class Semiring>
inline constexpr bool is_gemm<dense_product<Semiring>> = true;

template <class Op>
inline constexpr int sorted_axis = replicated;

template <sort_result What, std::size_t Axis, bool Descends>
inline constexpr int sorted_axis<line_sort<What, Axis, Descends>> = static_cast<int>(Axis);

/// A reduction along the divided axis, or a dense product that sums over it.
template <class Node>
concept is_total =
    (whole_reduction<Node> && axis_under<0, Node> >= 0) ||
    (axis_reduction<Node> && axis_under<0, Node> == static_cast<int>(Node::op_type::along)) ||
    (is_gemm<typename Node::op_type> && (axis_under<0, Node> == 0 || axis_under<1, Node> == 1));

template <class Node>
consteval int axis_of_opaque() {
    using op = typename Node::op_type;
    constexpr int first = axis_under<0, Node>;
    if constexpr (is_refusal(first)) {
        return first;
    } else if constexpr (is_gemm<op>) {
        constexpr int second = axis_under<1, Node>;
        if (!is_total<Node> || is_refusal(second)) return shared_axis(first, second);
        return first <= 0 && (second == 1 || second == replicated) ? replicated : crossed_axes;
    } else if constexpr (sorted_axis<op> >= 0) {
        return first == sorted_axis<op> ? global_order : first;
    } else if constexpr (std::same_as<op, sorted_search>) {
        return first >= 0 ? global_order : axis_under<1, Node>;
    } else {
        return whole_operand;
    }
}

template <class Node>
consteval int axis_of_product() {
    constexpr int matrix = axis_under<0, Node>, operand = axis_under<1, Node>, outer = Node::rank - 1;
    if (is_refusal(matrix) || is_refusal(operand)) return shared_axis(matrix, operand);
    if (matrix == replicated) return operand == outer ? whole_operand : operand;
    return shared_axis(outer, operand);
}

/// In a sparse matrix's values, a dense product that is computed only at the entries.
template <class Node>
concept sampled_product = is_gemm<typename Node::op_type> && Node::rank == 2 && !is_total<Node>;

/// The steps of those values that may join operands along the rows with others along the columns.
template <class Node>
concept work_on_entries = Node::rank > 0 && (node_of<Node, node_kind::map> || node_of<Node, node_kind::let> ||
                                             sampled_product<Node>);

/// Whether such values have an operand whose axis is `Axis`, or else the first refusal among them.
template <int Axis, class Values>
consteval int axis_among_operands() {
    if constexpr (work_on_entries<Values>) {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return shared_axis(axis_among_operands<Axis, child_type<I, Values>>()...);
        }(typename Values::child_numbers{});
    } else {
        return axis_of<Values> == Axis ? Axis : smaller(axis_of<Values>, replicated);
    }
}

/// Whether the values of a matrix read dense operands of any shape.
template <class Matrix>
inline constexpr bool has_operands = false;

template <class T, class Below>
inline constexpr bool has_operands<node<transposed_matrix, T, 2, Below>> = has_operands<Below>;

template <class T, class Below, class Values>
inline constexpr bool has_operands<node<mapped_matrix, T, 2, Below, Values>> =
    has_operands<Below> || Values::rank > 0;

/// Whether one of those is divided along the stored matrix's columns.
template <class Matrix>
inline constexpr bool reads_columns = false;

template <class T, class Below>
inline constexpr bool reads_columns<node<transposed_matrix, T, 2, Below>> = reads_columns<Below>;

template <class T, class Below, class Values>
inline constexpr bool reads_columns<node<mapped_matrix, T, 2, Below, Values>> =
    reads_columns<Below> || axis_among_operands<1 - axis_of<Below>, Values>() >= 0;

/// A step that gives a distributed matrix a new pattern.
template <class Node>
concept makes_pattern = node_of<Node, node_kind::sparse> && axis_of<Node> >= 0 &&
                        !has_divided_axis<typename Node::op_type> && !keeps_entries<typename Node::op_type>;

template <class Semiring>
concept counts_gaps = requires { typename Semiring::with_gaps; };

/// A product whose matrix is stored first. A column's terms would be combined in parts, which some semirings
/// cannot be, and the compact form does not know how many places are empty.
template <class Node, class Semiring = typename Node::op_type::semiring>
inline constexpr bool needs_whole_rows =
    axis_under<0, Node> == 0 ? empty_is_zero<Semiring> || takes_softmax<Semiring> || counts_gaps<Semiring>
                             : counts_gaps<Semiring> && reads_columns<child_type<0, Node>>;

/// Whether a graph makes a matrix, whose blocks are not known before it runs.
template <class Node>
consteval bool finds_blocks_late() {
    if constexpr (!has_kind<node_kind::sparse, Node>) {
        return false;
    } else if constexpr (makes_pattern<Node> || (node_of<Node, node_kind::product> &&
                                                 requires { requires needs_whole_rows<Node>; })) {
        return true;
    } else {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return (finds_blocks_late<child_type<I, Node>>() || ...);
        }(typename Node::child_numbers{});
    }
}

template <class Node>
consteval int axis_of_matrix() {
    constexpr int first = axis_under<0, Node>;
    if constexpr (is_refusal(first)) {
        return first;
    } else if constexpr (Node::arity == 1) {
        return made_by<Node, transposed_matrix> ? 1 - first : 1;
    } else if constexpr (made_by<Node, mapped_matrix>) {
        return first < 0 ? sparse_work
                         : shared_axis(first, axis_among_operands<first, child_type<1, Node>>());
    } else if constexpr (is_refusal(axis_under<1, Node>)) {
        return axis_under<1, Node>;
    } else if constexpr (made_by<Node, selected_rows>) {
        return slices_rows<Node> ? first : first < 0 ? sparse_work : sparse_gather;
    } else {
        return is_matrix_product<typename Node::op_type> && axis_under<1, Node> >= 0 ? sparse_factors : 1;
    }
}

/// Whether a target is an array, or a scatter that leaves each element on its process.
template <class Target>
consteval bool stays_on_process() {
    if constexpr (Target::arity == 0) {
        return true;
    } else if constexpr (axis_under<0, Target> < 0) {
        return !has_divided<child_type<0, Target>>;
    } else {
        return divided_route<Target>.is_strided() && stays_on_process<child_type<0, Target>>();
    }
}

/// `x(ids, all) = e`, or an update of that form.
template <class Node>
concept scatters_across =
    node_of<Node, node_kind::write> && gathers_across<child_type<1, Node>> &&
    child_type<1, Node>::arity == 2 && divided_array<child_type<0, child_type<1, Node>>> &&
    std::has_single_bit(index_axes<row_index_of<child_type<1, Node>>>());

/// The array under a target's views.
template <class Target>
constexpr auto& written_array(Target& target) {
    if constexpr (Target::arity == 0) {
        return target;
    } else {
        return mpi::written_array(child<0>(target));
    }
}

template <class Write>
using array_written_by = std::remove_cvref_t<decltype(mpi::written_array(child<1>(std::declval<Write&>())))>;

template <class Write>
consteval int axis_of_write() {
    using value = child_type<0, Write>;
    constexpr int axis = shared_axis(axis_of<value>, axis_under<1, Write>);
    if constexpr (is_refusal(axis)) {
        return axis;
    } else if constexpr (whole_reduction<value>) {
        return axis_under<0, value>;
    } else if constexpr (!scatters_across<Write> && !stays_on_process<child_type<1, Write>>()) {
        return odd_scatter;
    } else {
        return axis >= 0 && axis_of<array_written_by<Write>> < 0 ? hidden_gather : axis;
    }
}

/// What a write adds to the axis of the `outputs` that it is one of.
template <class Write>
consteval int refusal_among_outputs(int axis) {
    if (writes_total<Write> && axis >= 0) return replicated;
    if (scatters_across<Write> || held_by_one<child_type<1, Write>>) return odd_scatter;
    return axis >= 0 && axis_of<array_written_by<Write>> < 0 ? hidden_gather : replicated;
}

template <class Op, class T, std::size_t Rank, class... Children>
consteval int axis_by_kind(std::type_identity<node<Op, T, Rank, Children...>> /*node*/) {
    using whole = node<Op, T, Rank, Children...>;
    constexpr node_kind kind = Op::kind;
    constexpr int shared = shared_axis(axis_of<Children>...);
    if constexpr (kind == node_kind::reindex) {
        return axis_of_view<whole, Children...>();
    } else if constexpr (kind == node_kind::reduce) {
        if constexpr (Op::whole || is_total<whole>) {
            return smaller(shared, replicated);
        } else {
            return shared > static_cast<int>(Op::along) ? shared - 1 : shared;
        }
    } else if constexpr (kind == node_kind::opaque) {
        return shared == replicated ? replicated : axis_of_opaque<whole>();
    } else if constexpr (kind == node_kind::product) {
        return axis_of_product<whole>();
    } else if constexpr (kind == node_kind::sparse) {
        return shared == replicated ? replicated : axis_of_matrix<whole>();
    } else if constexpr (kind == node_kind::from_sparse) {
        return shared < 0 ? shared : static_cast<int>(Rank) - 1;
    } else if constexpr (kind == node_kind::write) {
        return axis_of_write<whole>();
    } else if constexpr (kind == node_kind::together && (node_of<Children, node_kind::write> && ...)) {
        return shared_axis(shared, refusal_among_outputs<Children>(shared)...);
    } else {
        return shared;
    }
}

template <class Node>
consteval int find_axis() {
    if constexpr (!has_divided<Node> || held_by_one<Node>) {
        return replicated;
    } else if constexpr (has_divided_axis<typename Node::op_type>) {
        return static_cast<int>(Node::op_type::divided_axis);
    } else {
        return axis_by_kind(std::type_identity<Node>{});
    }
}

/// The axis of child I whose positions are those of a node's `Axis`, or `replicated` if all of it is needed.
template <class Node, std::size_t I, int Axis>
consteval int axis_in_child() {
    using op = typename Node::op_type;
    if constexpr (Axis < 0) {
        return replicated;
    } else if constexpr (op::kind == node_kind::reindex) {
        return I == 0 ? source_axis<op>(Axis) : Axis;
    } else if constexpr (axis_reduction<Node>) {
        return Axis >= static_cast<int>(op::along) ? Axis + 1 : Axis;
    } else if constexpr (is_gemm<op>) {
        return Axis >= 2 || Axis == 1 - static_cast<int>(I) ? Axis : replicated;
    } else if constexpr (std::same_as<op, sorted_search>) {
        return I == 1 ? Axis : replicated;
    } else if constexpr (op::kind == node_kind::product) {
        constexpr bool is_outer = Axis + 1 == Node::rank;
        return I == 0 ? (is_outer ? 1 : replicated) : (is_outer ? replicated : Axis);
    } else if constexpr (std::same_as<op, transposed_matrix>) {
        return 1 - Axis;
    } else if constexpr (op::kind == node_kind::sparse) {
        return I == 0 && !made_by<Node, selected_rows> ? Axis : replicated;
    } else if constexpr (op::kind == node_kind::from_sparse) {
        return 1;
    } else {
        return Axis;
    }
}

}  // namespace weft::detail::mpi
