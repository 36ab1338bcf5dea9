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
        return value_of<X>{};
    } else {
        return std::remove_cvref_t<X>{};
    }
}

template <class X, class Y>
auto common_element() {
    if constexpr (!dense_operand<X>) {
        return promoted_by_scalar<value_of<Y>, std::remove_cvref_t<X>>{};
    } else if constexpr (!dense_operand<Y>) {
        return promoted_by_scalar<value_of<X>, std::remove_cvref_t<Y>>{};
    } else {
        return promoted<value_of<X>, value_of<Y>>{};
    }
}

template <class T, class Scalar>
T checked_scalar(std::string_view operation, Scalar value) {
    if constexpr (integer<T> && integer<Scalar>) {
        if (!std::in_range<T>(value)) {
            throw error(text(operation, ": the scalar ", +value, " does not fit the array's type, ",
                             name_of(type_of<T>)));
        }
    }
    return static_cast<T>(value);
}

template <class T, class X>
auto operand_as(std::string_view operation, X&& operand) {
    if constexpr (dense_operand<X>) {
        return detail::convert_node<T>(access::graph(std::forward<X>(operand)));
    } else {
        return detail::make_constant(detail::checked_scalar<T>(operation, operand));
    }
}

/// Applies an elementwise operation to operands promoted to one type. `Widen` may choose another from that.
template <class F, template <class> class Widen = std::type_identity_t, class... Xs>
auto elementwise(Xs&&... operands) {
    using B = backend_of<Xs...>;
    using T = Widen<decltype(common_element<Xs...>())>;
    return make_expression<B>(
        detail::make_map<F>(detail::operand_as<T>(F::name, std::forward<Xs>(operands))...));
}

}  // namespace weft::detail
