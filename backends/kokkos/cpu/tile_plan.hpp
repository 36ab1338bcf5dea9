#pragma once

#include <weft/backends/kokkos/cpu/strided_copy.hpp>
#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/runtime/layout.hpp>

#include <algorithm>
#include <array>
#include <numeric>

// Operands that SIMD loops cannot follow: transposed ones, and those whose lines are short. The domain is cut
// into tiles, and a tile's inner axes are joined into one long line. Each operand that does not step evenly
// along that line is copied into a buffer where it does, and the kernel's own loops then run over the tile.

namespace weft::detail::kokkos {

class tile_plan {
public:
    /// The kernel's loops are in order. If it `may_vary_all`, it has loops in which any operand may vary
    /// along a line: see crossing.hpp. One that `is_slab` has no second round, and little room.
    tile_plan(const kernel& work, bool may_vary_all, bool is_slab) : work_(work), is_slab_(is_slab) {
        if (work.positions() < caches().least_tiled_positions || work.type->scatters ||
            work.rank() >= most_axes || work.operands.size() > most_operands)
            return;
        is_large_ = is_large(work);
        pays_ = (has_short_line() && plans(true, may_vary_all)) || plans(false, may_vary_all);
    }

    /// Whether its time goes to strided arrays that no cache holds.
    static bool is_large(const kernel& work) {
        bool has_large = false;
        for (const operand& each : work.operands) {
            if (each.type->gathers > 0) return false;
            int64_t bytes = each.is_load() ? each.element_bytes() : 0;
            for (std::size_t axis = 0; axis != work.rank(); ++axis)
                bytes *= each.stride(axis) == 0 ? 1 : work.extent(axis);
            has_large |= static_cast<std::size_t>(bytes) > caches().last_cache_bytes;
        }
        return has_large && !work.type->is_compute_bound;
    }

    [[nodiscard]] bool pays() const { return pays_; }
    [[nodiscard]] bool varies_line_constants() const { return varies_line_constants_; }

    /// A bit for each.
    [[nodiscard]] std::uint64_t buffered_operands() const { return buffered_; }

    [[nodiscard]] bool writes_buffers() const {
        for (std::size_t number = 0; number != work_.operands.size(); ++number) {
            if (is_buffered(number) && work_.operands[number].is(role::target)) return true;
        }
        return false;
    }

    /// How many totals a first round leaves along the walked axis, or 1 if it stores the results.
    [[nodiscard]] int64_t chunks() const {
        return walked_ == none ? 1 : axes_[walked_].pieces() * folded_rows_ + rest_;
    }

protected:
    static constexpr std::size_t most_axes = strided_copy::most_axes;
    static constexpr std::size_t none = most_axes;
    static constexpr std::size_t most_operands = 64;

    /// An axis of the kernel, or one of the two that a reduction's is folded into.
    struct tile_axis {
        std::size_t of = 0;
        int64_t extent = 1;
        int64_t factor = 1;  ///< the kernel's positions from one of its own to the next
        int64_t step = 1;

        [[nodiscard]] int64_t pieces() const { return divide_up(extent, step); }
        [[nodiscard]] int64_t stride_in(const operand& each) const { return each.stride(of) * factor; }
    };

    [[nodiscard]] int64_t widest() const { return static_cast<int64_t>(work_.type->widest_element); }
    [[nodiscard]] bool is_buffered(std::size_t number) const { return ((buffered_ >> number) & 1U) != 0; }
    [[nodiscard]] bool is_walked(std::size_t axis) const { return work_.walks_axis() && work_.axis == axis; }

    [[nodiscard]] int64_t tile_count() const {
        int64_t tiles = 1;
        for (std::size_t each = 0; each != count_; ++each) tiles *= axes_[each].pieces();
        return tiles;
    }

    /// Whether its part of the domain has more bytes than this.
    [[nodiscard]] bool exceeds(const operand& each, std::size_t most) const {
        int64_t bytes = each.element_bytes();
        for (const tile_axis& along : std::span(axes_).first(count_))
            bytes *= along.stride_in(each) == 0 ? 1 : along.extent;
        return each.is_load() && static_cast<std::size_t>(bytes) > most;
    }

