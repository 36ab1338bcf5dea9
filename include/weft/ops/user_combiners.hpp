#pragma once

#include <weft/detail/frontend/monoid.hpp>
#include <weft/detail/frontend/sparse_totals.hpp>
#include <weft/ops/compound.hpp>
#include <weft/ops/matmul.hpp>

// Reductions, products and scatters that combine elements with a user's function. That is a generic function
// of two expressions, such as `[](auto a, auto b) { return maximum(a, b); }`. It becomes part of the kernel's
// type, so any numbers in it are constants.

namespace weft {
namespace detail {
namespace shell {

template <class Add, class Identity, class Multiply>
struct user_semiring {
    Identity identity;
};

}  // namespace shell

template <class Function, class T, class F = traced<Function, T>>
using monoid_of = monoid<F, T, has_identity<F, T>>;

/// An operand's elements, or a sparse one's entries, as these totals.
template <class Totals, class E>
auto as_totals(const E& operand) {
    if constexpr (dense_operand<E>) {
        return Totals::from_element(operand);
    } else if constexpr (std::same_as<decltype(Totals::from_element(entry_of<E>())),
                                      decltype(entry_of<E>())>) {
        return make_sparse_expression<backend_of<E>>(access::graph(operand));
    } else {
        return with_entry_values(operand, Totals::from_element(entry_of<E>()));
    }
}

template <class Multiply>
struct with_swapped_operands {
    template <class X, class Y>
    constexpr auto operator()(const X& a, const Y& b) const {
        return detail::elementwise<Multiply>(b, a);
    }
};

template <class Add, class Multiply, class Swapped, class T>
struct traced_semiring {
    using add = Add;
    using multiply = Multiply;
    using swapped = traced_semiring<Add, Swapped, Multiply, T>;

