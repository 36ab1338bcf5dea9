#pragma once

#include <weft/weft.hpp>

// After weft.hpp, which shields what it includes from -ffast-math.
#include <weft/detail/interop/borrow.hpp>
#include <weft/detail/interop/lend.hpp>
#include <weft/detail/interop/mdspan_types.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

// std::mdspan, Kokkos::mdspan and cuda::std::mdspan. Nothing is copied, and an mdspan owns nothing, so in
// each direction the memory must outlive the result.

namespace weft {

/// A view of the same elements. As with a pointer, `B` says where they are.
template <backend_tag B, detail::any_mdspan Span>
auto wrap(const Span& source) {
    detail::require_plain_mdspan<Span>();
    detail::require_own_element<typename Span::element_type>();
    return detail::wrap_strided<B, Span::rank()>(
        detail::first_element_of(source, std::make_index_sequence<Span::rank()>{}), source);
}

/// An mdspan of the given type. Its layout, static extents and index type are checked against the operand.
template <detail::any_mdspan Span, dense_operand X>
Span as_mdspan(X&& source) {
    using element = typename Span::element_type;
    detail::require_plain_mdspan<Span>();
    static_assert(
        std::same_as<std::remove_const_t<element>, detail::value_of<X>> && Span::rank() == detail::rank_of<X>,
        "The mdspan must have the operand's element type and rank.");
    // A view, too, may be the last owner of its storage.
    static_assert(std::is_lvalue_reference_v<X>,
                  "An mdspan of a temporary could dangle: give the array or view a name.");
    const auto lent = detail::lend("as_mdspan", source);
    static_assert(std::is_const_v<element> || detail::is_writable<X>,
                  "This operand is read-only: ask for an mdspan of const elements.");
    lent.require_rising_strides();
    detail::require_distinct_elements(lent);
    detail::require_fitting_extents<Span>(lent);
    const auto mapping = detail::mapping_of<Span>(lent, std::make_index_sequence<Span::rank()>{});
    if constexpr (Span::rank() > 0) {
        if (!lent.has_strides([&](std::size_t axis) { return mapping.stride(axis); }))
            lent.refuse("do not fit this layout");
    }
    return Span(lent.first, mapping);
}

}  // namespace weft
