#pragma once

#include <weft/backends/kokkos/cpu/memory.hpp>
#include <weft/backends/kokkos/cpu/strided_copy.hpp>
#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/cpu/writer.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/runtime/kernel_part.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

// Operands that SIMD loops cannot follow: transposed ones, and those whose lines are short. The domain is cut
// into tiles, and a tile's inner axes are joined into one long line. Each operand that does not step evenly
// along that line is copied into a buffer where it does, and the kernel's own loops then run over the tile.

namespace weft::detail::kokkos {

/// One tile, as its loops see it.
struct tile_work {
    kernel& work;
    void* totals;      ///< of a reduction whose axis is cut into several tiles; otherwise null
    void* block_room;  ///< for the totals of whole reductions
};

class tiling {
public:
    /// The kernel's loops are in order. If it `may_vary_all`, it has loops in which any operand may vary
    /// along a line: see crossing.hpp.
    tiling(const kernel& work, bool may_vary_all, bool may_fold = true) : work_(work), may_fold_(may_fold) {
        if (work.positions() < caches().least_tiled_positions || work.type->scatters ||
            work.rank() >= most_axes || work.operands.size() > most_operands)
            return;
        pays_ = (has_short_line() && plans(true, may_vary_all)) || plans(false, may_vary_all);
        if (pays_) choose_steps();
    }

    [[nodiscard]] bool pays() const { return pays_; }
    [[nodiscard]] bool varies_line_constants() const { return varies_line_constants_; }

    [[nodiscard]] bool writes_buffers() const {
        for (std::size_t number = 0; number != work_.operands.size(); ++number) {
            if (is_buffered(number) && work_.operands[number].is(role::target)) return true;
        }
        return false;
    }

    /// How many totals a reduction leaves for each of its results, or 1 if it stores those.
    [[nodiscard]] int64_t chunks() const {
        return walked_ == none ? 1 : axes_[walked_].pieces() * folded_rows_ + rest_;
    }

    /// `totals` are laid out as `axis_grid` says. False, with nothing done, if there is no room for buffers.
    bool ran(std::string_view name, const block_results& results, void* totals,
             function_ref<void(const tile_work&)> run) const {
        const int64_t tiles = tile_count();
        const int64_t last_tiles = rest_ == 0 ? 0 : tiles / axes_[walked_].pieces();
        const int64_t slots = smaller<int64_t>(worker_count(), tiles + last_tiles);
        const int64_t slot_bytes = cache_line + buffer_bytes();
        buffer room;
        try {
            room = buffer(host_memory::memory(), static_cast<std::size_t>(slots * slot_bytes));
        } catch (const memory_error&) {
            return false;  // a `fuse` counts on elementwise work's needing no memory
        }
        const auto flag_of = [&](int64_t slot) {
            return reinterpret_cast<std::atomic_flag*>(static_cast<std::byte*>(room.handle()) +
                                                       slot * slot_bytes);
        };
        for (int64_t slot = 0; slot != slots; ++slot) std::construct_at(flag_of(slot));

        run_kernel_blocks(name, tiles + last_tiles, work_, results, [&](int64_t number, void* block_room) {
            thread_local int64_t slot = 0;  // the same again is still in this core's cache
            for (slot %= slots; flag_of(slot)->test_and_set(std::memory_order_acquire);)
                slot = (slot + 1) % slots;
            run_tile(place_of(number < tiles ? number : number - tiles, number >= tiles), room,
                     slot * slot_bytes + cache_line, {totals, block_room}, run);
            flag_of(slot)->clear(std::memory_order_release);
        });
        return true;
    }

    /// The same on this thread, with the buffers on its stack. False, with nothing done, if they do not fit
    /// or there would be totals to combine.
    bool ran_here(function_ref<void(const tile_work&)> run) const {
        if (chunks() > 1 || work_.type->totals > 0 || buffer_bytes() > most_local_bytes) return false;
        const buffer room =
            borrow_address(__builtin_alloca_with_align(static_cast<std::size_t>(buffer_bytes()), 512));
        for (int64_t number = 0, tiles = tile_count(); number != tiles; ++number)
            run_tile(place_of(number, false), room, 0, {}, run);
        return true;
    }

private:
    static constexpr std::size_t most_axes = strided_copy::most_axes;
    static constexpr std::size_t none = most_axes;
    static constexpr std::size_t most_operands = 64;
    static constexpr int64_t cache_line = 64;

    /// An axis of the kernel, or one of the two that a reduction's is folded into.
    struct tile_axis {
        std::size_t of = 0;
        int64_t extent = 1;
        int64_t factor = 1;  ///< the kernel's positions from one of its own to the next
        int64_t step = 1;

