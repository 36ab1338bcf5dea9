#pragma once

#include <weft/weft.hpp>

// After weft.hpp, which shields what it includes from -ffast-math.
#include <weft/detail/interop/kokkos_ownership.hpp>
#include <weft/detail/interop/kokkos_types.hpp>
#include <weft/detail/interop/lend.hpp>

#include <cstddef>
#include <type_traits>

// Kokkos::View. Nothing is copied, and each side keeps the other's memory alive.

namespace weft {

/// A view of the same elements. `B` chooses the back end for memory that both can reach.
template <backend_tag B, detail::kokkos::any_view View>
auto wrap(const View& source) {
    static_assert(
        detail::kokkos::strided_layout<typename View::array_layout>,
        "weft reads LayoutLeft, LayoutRight and LayoutStride: deep_copy the View into one of them.");
    static_assert(detail::kokkos::reaches<B, View>,
                  "This back end cannot reach the View's memory: wrap a mirror of it, or name no back end.");
    constexpr auto rank = static_cast<std::size_t>(View::traits::rank);
    return detail::keeping(detail::wrap_strided<B, rank>(source.data(), source),
                           detail::kokkos::share_of(source));
}

/// The same, on the back end of the View's execution space.
template <detail::kokkos::any_view View>
auto wrap(const View& source) {
    return weft::wrap<detail::kokkos::backend_for<View>>(source);
}

/// A View of an array or view whose strides fit `Layout`.
template <detail::kokkos::strided_layout Layout, dense_operand X>
auto as_kokkos(X&& source) {
    static_assert(detail::rank_of<X> <= 8, "A View has at most 8 axes: index or reshape the operand first.");
    detail::kokkos::require_running();
    const auto lent = detail::lend("as_kokkos", source);
    using element = detail::foreign_element<typename decltype(lent)::element, Kokkos::complex>;
    using result = detail::kokkos::view_type<element, detail::rank_of<X>, Layout, detail::backend_of<X>>;

    lent.require_rising_strides();
    const result unmanaged(lent.template first_as<element>(),
                           detail::kokkos::layout_of<Layout>(lent.shape, lent.strides));
    if (!lent.has_strides([&](std::size_t axis) { return unmanaged.stride(axis); }))
        lent.refuse("do not fit this layout");
    return detail::kokkos::managed(unmanaged, lent.storage);
}

/// In LayoutRight for an array, and LayoutStride for a view.
template <dense_operand X>
auto as_kokkos(X&& source) {
    using layout = std::conditional_t<detail::is_array<std::remove_cvref_t<X>>, Kokkos::LayoutRight,
                                      Kokkos::LayoutStride>;
    return weft::as_kokkos<layout>(source);
}

}  // namespace weft
