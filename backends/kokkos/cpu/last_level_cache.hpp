#pragma once

#include <weft/detail/core/compiled.hpp>

#if WEFT_DEFINITIONS
#include <weft/detail/core/integer.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <string_view>
#endif

namespace weft::detail::kokkos {

/// Of the third-level caches of all the cores that are online, or 0 or less if the system does not say.
long last_level_cache_bytes();

#if WEFT_DEFINITIONS

/// The text of a small file, or an empty one. Streams would add to every header-only build.
inline std::array<char, 4096> text_of_file(const char* path) {
    std::array<char, 4096> text{};
    const int file = ::open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return text;
    if (::read(file, text.data(), text.size() - 1) < 0) text[0] = 0;
    ::close(file);
    return text;
}

/// As Linux describes the first core's, and otherwise 0.
inline long described_cache_bytes() {
    const auto size = text_of_file("/sys/devices/system/cpu/cpu0/cache/index3/size");  // such as "16384K"
    long sharers = 0;
    for (const char digit : text_of_file("/sys/devices/system/cpu/cpu0/cache/index3/shared_cpu_map")) {
        const std::size_t bits = std::string_view("0123456789abcdef").find(digit);
        if (bits != std::string_view::npos) sharers += std::popcount(bits);
    }
    if (sharers == 0) return 0;
    return 1024 * std::strtol(size.data(), nullptr, 10) * divide_up(sysconf(_SC_NPROCESSORS_ONLN), sharers);
}

WEFT_OUT_OF_LINE long last_level_cache_bytes() {
    // The C library may give a whole socket's, also to a virtual machine that has a few of its cores.
    const long described = described_cache_bytes();
#if defined(__GLIBC__)
    if (described <= 0) return sysconf(_SC_LEVEL3_CACHE_SIZE);
#endif
    return described;
}

#endif

}  // namespace weft::detail::kokkos
