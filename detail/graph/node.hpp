#pragma once

#include <weft/detail/core/shape.hpp>

#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/transform.hpp>
#include <boost/hana/unpack.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace weft::detail {

namespace hana = boost::hana;

enum class node_kind {
    leaf,         ///< an array or view, owning its storage
    load,         ///< a leaf during evaluation: borrowed storage, with views composed into its addressing
    position,     ///< a load without memory: its value is the address itself. Generators are built on it
    constant,     ///< one value at every position
    map,          ///< an elementwise operation
    reindex,      ///< any view or gather
    bound,        ///< an index, brought into the axis that it selects from
    reduce,       ///< all elements combined into one, or those along an axis
    scan,         ///< running totals along an axis
    sparse,       ///< a sparse matrix, or an operation that gives one
    entry,        ///< the value of each entry of that matrix
    from_sparse,  ///< dense values of a sparse matrix
    csr,          ///< a matrix as a product's kernel reads it
    product,      ///< a sparse matrix times a dense operand
    opaque,       ///< an operation that nothing is fused into, such as GEMM
    let,          ///< a value that is computed once and used several times
    variable,     ///< one of those uses
    results,      ///< the several results of a let
    stored,       ///< a cut: the child is evaluated into a temporary
    write,        ///< a statement: a value goes to a target
    together,     ///< writes that share their lets
    sequence,     ///< statements that share a kernel
};

/// The one node type. `Op` says what it computes, and holds whatever of that is only known at run time.
template <class Op, class T, std::size_t Rank, class... Children>
struct node {
    using op_type = Op;
    using value_type = T;
    static constexpr std::size_t rank = Rank;
    static constexpr node_kind kind = Op::kind;
    static constexpr std::size_t arity = sizeof...(Children);

    /// The walks that every graph takes expand over this. `hana::unpack` would cost three more functions for
    /// each node, in each walk.
    using child_numbers = std::index_sequence_for<Children...>;

    Op op;
    shape_of_rank<Rank> shape;
    hana::basic_tuple<Children...> children;
};

template <class Node, node_kind Kind>
concept node_of = Node::kind == Kind;

template <class Node>
inline constexpr int64_t element_bytes = sizeof(typename Node::value_type);

template <class T, class Op, std::size_t Rank, class... Children>
constexpr node<Op, T, Rank, Children...> make_node(Op op, const shape_of_rank<Rank>& shape,
                                                   Children... children) {
    return {std::move(op), shape, hana::basic_tuple<Children...>{std::move(children)...}};
}

template <std::size_t I, class Node>
constexpr auto& child(Node& parent) {
    return hana::at_c<I>(parent.children);
}

template <std::size_t I, class Node>
using child_type = std::remove_cvref_t<decltype(hana::at_c<I>(std::declval<const Node&>().children))>;

template <std::size_t I, class Node>
using numbers_under = typename child_type<I, std::remove_const_t<Node>>::child_numbers;

/// The same operation on other children. The type is deduced and not named through the original, since nvcc
/// remembers such names and walks them all: its time would multiply with each pass.
template <class Op, class T, std::size_t Rank, class... Old, class... Children>
node<Op, T, Rank, Children...> with_children(const node<Op, T, Rank, Old...>& original,
                                             const Children&... children) {
    return {original.op, original.shape, hana::basic_tuple<Children...>{children...}};
}

/// Concatenates tuples. Hana offers this for its heavier tuple only.
inline hana::basic_tuple<> join() { return {}; }

template <class Only>
Only join(const Only& only) {
    return only;
}

template <class First, class... Rest>
auto join(const First& first, const Rest&... rest) {
    return hana::unpack(first, [&](const auto&... head) {
        return hana::unpack(detail::join(rest...),
                            [&](const auto&... tail) { return hana::make_basic_tuple(head..., tail...); });
    });
}

}  // namespace weft::detail
