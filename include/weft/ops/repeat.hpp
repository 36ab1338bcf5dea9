#pragma once

#include <weft/host.hpp>
#include <weft/ops/compound.hpp>
#include <weft/ops/rearrange.hpp>
#include <weft/ops/scans.hpp>

#include <tuple>

// Each element in several places. The results are read-only.

namespace weft {
namespace detail {

/// Its second operand only gives the shape.
struct broadcast_operation {
    static constexpr std::string_view name = "broadcast";
    static constexpr int cost = 0;
    static constexpr bool takes_vectors = true;
    static constexpr bool takes_integer_vectors = true;
    WEFT_FORM(anything, return a;)
};

/// The extent of an axis that is taken `times` over.
int64_t repeated_extent(std::string_view operation, any_shape shape, std::size_t axis, int64_t times);

/// A vector with so many new axes after its own.
template <std::size_t Count, class E>
auto as_column(const E& line) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return line(weft::all, (void(I), weft::newaxis)...);
    }(std::make_index_sequence<Count>{});
}

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE int64_t repeated_extent(std::string_view operation, any_shape shape, std::size_t axis,
                                         int64_t times) {
    int64_t length = 0;
    if (times < 0 || __builtin_mul_overflow(extent_of(shape, axis), times, &length))
        throw shape_error(
            text(operation, ": shape ", shape_text(shape), " cannot be taken ", times, " times"));
    return length;
}

#endif

}  // namespace detail

template <dense_operand E, class... Extents>
    requires detail::shape_arguments<Extents...>
auto broadcast_to(E&& operand, const Extents&... extents) {
    const auto like = detail::filled("broadcast_to", detail::value_of<E>{}, extents...);
    static_assert(detail::rank_of<E> <= decltype(like)::rank,
                  "broadcast_to() cannot drop axes: index or reduce the operand first.");
    if (!detail::broadcasts_to(operand.shape(), like.shape()))
        throw shape_error(detail::text("broadcast_to: shape ", detail::shape_text(operand.shape()),
                                       " does not broadcast to ", detail::shape_text(like.shape())));
    return detail::elementwise<detail::broadcast_operation>(std::forward<E>(operand), like);
}

/// The whole operand, so many times along each of the last axes. More counts than axes add axes in front.
template <dense_operand E, detail::integer... Times>
auto tile(const E& operand, Times... times) {
    constexpr std::size_t count = sizeof...(Times);
    if constexpr (count > detail::rank_of<E>) {
        return weft::tile(operand(weft::newaxis), times...);
    } else {
        const auto& graph = detail::access::graph(operand);
        const auto round_axis = [&](std::size_t axis, std::int64_t own) {
            return detail::make_gather<detail::wrap_index>(detail::make_position(
                detail::shape_of_rank<1>{detail::repeated_extent("tile", graph.shape, axis, own)}));
        };
        return [&]<std::size_t... Kept, std::size_t... I>(std::index_sequence<Kept...>,
                                                          std::index_sequence<I...>) {
            return detail::make_expression<detail::backend_of<E>>(detail::subscript(
                graph, (void(Kept), weft::all)..., round_axis(count - 1 - I, detail::widen(times))...));
        }(std::make_index_sequence<detail::rank_of<E> - count>{}, std::make_index_sequence<count>{});
    }
}

/// Each element along an axis, `times` in a row.
template <int Axis = 0, dense_operand E, detail::integer Times>
auto repeat(const E& operand, Times times) {
    constexpr std::size_t axis = detail::inner_axis<Axis, detail::rank_of<E>>();
    const std::int64_t each = detail::widen(times);
    const auto ids = weft::iota(detail::repeated_extent("repeat", operand.shape(), axis, each)) / each;
    return weft::take<Axis>(detail::unchanged(operand), ids, bounds::unchecked);
}

/// The same with a count for each, or one for all. The size depends on those, so this waits for the back end.
template <int Axis = 0, dense_operand E, dense_operand Counts>
auto repeat(const E& operand, const Counts& counts) {
    static_assert(detail::rank_of<Counts> == 1 && detail::integer<detail::value_of<Counts>>,
                  "repeat() takes an integer, or a vector of them: cast the counts.");
    using line = vector<std::int64_t, detail::or_default<detail::backend_of<E, Counts>>>;
    const std::int64_t extent =
        detail::extent_of(operand.shape(), detail::inner_axis<Axis, detail::rank_of<E>>());
    if (counts.size() != extent && counts.size() != 1)
        throw shape_error(detail::text("repeat: ", counts.size(), " counts do not fit axis ", Axis,
                                       " of shape ", detail::shape_text(operand.shape())));
    line each(extent);
    each(weft::all) = counts;
    const line ends = weft::cumsum(each);
    // A sum that overflows turns negative.
    if (const line bad = weft::nonzero(weft::minimum(each, ends) < 0); bad.size() > 0) {
        const std::int64_t count = each.at(bad.at(0));
        throw shape_error(
            detail::text("repeat: count ", bad.at(0), " is ", count,
                         count < 0 ? ", which is negative" : ", which makes the result too long"));
    }

    // A position's source is the number of runs that have ended by then.
    const std::int64_t total = extent == 0 ? 0 : ends.at(-1);
    line marks(total + 1);
    marks(ends) += 1;
    const line ids = weft::cumsum(marks);
    return weft::take<Axis>(detail::unchanged(operand), ids(slice(0, total)), bounds::unchecked);
}

/// `a(i) * b(j)` at row `i` and column `j`.
template <dense_operand X, dense_operand Y>
auto outer(const X& a, const Y& b) {
    static_assert(detail::rank_of<X> == 1 && detail::rank_of<Y> == 1,
                  "outer() takes vectors: reshape(e, -1) makes one.");
    return a(weft::all, weft::newaxis) * b;
}

/// A tuple of each vector's values over the grid of them all. As in NumPy, the first runs along axis 1 and
/// the second along axis 0.
template <dense_operand... Lines>
auto meshgrid(const Lines&... lines) {
    static_assert(((detail::rank_of<Lines> == 1) && ...),
                  "meshgrid() takes vectors: reshape(e, -1) makes one.");
    constexpr std::size_t rank = sizeof...(Lines);
    extents<rank> shape{{lines.size()...}};
    if constexpr (rank > 1) std::swap(shape[0], shape[1]);
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return std::make_tuple(weft::broadcast_to(
            detail::as_column<rank - 1 - (rank > 1 && I < 2 ? 1 - I : I)>(lines), shape)...);
    }(std::make_index_sequence<rank>{});
}

}  // namespace weft
