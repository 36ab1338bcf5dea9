#pragma once

#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/let.hpp>
#include <weft/detail/graph/matrix.hpp>

namespace weft::detail {

template <class Name, class Node>
inline constexpr bool uses_early = false;

template <class Name, class Op, class T, std::size_t Rank, class... Children>
inline constexpr bool uses_early<Name, node<Op, T, Rank, Children...>> =
    ((std::derived_from<Op, reads_arrays_early> ? uses<Name, Children> : uses_early<Name, Children>) || ...);

struct unshare_early_values_rule {
    template <class Name, class T, std::size_t Rank, class Definition, class Body>
        requires uses_early<Name, Body>
    auto operator()(const node<let<Name>, T, Rank, Definition, Body>& shared) const {
        return substitute<Name>(child<1>(shared), child<0>(shared));
    }
};

/// Sparse matrices are built before a statement's kernels run, and so before a `let` has stored its value.
/// Each use of such a value computes it again.
template <class Graph>
auto unshare_early_values(const Graph& graph) {
    return rewrite<node_kind::let>(graph, unshare_early_values_rule{});
}

}  // namespace weft::detail
