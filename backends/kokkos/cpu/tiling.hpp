#pragma once

#include <weft/backends/kokkos/cpu/memory.hpp>
#include <weft/backends/kokkos/cpu/tile_steps.hpp>
#include <weft/backends/kokkos/cpu/writer.hpp>
#include <weft/detail/runtime/kernel_part.hpp>

#include <array>
#include <atomic>
#include <memory>
#include <optional>

namespace weft::detail::kokkos {

/// One tile, as its loops see it.
struct tile_work {
    kernel& work;
    void* totals;  ///< where the walked axis is cut into several tiles, those that it leaves or starts from
    void* block_room;         ///< for the totals of whole reductions
    std::uint64_t asked_for;  ///< a bit for each operand that is read ahead
};

/// Runs a kernel's blocks, as `run_kernel_blocks` does.
using block_launch = function_ref<void(int64_t blocks, function_ref<void(int64_t, void*)> run)>;

/// Runs the tiles of a plan: it fills each one's buffers, and copies out what was written to them.
class tiling : public tile_steps {
public:
    /// Of a whole kernel. If it `streams`, results are stored past the cache.
    tiling(const kernel& work, bool may_vary_all, bool streams)
        : tile_steps(work, may_vary_all, false), streams_(streams) {}

    /// Of a slab, which runs on one thread.
    tiling(const kernel& work, bool may_vary_all) : tile_steps(work, may_vary_all, true), streams_(false) {}

    /// `totals` are laid out as `axis_grid` says. A scan that `continues` starts each tile from those before
    /// it. False, with nothing done, if there is no room for buffers.
    bool ran(block_launch launch, void* totals, function_ref<void(const tile_work&)> run,
             bool continues = false) const {
        const int64_t tiles = tile_count();
        const int64_t last_tiles = rest_ == 0 ? 0 : tiles / axes_[walked_].pieces();
        const auto slots = smaller<int64_t>(worker_count(), tiles + last_tiles);
        const int64_t slot_bytes = int64_t{sizeof(slot_head)} + buffer_bytes();
        buffer room;
        try {
            room = buffer(host_memory::memory(), static_cast<std::size_t>(slots * slot_bytes));
        } catch (const memory_error&) {
            return false;  // a `fuse` counts on elementwise work's needing no memory
        }
        const auto head_of = [&](int64_t slot) {
            return reinterpret_cast<slot_head*>(static_cast<std::byte*>(room.handle()) + slot * slot_bytes);
        };
        for (int64_t slot = 0; slot != slots; ++slot) std::construct_at(head_of(slot));

        std::uint64_t far = 0;
        for (std::size_t number = 0; number != work_.operands.size(); ++number)
            far |= std::uint64_t{is_far(work_.operands[number])} << number;
        read_list list;
        const std::uint64_t listed = list_reads(list, totals == nullptr || continues);

        launch(tiles + last_tiles, [&](int64_t number, void* block_room) {
            std::optional<tile_prefetcher::scope> reading;
            if (listed != 0 && number + 1 < tiles)
                reading.emplace(list, corners_of(place_of(number + 1, false), listed));
            thread_local int64_t slot = 0;  // the same again is still in this core's cache
            for (slot %= slots; head_of(slot)->is_taken.test_and_set(std::memory_order_acquire);)
                slot = (slot + 1) % slots;
            run_tile(place_of(number < tiles ? number : number - tiles, number >= tiles), head_of(slot)->last,
                     room, slot * slot_bytes + int64_t{sizeof(slot_head)}, {totals, block_room, continues},
                     {listed, far & ~listed}, run);
            head_of(slot)->is_taken.clear(std::memory_order_release);
        });
        return true;
    }

    /// The same on this thread, with the buffers on its stack. False, with nothing done, if they do not fit
    /// or there would be totals to combine.
    bool ran_here(std::uint64_t from_memory, function_ref<void(const tile_work&)> run) const {
        if (chunks() > 1 || work_.type->totals > 0 || buffer_bytes() > most_local_bytes) return false;
        const buffer room =
            borrow_address(__builtin_alloca_with_align(static_cast<std::size_t>(buffer_bytes()), 512));
        tile_place last;
        for (int64_t number = 0, tiles = tile_count(); number != tiles; ++number)
            run_tile(place_of(number, false), last, room, 0, {}, {0, from_memory}, run);
        return true;
    }

private:
    struct tile_place {
        std::array<int64_t, most_axes> first{};
        std::array<int64_t, most_axes> count{};
    };

    /// It comes before the buffers that one thread uses at a time.
    struct alignas(cache_line) slot_head {
        std::atomic_flag is_taken;
        tile_place last;  ///< whose operands they hold
    };

    /// A bit for each operand.
    struct prefetches {
        std::uint64_t ahead;      ///< while the tile before it runs
        std::uint64_t by_copies;  ///< as they fill its buffer
    };

    struct total_rooms {
        void* of_chunks;
        void* of_block;
        bool continues;
    };