        [[nodiscard]] int64_t pieces() const { return divide_up(extent, step); }
        [[nodiscard]] int64_t stride_in(const operand& each) const { return each.stride(of) * factor; }
    };

    struct tile_place {
        std::array<int64_t, most_axes> first{};
        std::array<int64_t, most_axes> count{};
    };

    struct total_rooms {
        void* of_chunks;
        void* of_block;
    };

    [[nodiscard]] int64_t widest() const { return static_cast<int64_t>(work_.type->widest_element); }
    [[nodiscard]] bool is_buffered(std::size_t number) const { return ((buffered_ >> number) & 1U) != 0; }
    [[nodiscard]] bool is_walked(std::size_t axis) const { return work_.walks_axis() && work_.axis == axis; }

    [[nodiscard]] int64_t tile_count() const {
        int64_t tiles = 1;
        for (std::size_t each = 0; each != count_; ++each) tiles *= axes_[each].pieces();
        return tiles;
    }

    /// Whether its part of the domain is too large to stay in the cache.
    [[nodiscard]] bool is_large(const operand& each) const {
        int64_t bytes = each.element_bytes();
        for (const tile_axis& along : std::span(axes_).first(count_))
            bytes *= along.stride_in(each) == 0 ? 1 : along.extent;
        return each.is_load() && static_cast<std::size_t>(bytes) > caches().cached_bytes;
    }

    [[nodiscard]] bool has_short_line() const {
        const int64_t bytes = work_.extent(0) * widest();
        constexpr auto pack = static_cast<int64_t>(register_bytes);
        if (work_.walks_axis()) return work_.axis != 0 && bytes < least_column_bytes;
        return bytes < 2 * pack && bytes != pack;
    }

