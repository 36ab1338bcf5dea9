#pragma once

#include <weft/detail/graph/entry_values.hpp>

// What the type of a sparse expression says about how to resolve it.

namespace weft::detail {

template <class Op>
inline constexpr bool is_matrix_product = false;

template <class Semiring>
inline constexpr bool is_matrix_product<matrix_product<Semiring>> = true;

/// The ops that have their child's entries, at the same places or mirrored.
template <class Op>
concept keeps_entries = one_of<Op, transposed_matrix, mapped_matrix>;

/// The op that gives a matrix its entries.
template <class Node>
consteval auto origin_of() {
    if constexpr (keeps_entries<typename Node::op_type>) {
        return origin_of<child_type<0, Node>>();
    } else {
        return typename Node::op_type{};
    }
}

/// A product that need only be computed at the entries of a mask.
template <class Node>
concept maskable = is_matrix_product<decltype(origin_of<Node>())>;

/// Whether the pattern outlives the evaluation, so that caching with it pays.
template <class Node>
concept has_lasting_pattern = one_of<decltype(origin_of<Node>()), matrix_load<std::int32_t>,
                                     matrix_load<int64_t>, frozen_load<std::int32_t>, frozen_load<int64_t>>;

/// A frozen matrix, perhaps transposed or with a function of its values.
template <class Node>
consteval bool is_frozen_view() {
    if constexpr (made_by<Node, mapped_matrix>) {
        return !is_sddmm<child_type<1, Node>> && is_frozen_view<child_type<0, Node>>();
    } else if constexpr (made_by<Node, transposed_matrix>) {
        return is_frozen_view<child_type<0, Node>>();
    } else {
        return one_of<typename Node::op_type, frozen_leaf<std::int32_t>, frozen_leaf<int64_t>,
                      frozen_load<std::int32_t>, frozen_load<int64_t>>;
    }
}

template <class Route>
using row_numbers = node<reindex<Route>, int64_t, 1, node<position<all_axes(1)>, int64_t, 1>>;

/// Whether the rows of a selection are a slice.
template <class Node>
concept slices_rows = one_of<child_type<1, Node>, row_numbers<follows<0>>, row_numbers<sliced<0>>>;

/// The child of an intersection that is masked by the other, or -1.
template <class Node>
inline constexpr int masked_child = -1;

template <class F, class T, class A, class B>
inline constexpr int masked_child<node<merged_matrices<F, false>, T, 2, A, B>> = maskable<B>   ? 1
                                                                                 : maskable<A> ? 0
                                                                                               : -1;

/// Whether a matrix is found with less work as the rows of its transpose.
template <class Node>
consteval bool is_column_major() {
    using op = typename Node::op_type;
    if constexpr (std::same_as<op, transposed_matrix>) {
        return !is_column_major<child_type<0, Node>>();
    } else if constexpr (one_of<op, mapped_matrix, filtered_matrix, staged_matrix>) {
        return is_column_major<child_type<0, Node>>();
    } else if constexpr (masked_child<Node> >= 0) {
        return is_column_major<child_type<masked_child<Node>, Node>>();
    } else if constexpr (Node::arity == 2 && !std::same_as<op, selected_rows>) {
        return is_column_major<child_type<0, Node>>() && is_column_major<child_type<1, Node>>();
    } else {
        return false;
    }
}

/// Whether finding the pattern takes values: `prune` tests them, and a masked product finds both at once.
template <class Node>
inline constexpr bool pattern_takes_values = false;

template <class Op, class T, class First, class... Rest>
    requires(Op::kind == node_kind::sparse)
inline constexpr bool pattern_takes_values<node<Op, T, 2, First, Rest...>> =
    masked_child<node<Op, T, 2, First, Rest...>> >= 0 ||
    (std::same_as<Op, filtered_matrix> && (reads_entry<Rest> || ...)) ||
    (pattern_takes_values<First> || ... || pattern_takes_values<Rest>);

}  // namespace weft::detail
