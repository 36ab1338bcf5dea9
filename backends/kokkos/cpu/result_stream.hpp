#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/load_store.hpp>
#include <weft/backends/kokkos/kernel/streaming.hpp>
#include <weft/detail/core/compiled.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

#if WEFT_DEFINITIONS
#include <weft/backends/kokkos/cpu/write_combining.hpp>

#include <cstring>
#endif

namespace weft::detail::kokkos {

/// Where the results of a line go, from its element `start` on.
template <class T>
struct result_piece {
    T* first;
    int64_t start;
    int64_t stride;
    bool streams;

    [[nodiscard]] result_piece moved(int64_t elements) const {
        return {first + elements, start, stride, streams};
    }

    template <int N>
    void put(int64_t j, const pack<T, N>& results) const {
        if (N > 1 && stride == 1) [[likely]] {
            if (!streams || !store_past_cache<N>(first + (j - start), results))
                store_pack<N>(first + (j - start), results);
        } else {
            for (int lane = 0; lane < N; ++lane)
                store_pack<1>(first + (j - start + lane) * stride, lane_of<T, N>(results, lane));
        }
    }
};

/// Whether packs of N can go past the cache as they are, which overlaps their stores with the loads.
template <int N, class T>
bool fills_cache_lines(const T* first, int64_t count) {
    const auto bytes = static_cast<std::uintptr_t>(count) * sizeof(T);
    return sizeof(T) * N >= 16 && sizeof(T) * N <= register_bytes &&
           (reinterpret_cast<std::uintptr_t>(first) | bytes) % cache_line == 0;
}

/// Collects other pieces of results, and stores them past the cache. Pieces that follow one another in memory
/// fill whole cache lines together, whatever their lengths and alignment.
class result_stream {  // NOLINT(*-member-init): the room is written before it is read
public:
    static constexpr int64_t longest_piece = 1024;

    /// Where to write the `count` results that belong at `to`, before the next call.
    template <class T>
    T* place_for(T* to, int64_t count) {
        const int64_t bytes = count * int64_t{sizeof(T)};
        auto* const start = reinterpret_cast<std::byte*>(to);
        if (start != end_ || filled_ >= longest_piece) make_room(start);
        end_ = start + bytes;
        filled_ += bytes;
        return reinterpret_cast<T*>(room_.data() + filled_ - bytes);
    }

    void finish() {
        if (filled_ > 0) make_room(nullptr);
    }

private:
    void make_room(const std::byte* next);

    std::byte* end_ = nullptr;  ///< in the target, of what it holds
    int64_t filled_ = 0;
    alignas(cache_line) std::array<std::byte, 2 * longest_piece + cache_line> room_;
};

#if WEFT_DEFINITIONS

/// It keeps the start of a cache line that the next piece continues.
[[gnu::noinline]] WEFT_OUT_OF_LINE void result_stream::make_room(const std::byte* next) {
    if (filled_ == 0) return;
    const int64_t kept = next == end_ ? bytes_into_cache_line(end_) : 0;
    copy_past_cache(end_ - filled_, room_.data(), filled_ - kept);
    if (kept > 0) std::memcpy(room_.data(), room_.data() + filled_ - kept, cache_line);
    filled_ = kept;
}

#endif

}  // namespace weft::detail::kokkos
