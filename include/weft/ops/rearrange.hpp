#pragma once

#include <weft/ops/arithmetic.hpp>
#include <weft/ops/gather.hpp>
#include <weft/ops/parts.hpp>

#include <algorithm>
#include <array>

// The same elements in other places. Of an array or a view, each of these is as writable as that is.

namespace weft {
namespace detail {

/// Axis i of the result is axis `Inner[i]` of the source, counted from the innermost.
template <std::size_t... Inner, class Source>
auto permuted(const Source& source) {
    constexpr std::size_t rank = Source::rank;
    static_assert(sizeof...(Inner) == rank && (0U | ... | (1U << Inner)) == all_axes(rank),
                  "permute() names each axis once.");
    constexpr auto view_axis = [](std::size_t inner) {
        const std::array<std::size_t, rank> order{Inner...};
        return static_cast<std::size_t>(order.end() - std::find(order.begin(), order.end(), inner) - 1);
    };
    const shape_of_rank<rank> shape{extent_of(source.shape, Inner)...};
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
        return make_node<typename Source::value_type>(reindex<follows<view_axis(rank - 1 - Axis)>...>{},
                                                      shape, source);
    }(std::make_index_sequence<rank>{});
}

/// One extent may be -1, for what is left.
inline void complete_shape(std::span<int64_t> shape, any_shape source) {
    const std::string asked = shape_text(shape);
    const int64_t count = element_count(source);
    if (const auto open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
        *open = 1;
        const int64_t others = element_count(shape);
        *open = others > 0 ? count / others : -1;
    }
    if (std::any_of(shape.begin(), shape.end(), [](int64_t extent) { return extent < 0; }) ||
        element_count(shape) != count)
        throw shape_error(text("reshape: the ", count, " elements of shape ", shape_text(source),
                               " do not fill shape ", asked));
}

struct diagonal_span {
    int64_t top;
    int64_t left;
    int64_t count;
};

inline diagonal_span diagonal_of(const shape_of_rank<2>& shape, int64_t offset) {
    const int64_t top = -std::clamp<int64_t>(offset, -shape[0], 0);
    const int64_t left = std::clamp<int64_t>(offset, 0, shape[1]);
    const int64_t count = std::min(shape[0] - top, shape[1] - left);
    return count > 0 ? diagonal_span{top, left, count} : diagonal_span{};
}

/// A line, read in another shape. That is only a matter of strides.
template <class Line, std::size_t Rank>
auto spread_out(const Line& line, const shape_of_rank<Rank>& shape) {
    return make_node<typename Line::value_type>(reindex<spread<Rank>>{{}, row_major(shape).strides}, shape,
                                                line);
}

/// Any graph, read in another shape: each of its indices is a digit of the position.
template <class Source, std::size_t Rank>
auto gathered_in_order(const Source& source, const shape_of_rank<Rank>& shape) {
    const auto digit = [&](std::size_t axis) {
        const int64_t weight = element_count(any_shape(source.shape).subspan(axis + 1));
        return make_node<int64_t>(bound<wrap_index>{source.shape[axis]}, shape,
                                  make_map<divide_operation>(make_position(shape), make_constant(weight)));
    };
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
        return make_node<typename Source::value_type>(reindex<gathered<Axis>...>{}, shape, source,
                                                      digit(Axis)...);
    }(std::make_index_sequence<Source::rank>{});
}

}  // namespace detail

/// Axis i of the result is axis `Axes[i]` of the operand.
template <int... Axes, dense_operand E>
auto permute(E&& source) {
    return detail::reindexed<E>(
        detail::permuted<detail::inner_axis<Axes, detail::rank_of<E>>()...>(detail::access::graph(source)));
}

/// Reverses the order of the axes.
template <dense_operand E>
auto transpose(E&& source) {
    return [&]<std::size_t... Inner>(std::index_sequence<Inner...>) {
        return detail::reindexed<E>(detail::permuted<Inner...>(detail::access::graph(source)));
    }(std::make_index_sequence<detail::rank_of<E>>{});
}

template <dense_operand E>
auto adjoint(E&& source) {
    return weft::conj(weft::transpose(std::forward<E>(source)));
}

template <int Axis, dense_operand E>
auto flip(E&& source) {
    return detail::reindexed<E>(detail::subscript_along<detail::inner_axis<Axis, detail::rank_of<E>>()>(
        detail::access::graph(source), slice(none, none, -1)));
}

/// Moves each element `shift` places up an axis. Those that pass its end come round to the start.
template <int Axis, dense_operand E, detail::integer Shift>
auto roll(E&& source, Shift shift) {
    constexpr std::size_t axis = detail::inner_axis<Axis, detail::rank_of<E>>();
    const std::int64_t extent = detail::extent_of(source.shape(), axis);
    auto ids = detail::make_position(detail::shape_of_rank<1>{extent});
    ids.op.address.offset = extent == 0 ? 0 : -detail::wrap_index::apply(shift, extent);
    return detail::reindexed<E>(detail::subscript_along<axis>(detail::access::graph(source),
                                                              detail::make_gather<detail::wrap_index>(ids)));
}

/// The main diagonal of a matrix, or the one `offset` places above it.
template <dense_operand E>
auto diagonal(E&& source, std::int64_t offset = 0) {
    static_assert(detail::rank_of<E> == 2, "diagonal() takes a matrix: index the operand down to rank 2.");
    const auto& graph = detail::access::graph(source);
    const auto [top, left, count] = detail::diagonal_of(graph.shape, offset);
    const std::int64_t step = count > 1 ? 1 : 0;
    detail::reindex<detail::sliced<0>, detail::sliced<0>> op;
    op.slices = {detail::axis_slice{top, step}, detail::axis_slice{left, step}};
    return detail::reindexed<E>(
        detail::make_node<detail::value_of<E>>(op, detail::shape_of_rank<1>{count}, graph));
}

/// Drops an axis of extent 1.
template <int Axis, dense_operand E>
auto squeeze(E&& source) {
    constexpr std::size_t axis = detail::inner_axis<Axis, detail::rank_of<E>>();
    if (detail::extent_of(source.shape(), axis) != 1)
        throw shape_error(detail::text("squeeze: axis ", Axis, " of shape ",
                                       detail::shape_text(source.shape()), " does not have extent 1"));
    return detail::reindexed<E>(detail::subscript_along<axis>(detail::access::graph(source), 0));
}

/// The same elements in row-major order. An array, and any view of rank 1, gives a view.
template <dense_operand E, class... Extents>
    requires detail::shape_arguments<Extents...>
auto reshape(E&& source, const Extents&... extents) {
    const auto& graph = detail::access::graph(source);
    auto shape = detail::shape_from(extents...);
    detail::complete_shape(shape, graph.shape);
    if constexpr (detail::is_array<std::remove_cvref_t<E>> && !detail::divided_array<detail::graph_of<E>>) {
        const detail::shape_of_rank<1> line{source.size()};
        return detail::reindexed<E>(
            detail::spread_out(detail::make_leaf<detail::value_of<E>>(graph.op.storage, line), shape));
    } else if constexpr (detail::rank_of<E> == 0) {
        return detail::reindexed<E>(
            detail::make_node<detail::value_of<E>>(detail::reindex<>{}, shape, graph));
    } else if constexpr (detail::rank_of<E> == 1) {
        return detail::reindexed<E>(detail::spread_out(graph, shape));
    } else {
        return detail::reindexed<E>(detail::gathered_in_order(graph, shape));
    }
}

}  // namespace weft
