#pragma once

#include <weft/array.hpp>
#include <weft/detail/sparse/filter.hpp>
#include <weft/ops/compare.hpp>
#include <weft/ops/gather.hpp>
#include <weft/ops/generators.hpp>
#include <weft/ops/reductions.hpp>

namespace weft {

/// Running sums along an axis. Integers are added in 64 bits.
template <int Axis = 0, dense_operand E>
auto cumsum(E&& operand) {
    return detail::make_expression<detail::backend_of<E>>(
        detail::make_scan<detail::add_operation, detail::finish_of_sum<E>>(
            detail::access::graph(detail::summands(std::forward<E>(operand))),
            detail::inner_axis<Axis, detail::rank_of<E>>()));
}

/// Running products along an axis. Integers are multiplied in 64 bits.
template <int Axis = 0, dense_operand E>
auto cumprod(const E& operand) {
    using steps = detail::product_steps<E>;
    return detail::make_expression<detail::backend_of<E>>(
        detail::make_scan<typename steps::combine, typename steps::finish>(
            detail::access::graph(detail::multiplicands(operand)),
            detail::inner_axis<Axis, detail::rank_of<E>>()));
}

/// Each element less the one before it along an axis. For bools, whether they differ.
template <int Axis = -1, dense_operand E>
auto diff(const E& operand) {
    const auto part = [&](const slice& range) {
        return detail::reindexed<const E&>(
            detail::subscript_along<detail::inner_axis<Axis, detail::rank_of<E>>()>(
                detail::access::graph(operand), range));
    };
    if constexpr (std::same_as<detail::value_of<E>, bool>) {
        return part(slice(1, none)) != part(slice(0, -1));
    } else {
        return part(slice(1, none)) - part(slice(0, -1));
    }
}

namespace detail {

template <class B>
leaf_node<int64_t, 1> positions_in(const vector<bool, B>& mask) {
    if (mask.size() == 0) return {};
    const auto places = marked_places<B, int64_t>(access::graph(mask), [](int64_t /*count*/) {});
    fault_log<B>::of_this_thread().throw_if_any(access::graph(mask).op.storage.get());
    return places;
}

template <class B, class Mask>
leaf_node<int64_t, 1> true_positions(const Mask& mask) {
    if constexpr (std::same_as<Mask, vector<bool, B>>) {
        return positions_in<B>(mask);
    } else {
        return positions_in<B>(weft::cast<bool>(mask));
    }
}

}  // namespace detail

/// The positions of the elements that are not 0, in rising order. The result's size depends on them, so this
/// evaluates `mask` at once and waits for the back end.
template <dense_operand E>
vector<std::int64_t, typename E::backend_type> nonzero(const E& mask) {
    static_assert(detail::rank_of<E> == 1, "nonzero() takes a vector: reshape(e, -1) makes one.");
    using B = typename E::backend_type;
    return detail::access::make<vector<std::int64_t, B>>(detail::true_positions<B>(mask));
}

}  // namespace weft
