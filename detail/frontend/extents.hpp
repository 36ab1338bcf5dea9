#pragma once

#include <weft/detail/core/shape.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>

namespace weft {

/// What `shape()` returns. It has a type of its own so that `vector<T>(x.shape())` means a shape, and not a
/// range of one element.
template <std::size_t Rank>
struct extents : std::array<std::int64_t, Rank> {};

namespace detail {

template <integer... Extents>
shape_of_rank<sizeof...(Extents)> shape_from(Extents... shape) {
    return {widen(shape)...};
}

template <std::size_t Rank>
shape_of_rank<Rank> shape_from(const extents<Rank>& shape) {
    return shape;
}

/// Integers, or another operand's `shape()`.
template <class... Extents>
concept shape_arguments = requires(const Extents&... shape) { detail::shape_from(shape...); };

}  // namespace detail
}  // namespace weft

// For structured bindings; the standard allows these two to be specialized.
// NOLINTBEGIN(cert-dcl58-cpp)
template <std::size_t Rank>
struct std::tuple_size<weft::extents<Rank>> : std::integral_constant<std::size_t, Rank> {};

template <std::size_t I, std::size_t Rank>
struct std::tuple_element<I, weft::extents<Rank>> {
    using type = std::int64_t;
};
// NOLINTEND(cert-dcl58-cpp)
