#pragma once

#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/node.hpp>

namespace weft::detail {

template <class Op>
inline constexpr axis_set strided_axes = 0;

template <axis_set Axes, std::size_t Gathers>
inline constexpr axis_set strided_axes<load<Axes, Gathers>> = Axes;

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

template <axis_set Axes, std::size_t Gathers, class T, std::size_t Rank, class... Indices>
inline constexpr bool gathers_elements<node<load<Axes, Gathers>, T, Rank, Indices...>> =
    (contains(loaded_axes<Indices>, 0) || ...);

}  // namespace weft::detail
