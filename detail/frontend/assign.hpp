#pragma once

#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/schedule/evaluate.hpp>

namespace weft::detail {

/// The graph of what is being assigned to an array of T on back end B.
template <class T, class B, class X>
decltype(auto) source_graph(const X& source) {
    meet_backend<B, X>();
    static_assert(converts_silently<decltype(common_element<X>()), T>,
                  "Assigning to a lower kind of element needs weft::cast<T>(e).");
    if constexpr (dense_operand<X>) {
        return access::graph(source);
    } else {
        return detail::make_constant(detail::checked_scalar<T>("assignment", source));
    }
}

/// Writes the elements of `destination`, broadcasting `source`.
template <class B, class T, std::size_t Rank, class X>
void assign_elements(const leaf_node<T, Rank>& destination, const X& source) {
    const auto& graph = source_graph<T, B>(source);
    static_assert(std::remove_cvref_t<decltype(graph)>::rank <= Rank,
                  "The value has more axes than its destination: index or reduce it first.");
    if (!broadcasts_to(graph.shape, destination.shape)) {
        throw shape_error(text("assignment: shape ", shape_text(graph.shape),
                               " does not broadcast to the destination's ", shape_text(destination.shape)));
    }
    evaluate_into<B>(destination, graph);
}

}  // namespace weft::detail
