#pragma once

#include <weft/backends/kokkos/cpu/strided_copy.hpp>
#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/detail/runtime/aliasing.hpp>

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
    /// along a line: see crossing.hpp. Folding a reduction's rows leaves totals for a second round.
    tile_plan(const kernel& work, bool may_vary_all, bool may_fold = true)
        : work_(work), may_fold_(may_fold) {
        if (work.positions() < caches().least_tiled_positions || work.type->scatters ||
            work.rank() >= most_axes || work.operands.size() > most_operands)
            return;
        pays_ = (has_short_line() && plans(true, may_vary_all)) || plans(false, may_vary_all);
        if (pays_) choose_steps();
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

    [[nodiscard]] int64_t line_stride(const operand& each) const {
        return axes_[axes_[0].extent == 1 && line_ > 1 ? 1 : 0].stride_in(each);
    }

    [[nodiscard]] bool varies_along_line(const operand& each) const {
        return std::any_of(axes_.begin(), axes_.begin() + line_,
                           [&](const tile_axis& along) { return along.stride_in(each) != 0; });
    }

    [[nodiscard]] int64_t positions_in(std::size_t axes) const {
        int64_t positions = 1;
        for (std::size_t each = 0; each != axes; ++each) positions *= axes_[each].step;
        return positions;
    }

    const kernel& work_;
    std::array<tile_axis, most_axes> axes_;
    std::size_t count_ = 0;
    std::size_t line_ = 0;  ///< how many of the axes are joined into the line
    std::size_t walked_ = none;
    int64_t folded_rows_ = 1;
    int64_t rest_ = 0;
    std::uint64_t buffered_ = 0;

private:
    /// Otherwise a scan takes two rounds, as it does without tiles.
    [[nodiscard]] bool scans_whole_axis() const {
        return work_.is(kernel_kind::scan) && work_.extent(work_.axis) <= longest_tiled_column;
    }

    [[nodiscard]] bool has_short_line() const {
        const int64_t bytes = work_.extent(0) * widest();
        constexpr auto pack = static_cast<int64_t>(register_bytes);
        if (work_.walks_axis()) return work_.axis != 0 && bytes < least_column_bytes;
        return bytes < smaller(4 * pack, least_unjoined_line) && bytes % pack != 0;
    }

    /// Lists the axes, those of the line first, and finds the operands to buffer. False if some operand is in
    /// the way, or if nothing is gained.
    bool plans(bool joins, bool may_vary_all) {
        list_axes(joins);
        if (work_.is(kernel_kind::scan) && !scans_whole_axis() && joins) return false;
        buffered_ = 0;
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
            if (!is_even || (may_buffer && !each.is(role::target) && (crosses(each) || hops(each))))
                buffered_ |= std::uint64_t{1} << number;
        }
        return (may_vary_all || !varies_line_constants_) && (joins ? line_ > 1 : buffered_ != 0);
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
             axis != work_.rank() && (axis == 0 || (joins && length * widest() < least_column_bytes));
             ++axis) {
            const int64_t extent = work_.extent(axis);
            if (axis > 0 && is_walked(axis) && work_.is(kernel_kind::axis_reduction)) {
                // Neighbouring rows of a long, narrow column are added up side by side, as chunks of their
                // own.
                const int64_t unit = 16 / std::gcd<int64_t>(16, length);
                const int64_t rows = unit * divide_up(2 * least_column_bytes / widest(), unit * length);
                if (!may_fold_ || extent < 8 * rows) continue;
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
        return apart > 2 &&
               std::any_of(axes_.begin() + line_, axes_.begin() + count_, [&](const tile_axis& along) {
                   return along.extent > 1 && along.stride_in(each) != 0 &&
                          std::abs(along.stride_in(each)) < apart;
               });
    }

    /// Whether its lines are short and follow one another in memory along an outer axis, but not the next.
    [[nodiscard]] bool hops(const operand& each) const {
        const int64_t line_bytes = positions_in(line_) * std::abs(line_stride(each)) * each.element_bytes();
        if (work_.walks_axis() || line_bytes == 0 || line_bytes >= tile_run_bytes ||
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

    /// What a position takes of the cache. A sum of narrow integers is wider only in registers.
    [[nodiscard]] int64_t position_bytes() const {
        const auto narrow = static_cast<int64_t>(work_.type->widest_narrow_load);
        return narrow != 0 && !work_.type->joins && (walked_ == 0 || walked_ == none) ? narrow : widest();
    }

    void choose_steps() {
        const auto grow = [&](tile_axis& along, int64_t step) {
            along.step = std::clamp(step, along.step, along.extent);
        };
        const auto is_fixed = [&](std::size_t each) {
            return each + 1 < line_ || (each + 1 == line_ && folded_rows_ > 1) ||
                   (each == walked_ && scans_whole_axis());
        };
        tile_axis& cut = axes_[line_ - 1];
        const bool walks_columns = walked_ != none && walked_ != 0;
        if (walks_columns)
            grow(axes_[walked_],
                 folded_rows_ > 1 && buffered_ != 0 ? longest_tiled_column / 4 : longest_tiled_column);
        if (!is_fixed(line_ - 1)) {
            const int64_t bytes = walks_columns && line_ > 1
                                      ? larger(least_column_bytes, least_tile_bytes / axes_[walked_].step)
                                      : tile_line_bytes;
            cut.step = 1;
            grow(cut, divide_up(divide_up(bytes, position_bytes() * positions_in(line_)), 16) * 16);
        }
        // Short lines are taken several at a time, so that the operands that follow them lie in long runs.
        for (std::size_t axis = line_; axis != count_ && walked_ == none; ++axis)
            grow(axes_[axis], tile_run_bytes / (positions_in(axis) * widest()));
        // Each buffered operand should be read in long runs.
        for (std::size_t number = 0; number != work_.operands.size(); ++number) {
            const operand& each = work_.operands[number];
            for (std::size_t axis = 0;
                 axis != count_ && is_buffered(number) && exceeds(each, least_tile_bytes); ++axis) {
                const int64_t apart = std::abs(axes_[axis].stride_in(each)) * each.element_bytes();
                if (apart != 0 && (!walks_columns || axis != walked_))
                    grow(axes_[axis], divide_up(tile_run_bytes, apart));
            }
        }
        for (std::size_t axis = line_ - 1; axis != count_; ++axis) {
            if (!walks_columns || axis != walked_)
                grow(axes_[axis], axes_[axis].step * (least_tile_bytes / (positions_in(count_) * widest())));
        }
        while (buffered_ != 0 && positions_in(count_) * position_bytes() > most_tile_bytes) {
            std::size_t longest = none;
            for (std::size_t axis = 0; axis != count_; ++axis) {
                if (!is_fixed(axis) && axes_[axis].step > (longest == none ? 1 : axes_[longest].step))
                    longest = axis;
            }
            if (longest == none) break;
            axes_[longest].step = divide_up(axes_[longest].step, 2);
        }
    }

    bool may_fold_;
    bool varies_line_constants_ = false;
    bool pays_ = false;
};

}  // namespace weft::detail::kokkos
