#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/add_at.hpp>
#include <weft/backends/kokkos/kernel/line.hpp>
#include <weft/backends/kokkos/kernel/load_store.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>
#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/function_ref.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if WEFT_DEFINITIONS
#include <weft/backends/kokkos/cpu/write_combining.hpp>

#include <span>
#endif

// A store to a random place in memory moves a whole cache line there and back. So the elements of a large
// scatter are first dealt into bins, by the part of the target that they go to, and in order. An entry of a
// bin is an element's place in the target, and then its value.

namespace weft::detail::kokkos {

/// One thread's bins. Each collects a chunk of entries in the cache, which is then stored past it.
class element_bins {
public:
    using place = std::uint32_t;
    static constexpr int64_t chunk_entries = 128;
    static constexpr int64_t most_bins = 256;

    struct layout {
        const void* origin;  ///< the element at place 0
        int shift;           ///< from a place to its bin
        int64_t bins;
        int64_t entry_bytes;
        int64_t most_entries;

        [[nodiscard]] int64_t chunk_bytes() const { return chunk_entries * entry_bytes; }

        /// Bins that fill in step then use different sets of the cache.
        [[nodiscard]] int64_t pitch() const { return chunk_bytes() + cache_line; }

        [[nodiscard]] int64_t chunks() const { return divide_up(most_entries / chunk_entries + 1, 16) * 16; }
        [[nodiscard]] int64_t bytes() const {
            return bins * pitch() + chunks() * (chunk_bytes() + int64_t{sizeof(int)});
        }
    };

    /// `room` has the layout's bytes, and starts on a cache line.
    element_bins(const layout& sizes, std::byte* room);

    /// Takes the elements of a scatter's line from `j` up to `last`.
    template <class T, class Line>
    void deal(const Line& line, int64_t j, int64_t last, fault_note& fault) {
        const void* const origin = sizes_.origin;
        for (; j < last; ++j) {
            const auto* to = line.target.target.at(j, fault);
            using out = std::remove_cvref_t<decltype(*to)>;
            const auto own = static_cast<place>(to - static_cast<const out*>(origin));
            const out value = convert_pack<out, T, 1>(line.value.template read<1>(j, fault, any_strides{}));
            add(own, sizeof value, [&](std::byte* room) { std::memcpy(room, &value, sizeof value); });
        }
    }

    /// `fill(room)` writes the entry's value, which has so many bytes.
    template <class Fill>
    void add(place own, int64_t bytes, const Fill& fill) {
        const std::size_t number = own >> sizes_.shift;
        bin& chosen = bins_[number];
        std::byte* const entry = chosen.next;
        chosen.next += int64_t{sizeof own} + bytes;
        const bool is_full = chosen.next == chosen.end;
        std::memcpy(entry, &own, sizeof own);
        fill(entry + sizeof own);
        if (is_full) [[unlikely]] {
            store_chunk(number);
        }
    }

    [[nodiscard]] int64_t entries_in(int64_t number) const;

    /// How many have any.
    [[nodiscard]] int64_t used() const;

    /// Calls `use(entries, count)` for those of a bin, in order.
    void for_entries(int64_t number, function_ref<void(const std::byte*, int64_t)> use) const;

private:
    static constexpr int none = -1;

    struct bin {
        std::byte* next;
        std::byte* end;
    };

    /// Of a bin's stored chunks.
    struct chain {
        int first = none;
        int last = none;
        int64_t length = 0;
    };

    void store_chunk(std::size_t number);

    layout sizes_;
    std::byte* chunks_;
    int* successors_;
    int stored_ = 0;
    std::array<bin, most_bins> bins_{};
    std::array<chain, most_bins> chains_{};
};

/// Calls `put(address, value)` for entries whose values have so many bytes.
template <class Put>
void put_each(void* origin, const std::byte* entries, int64_t count, int64_t bytes, const Put& put) {
    const int64_t entry_bytes = int64_t{sizeof(element_bins::place)} + bytes;
    constexpr int64_t ahead = 16;  // a store that misses holds up those after it
    for (; count != 0; --count, entries += entry_bytes) {
        element_bins::place own = 0;
        if (count > ahead) {
            std::memcpy(&own, entries + ahead * entry_bytes, sizeof own);
            prefetch_cache_line(origin, static_cast<std::size_t>(own * bytes));
        }
        std::memcpy(&own, entries, sizeof own);
        put(static_cast<std::byte*>(origin) + own * bytes, entries + sizeof own);
    }
}

template <class T, bool Adds>
void put_entries(void* origin, const std::byte* entries, int64_t count) {
    put_each(origin, entries, count, sizeof(T), [](void* to, const std::byte* from) {
        T value;
        std::memcpy(&value, from, sizeof value);
        if constexpr (Adds) {
            add_at(static_cast<T*>(to), value);
        } else {
            store_pack<1>(static_cast<T*>(to), value);
        }
    });
}

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE element_bins::element_bins(const layout& sizes, std::byte* room)
    : sizes_(sizes),
      chunks_(room + sizes.bins * sizes.pitch()),
      successors_(reinterpret_cast<int*>(chunks_ + sizes.chunks() * sizes.chunk_bytes())) {
    for (bin& each : std::span(bins_).first(static_cast<std::size_t>(sizes.bins))) {
        each = {room, room + sizes.chunk_bytes()};
        room += sizes.pitch();
    }
}

[[gnu::noinline]] WEFT_OUT_OF_LINE void element_bins::store_chunk(std::size_t number) {
    bins_[number].next -= sizes_.chunk_bytes();
    copy_past_cache(chunks_ + stored_ * sizes_.chunk_bytes(), bins_[number].next, sizes_.chunk_bytes());
    chain& own = chains_[number];
    (own.last == none ? own.first : successors_[own.last]) = stored_;
    successors_[stored_] = none;
    own.last = stored_++;
    ++own.length;
}

WEFT_OUT_OF_LINE int64_t element_bins::entries_in(int64_t number) const {
    const auto own = static_cast<std::size_t>(number);
    return (chains_[own].length + 1) * chunk_entries -
           (bins_[own].end - bins_[own].next) / sizes_.entry_bytes;
}

WEFT_OUT_OF_LINE int64_t element_bins::used() const {
    int64_t count = 0;
    for (int64_t number = 0; number != sizes_.bins; ++number) count += entries_in(number) > 0 ? 1 : 0;
    return count;
}

WEFT_OUT_OF_LINE void element_bins::for_entries(int64_t number,
                                                function_ref<void(const std::byte*, int64_t)> use) const {
    const auto own = static_cast<std::size_t>(number);
    const int64_t bytes = sizes_.chunk_bytes();
    for (int chunk = chains_[own].first; chunk != none; chunk = successors_[chunk]) {
        for (int64_t byte = 0; successors_[chunk] != none && byte < bytes; byte += cache_line)
            prefetch_cache_line(chunks_ + successors_[chunk] * bytes + byte);
        use(chunks_ + chunk * bytes, chunk_entries);
    }
    use(bins_[own].end - bytes, entries_in(number) % chunk_entries);
}

#endif

}  // namespace weft::detail::kokkos
