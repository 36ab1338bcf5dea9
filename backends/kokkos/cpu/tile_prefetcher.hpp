#pragma once

#include <weft/detail/core/compiled.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#if WEFT_DEFINITIONS
#include <weft/backends/kokkos/cpu/read_list.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>
#endif

// A thread that copies a tile and then computes on it would leave the memory idle half of the time. So all
// its loops say how far they have come, and the next tile is asked for at that pace, whatever their own
// order.

namespace weft::detail::kokkos {

class read_list;

class tile_prefetcher {
public:
    static constexpr std::size_t most_arrays = 16;

    /// Where the first element of a box lies in each of a list's arrays.
    using corners = std::array<const std::byte*, most_arrays>;

    static tile_prefetcher& of_this_thread() {
        constinit thread_local tile_prefetcher own;
        return own;
    }

    /// While it lives, this thread asks for the `next` box. It expects as much work as there was the last
    /// time.
    class scope {
    public:
        scope(const read_list& list, const corners& next) { of_this_thread().start(list, next); }
        scope(const scope&) = delete;
        scope& operator=(const scope&) = delete;
        ~scope() { of_this_thread().finish(); }
    };

    [[nodiscard]] bool is_active() const { return list_ != nullptr; }

    /// Loops call this for every kilobyte or two that they load or store.
    void passed(std::int64_t bytes) {
        passed_ += bytes;
        if (passed_ >= due_) [[unlikely]] {
            ask();
        }
    }

private:
    static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

    void start(const read_list& list, const corners& next);
    void finish();
    void ask();

    std::int64_t passed_ = 0;
    std::int64_t due_ = never;
    std::int64_t between_rounds_ = 0;
    std::int64_t expected_ = 0;
    std::size_t round_ = 0;
    const read_list* list_ = nullptr;
    corners corners_{};
};

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void tile_prefetcher::start(const read_list& list, const corners& next) {
    list_ = &list;
    corners_ = next;
    round_ = 0;
    passed_ = due_ = 0;
    between_rounds_ = larger(expected_, list.bytes() / 2) / static_cast<int64_t>(list.rounds());
}

WEFT_OUT_OF_LINE void tile_prefetcher::finish() {
    expected_ = passed_;
    list_ = nullptr;
    due_ = never;
}

[[gnu::noinline]] WEFT_OUT_OF_LINE void tile_prefetcher::ask() {
    const std::size_t rounds = list_->rounds();
    for (; due_ <= passed_ && round_ != rounds; due_ += between_rounds_, ++round_) {
        for (std::size_t stream = 0; stream != read_list::streams; ++stream) {
            const read_list::piece own = (*list_)[stream * rounds + round_];
            const std::byte* const corner = corners_[own.array];
            for (const int64_t byte : {0, int{own.step}, 2 * own.step, own.last})
                prefetch_cache_line(corner, static_cast<std::size_t>(own.offset + byte));
        }
    }
    if (round_ == rounds) due_ = never;
}

#endif

}  // namespace weft::detail::kokkos
