#pragma once

#include <weft/backends/kokkos/cpu/read_list.hpp>
#include <weft/backends/kokkos/cpu/tile_plan.hpp>

#include <bit>
#include <numeric>

// The sides of a tile. It grows along whichever axis saves most time, so that every large array, results
// included, lies under it in long runs. The steps depend on shapes and strides alone, so sums repeat.

namespace weft::detail::kokkos {

class tile_steps : public tile_plan {
public:
    tile_steps(const kernel& work, bool may_vary_all, bool is_slab) : tile_plan(work, may_vary_all, is_slab) {
        if (!pays()) return;
        for (tile_axis& along : std::span(axes_).first(count_)) along.step = along.extent;
        if (is_one_tile()) return;
        grow_steps();
        even_out_steps();
        choose_first_axis();
    }

protected:
    [[nodiscard]] box_runs runs_of(const operand& each, int64_t gap) const {
        std::array<dimension, most_axes> box{};
        for (std::size_t axis = 0; axis != count_; ++axis)
            box[axis] = {axes_[axis].stride_in(each), axes_[axis].step};
        return {std::span(box).first(count_), each.element_bytes(), gap};
    }

    /// Prefetches of short runs wait for the memory, and hold up the loops. So a copy or an elementwise loop
    /// asks for those itself, just ahead of its loads.
    [[nodiscard]] bool is_read_ahead(std::size_t number, const box_runs& runs) const {
        const operand& each = work_.operands[number];
        if (!exceeds(each, caches().last_cache_bytes)) return false;
        if (each.is(role::target)) return is_buffered(number);
        if (is_buffered(number) || !work_.is(kernel_kind::axis_reduction))
            return runs.bytes() >= least_followed_run;
        return walked_ == 0 || !is_walked_in_runs(each, positions_in(line_), axes_[walked_].step);
    }

    std::size_t first_axis_ = 0;  ///< along which one tile follows another

private:
    // In cycles, roughly.
    static constexpr int64_t tile_cost = 2000;
    static constexpr int64_t line_cost = 50;
    static constexpr int64_t total_cost = 8;
    static constexpr int64_t near_run_cost = 8;
    static constexpr int64_t far_run_cost = 150;
    static constexpr int64_t near_bytes_in_cycle = 16;
    static constexpr int64_t far_bytes_in_cycle = 8;
    static constexpr double least_saving_for_byte = 1.0 / 200;

    struct estimate {
        double cycles;  ///< for each position
        int64_t bytes;  ///< that a tile takes of the cache
    };

    /// Of its part of a tile.
    [[nodiscard]] int64_t bytes_in_tile(const operand& each) const {
        int64_t bytes = each.element_bytes();
        for (const tile_axis& along : std::span(axes_).first(count_))
            bytes *= along.stride_in(each) == 0 ? 1 : along.step;
        return bytes;
    }

    /// Without padding.
    [[nodiscard]] int64_t bytes_in_buffer(const operand& each) const {
        int64_t bytes = bytes_in_tile(each);
        for (const tile_axis& along : std::span(axes_).first(fills_lines(each) ? line_ : 0))
            bytes *= along.stride_in(each) == 0 ? along.step : 1;
        return bytes;
    }

    /// Only what the steps change is counted.
    [[nodiscard]] estimate estimated() const {
        const int64_t positions = positions_in(count_);
        int64_t cycles = tile_cost + line_cost * (positions / positions_in(line_));
        if (chunks() > 1) cycles += total_cost * (positions / axes_[walked_].step);
        int64_t buffers = 0;
        int64_t ahead = 0;
        for (std::size_t number = 0; number != work_.operands.size(); ++number) {
            const operand& each = work_.operands[number];
            if (is_buffered(number)) buffers += bytes_in_buffer(each);
            if (!is_far(each)) {
                if (is_buffered(number)) cycles += runs_of(each, cache_line).count() * near_run_cost;
                continue;
            }
            const box_runs runs = runs_of(each, cache_line);
            // Results that cannot be stored past the cache are read first.
            const int64_t passes = each.is(role::target) && runs.bytes() < least_streamed_run ? 2 : 1;
            cycles += passes * runs.count() * (runs.bytes() / far_bytes_in_cycle + far_run_cost);
            if (!each.is(role::target) && is_read_ahead(number, runs)) ahead += runs.count() * runs.bytes();
        }
        cycles += (buffers + larger<int64_t>(0, ahead - roomy_read_ahead_bytes) / 4) / near_bytes_in_cycle;
        return {static_cast<double>(cycles) / static_cast<double>(positions), buffers + ahead};
    }

    [[nodiscard]] bool is_fixed(std::size_t axis) const {
        const bool is_one_chunk =
            axis == walked_ &&
            (scans_whole_axis() || (is_slab_ && axes_[axis].extent <= longest_tiled_column));
        return axis + 1 < line_ || (axis + 1 == line_ && folded_rows_ > 1) || is_one_chunk;
    }

