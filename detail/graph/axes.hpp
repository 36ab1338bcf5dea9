#pragma once

#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/node.hpp>

namespace weft::detail {

template <class Op>
inline constexpr axis_set strided_axes = 0;

template <class Op>
    requires(Op::kind == node_kind::load || Op::kind == node_kind::position)
inline constexpr axis_set strided_axes<Op> = Op::address_type::axes;

/// The axes along which a graph without views may vary, its product aside.
template <class Node>
inline constexpr axis_set loaded_axes = 0;

template <class Op, class T, std::size_t Rank, class... Children>
    requires(Op::kind != node_kind::product)
inline constexpr axis_set loaded_axes<node<Op, T, Rank, Children...>> =
    (strided_axes<Op> | ... | loaded_axes<Children>);

/// A load whose gathers pick each element of a line separately, rather than whole lines.
template <class Node>
inline constexpr bool gathers_elements = false;

template <class Op, class T, std::size_t Rank, class... Indices>
    requires addressed<node<Op, T, Rank, Indices...>>
inline constexpr bool gathers_elements<node<Op, T, Rank, Indices...>> =
    (contains(loaded_axes<Indices>, 0) || ...);

}  // namespace weft::detail
