#pragma once

#include <weft/ops/reductions.hpp>

#include <limits>

// Where the least or the greatest element is: the first NaN, or else the first of those that tie. Over
// several axes or all, the answer counts their elements in row-major order.

namespace weft {
namespace detail {

struct rank_operation {
    static constexpr std::string_view name = "with_index";
    static constexpr int cost = 0;

    template <class T>
    WEFT_KERNEL_FUNCTION static ranked<T> apply(T a, int64_t b) {
        return {a, b};
    }

    template <ordered T>
    static std::string opencl() {
        return "const Result pair = {a, b}; return pair;";
    }
};

struct index_finish {
    static constexpr std::string_view name = "index";
    static constexpr int cost = 0;
    WEFT_FORM(ranked_values, return a.index;)
};

/// The extreme of `Limit`, at a position that loses every tie.
template <class Limit>
struct first_extreme {
    using limit = Limit;
    static constexpr int cost = 4;

    template <class T>
    static constexpr T identity{Limit::template identity<decltype(T::value)>,
                                std::numeric_limits<int64_t>::max()};
};

#define WEFT_FIRST_EXTREME(beats)                                            \
    const bool a_is_nan = a.value != a.value;                                \
    const bool tie = a.value == b.value || (a_is_nan && b.value != b.value); \
    return (tie ? a.index < b.index : a_is_nan || a.value beats b.value) ? a : b;

struct first_minimum_operation : first_extreme<minimum_operation> {
    static constexpr std::string_view name = "argmin";
    WEFT_FORM(ranked_values, WEFT_FIRST_EXTREME(<))
};

struct first_maximum_operation : first_extreme<maximum_operation> {
    static constexpr std::string_view name = "argmax";
    WEFT_FORM(ranked_values, WEFT_FIRST_EXTREME(>))
};

#undef WEFT_FIRST_EXTREME

template <class Choose, class Keep, int... Axes, class E>
auto index_of_extreme(E&& operand) {
    static_assert(!is_complex<value_of<E>>, "Complex numbers have no order: take real(e) or abs(e) first.");
    require_elements<Axes...>(Choose::name, operand);
    constexpr axis_set axes = over<Keep, Axes...>::template among<rank_of<E>>();
    const auto shape = access::graph(std::as_const(operand)).shape;
    auto reduced_part = shape;
    for (std::size_t axis = 0; axis != shape.size(); ++axis) {
        if (!contains(axes, axis)) reduced_part[shape.size() - 1 - axis] = 1;
    }
    auto index = make_position(reduced_part);
    index.shape = shape;
    return reduced<over<Keep, Axes...>, Choose, index_finish>(make_expression<backend_of<E>>(
        make_map<rank_operation>(access::graph(std::forward<E>(operand)), index)));
}

}  // namespace detail

template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto argmin(E&& operand, Keep /*keep*/ = {}) {
    return detail::index_of_extreme<detail::first_minimum_operation, Keep, Axes...>(std::forward<E>(operand));
}

template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto argmax(E&& operand, Keep /*keep*/ = {}) {
    return detail::index_of_extreme<detail::first_maximum_operation, Keep, Axes...>(std::forward<E>(operand));
}

}  // namespace weft
