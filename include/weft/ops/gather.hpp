#pragma once

#include <weft/detail/frontend/select.hpp>
#include <weft/ops/compare.hpp>
#include <weft/ops/logic.hpp>
#include <weft/view.hpp>

namespace weft {
namespace detail {

// Each rule brings index `a` into [0, b).

struct clamp_index {
    static constexpr std::string_view name = "clamp";
    static constexpr int cost = 1;
    static constexpr bool is_constant_outside =
        true;  // and where it is false, the rule counts round the axis
    WEFT_FORM(signed_integers, return a < 0 ? 0 : a < b ? (int64_t)a : b - 1;)
    WEFT_FORM(unsigned_integers, return (uint64_t)a < (uint64_t)b ? (int64_t)a : b - 1;)
};

struct wrap_index {
    static constexpr std::string_view name = "wrap";
    static constexpr int cost = 6;
    static constexpr bool is_constant_outside = false;
    WEFT_FORM(signed_integers, const int64_t rest = -b <= a && a < b ? a : a % b;
              return rest < 0 ? rest + b : rest;)
    WEFT_FORM(unsigned_integers, return (int64_t)((uint64_t)a % (uint64_t)b);)
};

/// ArrayFire's rule.
struct mirror_index {
    static constexpr std::string_view name = "mirror";
    static constexpr int cost = 6;
    WEFT_FORM(signed_integers, return a < 0 ? -((int64_t)a + 1) % b : a < b ? (int64_t)a : b - 1 - a % b;)
    WEFT_FORM(unsigned_integers,
              return (uint64_t)a < (uint64_t)b ? (int64_t)a : b - 1 - (int64_t)((uint64_t)a % (uint64_t)b);)
};

struct is_inside_operation {
    static constexpr std::string_view name = "is_inside";
    static constexpr bool is_threshold = true;
    static constexpr int cost = 1;
    WEFT_FORM(integers, return (uint64_t)a < (uint64_t)b;)
};

namespace shell {

template <class Sealed>
struct bounds_rule {};

template <class T>
struct fill_rule {
    T value;
};

}  // namespace shell

template <class Ids>
constexpr void require_integer_indices() {
    static_assert(integer<value_of<Ids>>, "take() needs integer indices: cast them, or use lookup().");
}

template <std::size_t Outer, std::size_t... I>
reindex<std::conditional_t<I == Outer, gathered<0>, follows<sizeof...(I) - 1 - I>>...> gathering_one_axis(
    std::index_sequence<I...> /*axes*/) {
    return {};
}

/// An index array with at most one axis longer than 1, as a vector.
template <class Ids>
auto as_line(const Ids& ids) {
    if constexpr (Ids::rank == 1) {
        return ids;
    } else {
        if (std::count_if(ids.shape.begin(), ids.shape.end(), [](int64_t extent) { return extent != 1; }) > 1)
            throw shape_error(text("lookup: indices of shape ", shape_text(ids.shape), " are not one line"));
        // Every axis but the long one has stride 0, so all of them can follow the line.
        return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
            return make_node<typename Ids::value_type>(reindex<follows<0 * Axis>...>{},
                                                       shape_of_rank<1>{element_count(ids.shape)}, ids);
        }(std::make_index_sequence<Ids::rank>{});
    }
}

}  // namespace detail

/// What `take` does with an index outside [0, n).
namespace bounds {

/// It is an index_error.
inline constexpr detail::shell::bounds_rule<detail::seal<detail::check_index>> check{};

/// It reads the nearer end.
inline constexpr detail::shell::bounds_rule<detail::seal<detail::clamp_index>> clamp{};

/// It counts round the axis, so that -1 is the last.
inline constexpr detail::shell::bounds_rule<detail::seal<detail::wrap_index>> wrap{};

/// The caller promises that there is none.
inline constexpr detail::shell::bounds_rule<detail::seal<detail::trust_index>> unchecked{};

/// It gives this value.
template <array_element T>
constexpr detail::shell::fill_rule<T> fill(T value) {
    return {value};
}

}  // namespace bounds

