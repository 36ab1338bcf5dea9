#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::detail::kokkos {

/// Asks the CPU for a cache line. It may lie past the array, which a prefetch allows and a pointer does not.
inline void prefetch_cache_line(const void* base, std::size_t bytes_on = 0) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + bytes_on));
    // GCC takes a function that only prefetches to have no effect, and drops calls to it.
    asm volatile("");
}

}  // namespace weft::detail::kokkos
