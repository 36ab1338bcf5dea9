#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/schedule/evaluate.hpp>

namespace weft::detail {

template <class From, class T>
constexpr void require_silent_conversion() {
    static_assert(converts_silently<From, T>, "Assigning to a lower kind of element needs weft::cast<T>(e).");
}

template <class X>
constexpr void require_writable() {
    if constexpr (node_of<graph_of<X>, node_kind::leaf>) {
        static_assert(is_writable<X>, "This view is read-only: take it from an array that is not const.");
    } else {
        static_assert(is_writable<X>, "An expression cannot be written to: assign to an array or a view.");
    }
}

/// The graph of what is being assigned to an array of T on back end B.
template <class T, class B, class X>
decltype(auto) source_graph(const X& source) {
    require_backend<B, X>();
    require_silent_conversion<element_of<X>, T>();
    if constexpr (dense_operand<X>) {
        return access::graph(source);
    } else {
        return detail::make_constant(detail::checked_scalar<T>("assignment", source));
    }
}

[[noreturn]] void refuse_assignment(any_shape value, std::string_view problem, any_shape destination);

template <class Value, class Target>
void require_broadcast(const Value& value, const Target& target) {
    static_assert(Value::rank <= Target::rank,
                  "The value has more axes than its destination: index or reduce it first.");
    if (!broadcasts_to(value.shape, target.shape))
        refuse_assignment(value.shape, " does not broadcast to the destination's ", target.shape);
}

/// Writes the elements of `destination`, or combines them with `source`, which it broadcasts.
template <class B, class Combine = void, class Target, class X>
void assign_elements(const Target& destination, const X& source) {
    const auto& graph = source_graph<typename Target::value_type, B>(source);
    detail::require_broadcast(graph, destination);
    execute<backend_with<B, X>>(detail::borrowed_assignment<Combine>(graph, destination));
}

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void refuse_assignment(any_shape value, std::string_view problem, any_shape destination) {
    throw shape_error(text("assignment: shape ", shape_text(value), problem, shape_text(destination)));
}

#endif

}  // namespace weft::detail
