#pragma once

#include <weft/detail/graph/addressing.hpp>
#include <weft/detail/graph/node.hpp>

#include <array>
#include <cstddef>

namespace weft::detail {

enum class route_kind { follows, sliced, pinned, gathered, spread };

/// What drives one axis of a view's source.
struct route {
    route_kind kind = route_kind::pinned;
    std::size_t from = 0;  ///< an axis of the view, the number of an index operand, or the view's rank

    /// An axis that `follows` is whole and in order. A `sliced` one need not be.
    [[nodiscard]] constexpr bool is_strided() const {
        return kind == route_kind::follows || kind == route_kind::sliced;
    }
};

template <route_kind Kind, std::size_t From>
struct route_constant {
    static constexpr route value{Kind, From};
};

template <std::size_t ViewAxis>
using follows = route_constant<route_kind::follows, ViewAxis>;

template <std::size_t ViewAxis>
using sliced = route_constant<route_kind::sliced, ViewAxis>;

using pinned = route_constant<route_kind::pinned, 0>;

template <std::size_t Index>
using gathered = route_constant<route_kind::gathered, Index>;

/// One axis is laid over all those of the view, in row-major order.
template <std::size_t ViewRank>
using spread = route_constant<route_kind::spread, ViewRank>;

/// The source is read at `start + step * i`.
struct axis_slice {
    int64_t start = 0;
    int64_t step = 1;
};

/// Any view. It has a route and a slice for each axis of the source, outermost first. Its children are the
/// source and then the index operands, which are `bound` nodes laid out along the view's own axes.
template <class... Routes>
struct reindex {
    static constexpr node_kind kind = node_kind::reindex;
    static constexpr std::size_t source_rank = sizeof...(Routes);

    static constexpr std::size_t spread_rank =
        (std::size_t{0} + ... + (Routes::value.kind == route_kind::spread ? Routes::value.from : 0));

    std::array<axis_slice, source_rank> slices{};
    std::array<int64_t, spread_rank> spread_steps{};  ///< innermost first

    static constexpr route route_of(std::size_t axis) {
        return std::array<route, source_rank>{Routes::value...}[source_rank - 1 - axis];
    }

    [[nodiscard]] axis_slice slice_of(std::size_t axis) const { return slices[source_rank - 1 - axis]; }

    /// The axes of the view that drive these axes of the source directly.
    static constexpr axis_set axes_followed_by(axis_set source_axes) {
        axis_set result = 0;
        for (std::size_t axis = 0; axis != source_rank; ++axis) {
            if (!contains(source_axes, axis)) continue;
            if (route_of(axis).is_strided()) result |= 1U << route_of(axis).from;
            if (route_of(axis).kind == route_kind::spread) result |= all_axes(spread_rank);
        }
        return result;
    }

    static constexpr bool gathers(axis_set source_axes, std::size_t axis) {
        return contains(source_axes, axis) && route_of(axis).kind == route_kind::gathered;
    }

    static constexpr std::size_t gathers_among(axis_set source_axes) {
        std::size_t count = 0;
        for (std::size_t axis = 0; axis != source_rank; ++axis) count += gathers(source_axes, axis) ? 1U : 0U;
        return count;
    }
};

/// The addressing of `source` seen through `view`. Every offset and stride of every operand comes from here.
/// The view's gathers follow the source's own, innermost axis first.
template <axis_set ExtraAxes = 0, class View, axis_set Axes, std::size_t Gathers>
auto compose(const addressing<Axes, Gathers>& source, const View& view) {
    addressing<View::axes_followed_by(Axes) | ExtraAxes, Gathers + View::gathers_among(Axes)> result;
    result.offset = source.offset;
    std::size_t gather = 0;
    for (const int64_t stride : source.gather_strides) result.gather_strides[gather++] = stride;

    for (std::size_t axis = 0; axis != source.strides.size(); ++axis) {
        if (!contains(Axes, axis)) continue;
        const auto [kind, from] = View::route_of(axis);
        const auto [start, step] = view.slice_of(axis);
        result.offset += start * source.strides[axis];
        if (View::route_of(axis).is_strided()) result.strides[from] += step * source.strides[axis];
        if (kind == route_kind::gathered) result.gather_strides[gather++] = step * source.strides[axis];
        for (std::size_t i = 0; kind == route_kind::spread && i != View::spread_rank; ++i)
            result.strides[i] += view.spread_steps[i] * source.strides[axis];
    }
    return result;
}

}  // namespace weft::detail