    /// The elements from one line of a buffer to the next: an odd number of cache lines, so that a column's
    /// elements fall into different sets of the cache.
    [[nodiscard]] int64_t pitch_of(const operand& each) const {
        if (!fills_lines(each)) return 1;
        return (divide_up(positions_in(line_) * each.element_bytes(), 2 * cache_line) * 2 + 1) * cache_line /
               each.element_bytes();
    }

    [[nodiscard]] int64_t bytes_of(const operand& each) const {
        int64_t bytes = pitch_of(each) * each.element_bytes();
        for (std::size_t axis = line_; axis != count_; ++axis)
            bytes *= axes_[axis].stride_in(each) == 0 ? 1 : axes_[axis].step;
        return divide_up(bytes, cache_line) * cache_line;
    }

    [[nodiscard]] int64_t bytes_of_totals() const {
        if (chunks() == 1) return 0;
        const int64_t bytes =
            positions_in(count_) / axes_[walked_].step * static_cast<int64_t>(work_.type->sum_bytes);
        return divide_up(bytes, cache_line) * cache_line;
    }

    [[nodiscard]] bool is_streamed(const operand& each) const {
        return can_stream && streams_ && each.is(role::target) &&
               runs_of(each, 0).bytes() >= least_streamed_run;
    }

    /// Whether each of its runs starts on a cache line, in every tile.
    [[nodiscard]] bool is_aligned(const operand& each, const box_runs& runs) const {
        int64_t places = bytes_into_cache_line(corner_of(each, {})) | runs.start_of(0);
        for (const tile_axis& along : std::span(axes_).first(count_)) {
            const int64_t apart = along.stride_in(each) * each.element_bytes();
            if (along.step < along.extent) places |= along.step * apart;
            if (along.step > 1 && std::abs(apart) >= runs.bytes()) places |= apart;
        }
        return places % cache_line == 0;
    }

    /// Returns a bit for each operand that it has listed.
    std::uint64_t list_reads(read_list& list, bool stores) const {
        std::uint64_t listed = 0;
        std::size_t arrays = 0;
        const tile_axis& onward = axes_[first_axis_];
        // Elementwise loops that no copy interrupts keep the memory busy themselves.
        bool is_idle = work_.walks_axis();
        for_each_in(buffered_, work_, [&](const operand& each) {
            is_idle |= onward.stride_in(each) != 0 || onward.pieces() <= 4;
        });
        if (!is_idle) return 0;
        for (std::size_t number = 0;
             number != work_.operands.size() && arrays != tile_prefetcher::most_arrays; ++number) {
            const operand& each = work_.operands[number];
            const bool stays = onward.stride_in(each) == 0 && onward.pieces() > 4;
            if (!is_far(each) || stays || (each.is(role::target) && !stores)) continue;
            const bool is_passed = is_streamed(each);
            const box_runs runs = runs_of(each, is_passed ? 0 : cache_line);
            if (!is_read_ahead(number, runs)) {
                // Its own loads and prefetches would wait behind those of the list.
                if (!each.is(role::target) && exceeds(each, caches().last_cache_bytes) &&
                    runs.count() > followed_streams &&
                    runs.count() * runs.bytes() > followed_streams * bytes_between_asks)
                    return 0;
                continue;
            }
            const bool aligned = is_aligned(each, runs);
            if (is_passed ? aligned || !list.added_ends(arrays, runs) : !list.added(arrays, runs, aligned))
                continue;
            listed |= std::uint64_t{1} << number;
            ++arrays;
        }
        return listed;
    }

    [[nodiscard]] int64_t offset_of(const operand& whole, const tile_place& place) const {
        int64_t offset = whole.offset;
        for (std::size_t each = 0; each != count_; ++each)
            offset += place.first[each] * axes_[each].stride_in(whole);
        return offset;
    }

    [[nodiscard]] std::byte* corner_of(const operand& whole, const tile_place& place) const {
        return static_cast<std::byte*>(whole.storage->handle()) +
               offset_of(whole, place) * whole.element_bytes();
    }

    [[nodiscard]] tile_prefetcher::corners corners_of(const tile_place& place, std::uint64_t listed) const {
        tile_prefetcher::corners corners{};
        std::size_t array = 0;
        for_each_in(listed, work_, [&](const operand& each) { corners[array++] = corner_of(each, place); });
        return corners;
    }

    /// One that is streamed is followed by a second, in the order of its array.
    [[nodiscard]] int64_t room_for(const operand& each) const {
        return (is_streamed(each) ? 2 : 1) * bytes_of(each);
    }

    [[nodiscard]] int64_t buffer_bytes() const {
        int64_t bytes = bytes_of_totals();
        for_each_in(buffered_, work_, [&](const operand& each) { bytes += room_for(each); });
        return bytes;
    }

