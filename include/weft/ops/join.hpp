#pragma once

#include <weft/array.hpp>
#include <weft/detail/frontend/placed.hpp>

#include <array>
#include <iterator>
#include <span>
#include <vector>

// Operands side by side along an axis. Each is an index map, so nothing is copied until the result is.

namespace weft {

/// A container of arrays or views.
template <class Range>
concept operand_range = !dense_operand<Range> && requires(const Range& range) {
    { *std::begin(range) } -> dense_operand;
    std::end(range);
};

namespace detail {

inline constexpr std::size_t no_axis = -std::size_t{1};

/// Throws unless the shapes are equal but for the axis that users call `outer`, and returns their sum there.
int64_t joined_extent(std::string_view operation, std::span<const any_shape> shapes, std::size_t outer);

/// The extent of an axis with `before` and `after` more.
int64_t padded_extent(any_shape shape, std::size_t axis, int64_t before, int64_t after);

template <class First, class... Rest>
auto extent_of_joined(std::string_view operation, std::size_t outer, const First& first,
                      const Rest&... rest) {
    static_assert(((rank_of<Rest> == rank_of<First>) && ...),
                  "Joined operands have one rank: give the others new axes with newaxis.");
    const std::array<any_shape, 1 + sizeof...(Rest)> shapes{access::graph(first).shape,
                                                            access::graph(rest).shape...};
    return joined_extent(operation, shapes, outer);
}

template <std::size_t Axis, class First, class... Rest>
auto concatenated(int64_t start, int64_t length, const First& first, const Rest&... rest) {
    if constexpr (sizeof...(Rest) == 0) {
        return detail::placed<Axis>(first, start, length);
    } else {
        const int64_t end = start + extent_of(first.shape(), Axis);
        return weft::where(positions_along<Axis>(length) < end, detail::placed<Axis>(first, start, length),
                           detail::concatenated<Axis>(end, length, rest...));
    }
}

/// With a new axis of extent 1, which has `Axis` others inside it.
template <std::size_t Axis, class E>
auto with_new_axis(const E& operand) {
    return [&]<std::size_t... Outer>(std::index_sequence<Outer...>) {
        return operand((void(Outer), weft::all)..., weft::newaxis);
    }(std::make_index_sequence<rank_of<E> - Axis>{});
}

template <std::size_t Axis, class First, class... Rest>
auto stacked(int64_t count, const First& first, const Rest&... rest) {
    if constexpr (sizeof...(Rest) == 0) {
        return detail::with_new_axis<Axis>(first);
    } else {
        return weft::where(positions_along<Axis>(count) < count - int64_t{sizeof...(Rest)},
                           detail::with_new_axis<Axis>(first), detail::stacked<Axis>(count, rest...));
    }
}

template <class Range>
using operand_in_range = std::remove_cvref_t<decltype(*std::begin(std::declval<const Range&>()))>;

/// Copies `part_of(each)` for a range's operands into a new array, one after another along the axis.
template <std::size_t Axis, class Range, class Part>
auto copied_in_turn(std::string_view operation, const Range& operands, bool adds_axis, const Part& part_of) {
    using E = operand_in_range<Range>;
    constexpr std::size_t rank = rank_of<decltype(part_of(std::declval<const E&>()))>;
    std::vector<extents<rank_of<E>>> kept;
    for (const auto& each : operands) kept.push_back(each.shape());
    const std::vector<any_shape> shapes(kept.begin(), kept.end());
    const int64_t length = joined_extent(operation, shapes, adds_axis ? no_axis : rank - 1 - Axis);

    auto shape = part_of(*std::begin(operands)).shape();
    shape[rank - 1 - Axis] = adds_axis ? std::ssize(kept) : length;
    using result_type = array<value_of<E>, rank, typename E::backend_type>;
    auto result =
        access::make<result_type>(allocate_leaf<typename E::backend_type, value_of<E>>(shape_from(shape)));
    int64_t start = 0;
    for (const auto& each : operands) {
        const auto& part = part_of(each);
        const int64_t end = start + extent_of(part.shape(), Axis);
        const auto place = reindexed<result_type>(detail::subscript_along<Axis>(
            access::graph(std::as_const(result)), slice(std::exchange(start, end), end)));
        assign_elements<typename E::backend_type>(access::graph(place), part);
    }
    return result;
}

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE int64_t joined_extent(std::string_view operation, std::span<const any_shape> shapes,
                                       std::size_t outer) {
    if (shapes.empty()) throw shape_error(text(operation, ": there is nothing to join"));
    int64_t total = 0;
    for (const any_shape shape : shapes) {
        for (std::size_t axis = 0; axis != shape.size(); ++axis) {
            if (axis == outer ? !__builtin_add_overflow(total, shape[axis], &total)
                              : shape[axis] == shapes[0][axis])
                continue;
            throw shape_error(text(operation, ": shapes ", shape_text(shapes[0]), " and ", shape_text(shape),
                                   axis == outer ? " are too long together" : " differ", " along axis ",
                                   axis));
        }
    }
    return total;
}

WEFT_OUT_OF_LINE int64_t padded_extent(any_shape shape, std::size_t axis, int64_t before, int64_t after) {
    int64_t length = extent_of(shape, axis);
    if (before < 0 || after < 0 || __builtin_add_overflow(length, before, &length) ||
        __builtin_add_overflow(length, after, &length))
        throw shape_error(
            text("pad: shape ", shape_text(shape), " cannot take ", before, " before and ", after, " after"));
    return length;
}

#endif

}  // namespace detail

/// The operands one after another along an axis. Their other extents are equal, and their types promote.
template <int Axis = 0, dense_operand First, dense_operand... Rest>
auto concatenate(const First& first, const Rest&... rest) {
    constexpr std::size_t axis = detail::inner_axis<Axis, detail::rank_of<First>>();
    const std::int64_t length =
        detail::extent_of_joined("concatenate", detail::rank_of<First> - 1 - axis, first, rest...);
    return detail::concatenated<axis>(0, length, first, rest...);
}

/// Operands of one shape, along a new axis.
template <int Axis = 0, dense_operand First, dense_operand... Rest>
auto stack(const First& first, const Rest&... rest) {
    detail::extent_of_joined("stack", detail::no_axis, first, rest...);
    return detail::unchanged(detail::stacked<detail::inner_axis<Axis, detail::rank_of<First> + 1>()>(
        1 + sizeof...(Rest), first, rest...));
}

/// Of as many operands as a container holds. It is evaluated at once.
template <int Axis = 0, operand_range Range>
auto concatenate(const Range& operands) {
    using E = detail::operand_in_range<Range>;
    return detail::copied_in_turn<detail::inner_axis<Axis, detail::rank_of<E>>()>(
        "concatenate", operands, false, [](const E& each) { return each(); });
}

template <int Axis = 0, operand_range Range>
auto stack(const Range& operands) {
    using E = detail::operand_in_range<Range>;
    constexpr std::size_t axis = detail::inner_axis<Axis, detail::rank_of<E> + 1>();
    return detail::copied_in_turn<axis>("stack", operands, true,
                                        [](const E& each) { return detail::with_new_axis<axis>(each); });
}

/// Adds elements at the ends of an axis, which have the value that `bounds::fill` is given.
template <int Axis, dense_operand E, class Fill = bool>
auto pad(const E& operand, std::int64_t before, std::int64_t after,
         detail::shell::fill_rule<Fill> rule = {}) {
    constexpr std::size_t axis = detail::inner_axis<Axis, detail::rank_of<E>>();
    static_assert(detail::converts_silently<Fill, detail::value_of<E>>,
                  "pad() keeps the operand's type: cast the operand, or fill with a value of its kind.");
    const std::int64_t length = detail::padded_extent(operand.shape(), axis, before, after);
    return weft::where(
        detail::elementwise_as_given<detail::is_inside_operation>(
            detail::positions_along<axis>(length, -before), detail::extent_of(operand.shape(), axis)),
        detail::placed<axis>(operand, before, length),
        detail::checked_scalar<detail::value_of<E>>("pad", rule.value));
}

/// The same, where `bounds::clamp` repeats the ends and `bounds::wrap` goes round the axis.
template <int Axis, dense_operand E, class Rule>
auto pad(const E& operand, std::int64_t before, std::int64_t after,
         detail::shell::bounds_rule<Rule> /*rule*/) {
    static_assert(detail::one_of<typename Rule::graph, detail::clamp_index, detail::wrap_index>,
                  "pad() needs a rule that gives values: bounds::fill(v), bounds::clamp or bounds::wrap.");
    constexpr std::size_t axis = detail::inner_axis<Axis, detail::rank_of<E>>();
    const std::int64_t length = detail::padded_extent(operand.shape(), axis, before, after);
    if (length > 0 && detail::extent_of(operand.shape(), axis) == 0)
        throw index_error(detail::text("pad: axis ", Axis, " of shape ", detail::shape_text(operand.shape()),
                                       " is empty, so only bounds::fill can pad it"));
    return detail::make_expression<detail::backend_of<E>>(
        detail::shifted<axis, typename Rule::graph>(detail::access::graph(operand), before, length));
}

}  // namespace weft
