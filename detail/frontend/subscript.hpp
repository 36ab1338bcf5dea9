#pragma once

#include <weft/detail/frontend/selectors.hpp>
#include <weft/detail/graph/bound.hpp>
#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/reindex.hpp>

#include <array>
#include <cstddef>
#include <utility>

// From a list of selectors to a `reindex` node.

namespace weft::detail {

/// The selector for an index array of any rank.
template <class Rule, class Ids>
struct gather_by {
    using rule = Rule;
    Ids ids;
};

template <class Rule, class Ids>
gather_by<Rule, Ids> make_gather(Ids ids) {
    return {std::move(ids)};
}

/// What a selector does to the axes.
struct selector_effect {
    bool takes_axis = true;
    std::size_t gives_axes = 1;
    bool gathers = false;
    bool is_whole = false;
};

template <class S>
inline constexpr selector_effect effect_of{!std::same_as<S, newaxis_selector>, integer<S> ? 0U : 1U, false,
                                           std::same_as<S, all_selector>};

template <class Rule, class Ids>
inline constexpr selector_effect effect_of<gather_by<Rule, Ids>>{true, Ids::rank, true};

template <class... Selectors>
struct selected_axes {
    static constexpr std::array<selector_effect, sizeof...(Selectors)> effects{effect_of<Selectors>...};
    static constexpr std::size_t source_rank =
        (std::size_t{0} + ... + (effect_of<Selectors>.takes_axis ? 1 : 0));
    static constexpr std::size_t rank = (std::size_t{0} + ... + effect_of<Selectors>.gives_axes);

    /// The innermost axis of the view that a selector gives.
    static constexpr std::size_t view_axis(std::size_t selector) {
        std::size_t later = 0;
        for (std::size_t i = selector + 1; i < effects.size(); ++i) later += effects[i].gives_axes;
        return later;
    }

    /// The axis of the source that a selector takes, as users count them.
    static constexpr std::size_t source_axis(std::size_t selector) {
        std::size_t earlier = 0;
        for (std::size_t i = 0; i != selector; ++i) earlier += effects[i].takes_axis ? 1U : 0U;
        return earlier;
    }

    static constexpr route route_of(std::size_t axis) {
        std::size_t indices = 0;
        for (std::size_t i = 0;; ++i) {
            if (effects[i].takes_axis && source_axis(i) == axis) {
                if (effects[i].gathers) return {route_kind::gathered, indices};
                if (effects[i].gives_axes == 0) return {};
                return {effects[i].is_whole ? route_kind::follows : route_kind::sliced, view_axis(i)};
            }
            indices += effects[i].gathers ? 1U : 0U;
        }
    }
};

template <class Chosen, std::size_t... Axis>
reindex<route_constant<Chosen::route_of(Axis).kind, Chosen::route_of(Axis).from>...> reindex_for(
    std::index_sequence<Axis...> /*source_axes*/) {
    return {};
}

template <integer I>
[[noreturn, gnu::noinline]] void refuse_index(I given, any_shape shape, std::size_t axis) {
    throw index_error(text("index ", +given, " is outside axis ", axis, " of shape ", shape_text(shape)));
}

/// Where an index lies along an axis, as users count those. A negative one counts from the end.
template <integer I>
int64_t checked_position(I given, any_shape shape, std::size_t axis) {
    const int64_t index = widen(given);
    if (index < -shape[axis] || index >= shape[axis]) refuse_index(given, shape, axis);
    return index < 0 ? index + shape[axis] : index;
}

/// Applies selectors to a shape, one at a time.
class axis_cursor {
public:
    axis_cursor(any_shape source, std::span<axis_slice> slices, std::span<int64_t> result)
        : source_(source), slices_(slices), result_(result) {}

    template <integer I>
    void select(I given) {
        slices_[taken_] = {checked_position(given, source_, taken_), 0};
        ++taken_;
    }

    void select(all_selector /*all*/) { select(slice(none, none)); }

