#pragma once

#include <weft/ops/reductions.hpp>

#include <complex>

namespace weft {
namespace detail {

/// `c` holds the relative tolerance and the absolute one.
struct isclose_operation {
    static constexpr std::string_view name = "isclose";
    static constexpr int cost = 4;
    // clang-format off
    WEFT_FORM(reals, return a == b || (isfinite(b) && fabs(a - b) <= c.y + rounded_product(c.x, fabs(b)));)
    WEFT_FORM(complexes,
        if (a.x == b.x && a.y == b.y) return true;
        const R allowed = c.y + hypot(rounded_product(c.x, b.x), rounded_product(c.x, b.y));
        return isfinite(b.x) && isfinite(b.y) && hypot(a.x - b.x, a.y - b.y) <= allowed;)
    // clang-format on
};

}  // namespace detail

/// Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself, and NaN to nothing.
template <class X, class Y>
    requires elementwise_operands<X, Y>
auto isclose(X&& a, Y&& b, double rtol = 1e-5, double atol = 1e-8) {
    using T = detail::as_floating<decltype(detail::common_element<X, Y>())>;
    using R = detail::real_part<T>;
    return detail::make_expression<detail::backend_of<X, Y>>(detail::make_map<detail::isclose_operation>(
        detail::operand_as<T>("isclose", std::forward<X>(a)),
        detail::operand_as<T>("isclose", std::forward<Y>(b)),
        detail::make_constant(std::complex<R>(static_cast<R>(rtol), static_cast<R>(atol)))));
}

/// An expression of rank 0, which `item` reads.
template <class X, class Y>
    requires elementwise_operands<X, Y>
auto allclose(X&& a, Y&& b, double rtol = 1e-5, double atol = 1e-8) {
    return weft::all_of(weft::isclose(std::forward<X>(a), std::forward<Y>(b), rtol, atol));
}

}  // namespace weft
