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

template <class Combine, class X, class Value>
decltype(auto) update(X&& destination, const Value& value) {
    if constexpr (!dense_operand<X>) {
        return deferred_assignment<Combine, backend_of<X>>(access::graph(destination), value);
    } else {
        require_writable<X>();
        assign_elements<backend_of<X>, Combine>(access::graph(std::as_const(destination)), value);
        if constexpr (std::is_lvalue_reference_v<X>) return destination;
    }
}

/// The right side of an update, converted as it is in `Result`, which is `destination op value`.
template <class Combine, class Result, class Y>
auto operand_in(const Y& value) {
    return make_expression<backend_of<Y>>(detail::operand_as<value_of<Result>>(Combine::name, value));
}

}  // namespace detail

/// Through index arrays, every repeat is subtracted. That is an addition, which devices do atomically.
template <detail::updatable X, elementwise_operand Y>
decltype(auto) operator-=(X&& a, const Y& b) {
    if constexpr (detail::scattered<detail::graph_of<X>>) {
        return detail::update<detail::add_operation>(
            std::forward<X>(a),
            -detail::operand_in<detail::subtract_operation, decltype(detail::current(a) - b)>(b));
    } else {
        return detail::update<void>(std::forward<X>(a), detail::current(a) - b);
    }
}

// Through index arrays, each applies once for every repeat.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_COMPOUND_ASSIGNMENT(compound, plain, Combine)                                                 \
    template <detail::updatable X, elementwise_operand Y>                                                  \
    decltype(auto) operator compound(X&& a, const Y& b) {                                                  \
        if constexpr (detail::scattered<detail::graph_of<X>>) {                                            \
            return detail::update<Combine>(                                                                \
                std::forward<X>(a), detail::operand_in<Combine, decltype(detail::current(a) plain b)>(b)); \
        } else {                                                                                           \
            return detail::update<void>(std::forward<X>(a), detail::current(a) plain b);                   \
        }                                                                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

WEFT_COMPOUND_ASSIGNMENT(+=, +, detail::add_operation)
WEFT_COMPOUND_ASSIGNMENT(*=, *, detail::multiply_operation)
WEFT_COMPOUND_ASSIGNMENT(/=, /, detail::divide_operation)
WEFT_COMPOUND_ASSIGNMENT(%=, %, detail::remainder_operation)
WEFT_COMPOUND_ASSIGNMENT(&=, &, detail::bit_and_operation)
WEFT_COMPOUND_ASSIGNMENT(|=, |, detail::bit_or_operation)
WEFT_COMPOUND_ASSIGNMENT(^=, ^, detail::bit_xor_operation)
WEFT_COMPOUND_ASSIGNMENT(<<=, <<, detail::shift_left_operation)
WEFT_COMPOUND_ASSIGNMENT(>>=, >>, detail::shift_right_operation)

#undef WEFT_COMPOUND_ASSIGNMENT

}  // namespace weft
