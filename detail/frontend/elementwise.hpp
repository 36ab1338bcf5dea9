#pragma once

#include <weft/detail/core/promotion.hpp>
#include <weft/detail/frontend/operand.hpp>
#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/map.hpp>

#include <string_view>
#include <type_traits>
#include <utility>

namespace weft::detail {

template <class X>
auto common_element() {
    if constexpr (dense_operand<X>) {
        return as_computed<value_of<X>>{};
    } else {
        return as_computed<std::remove_cvref_t<X>>{};
    }
}

template <class X>
using element_of = decltype(common_element<X>());

template <class X, class Y>
auto common_element() {
    if constexpr (dense_operand<X> == dense_operand<Y>) {
        return promoted<element_of<X>, element_of<Y>>{};
    } else if constexpr (dense_operand<X>) {
        return promoted_by_scalar<element_of<X>, element_of<Y>>{};
    } else {
        return promoted_by_scalar<element_of<Y>, element_of<X>>{};
    }
}

template <class T, class Scalar>
constexpr T checked_scalar(std::string_view operation, Scalar value) {
    if constexpr (integer<T> && integer<Scalar>) {
        if (!std::in_range<T>(value)) {
            throw error(text(operation, ": the scalar ", +value, " does not fit the array's type, ",
                             name_of(type_of<T>)));
        }
    }
    if constexpr (std::same_as<T, bool>) {
        return value != Scalar{};
    } else {
        return convert_scalar<T>(value);
    }
}

template <class T, class X>
constexpr auto operand_as(std::string_view operation, X&& operand) {
    if constexpr (dense_operand<X>) {
        return detail::convert_node<T>(access::graph(std::forward<X>(operand)));
    } else {
        return node<given_scalar<T>, T, 0>{
            given_scalar<T>(detail::checked_scalar<T>(operation, operand)), {}, {}};
    }
}

/// More than a handful of arrays and the operations between them.
template <class... Xs>
concept large_operands = (sizeof(Xs) + ...) > 512;

/// Applies an elementwise operation to operands converted to T. Once it is flattened, the graph is built in
/// place and not moved from call to call, which is most of the time for a small array.
template <class F, class T, class... Xs>
[[gnu::flatten]] constexpr auto elementwise_as(Xs&&... operands) {
    return make_expression<backend_of<Xs...>>(
        detail::make_map<F>(detail::operand_as<T>(F::name, std::forward<Xs>(operands))...));
}

/// Each operation moves all that is built so far. Flattened, that is code in the square of the length.
template <class F, class T, class... Xs>
    requires large_operands<Xs...>
[[gnu::noinline]] auto elementwise_as(Xs&&... operands) {
    return make_expression<backend_of<Xs...>>(
        detail::make_map<F>(detail::operand_as<T>(F::name, std::forward<Xs>(operands))...));
}

/// The same, with operands promoted to one type. `Widen` may choose another from that.
template <class F, template <class> class Widen = std::type_identity_t, class... Xs>
constexpr auto elementwise(Xs&&... operands) {
    return elementwise_as<F, Widen<decltype(common_element<Xs...>())>>(std::forward<Xs>(operands)...);
}

/// The same, with each operand keeping its own type.
template <class F, class... Xs>
constexpr auto elementwise_as_given(Xs&&... operands) {
    return make_expression<backend_of<Xs...>>(
        detail::make_map<F>(detail::operand_as<element_of<Xs>>(F::name, std::forward<Xs>(operands))...));
}

/// An operand as an expression, for the functions that have nothing to do for its type.
template <class E>
constexpr auto unchanged(E&& operand) {
    return make_expression<backend_of<E>>(access::graph(std::forward<E>(operand)));
}

}  // namespace weft::detail
