#pragma once

#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/matrix.hpp>
#include <weft/detail/graph/statement.hpp>

namespace weft::detail {

template <class Op>
struct borrowed_op {
    using type = Op;
};

template <class Index>
struct borrowed_op<matrix_leaf<Index>> {
    using type = matrix_load<Index>;
};

template <class Index>
struct borrowed_op<frozen_leaf<Index>> {
    using type = frozen_load<Index>;
};

/// Converts to a graph with loads in place of its leaves, so that each node is built where its parent keeps
/// it. Copying a node that has just been built stalls the processor for longer than a small array's work.
template <class Graph, class Numbers = typename Graph::child_numbers>
struct borrowing;

template <class Op, class T, std::size_t Rank, class... Children, std::size_t... I>
struct borrowing<node<Op, T, Rank, Children...>, std::index_sequence<I...>> {
    using op = typename borrowed_op<Op>::type;
    using parts = hana::basic_tuple<typename borrowing<Children>::result...>;
    using result = node<op, T, Rank, typename borrowing<Children>::result...>;

    const node<Op, T, Rank, Children...>& owner;

    explicit operator result() const {
        if constexpr (!std::same_as<op, Op>) {
            return {op{{}, owner.op.pattern.get()}, owner.shape,
                    parts{borrowing<Children>{hana::at_c<I>(owner.children)}...}};
        } else {
            return {owner.op, owner.shape, parts{borrowing<Children>{hana::at_c<I>(owner.children)}...}};
        }
    }
};

template <class T, std::size_t Rank>
struct borrowing<leaf_node<T, Rank>, std::index_sequence<>> {
    using result = load_node<T, Rank>;

    const leaf_node<T, Rank>& owner;

    explicit operator result() const { return detail::borrow(owner); }
};

template <class T>
struct borrowing<node<given_scalar<T>, T, 0>, std::index_sequence<>> {
    using result = constant_node<T>;

    const node<given_scalar<T>, T, 0>& owner;

    explicit operator result() const { return {{owner.op.value}, {}, {}}; }
};

/// Leaves become loads. The user's graph outlives the evaluation, so later passes count no references.
/// `rewrite` would copy each owner on the way.
template <class Graph>
auto borrow_storage(const Graph& graph) {
    return static_cast<typename borrowing<Graph>::result>(borrowing<Graph>{graph});
}

/// The `assignment` of two graphs, with their storage borrowed. Where that only joins them, they are built
/// inside it.
template <class Combine = void, class Value, class Target>
auto borrowed_assignment(const Value& value, const Target& target) {
    if constexpr (node_of<Value, node_kind::stored> || ends_kernel<Value>) {
        return detail::assignment<Combine>(detail::borrow_storage(value), detail::borrow_storage(target));
    } else {
        using from = typename borrowing<Value>::result;
        using to = typename borrowing<Target>::result;
        return node<write<Combine>, nothing, Target::rank, from, to>{
            {},
            target.shape,
            hana::basic_tuple<from, to>{borrowing<Value>{value}, borrowing<Target>{target}}};
    }
}

}  // namespace weft::detail
