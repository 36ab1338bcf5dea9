#pragma once

#include <weft/detail/core/compiled.hpp>

#if WEFT_DEFINITIONS
#include <weft/detail/core/integer.hpp>

#include <unistd.h>

#include <bit>
#include <fstream>
#include <string>
#endif

namespace weft::detail::kokkos {

/// Of the third-level caches of all the cores that are online, or 0 or less if the system does not say.
long last_level_cache_bytes();

#if WEFT_DEFINITIONS

/// From Linux's description of one cache, and otherwise 0.
inline long bytes_of_caches_like(const std::string& folder, long cores) {
    long kibibytes = 0;
    std::ifstream(folder + "/size") >> kibibytes;
    std::ifstream mask(folder + "/shared_cpu_map");  // words in hexadecimal, with commas between
    long sharers = 0;
    for (unsigned long word = 0; mask >> std::hex >> word; mask.ignore()) sharers += std::popcount(word);
    return sharers == 0 ? 0 : 1024 * kibibytes * divide_up(cores, sharers);
}

WEFT_OUT_OF_LINE long last_level_cache_bytes() {
    // The C library may give a whole socket's, also to a virtual machine that has a few of its cores.
    const long described =
        bytes_of_caches_like("/sys/devices/system/cpu/cpu0/cache/index3", sysconf(_SC_NPROCESSORS_ONLN));
#if defined(__GLIBC__)
    if (described <= 0) return sysconf(_SC_LEVEL3_CACHE_SIZE);
#endif
    return described;
}

#endif

}  // namespace weft::detail::kokkos