    void select(const slice& range) {
        const auto [start, step, count] = slice_resolver::resolve(range, source_[taken_]);
        result_[given_++] = count;
        slices_[taken_++] = {start, step};
    }

    void select(newaxis_selector /*newaxis*/) { result_[given_++] = 1; }

    template <class Rule, class Ids>
    void select(const gather_by<Rule, Ids>& gather) {
        if (source_[taken_] == 0 && element_count(gather.ids.shape) > 0) {
            throw index_error(
                text("axis ", taken_, " of shape ", shape_text(source_), " is empty, so no index is valid"));
        }
        for (const int64_t extent : gather.ids.shape) result_[given_++] = extent;
        slices_[taken_++] = {0, 1};
    }

private:
    any_shape source_;
    std::span<axis_slice> slices_;
    std::span<int64_t> result_;
    std::size_t taken_ = 0;
    std::size_t given_ = 0;
};

/// A graph laid along the axes of a larger shape, from its axis `First` outwards.
template <std::size_t First, class Graph, std::size_t Rank>
auto laid_out(Graph graph, const shape_of_rank<Rank>& shape) {
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
        return make_node<typename Graph::value_type>(reindex<follows<First + Graph::rank - 1 - Axis>...>{},
                                                     shape, std::move(graph));
    }(std::make_index_sequence<Graph::rank>{});
}

/// A selector's index operand: a tuple of one or none.
template <class Chosen, std::size_t I, class Selector, std::size_t Rank>
auto index_operand([[maybe_unused]] const Selector& selector, [[maybe_unused]] any_shape source,
                   [[maybe_unused]] const shape_of_rank<Rank>& shape) {
    if constexpr (effect_of<Selector>.gathers) {
        const bound<typename Selector::rule> op{source[Chosen::source_axis(I)]};
        return hana::make_basic_tuple(
            make_node<int64_t>(op, shape, laid_out<Chosen::view_axis(I)>(selector.ids, shape)));
    } else {
        return hana::basic_tuple<>{};
    }
}

/// The node for `source(selectors...)`. Axes without a selector are taken whole.
template <class Source, class... Selectors>
auto subscript(const Source& source, const Selectors&... selectors) {
    using chosen = selected_axes<Selectors...>;
    static_assert(chosen::source_rank <= Source::rank,
                  "There are more indices than axes: give at most one for each axis.");

    if constexpr (chosen::source_rank < Source::rank) {
        return detail::subscript(source, selectors..., weft::all);
    } else {
        auto op = reindex_for<chosen>(std::make_index_sequence<chosen::source_rank>{});
        shape_of_rank<chosen::rank> shape{};
        [[maybe_unused]] axis_cursor cursor(source.shape, op.slices, shape);
        (cursor.select(selectors), ...);
        auto indices = [&]<std::size_t... I>(std::index_sequence<I...>) {
            return detail::join(index_operand<chosen, I>(selectors, source.shape, shape)...);
        }(std::index_sequence_for<Selectors...>{});
        return hana::unpack(std::move(indices), [&](auto... index) {
            return make_node<typename Source::value_type>(op, shape, source, std::move(index)...);
        });
    }
}

/// Applies one selector to the axis that is `Inner` from the innermost.
template <std::size_t Inner, class Source, class Selector>
auto subscript_along(const Source& source, const Selector& selector) {
    return [&]<std::size_t... Outer>(std::index_sequence<Outer...>) {
        return detail::subscript(source, (void(Outer), weft::all)..., selector);
    }(std::make_index_sequence<Source::rank - 1 - Inner>{});
}

/// A view of an array without gathers is itself a strided array.
template <class Op, class T, std::size_t Rank, std::size_t SourceRank>
leaf_node<T, Rank> as_leaf(const node<Op, T, Rank, leaf_node<T, SourceRank>>& view) {
    const auto& source = child<0>(view).op;
    return make_node<T>(leaf<Rank>{source.storage, compose<all_axes(Rank)>(source.address, view.op)},
                        view.shape);
}

}  // namespace weft::detail