    /// Lists the axes, those of the line first, and finds the operands to buffer. False if some operand is in
    /// the way, or if nothing is gained.
    bool plans(bool joins, bool may_vary_all) {
        list_axes(joins);
        if (work_.is(kernel_kind::scan) && work_.extent(work_.axis) > longest_tiled_column) return false;
        buffered_ = 0;
        varies_line_constants_ = false;
        for (std::size_t number = 0; number != work_.operands.size(); ++number) {
            const operand& each = work_.operands[number];
            const bool is_unwritten = each.is(role::target) && (each.is(role::total) || (folded_rows_ > 1));
            if (is_unwritten) continue;
            bool is_even = true;
            bool varies = false;
            for (int64_t span = 1; const tile_axis& along : std::span(axes_).first(line_)) {
                is_even &= along.extent == 1 || along.stride_in(each) == line_stride(each) * span;
                varies |= along.stride_in(each) != 0;
                span *= along.extent;
            }
            varies_line_constants_ |= varies && !contains(each.type->axes, 0);
            const bool may_buffer =
                each.is_load() && each.type->gathers == 0 && !(work_.type->is_sequence && is_written(each));
            if (!is_even && !may_buffer) return false;
            if (!is_even || (may_buffer && !each.is(role::target) && crosses(each)))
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

    [[nodiscard]] int64_t line_stride(const operand& each) const {
        return axes_[axes_[0].extent == 1 && line_ > 1 ? 1 : 0].stride_in(each);
    }

    /// Whether its neighbours in memory lie in other lines.
    [[nodiscard]] bool crosses(const operand& each) const {
        const int64_t apart = std::abs(line_stride(each));
        return apart > 2 &&
               std::any_of(axes_.begin() + line_, axes_.begin() + count_, [&](const tile_axis& along) {
                   return along.extent > 1 && along.stride_in(each) != 0 &&
                          std::abs(along.stride_in(each)) < apart;
               });
    }

    /// A target, or what a later statement may reread from one.
    [[nodiscard]] bool is_written(const operand& load) const {
        return std::any_of(work_.operands.begin(), work_.operands.end(), [&](const operand& each) {
            return each.is(role::target) && load.storage->distance_to(*each.storage);
        });
    }

    [[nodiscard]] int64_t positions_in(std::size_t axes) const {
        int64_t positions = 1;
        for (std::size_t each = 0; each != axes; ++each) positions *= axes_[each].step;
        return positions;
    }

    void choose_steps() {
        const auto grow = [&](tile_axis& along, int64_t step) {
            along.step = std::clamp(step, along.step, along.extent);
        };
        const auto is_fixed = [&](std::size_t each) {
            return each + 1 < line_ || (each + 1 == line_ && folded_rows_ > 1) ||
                   (each == walked_ && work_.is(kernel_kind::scan));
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
            grow(cut, divide_up(divide_up(bytes, widest() * positions_in(line_)), 16) * 16);
        }
        // Each buffered operand should be read in long runs.
        for (std::size_t number = 0; number != work_.operands.size(); ++number) {
            const operand& each = work_.operands[number];
            for (std::size_t axis = 0; axis != count_ && is_buffered(number) && is_large(each); ++axis) {
                const int64_t apart = std::abs(axes_[axis].stride_in(each)) * each.element_bytes();
                if (apart != 0 && !(walks_columns && axis == walked_))
                    grow(axes_[axis], divide_up(tile_run_bytes, apart));
            }
        }
        for (std::size_t axis = line_ - 1; axis != count_; ++axis) {
            if (!(walks_columns && axis == walked_))
                grow(axes_[axis], axes_[axis].step * (least_tile_bytes / (positions_in(count_) * widest())));
        }
        while (buffered_ != 0 && positions_in(count_) * widest() > most_tile_bytes) {
            std::size_t longest = none;
            for (std::size_t axis = 0; axis != count_; ++axis) {
                if (!is_fixed(axis) && axes_[axis].step > (longest == none ? 1 : axes_[longest].step))
                    longest = axis;
            }
            if (longest == none) break;
            axes_[longest].step = divide_up(axes_[longest].step, 2);
        }
    }

    /// The elements from one line of a buffer to the next: an odd number of cache lines, so that a column's
    /// elements fall into different sets of the cache.
    [[nodiscard]] int64_t pitch_of(const operand& each) const {
        return (divide_up(positions_in(line_) * each.element_bytes(), 2 * cache_line) * 2 + 1) * cache_line /
               each.element_bytes();
    }

    [[nodiscard]] int64_t bytes_of(const operand& each) const {
        int64_t bytes = pitch_of(each) * each.element_bytes();
        for (std::size_t axis = line_; axis != count_; ++axis)
            bytes *= axes_[axis].stride_in(each) == 0 ? 1 : axes_[axis].step;
        return bytes;
    }

    [[nodiscard]] int64_t bytes_of_totals() const {
        if (chunks() == 1) return 0;
        const int64_t bytes =
            positions_in(count_) / axes_[walked_].step * static_cast<int64_t>(work_.type->sum_bytes);
        return divide_up(bytes, cache_line) * cache_line;
    }

    [[nodiscard]] int64_t buffer_bytes() const {
        int64_t bytes = bytes_of_totals();
        for (std::size_t number = 0; number != work_.operands.size(); ++number)
            bytes += is_buffered(number) ? bytes_of(work_.operands[number]) : 0;
        return bytes;
    }

    /// The rows that folding leaves over take tiles of their own.
    [[nodiscard]] tile_place place_of(int64_t number, bool is_rest) const {
        tile_place place;
        for (std::size_t each = 0; each != count_; ++each) {
            const tile_axis& along = axes_[each];
            const int64_t pieces = is_rest && each == walked_ ? 1 : along.pieces();
            if (pieces > 1) place.first[each] = std::exchange(number, number / pieces) % pieces * along.step;
            place.count[each] = smaller(along.step, along.extent - place.first[each]);
        }
        if (is_rest) {
            place.first[walked_] = axes_[walked_].extent;
            place.count[walked_] = 1;
            place.count[line_ - 1] = rest_;
        }
        return place;
    }

    /// Points `own` at its buffer, and gives the copy between that and the array, in the direction of its
    /// role.
    strided_copy buffered(operand& own, const operand& whole, const tile_place& place, const buffer& room,
                          int64_t first_byte) const {
        strided_copy copy(whole.element_bytes());
        int64_t stride = 1;
        for (std::size_t each = 0; each != count_; ++each) {
            const int64_t in_array = axes_[each].stride_in(whole);
            if (each == line_) stride = pitch_of(whole);
            if (each >= line_ && in_array == 0) continue;
            whole.is(role::target) ? copy.add_axis(place.count[each], in_array, stride)
                                   : copy.add_axis(place.count[each], stride, in_array);
            if (each == 0 || each >= line_) own.dimensions[axes_[each].of].stride = stride;
            stride *= place.count[each];
        }
        own.storage = &room;
        own.offset = first_byte / whole.element_bytes();
        return copy;
    }

    void run_tile(const tile_place& place, const buffer& room, int64_t first_byte, const total_rooms& totals,
                  function_ref<void(const tile_work&)> run) const {
        kernel_part part(work_, __builtin_alloca(kernel_part::bytes_for(work_)));
        for (int64_t& extent : part.domain) extent = 1;
        for (std::size_t each = 0; each != count_; ++each)
            part.extent_to_change(each < line_ ? 0 : axes_[each].of) *= place.count[each];
        const auto offset_of = [&](const operand& whole) {
            int64_t offset = whole.offset;
            for (std::size_t each = 0; each != count_; ++each)
                offset += place.first[each] * axes_[each].stride_in(whole);
            return offset;
        };
        auto* const start = static_cast<std::byte*>(room.handle());
        const auto for_buffers = [&](bool of_targets) {
            int64_t next = first_byte + bytes_of_totals();
            for (std::size_t number = 0; number != work_.operands.size(); ++number) {
                if (!is_buffered(number)) continue;
                const operand& whole = work_.operands[number];
                const int64_t own = std::exchange(next, next + bytes_of(whole));
                strided_copy copy = buffered(part.operands[number], whole, place, room, own);
                std::byte* array = static_cast<std::byte*>(whole.storage->handle()) +
                                   offset_of(whole) * whole.element_bytes();
                if (whole.is(role::target) == of_targets)
                    of_targets ? copy.run(array, start + own) : copy.run(start + own, array);
            }
        };
        for (std::size_t number = 0; number != work_.operands.size(); ++number) {
            const operand& whole = work_.operands[number];
            operand& own = part.operands[number];
            own.offset = offset_of(whole);
            if (own.type->rank > 0) own.dimensions[0].stride = line_stride(whole);
            if (folded_rows_ > 1 && work_.axis < own.type->rank)
                own.dimensions[work_.axis].stride *= folded_rows_;
        }
        for_buffers(false);
        for (std::size_t number = 0; number != work_.operands.size(); ++number) {
            if (!is_buffered(number) && is_large(work_.operands[number]))
                prefetch_lines(part, part.operands[number]);
        }
        run({part, totals.of_chunks == nullptr ? nullptr : start + first_byte, totals.of_block});
        if (totals.of_chunks != nullptr) return copy_totals(place, start + first_byte, totals.of_chunks);
        if (writes_buffers()) for_buffers(true);
    }

    /// The hardware follows a line only after its first few misses, and few lines at once.
    static void prefetch_lines(const kernel& tile, const operand& each) {
        const int64_t size = each.element_bytes();
        const int64_t bytes = tile.extent(0) * size;
        if (!is_read(each) || each.type->gathers > 0 || each.stride(0) != 1 || bytes > 2 * tile_line_bytes)
            return;
        for (int64_t line = 0, lines = tile.positions() / tile.extent(0); line != lines; ++line) {
            int64_t offset = each.offset;
            int64_t rest = line;
            for (std::size_t axis = 1; rest != 0; rest /= tile.extent(axis++))
                offset += rest % tile.extent(axis) * each.stride(axis);
            for (int64_t byte = 0; byte < bytes; byte += cache_line)
                prefetch_cache_line(each.storage->handle(), static_cast<std::size_t>(offset * size + byte));
        }
    }

    /// From a tile's, which are dense, to their places among the chunks'.
    void copy_totals(const tile_place& place, const std::byte* found, void* all) const {
        const int64_t width = work_.axis == 0 ? 1 : work_.extent(0);
        std::array<int64_t, most_axes> strides{1};
        strides[work_.axis] = width;
        for (std::size_t axis = 1, stride = static_cast<std::size_t>(chunks() * width); axis != work_.rank();
             ++axis) {
            if (axis != work_.axis)
                strides[axis] = static_cast<int64_t>(
                    std::exchange(stride, stride * static_cast<std::size_t>(work_.extent(axis))));
        }
        const auto bytes = static_cast<int64_t>(work_.type->sum_bytes);
        strided_copy copy(bytes);
        int64_t offset = divide_up(place.first[walked_], axes_[walked_].step) * folded_rows_ * width;
        int64_t dense = 1;
        for (std::size_t each = 0; each != count_; ++each) {
            if (each == walked_) continue;
            copy.add_axis(place.count[each], strides[axes_[each].of], dense);
            offset += place.first[each] * strides[axes_[each].of];
            dense *= place.count[each];
        }
        copy.run(static_cast<std::byte*>(all) + offset * bytes, found);
    }

    const kernel& work_;
    bool may_fold_;
    std::array<tile_axis, most_axes> axes_;
    std::size_t count_ = 0;
    std::size_t line_ = 0;  ///< how many of the axes are joined into the line
    std::size_t walked_ = none;
    int64_t folded_rows_ = 1;
    int64_t rest_ = 0;
    std::uint64_t buffered_ = 0;  ///< a bit for each operand
    bool varies_line_constants_ = false;
    bool pays_ = false;
};

}  // namespace weft::detail::kokkos
