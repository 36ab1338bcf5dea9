#pragma once

#include <weft/detail/core/half_floats.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

// Told by their bits, since -ffast-math makes std::isnan and std::isinf say no.

namespace weft::detail {

template <std::floating_point R>
auto magnitude_bits(R value) {
    return std::bit_cast<std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>>(value) << 1U;
}

template <class T, std::floating_point R = as_computed<T>>
bool has_finite_bits(T value) {
    return magnitude_bits<R>(value) <= magnitude_bits(std::numeric_limits<R>::max());
}

template <class T, std::floating_point R = as_computed<T>>
bool has_nan_bits(T value) {
    return magnitude_bits<R>(value) > magnitude_bits(std::numeric_limits<R>::infinity());
}

}  // namespace weft::detail
