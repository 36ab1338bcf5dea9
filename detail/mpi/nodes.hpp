#pragma once

#include <weft/detail/mpi/divided_axis.hpp>
#include <weft/detail/mpi/shifts.hpp>

// The nodes that a distributed statement has on its way to the local ones.

namespace weft::detail::mpi {

/// A use of a `let` whose value is divided.
template <class Name, std::size_t Axis>
struct divided_variable : variable<Name> {
    static constexpr std::size_t divided_axis = Axis;
};

/// A roll, or an operand of a join: position `i` of the node reads row `rule(shift + i)` of the array.
template <std::size_t Rank, std::size_t Axis>
struct shifted_leaf : divided_leaf<Rank, Axis> {
    int64_t shift = 0;
    shift_rule rule = shift_rule::none;
};

/// An array whose rows have been found for each position of the process's block.
template <std::size_t Rank, std::size_t Axis>
struct fetched {
    static constexpr node_kind kind = node_kind::load;
    static constexpr std::size_t divided_axis = Axis;

    const std::vector<segment>* segments;
    strided_addressing<Rank> own;
};

/// The operand of a sparse product, as its interior rows read it, and as the others do.
template <class T, std::size_t Rank>
struct halo_operand {
    static constexpr node_kind kind = node_kind::load;
    static constexpr std::size_t divided_axis = Rank - 1;

    row_range interior;
    load_node<T, Rank> own;
    load_node<T, Rank> listed;
};

/// A statement that leaves a piece's part of a total. Child: the reduction or dense product, which sums over
/// `Axis`.
template <int Axis>
struct partial_write {
    static constexpr node_kind kind = node_kind::results;
    static constexpr auto divided_axis = static_cast<std::size_t>(Axis);

    open_total* total;
};

/// A write whose target is memory of the process's own, at places that are divided.
template <class Write, std::size_t Axis>
struct private_write : Write {
    static constexpr std::size_t divided_axis = Axis;
};

template <class Node>
concept writes_partial = requires(const Node& given) { given.op.total->count; };

template <class Node>
concept scans_across =
    node_of<Node, node_kind::scan> && axis_under<0, Node> == static_cast<int>(Node::op_type::along);

/// The axis of a total's child I that it sums over.
template <class Total, std::size_t I, int Axis>
inline constexpr int summed_axis = is_gemm<typename Total::op_type> ? static_cast<int>(I) : Axis;

/// A `let` that is used at other positions is written out at each use, where the local plan finds the
/// repeats. The uses of any other learn its axis.
template <class Node>
auto with_known_lets(const Node& root) {
    if constexpr (!has_kind<node_kind::let, Node>) {
        return root;
    } else if constexpr (node_of<Node, node_kind::let>) {
        using name = typename Node::op_type::name;
        const auto definition = mpi::with_known_lets(child<0>(root));
        using value = std::remove_const_t<decltype(definition)>;
        if constexpr (!uses_in_place<name, child_type<1, Node>> || is_refusal(axis_of<value>)) {
            return mpi::with_known_lets(detail::substitute<name>(child<1>(root), definition));
        } else if constexpr (axis_of<value> == replicated) {
            return detail::with_children(root, definition, mpi::with_known_lets(child<1>(root)));
        } else {
            const auto use = make_node<typename value::value_type>(
                divided_variable<name, static_cast<std::size_t>(axis_of<value>)>{}, definition.shape);
            return detail::with_children(root, definition,
                                         mpi::with_known_lets(detail::substitute<name>(child<1>(root), use)));
        }
    } else {
        return hana::unpack(root.children, [&](const auto&... children) {
            return detail::with_children(root, mpi::with_known_lets(children)...);
        });
    }
}

/// Braces build these in order, as work that communicates must be.
template <class... Nodes>
struct in_turn {
    hana::basic_tuple<Nodes...> nodes;

    explicit in_turn(const Nodes&... each) : nodes(each...) {}
};

/// The same operation on other children.
template <class Node, class... Children>
auto in_order(const Node& original, const in_turn<Children...>& children) {
    return hana::unpack(children.nodes,
                        [&](const Children&... each) { return detail::with_children(original, each...); });
}

/// A view that takes these positions of one axis, and keeps the others whole.
template <std::size_t Axis, class Source>
auto sliced_along(const Source& source, window rows) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        constexpr std::size_t last = Source::rank - 1;
        reindex<std::conditional_t<last - I == Axis, sliced<Axis>, follows<last - I>>...> op;
        op.slices[last - Axis] = {rows.start, rows.stride_from(1)};
        return make_node<typename Source::value_type>(op, with_extent<Axis>(source.shape, rows.count),
                                                      source);
    }(std::make_index_sequence<Source::rank>{});
}

/// The same view, with one axis of its source routed in another way.
template <std::size_t Axis, class Route, class... Routes>
auto rerouted(const reindex<Routes...>& view) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return reindex<std::conditional_t<sizeof...(I) - 1 - I == Axis, Route, Routes>...>{view.slices};
    }(std::index_sequence_for<Routes...>{});
}

/// The array that a view with one gather takes whole rows from. Its divided axis is where the view has them.
template <class View, std::size_t Axis = std::bit_width(index_axes<row_index_of<View>>()) - 1>
auto rows_behind(const View& view) {
    constexpr auto gathered_axis = static_cast<std::size_t>(axis_under<0, View>);
    const auto& source = child<0>(view);
    return as_divided_leaf(make_node<typename View::value_type>(
        mpi::rerouted<gathered_axis, follows<Axis>>(view.op),
        with_extent<Axis>(view.shape, extent_of(source.shape, gathered_axis)), source));
}

}  // namespace weft::detail::mpi
