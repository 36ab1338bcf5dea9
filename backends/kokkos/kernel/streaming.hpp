#pragma once

#include <weft/backends/kokkos/kernel/pack.hpp>

#include <cstdint>

// A CPU reads each cache line that it writes to, unless the stores go past the cache.

namespace weft::detail::kokkos {

#if defined(__x86_64__)
inline constexpr bool can_stream = has_registers;
#else
inline constexpr bool can_stream = false;
#endif

/// Returns false, having done nothing, unless the pack is an aligned vector register.
template <int N, class T>
bool store_past_cache([[maybe_unused]] T* to, [[maybe_unused]] const pack<T, N>& values) {
#if defined(__x86_64__) && !defined(__CUDACC__)
    if constexpr (is_complex_vector<T, N>) {
        return store_past_cache<2 * N>(reinterpret_cast<real_part<T>*>(to), values.parts);
    } else if constexpr (((fits_register<T, N> && !is_mask<T, N>) ||
                          ((is_integer_vector<T, N> || is_half_vector<T, N>) && sizeof values >= 16)) &&
                         !address_sanitizer) {
        if (reinterpret_cast<std::uintptr_t>(to) % sizeof values != 0) return false;
#if defined(__AVX__)
        asm("vmovntps %1, %0" : "=m"(*reinterpret_cast<pack<T, N>*>(to)) : "v"(values));
#else
        asm("movntps %1, %0" : "=m"(*reinterpret_cast<pack<T, N>*>(to)) : "x"(values));
#endif
        return true;
    }
#endif
    return false;
}

/// Other threads see such stores only after this.
inline void finish_streaming() {
#if defined(__x86_64__)
    asm volatile("sfence" : : : "memory");
#endif
}

}  // namespace weft::detail::kokkos
