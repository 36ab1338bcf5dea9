#pragma once

#include <weft/ops/arithmetic.hpp>
#include <weft/ops/exponential.hpp>
#include <weft/ops/reductions.hpp>

#include <utility>

namespace weft {

// Each subtracts the largest element before it takes exponentials, so that none overflows. Integers give
// doubles.

namespace detail {

/// As in SciPy, an infinite maximum shifts nothing, so that the sum is infinite or 0 and not NaN.
struct finite_maximum_finish {
    static constexpr std::string_view name = "if_finite";
    static constexpr int cost = 1;
    WEFT_FORM(reals, return isfinite(a) ? a : (T)0;)
};

template <class E>
auto as_reals(const E& operand) {
    static_assert(!is_complex<value_of<E>>, "Complex numbers have no order: take real(e) or abs(e) first.");
    return widened<as_floating>(operand);
}

/// The terms are at most 1, so their sum needs no headroom.
template <class Over, class E>
auto sum_of_exponentials(const E& shifted) {
    return reduced<Over, add_operation>(weft::exp(shifted));
}

template <int Axis, class E>
auto below_maximum(const E& operand) {
    const auto reals = as_reals(operand);
    return reals - reduced<over<keep_axes, Axis>, maximum_operation>(reals);
}

}  // namespace detail

/// `exp(e)`, scaled so that each line along the axis adds up to 1.
template <int Axis = -1, dense_operand E>
auto softmax(const E& operand) {
    const auto shifted = detail::below_maximum<Axis>(operand);
    return weft::exp(shifted) *
           (1 / detail::sum_of_exponentials<detail::over<detail::keep_axes, Axis>>(shifted));
}

/// `log(softmax(e))`, also where that would underflow.
template <int Axis = -1, dense_operand E>
auto log_softmax(const E& operand) {
    const auto shifted = detail::below_maximum<Axis>(operand);
    return shifted - weft::log(detail::sum_of_exponentials<detail::over<detail::keep_axes, Axis>>(shifted));
}

/// `log(sum(exp(e)))`. No elements give minus infinity.
template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto logsumexp(const E& operand, Keep /*keep*/ = {}) {
    const auto reals = detail::as_reals(operand);
    const auto shift = [&]<class Kept>(Kept /*kept*/) {
        return detail::reduced<detail::over<Kept, Axes...>, detail::maximum_operation,
                               detail::finite_maximum_finish>(reals);
    };
    return shift(Keep{}) +
           weft::log(detail::sum_of_exponentials<detail::over<Keep, Axes...>>(reals - shift(keepdims)));
}

}  // namespace weft
