#pragma once

#include <cstdint>

namespace weft::detail::kokkos {

/// Hides from the compiler how a position follows from its loop's counter. In a loop that allows any strides,
/// GCC would keep a counter for each lane of each operand, most of them in memory.
inline std::int64_t untracked(std::int64_t position) {
    asm("" : "+r"(position));
    return position;
}

}  // namespace weft::detail::kokkos
