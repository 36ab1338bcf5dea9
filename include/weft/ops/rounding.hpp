#pragma once

#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/frontend/expression.hpp>

// Whole values, neighbouring ones, and values that are no number. Rounded integers keep their type.

namespace weft {
namespace detail {

struct floor_operation {
    static constexpr std::string_view name = "floor";
    static constexpr int cost = 1;
    WEFT_FORM(integers, return a;)
    WEFT_FORM(reals, return floor(a);)
};

struct ceil_operation {
    static constexpr std::string_view name = "ceil";
    static constexpr int cost = 1;
    WEFT_FORM(integers, return a;)
    WEFT_FORM(reals, return ceil(a);)
};

struct trunc_operation {
    static constexpr std::string_view name = "trunc";
    static constexpr int cost = 1;
    WEFT_FORM(integers, return a;)
    WEFT_FORM(reals, return trunc(a);)
};

struct round_operation {
    static constexpr std::string_view name = "round";
    static constexpr int cost = 1;
    WEFT_FORM(integers, return a;)
    WEFT_FORM(reals, return rint(a);)
    WEFT_FORM(complexes, return complex_of(rint(a.x), rint(a.y));)
};

struct isnan_operation {
    static constexpr std::string_view name = "isnan";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
    WEFT_FORM(integers, return false;)
    WEFT_FORM(reals, return a != a;)
    WEFT_FORM(complexes, return isnan(a.x) || isnan(a.y);)
};

struct isinf_operation {
    static constexpr std::string_view name = "isinf";
    static constexpr int cost = 1;
    WEFT_FORM(integers, return false;)
    WEFT_FORM(reals, return (bool)isinf(a);)
    WEFT_FORM(complexes, return isinf(a.x) || isinf(a.y);)
};

struct isfinite_operation {
    static constexpr std::string_view name = "isfinite";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
    WEFT_FORM(integers, return true;)
    WEFT_FORM(reals, return fabs(a) < (R)INFINITY;)
    WEFT_FORM(complexes, return isfinite(a.x) && isfinite(a.y);)
};

struct nextafter_operation {
    static constexpr std::string_view name = "nextafter";
    static constexpr int cost = 6;
    WEFT_FORM(reals, return nextafter(a, b);)
};

/// Reals follow NumPy, so that the quotient goes with what `%` leaves.
struct floor_divide_operation {
    static constexpr std::string_view name = "floor_divide";
    static constexpr int cost = 12;
    // clang-format off
    WEFT_FORM(signed_integers,
        if (b == 0 || b == -1) return b == 0 ? (T)0 : (T)(0 - (U)a);
        return (T)(a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0));)
    WEFT_FORM(unsigned_integers, return b == 0 ? (T)0 : (T)(a / b);)
    WEFT_FORM(reals,
        if (b == 0) return a / b;
        const T rest = fmod(a, b);
        const T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? (T)1 : (T)0);
        if (quotient == 0) return copysign(quotient, a) * copysign((T)1, b);
        return 2 * (quotient - floor(quotient)) > 1 ? floor(quotient) + 1 : floor(quotient);)
    // clang-format on
};

}  // namespace detail

template <dense_operand E>
constexpr auto floor(E&& operand) {
    return detail::elementwise<detail::floor_operation>(std::forward<E>(operand));
}

template <dense_operand E>
constexpr auto ceil(E&& operand) {
    return detail::elementwise<detail::ceil_operation>(std::forward<E>(operand));
}

template <dense_operand E>
constexpr auto trunc(E&& operand) {
    return detail::elementwise<detail::trunc_operation>(std::forward<E>(operand));
}

/// The quotient, rounded down. Dividing integers by 0 gives 0.
template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto floor_divide(X&& a, Y&& b) {
    return detail::elementwise<detail::floor_divide_operation, detail::as_number>(std::forward<X>(a),
                                                                                  std::forward<Y>(b));
}

/// The neighbour of `from` on the side of `towards`.
template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto nextafter(X&& from, Y&& towards) {
    return detail::elementwise<detail::nextafter_operation, detail::as_floating>(std::forward<X>(from),
                                                                                 std::forward<Y>(towards));
}

/// Halves go to the even neighbour.
template <dense_operand E>
constexpr auto round(E&& operand) {
    return detail::elementwise<detail::round_operation>(std::forward<E>(operand));
}

template <dense_operand E>
constexpr auto isnan(E&& operand) {
    return detail::elementwise<detail::isnan_operation>(std::forward<E>(operand));
}

template <dense_operand E>
constexpr auto isinf(E&& operand) {
    return detail::elementwise<detail::isinf_operation>(std::forward<E>(operand));
}

template <dense_operand E>
constexpr auto isfinite(E&& operand) {
    return detail::elementwise<detail::isfinite_operation>(std::forward<E>(operand));
}

}  // namespace weft
