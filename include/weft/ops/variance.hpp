#pragma once

#include <weft/ops/arithmetic.hpp>
#include <weft/ops/exponential.hpp>
#include <weft/ops/parts.hpp>
#include <weft/ops/reductions.hpp>

#include <cmath>
#include <utility>

namespace weft {

/// For `var` and `stddev`: the sum of the squares is divided by the number of elements less this.
struct ddof {
    double value = 0;

    template <class Number>
        requires std::is_arithmetic_v<Number>
    explicit constexpr ddof(Number given) : value(static_cast<double>(given)) {}
};

namespace detail {

template <class Finish, class Keep, int... Axes, class E>
auto spread_of(const E& operand) {
    return reduced<over<Keep, Axes...>, add_deviations_operation, Finish>(
        elementwise<binned_deviation_operation, as_floating>(operand,
                                                             weft::mean<Axes...>(operand, keepdims)));
}

/// Infinite where no degree of freedom is left, as in NumPy.
template <int... Axes, class E>
double bessel_factor(const E& operand, ddof lost) {
    const auto count = static_cast<double>(
        count_along(operand.shape(), over<drop_axes, Axes...>::template among<rank_of<E>>()));
    return count > lost.value ? count / (count - lost.value) : std::numeric_limits<double>::infinity();
}

}  // namespace detail

/// The mean squared distance from the mean. It keeps its digits however large that mean is.
template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto var(const E& operand, [[maybe_unused]] Keep keep = {}) {
    if constexpr (detail::is_complex<detail::value_of<E>>) {
        return weft::var<Axes...>(weft::real(operand), keep) + weft::var<Axes...>(weft::imag(operand), keep);
    } else {
        return detail::spread_of<detail::variance_finish, Keep, Axes...>(operand);
    }
}

template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto var(const E& operand, ddof lost, Keep keep = {}) {
    return weft::var<Axes...>(operand, keep) * detail::bessel_factor<Axes...>(operand, lost);
}

/// The square root of `var`, also where that would overflow or underflow.
template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto stddev(const E& operand, [[maybe_unused]] Keep keep = {}) {
    if constexpr (detail::is_complex<detail::value_of<E>>) {
        return weft::abs(
            detail::elementwise<detail::complex_operation>(weft::stddev<Axes...>(weft::real(operand), keep),
                                                           weft::stddev<Axes...>(weft::imag(operand), keep)));
    } else {
        return detail::spread_of<detail::deviation_finish, Keep, Axes...>(operand);
    }
}

template <int... Axes, dense_operand E, keepdims_option Keep = detail::drop_axes>
auto stddev(const E& operand, ddof lost, Keep keep = {}) {
    return weft::stddev<Axes...>(operand, keep) * std::sqrt(detail::bessel_factor<Axes...>(operand, lost));
}

}  // namespace weft
