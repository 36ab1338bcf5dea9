#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>

namespace weft {

/// What `shape()` returns. It has a type of its own so that `vector<T>(x.shape())` means a shape, and not a
/// range of one element.
template <std::size_t Rank>
struct extents : std::array<std::int64_t, Rank> {};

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
