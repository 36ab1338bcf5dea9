#pragma once

#include <weft/detail/frontend/scaled_totals.hpp>
#include <weft/detail/graph/reduce.hpp>
#include <weft/ops/arithmetic.hpp>
#include <weft/ops/cast.hpp>
#include <weft/ops/limits.hpp>
#include <weft/ops/logic.hpp>
#include <weft/ops/parts.hpp>

#include <limits>

// Each reduction takes all elements, as in `sum(e)`, or those along one axis, as in `sum<1>(e)`.

namespace weft {
namespace detail {

inline constexpr int every_axis = std::numeric_limits<int>::min();

template <int Axis, class Combine, class Finish = keep_total, class Terms>
auto reduced(Terms&& terms) {
    auto graph = access::graph(std::forward<Terms>(terms));
    static_assert(elementwise_operation<Combine, value_of<Terms>>,
                  "Complex numbers have no order: take real(e) or abs(e) first.");
    if constexpr (Axis == every_axis) {
        return make_expression<backend_of<Terms>>(detail::make_reduce<Combine, Finish>(std::move(graph)));
    } else {
        return make_expression<backend_of<Terms>>(
            detail::make_axis_reduce<Combine, Finish>(std::move(graph), inner_axis<Axis, rank_of<Terms>>()));
    }
}

/// For the reductions that have no value for nothing.
template <int Axis, class E>
void require_elements(std::string_view operation, const E& operand) {
    int64_t count = operand.size();
    if constexpr (Axis != every_axis) count = extent_of(operand.shape(), inner_axis<Axis, rank_of<E>>());
    if (count == 0)
        throw shape_error(
            text(operation, ": shape ", shape_text(operand.shape()), " has no elements to choose from"));
}

template <class E, class ForReals, class ForComplexes>
using by_kind = std::conditional_t<is_complex<value_of<E>>, ForComplexes, ForReals>;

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

}  // namespace detail

/// Integers are added in 64 bits.
template <int Axis = detail::every_axis, dense_operand E>
auto sum(E&& operand) {
    return detail::reduced<Axis, detail::add_operation, detail::finish_of_sum<E>>(
        detail::summands(std::forward<E>(operand)));
}

/// Integers are multiplied in 64 bits.
template <int Axis = detail::every_axis, dense_operand E>
auto prod(E&& operand) {
    if constexpr (std::integral<detail::value_of<E>>) {
        return detail::reduced<Axis, detail::multiply_operation>(
            detail::widened<detail::as_total>(std::forward<E>(operand)));
    } else {
        using combine = detail::by_kind<E, detail::multiply_real_factors_operation,
                                        detail::multiply_complex_factors_operation>;
        using finish = detail::by_kind<E, detail::real_product_finish, detail::complex_product_finish>;
        return detail::reduced<Axis, combine, finish>(
            detail::elementwise<detail::scaled_factor_operation>(std::forward<E>(operand)));
    }
}

/// Integers give a double, and no elements give NaN.
template <int Axis = detail::every_axis, dense_operand E>
auto mean(E&& operand) {
    return detail::reduced<Axis, detail::add_operation, detail::mean_finish>(
        detail::elementwise<detail::binned_term_operation, detail::as_floating>(std::forward<E>(operand)));
}

/// The square root of the sum of the squared sizes.
template <int Axis = detail::every_axis, dense_operand E>
auto norm(E&& operand) {
    return detail::reduced<Axis, detail::add_operation, detail::root_finish>(
        detail::elementwise<detail::binned_square_operation, detail::as_floating>(std::forward<E>(operand)));
}

template <int Axis = detail::every_axis, dense_operand E>
auto min(E&& operand) {
    detail::require_elements<Axis>("min", operand);
    return detail::reduced<Axis, detail::minimum_operation>(std::forward<E>(operand));
}

template <int Axis = detail::every_axis, dense_operand E>
auto max(E&& operand) {
    detail::require_elements<Axis>("max", operand);
    return detail::reduced<Axis, detail::maximum_operation>(std::forward<E>(operand));
}

template <int Axis = detail::every_axis, dense_operand E>
auto any_of(E&& operand) {
    return detail::reduced<Axis, detail::or_operation>(weft::cast<bool>(std::forward<E>(operand)));
}

template <int Axis = detail::every_axis, dense_operand E>
auto all_of(E&& operand) {
    return detail::reduced<Axis, detail::and_operation>(weft::cast<bool>(std::forward<E>(operand)));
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
    return detail::reduced<detail::every_axis, detail::add_operation, finish>(
        detail::elementwise<term, detail::as_total>(weft::conj(std::forward<X>(a)), std::forward<Y>(b)));
}

}  // namespace weft
