#pragma once

#include <weft/detail/frontend/complex_parts.hpp>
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
    static constexpr bool takes_integer_vectors = true;
    static constexpr bool takes_parts = true;

    template <class T>
    static constexpr T identity{};

    WEFT_FORM(integers, return (T)((U)a + (U)b);)
    WEFT_FORM(reals, return a + b;)
    WEFT_FORM(complexes, return complex_of(a.x + b.x, a.y + b.y);)
    WEFT_FORM(scaled_pairs, return pair_of(a.x + b.x, a.y + b.y);)
    WEFT_FORM(scaled_values, return scaled_of(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);)
};

struct subtract_operation {
    static constexpr std::string_view name = "subtract";
    static constexpr std::string_view symbol = "-";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
    static constexpr bool takes_integer_vectors = true;
    static constexpr bool takes_parts = true;
    WEFT_FORM(integers, return (T)((U)a - (U)b);)
    WEFT_FORM(reals, return a - b;)
    WEFT_FORM(complexes, return complex_of(a.x - b.x, a.y - b.y);)
};

struct multiply_operation {
    static constexpr std::string_view name = "multiply";
    static constexpr std::string_view symbol = "*";
    static constexpr bool is_multiplication = true;
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
    static constexpr bool takes_integer_vectors = true;

    template <class T>
    static constexpr T identity = one<T>;

    WEFT_FORM(integers, const U product = (U)a * (U)b; return (T)product;)
    WEFT_FORM(reals, return rounded_product(a, b);)
    WEFT_FORM(complexes, WEFT_PRODUCT_PARTS(a, b) return complex_of(x, y);)
};

struct square_operation {
    static constexpr std::string_view name = "square";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
    static constexpr bool takes_integer_vectors = true;
    WEFT_FORM(integers, const U product = (U)a * (U)a; return (T)product;)
    WEFT_FORM(reals, return rounded_product(a, a);)
    WEFT_FORM(complexes, WEFT_PRODUCT_PARTS(a, a) return complex_of(x, y);)
};

/// A term of a product's sum, which the compiler may contract with its addition.
struct term_operation : multiply_operation {
    static constexpr std::string_view name = "times";
    WEFT_FORM(integers, const U product = (U)a * (U)b; return (T)product;)
    WEFT_FORM(reals, return a * b;)
    WEFT_FORM(complexes, return complex_of(a.x * b.x - a.y * b.y, a.x* b.y + a.y * b.x);)
};

struct fma_operation {
    static constexpr std::string_view name = "fma";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
    static constexpr bool takes_integer_vectors = true;
    WEFT_FORM(integers, const U product = (U)a * (U)b; return (T)(product + (U)c);)
    WEFT_FORM(reals, return fma(a, b, c);)
    // clang-format off
    WEFT_FORM(complexes,
        const R x = fma(a.x, b.x, fma(-a.y, b.y, c.x));
        const R y = fma(a.x, b.y, fma(a.y, b.x, c.y));
        if (isfinite(x + y)) return complex_of(x, y);
        const R small_x = fma(a.x / 8, b.x, fma(-a.y / 8, b.y, c.x / 8));
        const R small_y = fma(a.x / 8, b.y, fma(a.y / 8, b.x, c.y / 8));
        return complex_of(isfinite(x) || !isfinite(small_x) ? x : rounded_product((R)8, small_x),
                          isfinite(y) || !isfinite(small_y) ? y : rounded_product((R)8, small_y));)
    // clang-format on
};

struct negate_operation {
    static constexpr std::string_view name = "negate";
    static constexpr std::string_view symbol = "-";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;
    static constexpr bool takes_integer_vectors = true;
    static constexpr bool takes_parts = true;
    WEFT_FORM(integers, return (T)(0 - (U)a);)
    WEFT_FORM(reals, return with_sign_flipped(a);)
    WEFT_FORM(complexes, return complex_of(with_sign_flipped(a.x), with_sign_flipped(a.y));)
};

/// Integers divide as in C++, except that dividing by 0 gives 0, and by -1 wraps. Complex numbers follow
/// Smith's method, scaled away from the ends of the range as by Baudin and Smith (2012). Zeros take the
/// signs that NumPy gives them, and a divisor of -0 counts as 0, which adding 0 makes it.
struct divide_operation {
    static constexpr std::string_view name = "divide";
    static constexpr std::string_view symbol = "/";
    static constexpr int cost = 6;
    static constexpr bool takes_vectors = true;

    template <class T>
    static constexpr bool is_approximate = is_complex<T>;

