#pragma once

#include <weft/array.hpp>
#include <weft/detail/sparse/filter.hpp>
#include <weft/ops/compare.hpp>
#include <weft/ops/gather.hpp>
#include <weft/ops/generators.hpp>
#include <weft/ops/reductions.hpp>

#include <bit>
#include <limits>

namespace weft {
namespace detail {

/// On one process, scans along different axes share their code.
template <int Axis, class Combine, class Finish, class Terms>
auto scanned(Terms terms) {
    constexpr std::size_t axis = inner_axis<Axis, rank_of<Terms>>();
    auto totals = make_scan<Combine, Finish>(access::graph(std::move(terms)), axis);
    if constexpr (distributed_backend<backend_of<Terms>>) {
        return make_expression<backend_of<Terms>>(make_node<typename decltype(totals)::value_type>(
            scan_along<Combine, Finish, axis>{totals.op}, totals.shape, child<0>(totals)));
    } else {
        return make_expression<backend_of<Terms>>(std::move(totals));
    }
}

}  // namespace detail

/// Running sums along an axis. Integers are added in 64 bits.
template <int Axis = 0, dense_operand E>
auto cumsum(E&& operand) {
    return detail::scanned<Axis, detail::add_operation, detail::finish_of_sum<E>>(
        detail::summands(std::forward<E>(operand)));
}

/// Running products along an axis. Integers are multiplied in 64 bits.
template <int Axis = 0, dense_operand E>
auto cumprod(const E& operand) {
    using steps = detail::product_steps<E>;
    return detail::scanned<Axis, typename steps::combine, typename steps::finish>(
        detail::multiplicands(operand));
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

template <class B, class Index = int64_t>
leaf_node<Index, 1> positions_in(const vector<bool, B>& mask) {
    if (mask.size() == 0) return {};
    const auto places = marked_places<B, Index>(access::graph(mask), [](int64_t /*count*/) {});
    fault_log<B>::of_this_thread().throw_if_any(access::graph(mask).op.storage.get());
    return places;
}

template <class B, class Mask>
decltype(auto) stored_marks(const Mask& mask) {
    if constexpr (std::same_as<Mask, vector<bool, B>>) {
        return mask;
    } else {
        return vector<bool, B>(weft::cast<bool>(mask));
    }
}

template <class B, class Mask>
split_positions true_positions(const Mask& mask) {
    const auto words = [](const auto& places, int64_t offset, int64_t stride) {
        return make_node<std::uint32_t>(
            leaf<1>{places.op.storage, {offset, {places.shape[0] == 1 ? 0 : stride}}}, places.shape);
    };
    const auto& marks = stored_marks<B>(mask);
    if (marks.size() <= std::numeric_limits<int>::max()) {
        const auto places = words(positions_in<B, int>(marks), 0, 1);
        return {places, places, 0};
    }
    const auto places = positions_in<B>(marks);
    constexpr int64_t low = std::endian::native == std::endian::little ? 0 : 1;
    return {words(places, low, 2), words(places, 1 - low, 2), int64_t{1} << 32};
}

}  // namespace detail

/// The positions of the elements that are not 0, in rising order. The result's size depends on them, so this
/// evaluates `mask` at once and waits for the back end.
template <dense_operand E>
vector<std::int64_t, typename E::backend_type> nonzero(const E& mask) {
    static_assert(detail::rank_of<E> == 1, "nonzero() takes a vector: reshape(e, -1) makes one.");
    using B = typename E::backend_type;
    if constexpr (distributed_backend<B>) {
        return detail::access::make<vector<std::int64_t, B>>(detail::distribution<B>::true_positions(mask));
    } else {
        return detail::access::make<vector<std::int64_t, B>>(
            detail::positions_in<B>(detail::stored_marks<B>(mask)));
    }
}

}  // namespace weft
