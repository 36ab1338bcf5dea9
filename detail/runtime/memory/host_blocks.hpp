#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/portability.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#if defined(__linux__)
#include <sys/mman.h>
#endif

// Host memory for arrays.

namespace weft::detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Gathers from a large table would miss the TLB on nearly every row with 4 KB pages. Large blocks start at
/// different places in their first page, or arrays that are walked in step would contend for one cache set.
/// Smaller ones start on a page: a load waits for a recent store that is a whole number of pages away.
void* acquire_host_block(std::size_t bytes);

void release_host_block(void* block, std::size_t bytes);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void* acquire_host_block(std::size_t bytes) {
    constexpr std::size_t cache_line = 64;
    constexpr std::size_t page = 4096;
    static std::atomic<std::size_t> turn{0};
    const bool is_large = bytes >= huge_page;
    const std::size_t lead = is_large && !address_sanitizer ? turn++ % 16 * (page + 4 * cache_line) : 0;
    void* block = nullptr;
    if (posix_memalign(&block,
                       is_large            ? huge_page
                       : bytes >= 2 * page ? page
                                           : cache_line,
                       lead + bytes) != 0)
        return nullptr;
#if defined(MADV_HUGEPAGE)
    if (is_large) madvise(block, lead + bytes, MADV_HUGEPAGE);  // advice only: failure changes nothing
#endif
    return static_cast<std::byte*>(block) + lead;
}

WEFT_OUT_OF_LINE void release_host_block(void* block, std::size_t bytes) {
    const std::size_t lead = bytes >= huge_page ? reinterpret_cast<std::uintptr_t>(block) % huge_page : 0;
    std::free(static_cast<std::byte*>(block) - lead);  // NOLINT(*-no-malloc)
}

#endif

}  // namespace weft::detail