    [[nodiscard]] bool is_far(const operand& each) const {
        return each.type->gathers == 0 && exceeds(each, caches().cached_bytes);
    }

    /// Whether a walk down so many columns and lines reads it in several long runs at once, which the
    /// hardware follows best, or is long enough to do its own prefetching.
    [[nodiscard]] bool is_walked_in_runs(const operand& each, int64_t columns, int64_t lines) const {
        const int64_t apart = std::abs(axes_[walked_].stride_in(each)) * each.element_bytes();
        const int64_t bytes = columns * std::abs(line_stride(each)) * each.element_bytes();
        return apart != 0 &&
               (bytes >= least_followed_run ||
                (lines > 2 * lines_in_batch && lines * apart >= 2 * lines_in_batch * least_followed_run));
    }

    [[nodiscard]] int64_t line_stride(const operand& each) const {
        return axes_[axes_[0].extent == 1 && line_ > 1 ? 1 : 0].stride_in(each);
    }

    [[nodiscard]] bool varies_along_line(const operand& each) const {
        return std::any_of(axes_.begin(), axes_.begin() + line_,
                           [&](const tile_axis& along) { return along.stride_in(each) != 0; });
    }

    /// Whether its buffer has an element for each position of a line.
    [[nodiscard]] bool fills_lines(const operand& each) const {
        return varies_along_line(each) || ((spread_ >> (&each - work_.operands.data())) & 1U) != 0;
    }

    [[nodiscard]] int64_t positions_in(std::size_t axes) const {
        int64_t positions = 1;
        for (std::size_t each = 0; each != axes; ++each) positions *= axes_[each].step;
        return positions;
    }

    /// Otherwise a scan takes two rounds, as it does without tiles.
    [[nodiscard]] bool scans_whole_axis() const {
        return work_.is(kernel_kind::scan) && work_.extent(work_.axis) <= longest_tiled_scan;
    }

    const kernel& work_;
    std::array<tile_axis, most_axes> axes_;
    std::size_t count_ = 0;
    std::size_t line_ = 0;  ///< how many of the axes are joined into the line
    std::size_t walked_ = none;
    int64_t folded_rows_ = 1;
    int64_t rest_ = 0;
    std::uint64_t buffered_ = 0;
    bool is_slab_;
    bool is_large_ = false;

private:
    [[nodiscard]] bool is_long_scan() const {
        return work_.is(kernel_kind::scan) && work_.extent(work_.axis) > longest_tiled_column;
    }

    /// Whether a long scan would go down one line at a time, and pass the others' memory on its way.
    [[nodiscard]] bool scans_past_other_lines() const {
        return is_large_ && is_long_scan() && work_.axis > 1;
    }

    /// Lines are joined until they have this many bytes.
    [[nodiscard]] int64_t least_line() const {
        if (scans_past_other_lines()) return least_large_line;
        if (!is_large_ || work_.is(kernel_kind::scan)) return least_column_bytes;
        if (!work_.walks_axis()) return least_large_line;
        return std::max({least_column_bytes, least_large_walk / larger<int64_t>(1, work_.extent(work_.axis)),
                         smaller(least_followed_run, run_inside_walk())});
    }

    /// What the largest operand has side by side within each step of the walk, in the line's bytes. A shorter
    /// line would pass through its memory several times, for a part of that each.
    [[nodiscard]] int64_t run_inside_walk() const {
        const operand& largest = largest_operand(work_);
        int64_t run = 1;
        for (std::size_t axis = 0; axis != work_.axis && largest.stride(axis) == run * largest.stride(0);
             ++axis)
            run *= work_.extent(axis);
        return run * widest();
    }