    [[nodiscard]] int64_t longest_step(std::size_t axis) const {
        return axis == walked_ && axis != 0 && !scans_whole_axis()
                   ? smaller(axes_[axis].extent, longest_tiled_column)
                   : axes_[axis].extent;
    }

    [[nodiscard]] int64_t most_bytes() const { return is_slab_ ? most_local_bytes * 3 / 4 : most_tile_bytes; }

    /// Small work would take longer to plan than to run.
    [[nodiscard]] bool is_one_tile() const {
        int64_t bytes = 0;
        for_each_in(buffered_, work_, [&](const operand& each) { bytes += bytes_in_buffer(each); });
        return !is_large_ && positions_in(count_) <= 2 * block_size && bytes <= most_bytes() &&
               (walked_ == none || axes_[walked_].extent == longest_step(walked_));
    }

    [[nodiscard]] int64_t doubled_step(std::size_t axis) const {
        return 3 * axes_[axis].step >= longest_step(axis) ? longest_step(axis) : 2 * axes_[axis].step;
    }

    void grow_steps() {
        constexpr int64_t least_step = 32;  // of the line, and of a walk
        // A larger tile must leave enough others for the threads.
        const int64_t most_positions =
            larger((walked_ == none ? 2 : 4) * block_size, work_.positions() / (4 * ample_blocks));
        const bool is_shared = walked_ == none && !is_slab_ && work_.positions() > 2 * block_size;
        for (std::size_t axis = 0; axis != count_; ++axis) {
            const int64_t least = axis == walked_     ? least_step
                                  : axis + 1 == line_ ? divide_up(least_step, positions_in(axis))
                                                      : 1;
            if (!is_fixed(axis) && axes_[axis].extent >= 2 * least) axes_[axis].step = least;
        }
        for (double cycles = estimated().cycles; positions_in(count_) < most_positions;) {
            std::size_t best = none;
            cycles -= static_cast<double>(widest()) * least_saving_for_byte;
            for (std::size_t axis = line_ - 1; axis != count_; ++axis) {
                if (axes_[axis].step >= longest_step(axis)) continue;
                const int64_t step = std::exchange(axes_[axis].step, doubled_step(axis));
                if (const estimate found = estimated(); found.cycles < cycles &&
                                                        found.bytes <= most_bytes() &&
                                                        (!is_shared || tile_count() > 1)) {
                    cycles = found.cycles;
                    best = axis;
                }
                axes_[axis].step = step;
            }
            if (best == none) return;
            axes_[best].step = doubled_step(best);
        }
    }

    /// The steps that fill whole packs, and whole cache lines of every array.
    [[nodiscard]] int64_t unit_of(std::size_t axis) const {
        int64_t unit = axis + 1 == line_ ? 16 / std::gcd<int64_t>(16, positions_in(axis)) : 1;
        for (const operand& each : work_.operands) {
            const int64_t apart = std::abs(axes_[axis].stride_in(each)) * each.element_bytes();
            if (each.is_load() && apart != 0 && apart < least_large_line)
                unit = larger(unit, cache_line / std::gcd(cache_line, apart));
        }
        return unit;
    }

    /// The last piece of an axis is read ahead as if it were whole, and has the shortest runs.
    void even_out_steps() {
        constexpr int64_t few_pieces = 8;
        for (std::size_t axis = line_ - 1; axis != count_; ++axis) {
            tile_axis& along = axes_[axis];
            if (along.step == along.extent) continue;
            const int64_t pieces =
                axis == walked_ ? along.pieces() : (along.extent + along.step * 2 / 3) / along.step;
            const int64_t step = divide_up(along.extent, pieces);
            const auto unit = smaller(unit_of(axis),
                                      static_cast<int64_t>(std::bit_floor(static_cast<std::uint64_t>(step))));
            along.step =
                smaller(along.extent,
                        (pieces > few_pieces ? (step + unit / 2) / unit : divide_up(step, unit)) * unit);
        }
    }

    /// It is the one along which most of what would be copied or read from memory stays the same.
    void choose_first_axis() {
        int64_t most = -1;
        for (std::size_t axis = 0; axis != count_; ++axis) {
            if (axes_[axis].step == axes_[axis].extent) continue;
            int64_t kept = 0;
            for (std::size_t number = 0; number != work_.operands.size(); ++number) {
                const operand& each = work_.operands[number];
                if (each.is(role::target) || axes_[axis].stride_in(each) != 0) continue;
                kept += ((is_far(each) ? 2 : 0) + (is_buffered(number) ? 1 : 0)) * bytes_in_tile(each);
            }
            kept -= kept / axes_[axis].pieces();
            if (kept <= most) continue;
            most = kept;
            first_axis_ = axis;
        }
    }
};

}  // namespace weft::detail::kokkos
