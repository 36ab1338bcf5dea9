#pragma once

#include <weft/array.hpp>
#include <weft/detail/order/line_sort.hpp>
#include <weft/detail/order/search.hpp>
#include <weft/ops/gather.hpp>

#include <optional>

// Sorting, selecting and searching. Equal elements keep their order, the two zeros are equal, and NaN comes
// last in either direction.

namespace weft {
namespace detail {

namespace shell {

struct rising_order {};
struct falling_order {};

}  // namespace shell

template <class T>
constexpr void require_order() {
    static_assert(!is_complex<T>, "Complex numbers have no order: take real(e) or abs(e) first.");
}

/// `kept` is the result's extent along the axis, unless that is the operand's.
template <sort_result What, int Axis, class Order, class E>
auto sorted_along(const E& operand, std::optional<int64_t> kept = {}) {
    require_order<value_of<E>>();
    constexpr std::size_t axis = inner_axis<Axis, rank_of<E>>();
    using operation = line_sort<What, axis, std::same_as<Order, shell::falling_order>>;
    const auto& graph = access::graph(operand);
    auto shape = graph.shape;
    int64_t& extent = shape[rank_of<E> - 1 - axis];
    const auto refuse = [&](const std::string& problem) {
        throw shape_error(text(operation::facts.name, ": axis ", Axis, " of shape ", shape_text(graph.shape),
                               " has ", problem));
    };
    if (What != sort_result::values && extent > longest_ranked_line) refuse("more than 2^32 elements");
    if (kept && (*kept < 0 || *kept > extent)) refuse(text(extent, " elements, so k cannot be ", *kept));
    extent = kept.value_or(extent);
    using T = std::conditional_t<What == sort_result::values, value_of<E>, int64_t>;
    return make_expression<backend_of<E>>(make_node<T>(operation{}, shape, graph));
}

/// A real type that holds this one's values, as NumPy has it: float would round wider integers.
template <class T>
using as_real = std::conditional_t<integer<T> && (sizeof(T) > 2), double, promoted<T, float>>;

template <class A, class B>
using compared_as =
    std::conditional_t<std::is_integral_v<promoted<A, B>>, promoted<A, B>, promoted<as_real<A>, as_real<B>>>;

}  // namespace detail

/// As the last argument of `sort` or `argsort`, it puts the largest first.
inline constexpr detail::shell::falling_order descending{};

/// `descending`, or its absence.
template <class Order>
concept order_option = detail::one_of<Order, detail::shell::rising_order, detail::shell::falling_order>;

/// Each line along an axis, in rising order.
template <int Axis = -1, dense_operand E, order_option Order = detail::shell::rising_order>
auto sort(const E& operand, Order /*order*/ = {}) {
    return detail::sorted_along<detail::sort_result::values, Axis, Order>(operand);
}

/// The positions along the axis from which `sort` takes its elements.
template <int Axis = -1, dense_operand E, order_option Order = detail::shell::rising_order>
auto argsort(const E& operand, Order /*order*/ = {}) {
    return detail::sorted_along<detail::sort_result::positions, Axis, Order>(operand);
}

template <array_element T, std::size_t Rank, backend_tag B = default_backend>
struct top_k_result {
    array<T, Rank, B> values;
    array<std::int64_t, Rank, B> indices;
};

/// The first `k` of a descending `sort` and `argsort`. They share their work, so they are evaluated at once.
template <int Axis = -1, dense_operand E, detail::integer K>
auto top_k(const E& operand, K k) {
    using result = top_k_result<detail::value_of<E>, detail::rank_of<E>, typename E::backend_type>;
    const auto positions_in = [&](const auto& source) {
        return detail::sorted_along<detail::sort_result::first_positions, Axis, detail::shell::falling_order>(
            source, detail::widen(k));
    };
    if constexpr (detail::node_of<detail::graph_of<E>, detail::node_kind::leaf>) {
        auto indices = weft::eval(positions_in(operand));
        return result{weft::take_along_axis<Axis>(operand, indices), std::move(indices)};
    } else {
        (void)positions_in(operand);  // refuses a wrong k before any work
        return weft::top_k<Axis>(weft::eval(operand), k);
    }
}

/// The end of a run of equal elements that `searchsorted` finds.
enum class side { left, right };

/// For each element of `sought`, the position in a rising vector before which it would keep that order.
template <dense_operand Sorted, elementwise_operand X>
auto searchsorted(const Sorted& sorted, const X& sought, side end = side::left) {
    static_assert(detail::rank_of<Sorted> == 1, "searchsorted() searches a vector: index it down to rank 1.");
    detail::require_order<detail::value_of<Sorted>>();
    detail::require_order<detail::element_of<X>>();
    using T = detail::compared_as<detail::value_of<Sorted>, detail::element_of<X>>;
    using B = detail::backend_of<Sorted, X>;
    const auto wanted = detail::convert_node<T>(detail::source_graph<detail::element_of<X>, B>(sought));
    return detail::make_expression<B>(detail::make_node<std::int64_t>(
        detail::sorted_search{{}, end == side::right}, wanted.shape,
        detail::convert_node<detail::element_of<Sorted>>(detail::access::graph(sorted)), wanted));
}

}  // namespace weft
