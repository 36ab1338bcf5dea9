#pragma once

#include <weft/weft.hpp>

// After weft.hpp, which shields what it includes from -ffast-math.
#include <weft/detail/interop/lend.hpp>
#include <weft/detail/interop/thrust_types.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

// Thrust's device vectors and iterators. Nothing is copied.

namespace weft {

/// A view of a device vector, which must outlive it and not be resized.
template <detail::thrust_vector Vector>
auto wrap(Vector&& source) {
    static_assert(std::is_lvalue_reference_v<Vector>,
                  "A view of a temporary device_vector would dangle: give the vector a name.");
    return detail::wrap_foreign<detail::thrust_backend>(
        thrust::raw_pointer_cast(source.data()), detail::shape_of_rank<1>{detail::widen(source.size())},
        detail::shape_of_rank<1>{1});
}

/// `begin()`, `end()` and `size()` of contiguous elements, in row-major order. It keeps their storage alive.
template <dense_operand X>
auto as_thrust(X&& source) {
    using B = detail::backend_of<X>;
    static_assert(!std::same_as<B, backend::cuda> || std::same_as<B, detail::thrust_backend>,
                  "Thrust cannot reach cuda's memory: leave THRUST_DEVICE_SYSTEM at its default.");
    const auto lent = detail::lend("as_thrust", source);
    using element = detail::foreign_element<typename decltype(lent)::element, thrust::complex>;
    using iterator = detail::thrust_iterator<element, B>;

    const auto contiguous = detail::row_major(lent.shape).strides;
    if (!lent.has_strides([&](std::size_t axis) { return detail::extent_of(contiguous, axis); }))
        lent.refuse("are not contiguous in row-major order");
    return detail::shell::thrust_range<iterator>(lent.storage, iterator(lent.template first_as<element>()),
                                                 source.size());
}

}  // namespace weft