    WEFT_FORM(signed_integers, return b == 0 ? (T)0 : b == -1 ? (T)(0 - (U)a) : (T)(a / b);)
    WEFT_FORM(unsigned_integers, return b == 0 ? (T)0 : (T)(a / b);)
    WEFT_FORM(reals, return a / b;)
    // clang-format off
    WEFT_FORM(complexes,
        if (b.y == 0) {
            const R zero = copysign((R)1, b.x) * b.y;
            const R divisor = b.x + 0;
            return complex_of((a.x + copysign((R)1, a.y) * zero) / divisor, (a.y - copysign((R)1, a.x) * zero) / divisor);
        }
        const R huge = WEFT_TWO_TO(127, 1023);
        const R tiny = WEFT_TWO_TO(-100, -960);
        const R a_size = fabs(a.x) + fabs(a.y);
        const R b_size = fabs(b.x) + fabs(b.y);
        const R a_scale = a_size >= huge ? (R)1 / 4 : a_size < tiny ? WEFT_TWO_TO(50, 110) : (R)1;
        const R b_scale = b_size >= huge ? (R)1 / 4 : b_size < tiny ? WEFT_TWO_TO(50, 110) : (R)1;
        const bool turns = fabs(b.x) < fabs(b.y);
        const R x = (turns ? a.y : a.x) * a_scale;
        const R y = (turns ? -a.x : a.y) * a_scale;
        const R major = (turns ? b.y : b.x) * b_scale;
        const R minor = (turns ? -b.x : b.y) * b_scale;
        const R ratio = minor / major;
        const R size = major + minor * ratio;
        const bool underflows = minor != 0 && fabs(ratio) < WEFT_TWO_TO(-126, -1022);
        const R across_x = !underflows ? y * ratio : isfinite(y / major) ? minor * (y / major) : minor * y / major;
        const R across_y = !underflows ? x * ratio : isfinite(x / major) ? minor * (x / major) : minor * x / major;
        return complex_of((x + across_x) / size * (b_scale / a_scale), (y - across_y) / size * (b_scale / a_scale));)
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

/// An operand that promotes as the product of an X and a Y does.
template <class X, class Y>
auto product_like() {
    using T = decltype(common_element<X, Y>());
    if constexpr (elementwise_operands<X, Y>) {
        return make_expression<shell::any_backend>(make_constant(T{}));
    } else {
        return T{};
    }
}

template <class... Xs>
constexpr void require_subtractable() {
    static_assert(!std::same_as<decltype(common_element<Xs...>()), bool>,
                  "Bools cannot be subtracted or negated: cast them to an integer type.");
}

}  // namespace detail

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator+(X&& a, Y&& b) {
    return detail::elementwise<detail::add_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator-(X&& a, Y&& b) {
    detail::require_subtractable<X, Y>();
    return detail::elementwise<detail::subtract_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator*(X&& a, Y&& b) {
    return detail::elementwise<detail::multiply_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator/(X&& a, Y&& b) {
    return detail::elementwise<detail::divide_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto operator%(X&& a, Y&& b) {
    return detail::elementwise<detail::remainder_operation, detail::as_number>(std::forward<X>(a),
                                                                               std::forward<Y>(b));
}

/// `a / b`, where integers give doubles.
template <class X, class Y>
    requires elementwise_operands<X, Y>
constexpr auto true_divide(X&& a, Y&& b) {
    return detail::elementwise<detail::divide_operation, detail::as_floating>(std::forward<X>(a),
                                                                              std::forward<Y>(b));
}

template <dense_operand E>
constexpr auto square(E&& operand) {
    return detail::elementwise<detail::square_operation, detail::as_number>(std::forward<E>(operand));
}

/// `a * b + c`, rounded once. Each part of a complex one is rounded twice.
template <class X, class Y, class Z>
    requires elementwise_operands<X, Y, Z>
constexpr auto fma(X&& a, Y&& b, Z&& c) {
    using product = decltype(detail::product_like<X, Y>());
    return detail::elementwise_as<detail::fma_operation, decltype(detail::common_element<product, Z>())>(
        std::forward<X>(a), std::forward<Y>(b), std::forward<Z>(c));
}

template <dense_operand X>
constexpr auto operator-(X&& a) {
    detail::require_subtractable<X>();
    return detail::elementwise<detail::negate_operation>(std::forward<X>(a));
}

template <dense_operand X>
constexpr auto operator+(X&& a) {
    return detail::unchanged(std::forward<X>(a));
}

}  // namespace weft
