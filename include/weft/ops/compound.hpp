#pragma once

#include <weft/fuse.hpp>
#include <weft/ops/arithmetic.hpp>
#include <weft/ops/bits.hpp>

// Compound assignments, done at once or deferred. They never resize.

namespace weft {
namespace detail {

template <class X>
concept updatable =
    dense_operand<X> || std::derived_from<std::remove_cvref_t<X>, shell::deferred_destination_tag>;

/// What an update reads.
template <updatable X>
decltype(auto) current(const X& destination) {
    if constexpr (dense_operand<X>) {
        return destination;
    } else {
        return make_expression<backend_of<X>>(access::graph(destination));
    }
}

template <bool Adds, class X, class Value>
decltype(auto) update(X&& destination, const Value& value) {
    if constexpr (!dense_operand<X>) {
        return deferred_assignment<Adds, backend_of<X>>(access::graph(destination), value);
    } else {
        require_writable<X>();
        assign_elements<backend_of<X>, Adds>(access::graph(std::as_const(destination)), value);
        if constexpr (std::is_lvalue_reference_v<X>) return destination;
    }
}

/// A value to add to a destination, in the type that `destination + value` would give it.
template <class X, class Y>
auto addend(const Y& value) {
    using T = decltype(common_element<expression<seal<graph_of<X>>, backend_of<X>>, Y>());
    return make_expression<backend_of<Y>>(detail::operand_as<T>("add", value));
}

}  // namespace detail

/// Through index arrays, every repeat is added.
template <detail::updatable X, elementwise_operand Y>
decltype(auto) operator+=(X&& a, const Y& b) {
    if constexpr (detail::scattered<detail::graph_of<X>>) {
        return detail::update<true>(std::forward<X>(a), detail::addend<X>(b));
    } else {
        return detail::update<false>(std::forward<X>(a), detail::current(a) + b);
    }
}

/// Through index arrays, every repeat is subtracted.
template <detail::updatable X, elementwise_operand Y>
decltype(auto) operator-=(X&& a, const Y& b) {
    if constexpr (detail::scattered<detail::graph_of<X>>) {
        return detail::update<true>(std::forward<X>(a), -detail::addend<X>(b));
    } else {
        return detail::update<false>(std::forward<X>(a), detail::current(a) - b);
    }
}

// The others apply once to an element, however often its index repeats.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_COMPOUND_ASSIGNMENT(compound, plain)                                     \
    template <detail::updatable X, elementwise_operand Y>                             \
    decltype(auto) operator compound(X&& a, const Y& b) {                             \
        return detail::update<false>(std::forward<X>(a), detail::current(a) plain b); \
    }
// NOLINTEND(bugprone-macro-parentheses)

WEFT_COMPOUND_ASSIGNMENT(*=, *)
WEFT_COMPOUND_ASSIGNMENT(/=, /)
WEFT_COMPOUND_ASSIGNMENT(%=, %)
WEFT_COMPOUND_ASSIGNMENT(&=, &)
WEFT_COMPOUND_ASSIGNMENT(|=, |)
WEFT_COMPOUND_ASSIGNMENT(^=, ^)
WEFT_COMPOUND_ASSIGNMENT(<<=, <<)
WEFT_COMPOUND_ASSIGNMENT(>>=, >>)

#undef WEFT_COMPOUND_ASSIGNMENT

}  // namespace weft