    /// The rows that folding leaves over take tiles of their own.
    [[nodiscard]] tile_place place_of(int64_t number, bool is_rest) const {
        tile_place place;
        for (std::size_t turn = 0; turn != count_; ++turn) {
            const std::size_t each = turn == 0 ? first_axis_ : turn - (turn <= first_axis_ ? 1 : 0);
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

    /// Never 0, which would tell a copy not to prefetch.
    [[nodiscard]] int64_t bytes_to_next_tile(const operand& each) const {
        const int64_t bytes =
            axes_[first_axis_].step * axes_[first_axis_].stride_in(each) * each.element_bytes();
        return bytes == 0 ? 1 : bytes;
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
            if (in_array == 0 && (each >= line_ || !fills_lines(whole))) continue;
            whole.is(role::target) ? copy.add_axis(place.count[each], in_array, stride)
                                   : copy.add_axis(place.count[each], stride, in_array);
            if (each == 0 || each >= line_) own.dimensions[axes_[each].of].stride = stride;
            stride *= place.count[each];
        }
        own.storage = &room;
        own.offset = first_byte / whole.element_bytes();
        return copy;
    }

    /// A broadcast operand is often the same from tile to tile.
    [[nodiscard]] bool is_unchanged(const operand& whole, const tile_place& place,
                                    const tile_place& last) const {
        bool is_same = place.count == last.count;
        for (std::size_t each = 0; each != count_; ++each)
            is_same = is_same && (place.first[each] == last.first[each] || axes_[each].stride_in(whole) == 0);
        return is_same;
    }

    void run_tile(const tile_place& place, tile_place& last, const buffer& room, int64_t first_byte,
                  const total_rooms& totals, prefetches asked,
                  function_ref<void(const tile_work&)> run) const {
        kernel_part part(work_, __builtin_alloca(kernel_part::bytes_for(work_)));
        for (int64_t& extent : part.domain) extent = 1;
        for (std::size_t each = 0; each != count_; ++each)
            part.extent_to_change(each < line_ ? 0 : axes_[each].of) *= place.count[each];
        auto* const start = static_cast<std::byte*>(room.handle());
        const auto for_buffers = [&](bool of_targets) {
            int64_t next = first_byte + bytes_of_totals();
            for (std::size_t number = 0; number != work_.operands.size(); ++number) {
                if (!is_buffered(number)) continue;
                const operand& whole = work_.operands[number];
                const int64_t own = std::exchange(next, next + room_for(whole));
                if (of_targets && !whole.is(role::target)) continue;
                strided_copy copy = buffered(part.operands[number], whole, place, room, own);
                std::byte* const array = corner_of(whole, place);
                if (!of_targets) {
                    if (!whole.is(role::target) && !is_unchanged(whole, place, last))
                        copy.run(start + own, array,
                                 ((asked.by_copies >> number) & 1U) != 0 ? bytes_to_next_tile(whole) : 0);
                } else if (is_streamed(whole)) {
                    copy.stream(array, start + own, start + own + bytes_of(whole));
                } else {
                    copy.run(array, start + own);
                }
            }
        };
        for (std::size_t number = 0; number != work_.operands.size(); ++number) {
            const operand& whole = work_.operands[number];
            operand& own = part.operands[number];
            own.offset = offset_of(whole, place);
            if (own.type->rank > 0) own.dimensions[0].stride = line_stride(whole);
            if (folded_rows_ > 1 && work_.axis < own.type->rank)
                own.dimensions[work_.axis].stride *= folded_rows_;
        }
        for_buffers(false);
        last = place;
        const bool has_totals =
            totals.of_chunks != nullptr && (!totals.continues || place.first[walked_] > 0);
        if (has_totals && totals.continues) copy_totals(place, start + first_byte, totals);
        run({part, has_totals ? start + first_byte : nullptr, totals.of_block, asked.ahead});
        if (has_totals && !totals.continues) return copy_totals(place, start + first_byte, totals);
        if (writes_buffers()) for_buffers(true);
    }

    /// From a tile's, which are dense, to their places among the chunks'; or to them from the chunk before.
    void copy_totals(const tile_place& place, std::byte* own, const total_rooms& totals) const {
        const int64_t width = work_.axis == 0 ? 1 : work_.extent(0);
        std::array<int64_t, most_axes> strides{1};
        strides[work_.axis] = width;
        int64_t stride = chunks() * width;
        for (std::size_t axis = 1; axis != work_.rank(); ++axis) {
            if (axis != work_.axis) strides[axis] = std::exchange(stride, stride * work_.extent(axis));
        }
        const auto bytes = static_cast<int64_t>(work_.type->sum_bytes);
        strided_copy copy(bytes);
        int64_t offset = (divide_up(place.first[walked_], axes_[walked_].step) - (totals.continues ? 1 : 0)) *
                         folded_rows_ * width;
        int64_t dense = 1;
        for (std::size_t each = 0; each != count_; ++each) {
            if (each == walked_) continue;
            totals.continues ? copy.add_axis(place.count[each], dense, strides[axes_[each].of])
                             : copy.add_axis(place.count[each], strides[axes_[each].of], dense);
            offset += place.first[each] * strides[axes_[each].of];
            dense *= place.count[each];
        }
        std::byte* const among_all = static_cast<std::byte*>(totals.of_chunks) + offset * bytes;
        totals.continues ? copy.run(own, among_all) : copy.run(among_all, own);
    }

    bool streams_;
};

}  // namespace weft::detail::kokkos
