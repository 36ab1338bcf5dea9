#pragma once

#include <weft/detail/core/portability.hpp>
#include <weft/detail/memory/buffer.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#if defined(__linux__)
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace weft::detail::kokkos {

/// The memory half of an engine whose buffers are on the host. It does not involve Kokkos, so arrays can be
/// made before Kokkos starts and read after it ends.
struct host_memory {
    static pool& memory() {
        // Never destroyed: static arrays may outlive any other static object.
        // Reused or padded blocks would hide bad accesses from AddressSanitizer.
        static pool& blocks = *new pool({"cpu", acquire, release, !address_sanitizer});
        return blocks;
    }

    static void clear(const buffer& storage, std::size_t bytes) { std::memset(storage.handle(), 0, bytes); }

    static void upload(const buffer& to, const void* from, std::size_t bytes) {
        std::memcpy(to.handle(), from, bytes);
    }

    static void download(void* to, const buffer& from, std::size_t first_byte, std::size_t bytes) {
        std::memcpy(to, static_cast<const std::byte*>(from.handle()) + first_byte, bytes);
    }

    static int64_t capacity() {
#if defined(__linux__)
        return int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
#else
        return std::numeric_limits<int64_t>::max();
#endif
    }

    static void wait() {}

    static void require_usable(const void* /*borrowed*/, std::size_t /*element_bytes*/) {}

private:
    static constexpr std::size_t huge_page = std::size_t{2} << 20;
    static constexpr std::size_t cache_line = 64;

    /// Gathers from a large table would miss the TLB on nearly every row with 4 KB pages. Large blocks start
    /// at different places in their first page, or arrays that are walked in step would contend for one cache
    /// set.
    static void* acquire(std::size_t bytes) {
        static std::atomic<std::size_t> turn{0};
        const bool is_large = bytes >= huge_page;
        const std::size_t lead = is_large && !address_sanitizer ? turn++ % 16 * (4096 + 4 * cache_line) : 0;
        void* block = nullptr;
        if (posix_memalign(&block, is_large ? huge_page : cache_line, lead + bytes) != 0) return nullptr;
#if defined(MADV_HUGEPAGE)
        if (is_large) madvise(block, lead + bytes, MADV_HUGEPAGE);  // advice only: failure changes nothing
#endif
        return static_cast<std::byte*>(block) + lead;
    }

    static void release(void* block, std::size_t bytes) {
        const std::size_t lead = bytes >= huge_page ? reinterpret_cast<std::uintptr_t>(block) % huge_page : 0;
        std::free(static_cast<std::byte*>(block) - lead);  // NOLINT(*-no-malloc)
    }
};

}  // namespace weft::detail::kokkos