    [[nodiscard]] bool has_short_line() const {
        const int64_t bytes = work_.extent(0) * widest();
        constexpr auto pack = static_cast<int64_t>(register_bytes);
        if (work_.walks_axis()) return work_.axis != 0 && bytes < least_line();
        if (is_large_) return bytes < least_line();
        if (is_slab_ && bytes <= longest_joined_slab_line) return true;
        return bytes < smaller(4 * pack, least_unjoined_line) && bytes % pack != 0;
    }

    /// Whether tiles are worth taking only to be read ahead, since the hardware cannot follow the loops.
    [[nodiscard]] bool gains_from_reading_ahead() const {
        if (!is_large_ || !work_.is(kernel_kind::axis_reduction)) return false;
        if (work_.axis == 0) return work_.extent(0) * widest() <= least_followed_run;
        return std::any_of(work_.operands.begin(), work_.operands.end(), [&](const operand& each) {
            return !each.is(role::target) && is_far(each) &&
                   !is_walked_in_runs(each, work_.extent(0), work_.extent(work_.axis));
        });
    }

    /// Lists the axes, those of the line first, and finds the operands to buffer. False if some operand is in
    /// the way, or if nothing is gained.
    bool plans(bool joins, bool may_vary_all) {
        list_axes(joins);
        if (joins && is_long_scan() && !scans_past_other_lines()) return false;
        buffered_ = spread_ = 0;
        varies_line_constants_ = false;
        for (std::size_t number = 0; number != work_.operands.size(); ++number) {
            const operand& each = work_.operands[number];
            const bool is_unwritten = each.is(role::target) && (each.is(role::total) || (folded_rows_ > 1));
            if (is_unwritten) continue;
            bool is_even = true;
            for (int64_t span = 1; const tile_axis& along : std::span(axes_).first(line_)) {
                is_even &= along.extent == 1 || along.stride_in(each) == line_stride(each) * span;
                span *= along.extent;
            }
            varies_line_constants_ |= varies_along_line(each) && !contains(each.type->axes, 0);
            const bool may_buffer =
                each.is_load() && each.type->gathers == 0 && !(work_.type->is_sequence && is_written(each));
            if (!is_even && !may_buffer) return false;
            if (!is_even ||
                (may_buffer && (each.is(role::target) ? is_strewn(each) : crosses(each) || hops(each))))
                buffered_ |= std::uint64_t{1} << number;
        }
        if (varies_line_constants_ && !may_vary_all) return false;
        if (joins && line_ == 1) return false;
        const bool is_needed = joins || buffered_ != 0 || gains_from_reading_ahead();
        if (!is_needed && work_.walks_axis() && work_.axis == 0) return false;
        if (is_large_ && !work_.is(kernel_kind::scan)) spread_line_constants();
        return is_needed || buffered_ != 0;
    }

    /// The loops are fastest if all operands are contiguous. Where only broadcast ones are not, and each of
    /// their lines serves several, those lines are written out.
    void spread_line_constants() {
        std::uint64_t spread = 0;
        for (std::size_t number = 0; number != work_.operands.size(); ++number) {
            const operand& each = work_.operands[number];
            const bool is_strided =
                contains(each.type->axes, 0) || (varies_line_constants_ && each.type->axes != 0);
            if (!each.is_load() || each.is(role::target) || !is_strided || is_buffered(number) ||
                line_stride(each) == 1)
                continue;
            int64_t uses = 1;
            for (const tile_axis& along : std::span(axes_).first(count_))
                uses *= along.stride_in(each) == 0 ? along.extent : 1;
            if (line_stride(each) != 0 || uses < 2 * axes_[0].extent || !contains(each.type->axes, 0) ||
                is_written(each))
                return;
            spread |= std::uint64_t{1} << number;
        }
        spread_ = spread;
        buffered_ |= spread;
    }

    /// Whether the loops would store a scan's results, or a large reduction's, apart from their neighbours in
    /// memory.
    [[nodiscard]] bool is_strewn(const operand& target) const {
        if (work_.is(kernel_kind::scan)) return work_.axis == 0 && target.stride(1) == 1;
        if (!work_.is(kernel_kind::axis_reduction) || !is_far(target) ||
            work_.extent(work_.axis) > longest_tiled_column)
            return false;
        return std::abs(work_.axis == 0 ? target.stride(1) : line_stride(target)) > 1;
    }

