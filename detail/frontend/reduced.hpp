#pragma once

#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/graph/reduce.hpp>
#include <weft/detail/graph/reindex.hpp>

#include <bit>
#include <cstddef>
#include <limits>
#include <string_view>
#include <utility>

namespace weft {

namespace detail {
namespace shell {

struct keep_axes {};
struct drop_axes {};

}  // namespace shell

using shell::drop_axes;
using shell::keep_axes;

}  // namespace detail

/// As the last argument of a reduction, it keeps the reduced axes with extent 1, so that the result
/// broadcasts against the operand.
inline constexpr detail::keep_axes keepdims{};

/// `keepdims`, or its absence.
template <class Keep>
concept keepdims_option = detail::one_of<Keep, detail::keep_axes, detail::drop_axes>;

namespace detail {

/// The axes of a reduction, as users count them. None stands for all.
template <class Keep, int... Axes>
struct over {
    static constexpr bool keeps = std::same_as<Keep, keep_axes>;

    template <std::size_t Rank>
    static consteval axis_set among() {
        constexpr axis_set named = (0U | ... | (1U << inner_axis<Axes, Rank>()));
        static_assert(std::popcount(named) == sizeof...(Axes), "A reduction names each axis once.");
        return sizeof...(Axes) == 0 ? all_axes(Rank) : named;
    }
};

inline int64_t count_along(any_shape shape, axis_set axes) {
    std::uint64_t count = 1;  // it wraps only where the shape is refused, or there is no total
    for (std::size_t axis = 0; axis != shape.size(); ++axis)
        count *= contains(axes, axis) ? static_cast<std::uint64_t>(extent_of(shape, axis)) : 1;
    return static_cast<int64_t>(count);
}

/// Several axes are taken one by one from the innermost, and only the last total is finished.
template <axis_set Axes, class Combine, class Finish, class Terms>
auto reduce_axes(Terms terms, [[maybe_unused]] int64_t count) {
    constexpr auto first = static_cast<std::size_t>(std::countr_zero(Axes));
    if constexpr (Axes == all_axes(Terms::rank)) {
        return detail::make_reduce<Combine, Finish>(std::move(terms));
    } else if constexpr (std::has_single_bit(Axes)) {
        auto totals = detail::make_axis_reduce<first, Combine, Finish>(std::move(terms));
        totals.op.count = count;
        return totals;
    } else {
        return detail::reduce_axes<((Axes & (Axes - 1)) >> 1), Combine, Finish>(
            detail::make_axis_reduce<first, Combine>(std::move(terms)), count);
    }
}

/// The `nth` axis, from the innermost, that is not among these.
constexpr std::size_t kept_axis(axis_set reduced, std::size_t nth) {
    axis_set kept = ~reduced;
    for (; nth != 0; --nth) kept &= kept - 1;
    return static_cast<std::size_t>(std::countr_zero(kept));
}

template <axis_set Axes, class Totals, std::size_t Rank, std::size_t... I>
auto with_unit_axes(Totals totals, shape_of_rank<Rank> shape, std::index_sequence<I...> /*axes_of_totals*/) {
    for (std::size_t axis = 0; axis != Rank; ++axis) {
        if (contains(Axes, axis)) shape[Rank - 1 - axis] = 1;
    }
    return make_node<typename Totals::value_type>(
        reindex<follows<kept_axis(Axes, Totals::rank - 1 - I)>...>{}, shape, std::move(totals));
}

/// A `Finish` that has a `count_of` gets that of the count and `given`.
template <class Over, class Combine, class Finish = keep_total, class Terms>
auto reduced(Terms&& terms, [[maybe_unused]] int64_t given = 0) {
    using T = as_computed<value_of<Terms>>;
    static_assert(elementwise_operation<Combine, T> || !is_complex<T>,
                  "Complex numbers have no order: take real(e) or abs(e) first.");
    static_assert(elementwise_operation<Combine, T> || is_complex<T>,
                  "This reduction does not take elements of this type: cast them first.");
    constexpr axis_set axes = Over::template among<rank_of<Terms>>();
    auto graph = detail::convert_node<T>(access::graph(std::forward<Terms>(terms)));
    const auto shape = graph.shape;
    auto totals = detail::reduce_axes<axes, Combine, Finish>(std::move(graph), count_along(shape, axes));
    if constexpr (requires { Finish::count_of; }) totals.op.count = Finish::count_of(totals.op.count, given);
    if constexpr (Over::keeps) {
        return make_expression<backend_of<Terms>>(detail::with_unit_axes<axes>(
            std::move(totals), shape, std::make_index_sequence<decltype(totals)::rank>{}));
    } else {
        return make_expression<backend_of<Terms>>(std::move(totals));
    }
}

/// For the reductions that have no value for nothing.
template <int... Axes, class E>
void require_elements(std::string_view operation, const E& operand) {
    constexpr axis_set axes = over<drop_axes, Axes...>::template among<graph_of<E>::rank>();
    for (std::size_t axis = 0; axis != graph_of<E>::rank; ++axis) {
        if (contains(axes, axis) && extent_of(operand.shape(), axis) == 0)
            throw shape_error(
                text(operation, ": shape ", shape_text(operand.shape()), " has no elements to choose from"));
    }
}

}  // namespace detail

}  // namespace weft
