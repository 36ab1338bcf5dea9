#pragma once

#include <weft/detail/frontend/complex_parts.hpp>
#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/frontend/expression.hpp>
#include <weft/detail/graph/opaque.hpp>

// The parts of a number: its size and sign, and its real and imaginary parts.

namespace weft {
namespace detail {

struct abs_operation {
    static constexpr std::string_view name = "abs";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;

    template <class T>
    static constexpr bool is_approximate = is_complex<T>;

    WEFT_FORM(signed_integers, return a < 0 ? (T)(0 - (U)a) : a;)
    WEFT_FORM(unsigned_integers, return a;)
    WEFT_FORM(reals, return with_sign_cleared(a);)
    // clang-format off
    // CUDA's hypot overflows for the largest double, however small the other part is.
    WEFT_FORM(complexes,
        const R x = fabs(a.x), y = fabs(a.y), negligible = WEFT_TWO_TO(-13, -28);
        return y < x * negligible ? x : x < y * negligible ? y : hypot(x, y);)
    // clang-format on
};

struct sign_operation {
    static constexpr std::string_view name = "sign";
    static constexpr int cost = 2;

    template <class T>
    static constexpr bool is_approximate = is_complex<T>;

    WEFT_FORM(signed_integers, return (T)(a > 0 ? 1 : a < 0 ? -1 : 0);)
    WEFT_FORM(unsigned_integers, return (T)(a != 0);)
    WEFT_FORM(reals, return a > 0 ? (T)1 : a < 0 ? (T)-1 : a == 0 ? (T)0 : a;)
    // clang-format off
    WEFT_FORM(complexes,
        if (isinf(a.x) && !isinf(a.y)) return complex_of(copysign((R)1, a.x), (R)0);
        if (isinf(a.y) && !isinf(a.x)) return complex_of((R)0, copysign((R)1, a.y));
        WEFT_INWARD_SCALE(inward, a.x, a.y)
        const R size = hypot(a.x * inward, a.y * inward);
        return size == 0 ? complex_of(size, size) : complex_of(a.x * inward / size, a.y * inward / size);)
    // clang-format on
};

struct signbit_operation {
    static constexpr std::string_view name = "signbit";
    static constexpr int cost = 1;
    WEFT_FORM(signed_integers, return a < 0;)
    WEFT_FORM(unsigned_integers, return false;)
    WEFT_FORM(reals, return copysign((T)1, a) < 0;)
};

struct copysign_operation {
    static constexpr std::string_view name = "copysign";
    static constexpr int cost = 1;
    WEFT_FORM(reals, return copysign(a, b);)
};

struct real_operation {
    static constexpr std::string_view name = "real";
    static constexpr int cost = 0;
    WEFT_FORM(ordered, return a;)
    WEFT_FORM(complexes, return a.x;)
};

struct imag_operation {
    static constexpr std::string_view name = "imag";
    static constexpr int cost = 0;
    WEFT_FORM(ordered, return (T)0;)
    WEFT_FORM(complexes, return a.y;)
};

struct complex_operation {
    static constexpr std::string_view name = "complex";
    static constexpr int cost = 0;
    WEFT_FORM(reals, return complex_of(a, b);)
};

}  // namespace detail

/// Of a complex number, it is real.
template <dense_operand E>
constexpr auto abs(E&& operand) {
    return detail::elementwise<detail::abs_operation>(std::forward<E>(operand));
}

/// -1, 0, 1 or NaN; of a complex number, its direction.
template <dense_operand E>
constexpr auto sign(E&& operand) {
    return detail::elementwise<detail::sign_operation>(std::forward<E>(operand));
}

/// True for -0.0 too.
template <dense_operand E>
constexpr auto signbit(E&& operand) {
    return detail::elementwise<detail::signbit_operation>(std::forward<E>(operand));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto copysign(X&& size, Y&& direction) {
    return detail::elementwise<detail::copysign_operation, detail::as_floating>(std::forward<X>(size),
                                                                                std::forward<Y>(direction));
}

template <dense_operand E>
constexpr auto real(E&& operand) {
    return detail::elementwise<detail::real_operation>(std::forward<E>(operand));
}

template <dense_operand E>
constexpr auto imag(E&& operand) {
    return detail::elementwise<detail::imag_operation>(std::forward<E>(operand));
}

template <dense_operand E>
constexpr auto conj(E&& operand) {
    if constexpr (detail::is_complex<detail::value_of<E>>) {
        return detail::elementwise<detail::conjugate_operation>(std::forward<E>(operand));
    } else {
        return detail::unchanged(std::forward<E>(operand));
    }
}

}  // namespace weft