/// The elements at `ids` along an axis. The axes of `ids` take that one's place.
template <int Axis = 0, dense_operand E, dense_operand Ids, class Rule = detail::seal<detail::check_index>>
auto take(E&& source, const Ids& ids, detail::shell::bounds_rule<Rule> /*rule*/ = {}) {
    detail::require_integer_indices<Ids>();
    return detail::reindexed<E, detail::backend_of<E, Ids>>(
        detail::subscript_along<detail::inner_axis<Axis, detail::rank_of<E>>()>(
            detail::access::graph(source),
            detail::make_gather<typename Rule::graph>(detail::access::graph(ids))));
}

template <int Axis = 0, dense_operand E, dense_operand Ids, class Fill>
auto take(E&& source, const Ids& ids, detail::shell::fill_rule<Fill> rule) {
    constexpr std::size_t axis = detail::inner_axis<Axis, detail::rank_of<E>>();
    detail::require_silent_conversion<Fill, detail::value_of<E>>();
    const auto nearest = weft::take<Axis>(source, ids, bounds::clamp);
    const auto inside = detail::elementwise_as_given<detail::is_inside_operation>(
        ids, detail::extent_of(source.shape(), axis));
    const auto mask =
        detail::laid_out<axis>(detail::access::graph(inside), detail::access::graph(nearest).shape);
    return weft::where(detail::make_expression<detail::backend_of<Ids>>(mask), nearest,
                       detail::checked_scalar<detail::value_of<E>>("take", rule.value));
}

/// For each line along an axis, the elements at that line's own `ids`, which have the source's rank. Along
/// the other axes they have its extent, or 1.
template <int Axis, dense_operand E, dense_operand Ids>
auto take_along_axis(E&& source, const Ids& ids) {
    constexpr std::size_t rank = detail::rank_of<E>;
    constexpr std::size_t outer = rank - 1 - detail::inner_axis<Axis, rank>();
    detail::require_integer_indices<Ids>();
    static_assert(detail::rank_of<Ids> == rank,
                  "take_along_axis() needs indices of the operand's rank: add keepdims or newaxis.");
    const auto& graph = detail::access::graph(source);
    auto shape = graph.shape;
    shape[outer] = ids.shape()[outer];
    if (!detail::broadcasts_to(ids.shape(), shape))
        throw shape_error(detail::text("take_along_axis: indices of shape ", detail::shape_text(ids.shape()),
                                       " do not fit shape ", detail::shape_text(graph.shape)));
    if (graph.shape[outer] == 0 && detail::element_count(shape) > 0)
        throw index_error(detail::text("take_along_axis: axis ", Axis, " of shape ",
                                       detail::shape_text(graph.shape), " is empty, so no index is valid"));
    const auto index =
        detail::make_node<std::int64_t>(detail::bound<detail::check_index>{graph.shape[outer]}, shape,
                                        detail::laid_out<0>(detail::access::graph(ids), shape));
    return detail::reindexed<E, detail::backend_of<E, Ids>>(detail::make_node<detail::value_of<E>>(
        detail::gathering_one_axis<outer>(std::make_index_sequence<rank>{}), shape, graph, index));
}

/// ArrayFire's gather: an index outside the axis is reflected into it. `ids` is one line of any rank, and
/// reals are truncated.
template <int Axis = 0, dense_operand E, dense_operand Ids>
auto lookup(const E& source, const Ids& ids) {
    using given = detail::element_of<Ids>;
    static_assert(detail::integer<given> || std::floating_point<given>,
                  "lookup() needs integer or real indices: cast them.");
    using index = std::conditional_t<detail::integer<given>, given, std::int64_t>;
    return detail::make_expression<detail::backend_of<E, Ids>>(
        detail::subscript_along<detail::inner_axis<Axis, detail::rank_of<E>>()>(
            detail::access::graph(source), detail::make_gather<detail::mirror_index>(detail::as_line(
                                               detail::convert_node<index>(detail::access::graph(ids))))));
}

}  // namespace weft