    template <class Factors>
    using element = T;
};

/// What multiplies totals, given the operation on elements.
template <class Multiply, class Totals, class T = typename Totals::type,
          class F = traced<on_totals<Multiply, Totals>, T>>
using term_for = std::conditional_t<std::same_as<F, multiply_operation>, term_operation, F>;

template <class Monoid, class Multiply, class T>
auto semiring_for() {
    using add = typename Monoid::combine;
    using totals = typename Monoid::totals;
    using multiply = term_for<Multiply, totals>;
    if constexpr (is_addition<add> && std::same_as<multiply, term_operation>) {
        return plus_times;
    } else {
        // The built-in operations that have an identity all commute.
        using swapped = std::conditional_t<has_identity<Multiply, T>, multiply,
                                           term_for<traced<with_swapped_operands<Multiply>, T>, totals>>;
        return shell::semiring<seal<traced_semiring<add, multiply, swapped, typename totals::type>>>{};
    }
}

}  // namespace detail

/// Combines `identity` and all elements, or those along some axes, with a function that is associative and
/// commutative. The type is that of `operand + identity`.
template <int... Axes, dense_operand E, array_element Identity, class Function,
          keepdims_option Keep = detail::drop_axes>
auto reduce(const E& operand, Identity identity, const Function& /*function*/, Keep /*keep*/ = {}) {
    using T = decltype(detail::common_element<E, Identity>());
    using monoid = detail::monoid_of<Function, T>;
    using over = detail::over<Keep, Axes...>;
    const T start = detail::checked_scalar<T>("reduce", identity);
    const auto terms = detail::as_totals<detail::with_terms<typename monoid::totals>>(operand);
    if constexpr (detail::fits_a_word<T>) {
        return detail::reduced<over, typename monoid::combine, detail::finish_with_identity<monoid, T>>(
            terms, detail::as_word(start));
    } else {
        return detail::with_identity<monoid>(detail::reduced<over, typename monoid::combine>(terms), start);
    }
}

/// It sees only the stored entries.
template <int... Axes, sparse_operand S, array_element Identity, class Function,
          keepdims_option Keep = detail::drop_axes>
auto reduce(const S& matrix, Identity identity, const Function& /*function*/, Keep /*keep*/ = {}) {
    using T = detail::promoted_by_scalar<detail::value_of<S>, Identity>;
    using monoid = detail::monoid_of<Function, T>;
    using combine = typename monoid::combine;
    const T start = detail::checked_scalar<T>("reduce", identity);
    return detail::reduced_matrix<detail::over<Keep, Axes...>>(
        detail::as_totals<detail::with_terms<typename monoid::totals>>(matrix),
        [&](const auto& whole) {
            if constexpr (detail::fits_a_word<T>) {
                return detail::total_of_entries<combine, detail::finish_with_identity<monoid, T>>(
                    whole, detail::as_word(start));
            } else {
                return detail::with_identity<monoid>(
                    detail::total_of_entries<combine, detail::keep_total>(whole), start);
            }
        },
        [&](const auto& rows) {
            return detail::with_identity<monoid>(detail::row_totals<detail::row_semiring<combine>>(rows),
                                                 start);
        });
}

/// For the third argument of `matmul`. `add` is associative and commutative, and a sum of nothing is
/// `identity`. `multiply` gets an element of the left factor first.
template <class Add, array_element Identity, class Multiply>
constexpr auto semiring(const Add& /*add*/, Identity identity, const Multiply& /*multiply*/) {
    return detail::shell::user_semiring<Add, Identity, Multiply>{identity};
}

template <array_operand X, array_operand Y, class Add, class Identity, class Multiply>
auto matmul(const X& a, const Y& b, detail::shell::user_semiring<Add, Identity, Multiply> operations) {
    using T =
        detail::promoted_by_scalar<detail::promoted<detail::value_of<X>, detail::value_of<Y>>, Identity>;
    using add = detail::traced<Add, T>;
    // A GPU combines the terms of a sparse result atomically. Of bools, it has only OR for that.
    constexpr bool is_sparse = sparse_operand<X> && sparse_operand<Y>;
    constexpr bool lacks_atomic =
        is_sparse && std::same_as<T, bool> && !std::same_as<add, detail::or_operation>;
    using monoid = detail::monoid<add, T, detail::has_identity<add, T> && !lacks_atomic>;
    using totals = typename monoid::totals;
    static_assert(!is_sparse || !detail::is_complex<typename totals::type> ||
                      detail::is_addition<typename monoid::combine>,
                  "Two sparse matrices cannot be multiplied in this semiring with complex numbers or 64-bit "
                  "integers: cast them, or make one dense.");

    const T start = detail::checked_scalar<T>("matmul", operations.identity);
    const auto sums = weft::matmul(detail::as_totals<totals>(a), detail::as_totals<totals>(b),
                                   detail::semiring_for<monoid, detail::traced<Multiply, T>, T>());
    if constexpr (is_sparse) {
        return detail::with_entry_values(
            sums, detail::with_identity<monoid>(detail::entry_of<decltype(sums)>(), start));
    } else {
        return detail::with_identity<monoid>(sums, start);
    }
}

/// `destination = function(destination, value)`, once for each time that an index repeats, in the order of
/// the indices. Only a plain `a + b` may take another order, as `+=` does.
template <detail::updatable X, elementwise_operand Y, class Function>
decltype(auto) scatter_reduce(X&& destination, const Y& value, const Function& /*function*/) {
    using T = decltype(detail::common_element<decltype(detail::current(destination)), Y>());
    using combine = detail::traced<Function, T>;
    const auto operand =
        detail::make_expression<detail::backend_of<Y>>(detail::operand_as<T>("scatter_reduce", value));
    if constexpr (detail::scattered<detail::graph_of<X>>) {
        return detail::update<combine>(std::forward<X>(destination), operand);
    } else {
        return detail::update<void>(std::forward<X>(destination),
                                    detail::elementwise<combine>(detail::current(destination), operand));
    }
}

}  // namespace weft