    void list_axes(bool joins) {
        count_ = 0;
        walked_ = none;
        folded_rows_ = 1;
        rest_ = 0;
        int64_t length = 1;
        axis_set in_line = 0;
        const auto add_to_line = [&](std::size_t axis, int64_t extent) {
            axes_[count_++] = {axis, extent, 1, extent};
            length *= extent;
        };
        for (std::size_t axis = 0;
             axis != work_.rank() && (axis == 0 || (joins && length * widest() < least_line())); ++axis) {
            const int64_t extent = work_.extent(axis);
            if (axis > 0 && is_walked(axis) && work_.is(kernel_kind::axis_reduction)) {
                // Neighbouring rows of a long, narrow column are added up side by side, as chunks of their
                // own.
                const int64_t unit = 16 / std::gcd<int64_t>(16, length);
                const int64_t rows = unit * divide_up(2 * least_column_bytes / widest(), unit * length);
                if (is_slab_ || extent < 8 * rows) continue;
                folded_rows_ = rows;
                rest_ = extent % rows;
                add_to_line(axis, rows);
            } else if (axis == 0 || (extent > 1 && !is_walked(axis))) {
                add_to_line(axis, extent);
                in_line |= 1U << axis;
            }
        }
        line_ = count_;
        if (is_walked(0)) walked_ = 0;
        for (std::size_t axis = 1; axis != work_.rank(); ++axis) {
            if (contains(in_line, axis)) continue;
            const int64_t factor = is_walked(axis) ? folded_rows_ : 1;
            if (is_walked(axis)) walked_ = count_;
            axes_[count_++] = {axis, work_.extent(axis) / factor, factor, 1};
        }
    }

    /// Whether its neighbours in memory lie in other lines.
    [[nodiscard]] bool crosses(const operand& each) const {
        int64_t apart = std::abs(line_stride(each));
        // One element for each of many short lines is as bad, if they lie far apart.
        if (apart == 0 && line_ != count_ && axes_[line_].extent > longest_tiled_column &&
            positions_in(line_) * widest() < tile_run_bytes && exceeds(each, caches().cached_bytes))
            apart = std::abs(axes_[line_].stride_in(each));
        return apart > (work_.is(kernel_kind::axis_reduction) && work_.axis != 0 ? 1 : 2) &&
               std::any_of(axes_.begin() + line_, axes_.begin() + count_, [&](const tile_axis& along) {
                   return along.extent > 1 && along.stride_in(each) != 0 &&
                          std::abs(along.stride_in(each)) < apart;
               });
    }

    /// Whether its lines are short and follow one another in memory along an outer axis, but not the next.
    [[nodiscard]] bool hops(const operand& each) const {
        const int64_t line_bytes = positions_in(line_) * std::abs(line_stride(each)) * each.element_bytes();
        if ((work_.walks_axis() && work_.axis != 0) || line_bytes == 0 || line_bytes >= tile_run_bytes ||
            !exceeds(each, caches().last_cache_bytes))
            return false;
        bool is_next = true;
        for (const tile_axis& along : std::span(axes_).subspan(line_, count_ - line_)) {
            const int64_t apart = std::abs(along.stride_in(each)) * each.element_bytes();
            if (along.extent == 1 || apart == 0) continue;
            if (apart <= 2 * line_bytes + longest_followed_gap) return !is_next;
            is_next &= along.extent <= followed_streams;
        }
        return false;
    }

    /// A target, or what a later statement may reread from one.
    [[nodiscard]] bool is_written(const operand& load) const {
        return std::any_of(work_.operands.begin(), work_.operands.end(), [&](const operand& each) {
            return each.is(role::target) && load.storage->distance_to(*each.storage);
        });
    }

    bool varies_line_constants_ = false;
    std::uint64_t spread_ = 0;  ///< those that are buffered only to be contiguous
    bool pays_ = false;
};

}  // namespace weft::detail::kokkos
