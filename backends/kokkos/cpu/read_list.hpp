#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/detail/kernel/record.hpp>

#include <array>
#include <cstdlib>
#include <span>

namespace weft::detail::kokkos {

/// A box of an array's elements, as runs of memory. All sizes are in bytes.
class box_runs {
public:
    static constexpr std::size_t most_axes = 9;

    /// A run may skip up to `gap` at a time.
    box_runs(std::span<const dimension> box, int64_t element_bytes, int64_t gap) : bytes_(element_bytes) {
        for (const dimension& along : box) {
            const int64_t stride = along.stride * element_bytes;
            if (stride == 0 || along.extent == 1) continue;
            if (stride < 0) first_ += stride * (along.extent - 1);
            std::size_t at = rank_++;
            for (; at != 0 && axes_[at - 1].stride > std::abs(stride); --at) axes_[at] = axes_[at - 1];
            axes_[at] = {std::abs(stride), along.extent};
        }
        for (; outer_ != rank_ && axes_[outer_].stride <= bytes_ + gap; ++outer_)
            bytes_ += axes_[outer_].stride * (axes_[outer_].extent - 1);
        for (std::size_t axis = outer_; axis != rank_; ++axis) count_ *= axes_[axis].extent;
    }

    [[nodiscard]] int64_t bytes() const { return bytes_; }
    [[nodiscard]] int64_t count() const { return count_; }

    /// From the box's first element.
    [[nodiscard]] int64_t start_of(int64_t run) const {
        int64_t offset = first_;
        for (std::size_t axis = outer_; run != 0; run /= axes_[axis++].extent)
            offset += run % axes_[axis].extent * axes_[axis].stride;
        return offset;
    }

private:
    std::array<dimension, most_axes> axes_{};
    std::size_t rank_ = 0;
    std::size_t outer_ = 0;
    int64_t first_ = 0;
    int64_t bytes_;
    int64_t count_ = 1;
};

/// The cache lines under a tile or a slab, counted from its corner in each array: see tile_prefetcher.hpp.
class read_list {  // NOLINT(*-member-init): pieces are set as they are added
public:
    /// A round takes a piece from each of so many parts of the list. One core draws more from memory that
    /// way.
    static constexpr std::size_t streams = 4;

    /// Four places, of which the first three are a step apart.
    struct piece {
        int64_t offset;
        std::int32_t last;
        std::int16_t step;
        std::uint16_t array;
    };

    /// False, with nothing added, if there is no room. Runs that `are_aligned` start on cache lines.
    bool added(std::size_t array, const box_runs& runs, bool are_aligned) {
        const int64_t last = are_aligned ? (runs.bytes() - 1) / cache_line * cache_line : runs.bytes() - 1;
        if (!has_room(runs.count() * (last / piece_bytes + 1))) return false;
        for (int64_t run = 0; run != runs.count(); ++run) {
            for (int64_t start = runs.start_of(run), byte = 0; byte <= last; byte += piece_bytes) {
                const int64_t left = smaller(last - byte, piece_bytes - cache_line);
                add(array, start + byte, divide_up(left, 3), left);
            }
            // The last byte may lie in a fifth line.
            if (last % piece_bytes > piece_bytes - cache_line) add(array, runs.start_of(run) + last, 0, 0);
        }
        return true;
    }

    /// Of runs that are stored past the cache, but for the lines that they share with others.
    bool added_ends(std::size_t array, const box_runs& runs) {
        if (!has_room(runs.count())) return false;
        for (int64_t run = 0; run != runs.count(); ++run) add(array, runs.start_of(run), 0, runs.bytes() - 1);
        return true;
    }

    [[nodiscard]] std::size_t rounds() const { return (size_ + streams - 1) / streams; }
    [[nodiscard]] int64_t bytes() const { return static_cast<int64_t>(size_) * piece_bytes; }
    const piece& operator[](std::size_t number) const { return pieces_[smaller(number, size_ - 1)]; }

private:
    static constexpr int64_t piece_bytes = 4 * cache_line;

    [[nodiscard]] bool has_room(int64_t pieces) const {
        return pieces <= std::ssize(pieces_) - static_cast<int64_t>(size_);
    }

    void add(std::size_t array, int64_t offset, int64_t step, int64_t last) {
        if (size_ == pieces_.size()) return;
        pieces_[size_++] = {offset, static_cast<std::int32_t>(last), static_cast<std::int16_t>(step),
                            static_cast<std::uint16_t>(array)};
    }

    std::array<piece, most_read_ahead_bytes / piece_bytes> pieces_;
    std::size_t size_ = 0;
};

}  // namespace weft::detail::kokkos
