#pragma once

#include <weft/detail/graph/map.hpp>
#include <weft/detail/graph/walk.hpp>

namespace weft::detail {

/// The rule that records an index outside its axis, and reads it as 0.
struct check_index {
    static constexpr std::string_view name = "check";
};

/// The rule for indices that are known to be inside their axis.
struct trust_index {
    static constexpr std::string_view name = "trust";
    static constexpr int cost = 0;
    WEFT_FORM(integers, return (int64_t)a;)
};

/// Brings its child into [0, extent). A `Rule` other than `check_index` is an operation on the two.
template <class Rule>
struct bound {
    static constexpr node_kind kind = node_kind::bound;
    using rule = Rule;
    int64_t extent = 0;
};

/// Whether a graph checks an index, in any of its stages.
template <class Node>
inline constexpr bool has_check = false;

template <class Op, class T, std::size_t Rank, class... Children>
inline constexpr bool has_check<node<Op, T, Rank, Children...>> =
    (std::same_as<Op, bound<check_index>> || ... || has_check<Children>);

template <class Node>
inline constexpr bool trusts_an_index = false;

template <class Op, class T, std::size_t Rank, class... Children>
inline constexpr bool trusts_an_index<node<Op, T, Rank, Children...>> =
    (std::same_as<Op, bound<trust_index>> || ... || trusts_an_index<Children>);

}  // namespace weft::detail
