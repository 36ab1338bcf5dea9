#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>
#include <weft/backends/kokkos/cpu/memory.hpp>
#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/streaming.hpp>
#include <weft/detail/core/backend.hpp>
#include <weft/detail/core/statistics.hpp>

#include <cstddef>
#include <cstring>

namespace weft::detail::kokkos {

void clear_host_memory(const buffer& storage, std::size_t bytes);

#if WEFT_DEFINITIONS

/// Zeros from every thread, stored past the cache where the processor can.
inline void clear_in_parallel(std::byte* memory, int64_t bytes) {
    constexpr int64_t block_bytes = int64_t{1} << 20;
    constexpr int lanes = register_bytes / sizeof(float);
    constexpr int64_t step = register_bytes;
    run_blocks("weft::clear", divide_up(bytes, block_bytes), block_function([&](int64_t block) {
                   std::byte* next = memory + block * block_bytes;
                   std::byte* const end = memory + smaller(bytes, (block + 1) * block_bytes);
                   while (end - next >= step &&
                          store_past_cache<lanes>(reinterpret_cast<float*>(next), pack<float, lanes>{}))
                       next += step;
                   std::memset(next, 0, static_cast<std::size_t>(end - next));
               }));
}

WEFT_OUT_OF_LINE void clear_host_memory(const buffer& storage, std::size_t bytes) {
    const auto count = static_cast<int64_t>(bytes);
    // Making an array does not start Kokkos.
    if (count < caches().least_streamed_bytes || !Kokkos::is_initialized() || active_recorder != nullptr)
        return host_memory::clear(storage, bytes);
    clear_in_parallel(static_cast<std::byte*>(storage.handle()), count);
    ++counters<backend::cpu>().launches;
}

#endif

}  // namespace weft::detail::kokkos
