#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/runtime/memory/buffer.hpp>
#include <weft/detail/runtime/memory/host_blocks.hpp>

#include <cstddef>
#include <cstring>
#include <limits>

#if WEFT_DEFINITIONS && defined(__linux__)
#include <unistd.h>
#endif

namespace weft::detail::kokkos {

/// The memory half of an engine whose buffers are on the host. It does not involve Kokkos, so arrays can be
/// made before Kokkos starts and read after it ends.
struct host_memory {
    static pool& memory();

    static void clear(const buffer& storage, std::size_t bytes) {
        if (active_recorder != nullptr) return active_recorder->clear(storage, bytes);
        std::memset(storage.handle(), 0, bytes);
    }

    static void upload(const buffer& to, const void* from, std::size_t bytes, std::size_t first_byte = 0) {
        if (active_recorder != nullptr) return active_recorder->upload(to, from, bytes, first_byte);
        std::memcpy(static_cast<std::byte*>(to.handle()) + first_byte, from, bytes);
    }

    static void download(void* to, const buffer& from, std::size_t first_byte, std::size_t bytes) {
        require_no_recording(unrecordable::size_from_data);
        std::memcpy(to, static_cast<const std::byte*>(from.handle()) + first_byte, bytes);
    }

    static int64_t capacity();

    static void wait() {}

    static void require_usable(const void* /*borrowed*/, std::size_t /*element_bytes*/) {}
};

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE pool& host_memory::memory() {
    // Never destroyed: static arrays may outlive any other static object.
    // Reused or padded blocks would hide bad accesses from AddressSanitizer.
    static pool& blocks = *new pool({.name = "cpu",
                                     .acquire = acquire_host_block,
                                     .release = release_host_block,
                                     .reusable = !address_sanitizer,
                                     .survives_fork = true});
    return blocks;
}

WEFT_OUT_OF_LINE int64_t host_memory::capacity() {
#if defined(__linux__)
    // Asking takes a system call, which is longer than a small pattern does.
    static const int64_t bytes = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
    return bytes;
#else
    return std::numeric_limits<int64_t>::max();
#endif
}

#endif

}  // namespace weft::detail::kokkos
