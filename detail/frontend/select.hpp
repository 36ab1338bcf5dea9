#pragma once

#include <weft/detail/frontend/operand.hpp>
#include <weft/detail/frontend/subscript.hpp>
#include <weft/detail/graph/divided.hpp>

#include <iterator>
#include <type_traits>
#include <utility>

// Indexing the public types.

namespace weft {

/// An argument of `e(...)`.
template <class S>
concept selector = detail::integer<S> || dense_operand<S> ||
                   detail::one_of<S, slice, detail::all_selector, detail::newaxis_selector>;

namespace detail {

/// Also the likely mistakes, so that `select` can refuse them in a sentence.
template <class S>
concept meant_as_selector =
    selector<S> || std::is_arithmetic_v<S> || requires(const S& list) { std::begin(list); };

/// The positions where a mask is true, found at once. Each is `low + weight * high`, so that they take 32
/// bits in memory unless they need more.
struct split_positions {
    leaf_node<std::uint32_t, 1> low;
    leaf_node<std::uint32_t, 1> high;
    int64_t weight = 0;
};

/// It is defined with the scans.
template <class B, class Mask>
split_positions true_positions(const Mask& mask);

struct join_halves_operation {
    static constexpr std::string_view name = "position";
    static constexpr int cost = 1;
    WEFT_FORM(integers, return (int64_t)a + (int64_t)b * c;)
};

/// The graph of `source(mask)`, for a mask over several leading axes. It is defined in ops/masks.hpp.
template <class B, class Source, class Mask>
auto masked(const Source& source, const Mask& mask);

/// The public type for a `reindex` of an X: a view if it can be, and writable if X is.
template <class X, class B = backend_of<X>, class View>
auto reindexed(
    View graph) {  // NOLINT(performance-unnecessary-value-param): only a view does not take it over
    using T = typename View::value_type;
    using element = std::conditional_t<is_writable<X>, T, const T>;
    if constexpr (strided_view_of_divided<View>) {
        // A `view` is divided along its first axis.
        auto seen = detail::as_divided_leaf(graph);
        if constexpr (std::same_as<decltype(seen), leaf_on<T, View::rank, B>>) {
            return access::make<view<element, View::rank, B>>(std::move(seen));
        } else if constexpr (is_writable<X>) {
            return access::make<selection<seal<decltype(seen)>, B>>(std::move(seen));
        } else {
            return make_expression<B>(std::move(seen));
        }
    } else if constexpr (View::arity == 1 && node_of<child_type<0, View>, node_kind::leaf> &&
                         !divided_array<child_type<0, View>>) {
        return access::make<view<element, View::rank, inner_backend<B>>>(as_leaf(graph));
    } else if constexpr (is_writable<X>) {
        return access::make<selection<seal<View>, B>>(std::move(graph));
    } else {
        return make_expression<B>(std::move(graph));
    }
}

template <class S>
concept mask_selector = dense_operand<S> && std::same_as<value_of<S>, bool>;

template <class B, std::size_t Axis, class Selector>
decltype(auto) graph_selector(const Selector& given, [[maybe_unused]] any_shape source) {
    if constexpr (!dense_operand<Selector>) {
        return given;
    } else if constexpr (mask_selector<Selector>) {
        static_assert(
            rank_of<Selector> == 1,
            "A mask beside other indices has rank 1: give any other alone, or use where(mask, a, b).");
        if (Axis < source.size() && given.size() != source[Axis]) {
            throw index_error(text("a mask of ", given.size(), " elements does not fit axis ", Axis,
                                   " of shape ", shape_text(source)));
        }
        if constexpr (distributed_backend<B> && !std::same_as<backend_of<Selector>, inner_backend<B>>) {
            return make_gather<trust_index>(distribution<B>::true_positions(given));
        } else {
            auto [low, high, weight] = true_positions<inner_backend<B>>(given);
            return make_gather<trust_index>(detail::make_map<join_halves_operation>(
                std::move(low), std::move(high), make_constant(weight)));
        }
    } else {
        static_assert(
            rank_of<Selector> <= 1 && integer<value_of<Selector>>,
            "An index array is a rank-1 expression of integers: cast it, or use take() or lookup().");
        return make_gather<check_index>(access::graph(given));
    }
}

template <class X, class... Selectors>
auto select(X& source, const Selectors&... selectors) {
    using tie = backend_of<X, Selectors...>;
    using B = std::conditional_t<(mask_selector<Selectors> || ...), or_default<tie>, tie>;
    const auto& graph = access::graph(source);
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return reindexed<X, B>(detail::subscript(
            graph,
            graph_selector<B, selected_axes<Selectors...>::source_axis(I)>(selectors, graph.shape)...));
    }(std::index_sequence_for<Selectors...>{});
}

template <class X, class... Selectors>
    requires(!(selector<Selectors> && ...))
auto select(X& /*source*/, const Selectors&... /*selectors*/) {
    static_assert(never<X>,
                  "An index is an integer, a slice or a weft array: cast a real number, and copy a list into "
                  "a weft::vector.");
}

template <class X, mask_selector Mask>
    requires(rank_of<Mask> > 1)
auto select(X& source, const Mask& mask) {
    using B = or_default<backend_of<X, Mask>>;
    return reindexed<X, B>(detail::masked<B>(access::graph(source), mask));
}

}  // namespace detail
}  // namespace weft
