#pragma once

#include <weft/detail/frontend/reduced.hpp>
#include <weft/detail/frontend/scaled_totals.hpp>
#include <weft/detail/graph/reduce.hpp>
#include <weft/ops/arithmetic.hpp>
#include <weft/ops/cast.hpp>
#include <weft/ops/limits.hpp>
#include <weft/ops/logic.hpp>
#include <weft/ops/parts.hpp>

#include <limits>

// Each reduction takes all elements, as in `sum(e)`, or those along some axes, as in `sum<1>(e)` and
// `sum<0, 2>(e)`. With `keepdims`, those axes stay, with extent 1.

namespace weft {
namespace detail {

template <class E, class ForIntegers, class ForReals, class ForComplexes>
using by_kind = std::conditional_t<std::integral<value_of<E>>, ForIntegers,
                                   std::conditional_t<is_complex<value_of<E>>, ForComplexes, ForReals>>;

template <template <class> class Widen, class E>
auto widened(E&& operand) {
    return weft::cast<Widen<value_of<E>>>(std::forward<E>(operand));
}

/// The terms of a sum, in the type that they are added in.
template <class E>
auto summands(E&& operand) {
    if constexpr (std::integral<value_of<E>>) {
        return widened<as_total>(std::forward<E>(operand));
    } else {
        return elementwise<with_headroom_operation>(std::forward<E>(operand));
    }
}

template <class... Es>
using finish_of_sum = std::conditional_t<(std::integral<value_of<Es>> && ...), keep_total, sum_finish>;

template <class E>
auto multiplicands(E&& operand) {
    if constexpr (std::integral<value_of<E>>) {
        return widened<as_total>(std::forward<E>(operand));
    } else {
        return elementwise<scaled_factor_operation>(std::forward<E>(operand));
    }
}

template <class E>
struct product_steps {
    using combine =
        by_kind<E, multiply_operation, multiply_real_factors_operation, multiply_complex_factors_operation>;
    using finish = by_kind<E, keep_total, real_product_finish, complex_product_finish>;
};

}  // namespace detail

/// Integers are added in 64 bits.
template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto sum(E&& operand, Keep /*keep*/ = {}) {
    return detail::reduced<detail::over<Keep, Axes...>, detail::add_operation, detail::finish_of_sum<E>>(
        detail::summands(std::forward<E>(operand)));
}

/// Integers are multiplied in 64 bits.
template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto prod(E&& operand, Keep /*keep*/ = {}) {
    using steps = detail::product_steps<E>;
    return detail::reduced<detail::over<Keep, Axes...>, typename steps::combine, typename steps::finish>(
        detail::multiplicands(std::forward<E>(operand)));
}

/// Integers give a double, and no elements give NaN.
template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto mean(E&& operand, Keep /*keep*/ = {}) {
    return detail::reduced<detail::over<Keep, Axes...>, detail::add_operation, detail::mean_finish>(
        detail::elementwise<detail::binned_term_operation, detail::as_floating>(std::forward<E>(operand)));
}

/// The square root of the sum of the squared sizes.
template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto norm(E&& operand, Keep /*keep*/ = {}) {
    return detail::reduced<detail::over<Keep, Axes...>, detail::add_operation, detail::root_finish>(
        detail::elementwise<detail::binned_square_operation, detail::as_floating>(std::forward<E>(operand)));
}

template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto min(E&& operand, Keep /*keep*/ = {}) {
    detail::require_elements<Axes...>("min", operand);
    return detail::reduced<detail::over<Keep, Axes...>, detail::minimum_operation>(std::forward<E>(operand));
}

template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto max(E&& operand, Keep /*keep*/ = {}) {
    detail::require_elements<Axes...>("max", operand);
    return detail::reduced<detail::over<Keep, Axes...>, detail::maximum_operation>(std::forward<E>(operand));
}

template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto any_of(E&& operand, Keep /*keep*/ = {}) {
    return detail::reduced<detail::over<Keep, Axes...>, detail::or_operation>(
        weft::cast<bool>(std::forward<E>(operand)));
}

template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto all_of(E&& operand, Keep /*keep*/ = {}) {
    return detail::reduced<detail::over<Keep, Axes...>, detail::and_operation>(
        weft::cast<bool>(std::forward<E>(operand)));
}

/// How many elements are not 0. NaN is not.
template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto count_nonzero(E&& operand, Keep keep = {}) {
    return weft::sum<Axes...>(weft::cast<bool>(std::forward<E>(operand)), keep);
}

/// The inner product of two vectors of equal length, with the first conjugated. Integers work in 64 bits.
template <dense_operand X, dense_operand Y>
auto dot(X&& a, Y&& b) {
    static_assert(detail::rank_of<X> == 1 && detail::rank_of<Y> == 1,
                  "dot() takes two vectors: write sum(a * b) for other ranks.");
    if (a.size() != b.size()) {
        throw shape_error(detail::text("dot: shapes ", detail::shape_text(a.shape()), " and ",
                                       detail::shape_text(b.shape()), " differ"));
    }
    using finish = detail::finish_of_sum<X, Y>;
    using term = std::conditional_t<std::same_as<finish, detail::keep_total>, detail::term_operation,
                                    detail::times_with_headroom_operation>;
    return detail::reduced<detail::over<detail::drop_axes>, detail::add_operation, finish>(
        detail::elementwise<term, detail::as_total>(weft::conj(std::forward<X>(a)), std::forward<Y>(b)));
}

}  // namespace weft
