#pragma once

#include <weft/ops/reductions.hpp>

#include <limits>

// Where the least or the greatest element is: the first NaN, or else the first of those that tie. Without an
// axis, the answer counts elements in row-major order.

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

template <int Axis, class Choose, class E>
auto index_of_extreme(E&& operand) {
    static_assert(!is_complex<value_of<E>>, "Complex numbers have no order: take real(e) or abs(e) first.");
    require_elements<Axis>(Choose::name, operand);
    auto index = make_position(access::graph(std::as_const(operand)).shape);
    if constexpr (Axis != every_axis) {
        auto& strides = index.op.address.strides;
        for (std::size_t axis = 0; axis != strides.size(); ++axis)
            strides[axis] = axis == inner_axis<Axis, rank_of<E>>() && strides[axis] != 0 ? 1 : 0;
    }
    return reduced<Axis, Choose, index_finish>(make_expression<backend_of<E>>(
        make_map<rank_operation>(access::graph(std::forward<E>(operand)), index)));
}

}  // namespace detail

template <int Axis = detail::every_axis, dense_operand E>
auto argmin(E&& operand) {
    return detail::index_of_extreme<Axis, detail::first_minimum_operation>(std::forward<E>(operand));
}

template <int Axis = detail::every_axis, dense_operand E>
auto argmax(E&& operand) {
    return detail::index_of_extreme<Axis, detail::first_maximum_operation>(std::forward<E>(operand));
}

}  // namespace weft
