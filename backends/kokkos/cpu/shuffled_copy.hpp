#pragma once

#include <weft/backends/kokkos/cpu/tile_prefetcher.hpp>
#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/pack.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <span>

namespace weft::detail::kokkos {

/// Fills a dense row from a source whose short pattern repeats, as when it is broadcast along a short axis or
/// has a small step. Each register of the row is shuffled together from a few loads.
class shuffled_copy {
public:
    static constexpr int64_t width = 16;

    /// `sources` says where each byte of one pattern comes from, and the next pattern's lie `step` further
    /// on.
    shuffled_copy(std::span<const int64_t> sources, int64_t step,
                  int64_t patterns) {  // NOLINT(*-member-init)
        const int64_t size = std::ssize(sources);
        const auto together = larger<int64_t>(1, width / size);
        to_step_ = together * size;
        from_step_ = together * step;
        int64_t reach = 0;
        for (int64_t next = 0; next < to_step_; next += width) {
            piece& own = pieces_[count_++];
            own.to = smaller(next, larger<int64_t>(0, to_step_ - width));
            std::array<int64_t, width> wanted{};
            for (int64_t byte = 0, at = own.to, moved = 0; byte != smaller(width, to_step_); ++byte) {
                wanted[static_cast<std::size_t>(byte)] = sources[static_cast<std::size_t>(at)] + moved;
                if (++at != size) continue;
                at = 0;
                moved += step;
            }
            if (!own.covers(std::span(wanted).first(static_cast<std::size_t>(smaller(width, to_step_)))))
                return;
            reach = larger(reach, own.from[own.loads - 1] + width);
            loads_ += static_cast<int64_t>(own.loads);
        }
        // No load may pass the source's last byte, nor a store the row's.
        const int64_t end = (patterns - 1) * step + *std::max_element(sources.begin(), sources.end()) + 1;
        if (end < reach || patterns * size < larger(width, to_step_)) return;
        steps_ =
            1 + smaller((end - reach) / from_step_, (patterns * size - larger(width, to_step_)) / to_step_);
        patterns_ = steps_ * together;
    }

#if defined(__SSSE3__) && !defined(__CUDACC__)
    static constexpr bool exists = true;
#else
    static constexpr bool exists = false;
#endif
    static constexpr std::size_t longest_pattern = 256;

    /// How many it copies. The last few are left to the caller.
    [[nodiscard]] int64_t patterns() const { return patterns_; }

    [[nodiscard]] bool beats_moves_of(int64_t bytes) const {
        return patterns_ > 0 && loads_ * smaller(bytes, width) < to_step_;
    }

    void run(std::byte* to, const std::byte* from) const {
        tile_prefetcher& ahead = tile_prefetcher::of_this_thread();
        const int64_t together = bytes_between_asks / to_step_;
        for (int64_t first = 0; first < steps_; first += together) {
            const int64_t steps = smaller(together, steps_ - first);
            for (const piece& each : std::span(pieces_).first(count_)) {
                const auto loop = each.loads == 1   ? &shuffled_copy::run<1>
                                  : each.loads == 2 ? &shuffled_copy::run<2>
                                  : each.loads == 3 ? &shuffled_copy::run<3>
                                  : each.loads == 4 ? &shuffled_copy::run<4>
                                                    : &shuffled_copy::run<most_loads>;
                (this->*loop)(each, to + first * to_step_, from + first * from_step_, steps);
            }
            ahead.passed(steps * to_step_);
        }
    }

private:
    static constexpr std::size_t most_loads = 6;

    struct piece {
        int64_t to;
        std::size_t loads;
        std::array<int64_t, most_loads> from;
        std::array<std::array<signed char, width>, most_loads> lanes;  ///< negative for none

        /// Finds the fewest loads that hold these bytes. False if they are too many.
        bool covers(std::span<const int64_t> wanted) {
            from = {};
            for (auto& each : lanes) each.fill(-1);
            loads = 0;
            for (int64_t done = 0;; done = from[loads++] + width) {
                int64_t first = -1;
                for (const int64_t byte : wanted)
                    first = byte >= done && (first < 0 || byte < first) ? byte : first;
                if (first < 0) return true;
                if (loads == most_loads) return false;
                from[loads] = first;
                for (std::size_t lane = 0; lane != wanted.size(); ++lane) {
                    if (wanted[lane] >= first && wanted[lane] < first + width)
                        lanes[loads][lane] = static_cast<signed char>(wanted[lane] - first);
                }
            }
        }
    };

    template <std::size_t Loads>
    void run([[maybe_unused]] const piece& own, [[maybe_unused]] std::byte* to,
             [[maybe_unused]] const std::byte* from, [[maybe_unused]] int64_t steps) const {
#if defined(__SSSE3__) && !defined(__CUDACC__)
        using bytes = vector_of<char, width>::type;
        // No store can change these copies, so they stay in registers.
        bytes lanes[Loads];
        std::memcpy(lanes, own.lanes.data(), sizeof lanes);
        const auto starts = own.from;
        const int64_t to_step = to_step_;
        const int64_t from_step = from_step_;
        to += own.to;
#pragma GCC unroll 2
        for (int64_t step = 0; step != steps; ++step) {
            bytes all{};
            WEFT_UNROLL
            for (std::size_t load = 0; load != Loads; ++load) {
                bytes some;
                std::memcpy(&some, from + starts[load] + step * from_step, sizeof some);
                all |= __builtin_ia32_pshufb128(some, lanes[load]);
            }
            std::memcpy(to + step * to_step, &all, sizeof all);
        }
#endif
    }

    std::array<piece, longest_pattern / width> pieces_;
    std::size_t count_ = 0;
    int64_t to_step_;
    int64_t from_step_;
    int64_t loads_ = 0;
    int64_t steps_ = 0;
    int64_t patterns_ = 0;
};

}  // namespace weft::detail::kokkos
