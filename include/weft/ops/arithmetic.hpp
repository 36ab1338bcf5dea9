#pragma once

#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/frontend/expression.hpp>

#include <string_view>
#include <utility>

namespace weft {
namespace detail {

struct add_operation {
    static constexpr std::string_view name = "add";
    static constexpr std::string_view symbol = "+";
    static constexpr bool is_addition = true;
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;

    template <class T>
    static constexpr T identity{};

    WEFT_FORM(integers, return (T)((U)a + (U)b);)
    WEFT_FORM(reals, return a + b;)
    WEFT_FORM(complexes, return complex_of(a.x + b.x, a.y + b.y);)
};

struct subtract_operation {
    static constexpr std::string_view name = "subtract";
    static constexpr std::string_view symbol = "-";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
    WEFT_FORM(integers, return (T)((U)a - (U)b);)
    WEFT_FORM(reals, return a - b;)
    WEFT_FORM(complexes, return complex_of(a.x - b.x, a.y - b.y);)
};

struct multiply_operation {
    static constexpr std::string_view name = "multiply";
    static constexpr std::string_view symbol = "*";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;

    template <class T>
    static constexpr T identity = one<T>;

    WEFT_FORM(integers, const U product = (U)a * (U)b; return (T)product;)
    WEFT_FORM(reals, return a * b;)
    WEFT_FORM(complexes, return complex_of(a.x * b.x - a.y * b.y, a.x* b.y + a.y * b.x);)
};

struct negate_operation {
    static constexpr std::string_view name = "negate";
    static constexpr std::string_view symbol = "-";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
    WEFT_FORM(integers, return (T)(0 - (U)a);)
    WEFT_FORM(reals, return -a;)
    WEFT_FORM(complexes, return complex_of(-a.x, -a.y);)
};

/// Integers divide as in C++, except that dividing by 0 gives 0, and by -1 wraps. Complex numbers are scaled
/// by the divisor's larger part first, so that its square cannot overflow.
struct divide_operation {
    static constexpr std::string_view name = "divide";
    static constexpr std::string_view symbol = "/";
    static constexpr int cost = 6;
    static constexpr bool takes_vectors = true;
    WEFT_FORM(signed_integers, return b == 0 ? (T)0 : b == -1 ? (T)(0 - (U)a) : (T)(a / b);)
    WEFT_FORM(unsigned_integers, return b == 0 ? (T)0 : (T)(a / b);)
    WEFT_FORM(reals, return a / b;)
    // clang-format off
    WEFT_FORM(complexes,
        if (b.y == 0) return complex_of(a.x / b.x, a.y / b.x);
        if (fabs(b.x) >= fabs(b.y)) {
            const R ratio = b.y / b.x;
            const R scale = b.x + b.y * ratio;
            return complex_of((a.x + a.y * ratio) / scale, (a.y - a.x * ratio) / scale);
        }
        const R ratio = b.x / b.y;
        const R scale = b.y + b.x * ratio;
        return complex_of((a.x * ratio + a.y) / scale, (a.y * ratio - a.x) / scale);)
    // clang-format on
};

/// What `/` leaves of integers. Of reals, it has the divisor's sign, as in NumPy.
struct remainder_operation {
    static constexpr std::string_view name = "remainder";
    static constexpr std::string_view symbol = "%";
    static constexpr int cost = 8;
    WEFT_FORM(signed_integers, return b == 0 || b == -1 ? (T)0 : (T)(a % b);)
    WEFT_FORM(unsigned_integers, return b == 0 ? (T)0 : (T)(a % b);)
    // clang-format off
    WEFT_FORM(reals,
        const T rest = fmod(a, b);
        return rest == 0 ? copysign(rest, b) : (rest < 0) != (b < 0) ? rest + b : rest;)
    // clang-format on
};

template <class... Xs>
constexpr void require_subtractable() {
    static_assert(!std::same_as<decltype(common_element<Xs...>()), bool>,
                  "Bools cannot be subtracted or negated: cast them to an integer type.");
}

}  // namespace detail

template <class X, class Y>
    requires elementwise_operands<X, Y>
auto operator+(X&& a, Y&& b) {
    return detail::elementwise<detail::add_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
auto operator-(X&& a, Y&& b) {
    detail::require_subtractable<X, Y>();
    return detail::elementwise<detail::subtract_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
auto operator*(X&& a, Y&& b) {
    return detail::elementwise<detail::multiply_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
auto operator/(X&& a, Y&& b) {
    return detail::elementwise<detail::divide_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
auto operator%(X&& a, Y&& b) {
    return detail::elementwise<detail::remainder_operation, detail::as_number>(std::forward<X>(a),
                                                                               std::forward<Y>(b));
}

template <dense_operand X>
auto operator-(X&& a) {
    detail::require_subtractable<X>();
    return detail::elementwise<detail::negate_operation>(std::forward<X>(a));
}

template <dense_operand X>
auto operator+(X&& a) {
    return detail::unchanged(std::forward<X>(a));
}

}  // namespace weft
