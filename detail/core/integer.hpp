#pragma once

#include <weft/detail/core/portability.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::detail {

using std::int64_t;

template <class T>
concept integer = std::integral<T> && !std::same_as<T, bool>;

// std::min and std::max are host functions to nvcc.
template <class T>
WEFT_KERNEL_FUNCTION constexpr T smaller(T a, T b) {
    return b < a ? b : a;
}

template <class T>
WEFT_KERNEL_FUNCTION constexpr T larger(T a, T b) {
    return a < b ? b : a;
}

WEFT_KERNEL_FUNCTION constexpr int64_t divide_up(int64_t count, int64_t group) {
    return (count + group - 1) / group;
}

/// A user's size or index as 64 bits. Huge unsigned values stay huge instead of turning negative.
template <integer I>
constexpr int64_t widen(I value) {
    constexpr int64_t most = std::numeric_limits<int64_t>::max();
    if constexpr (std::is_unsigned_v<I> && sizeof(I) >= sizeof(int64_t)) {
        if (value > static_cast<I>(most)) return most;
    }
    return static_cast<int64_t>(value);
}

}  // namespace weft::detail
