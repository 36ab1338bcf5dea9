#pragma once

#include <weft/detail/frontend/operand.hpp>
#include <weft/detail/frontend/selectors.hpp>
#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/reindex.hpp>

#include <array>
#include <cstddef>
#include <utility>

namespace weft {

/// An argument of `e(...)`.
template <class S>
concept selector = detail::integer<S> || dense_operand<S> ||
                   detail::one_of<S, slice, detail::all_selector, detail::newaxis_selector>;

namespace detail {

template <class S>
inline constexpr bool takes_axis = !std::same_as<S, newaxis_selector>;

template <class S>
inline constexpr bool gives_axis = !integer<S>;

/// What a list of selectors does to the axes, from their types alone.
template <class... Selectors>
struct selection {
    static constexpr std::size_t source_rank = (std::size_t{0} + ... + (takes_axis<Selectors> ? 1 : 0));
    static constexpr std::size_t rank = (std::size_t{0} + ... + (gives_axis<Selectors> ? 1 : 0));

    /// The axis of the view that selector I gives.
    template <std::size_t I>
    static constexpr std::size_t view_axis = [] {
        std::size_t position = 0;
        std::size_t later = 0;
        ((later += position++ > I && gives_axis<Selectors> ? 1 : 0), ...);
        return later;
    }();

    static constexpr std::array<route, source_rank> routes = [] {
        std::array<route, source_rank> result{};
        [[maybe_unused]] std::size_t source = 0;
        [[maybe_unused]] std::size_t axis = rank;
        [[maybe_unused]] std::size_t indices = 0;
        [[maybe_unused]] const auto add = [&](bool takes, bool gives, bool gathers) {
            if (gives) --axis;
            if (!takes) return;
            result[source++] = gathers ? route{route_kind::gathered, indices++}
                               : gives ? route{route_kind::follows, axis}
                                       : route{};
        };
        (add(takes_axis<Selectors>, gives_axis<Selectors>, dense_operand<Selectors>), ...);
        return result;
    }();

    template <std::size_t... Axis>
    static auto op_for(std::index_sequence<Axis...>)
        -> reindex<route_constant<routes[Axis].kind, routes[Axis].from>...>;

    using op = decltype(op_for(std::make_index_sequence<source_rank>{}));
};

/// Applies selectors to a shape, one at a time.
class axis_cursor {
public:
    axis_cursor(any_shape source, std::span<axis_slice> slices, std::span<int64_t> result)
        : source_(source), slices_(slices), result_(result) {}

    /// Each `select` returns the extent of the axis that it took.
    template <integer I>
    int64_t select(I given) {
        const int64_t extent = source_[taken_];
        const int64_t index = widen(given);
        if (index < -extent || index >= extent) {
            throw index_error(
                text("index ", +given, " is outside axis ", taken_, " of shape ", shape_text(source_)));
        }
        return take({index < 0 ? index + extent : index, 0});
    }

    int64_t select(all_selector /*all*/) { return select(slice(none, none)); }

    int64_t select(const slice& range) {
        const auto [start, step, count] = slice_resolver::resolve(range, source_[taken_]);
        result_[given_++] = count;
        return take({start, step});
    }

    int64_t select(newaxis_selector /*newaxis*/) { return result_[given_++] = 1; }

    template <dense_operand Ids>
    int64_t select(const Ids& ids) {
        const int64_t count = access::graph(ids).shape[0];
        if (source_[taken_] == 0 && count > 0) {
            throw index_error(text("gather: axis ", taken_, " of shape ", shape_text(source_),
                                   " is empty, so no index is valid"));
        }
        result_[given_++] = count;
        return take({0, 1});
    }

private:
    int64_t take(axis_slice part) {
        slices_[taken_] = part;
        return source_[taken_++];
    }

    any_shape source_;
    std::span<axis_slice> slices_;
    std::span<int64_t> result_;
    std::size_t taken_ = 0;
    std::size_t given_ = 0;
};

/// A selector's index operand, laid along its axis of the view and checked: a tuple of one or none.
template <std::size_t ViewAxis, class Selector, std::size_t Rank>
auto index_operand(const Selector& ids, int64_t extent, const shape_of_rank<Rank>& shape) {
    if constexpr (dense_operand<Selector>) {
        auto laid_out =
            make_node<value_of<Selector>>(reindex<follows<ViewAxis>>{}, shape, access::graph(ids));
        return hana::make_basic_tuple(make_node<int64_t>(bound{extent}, shape, std::move(laid_out)));
    } else {
        return hana::basic_tuple<>{};
    }
}

template <class Selector>
constexpr void require_index_array() {
    if constexpr (dense_operand<Selector>) {
        static_assert(
            rank_of<Selector> == 1 && integer<value_of<Selector>>,
            "An index array is a rank-1 expression of integers: select one line of it, or cast it.");
    }
}

/// The `reindex` node for `source(selectors...)`. Axes without a selector are taken whole.
template <class Source, class... Selectors>
auto subscript(const Source& source, const Selectors&... selectors) {
    using chosen = selection<Selectors...>;
    static_assert(chosen::source_rank <= Source::rank,
                  "There are more indices than axes: give at most one for each axis.");
    (require_index_array<Selectors>(), ...);

    if constexpr (chosen::source_rank < Source::rank) {
        return detail::subscript(source, selectors..., weft::all);
    } else {
        typename chosen::op op;
        shape_of_rank<chosen::rank> shape{};
        [[maybe_unused]] axis_cursor cursor(source.shape, op.slices, shape);
        [[maybe_unused]] const std::array<int64_t, sizeof...(Selectors)> extents{cursor.select(selectors)...};
        auto indices = [&]<std::size_t... I>(std::index_sequence<I...>) {
            return detail::join(
                index_operand<chosen::template view_axis<I>>(selectors, extents[I], shape)...);
        }(std::index_sequence_for<Selectors...>{});
        return hana::unpack(std::move(indices), [&](auto... index) {
            return make_node<typename Source::value_type>(op, shape, source, std::move(index)...);
        });
    }
}

/// A view of an array without gathers is itself a strided array.
template <class Op, class T, std::size_t Rank, std::size_t SourceRank>
leaf_node<T, Rank> as_leaf(const node<Op, T, Rank, leaf_node<T, SourceRank>>& view) {
    const auto& source = child<0>(view).op;
    return make_node<T>(leaf<Rank>{source.storage, compose<all_axes(Rank)>(source.address, view.op)},
                        view.shape);
}

}  // namespace detail
}  // namespace weft
