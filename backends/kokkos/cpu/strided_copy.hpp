#pragma once

#include <weft/backends/kokkos/cpu/shuffled_copy.hpp>
#include <weft/backends/kokkos/cpu/tile_transpose.hpp>
#include <weft/backends/kokkos/cpu/write_combining.hpp>
#include <weft/detail/core/function_ref.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

namespace weft::detail::kokkos {

/// Copies a small box of elements between any two layouts. One of them should be dense and in the cache.
class strided_copy {
public:
    static constexpr std::size_t most_axes = 9;

    explicit strided_copy(int64_t element_bytes) : bytes_(element_bytes) {}

    /// Strides count elements.
    void add_axis(int64_t count, int64_t to_stride, int64_t from_stride) {
        if (count == 1) return;
        std::size_t at = rank_++;
        for (; at != 0 && std::abs(axes_[at - 1].to) > std::abs(to_stride * bytes_); --at)
            axes_[at] = axes_[at - 1];
        axes_[at] = {count, to_stride * bytes_, from_stride * bytes_};
    }

    /// It may be called once. `next` is how many bytes further on the source of the next copy lies, or 0 if
    /// the source is in the cache.
    [[gnu::noinline]] void run(std::byte* to, const std::byte* from, int64_t next = 0) {
        merge_axes();
        if (copied_once(to, from, next)) return;
        const bool repeats = axes_[0].from == 0;
        if (repeats && filled(to, from)) return;
        if (!(repeats && shuffled_copy::exists) && transposed(to, from, next)) return;
        if (!transposed_most(to, from, next) && shuffled_copy::exists && !shuffled_most(to, from, next) &&
            repeats && transposed(to, from, next))
            return;
        if (axes_[0].count != 0) copy_planes(choose_plane(), to, from, next);
    }

    /// The same past the cache, into long runs. The elements are first put in their order in `spare`.
    void stream(std::byte* to, const std::byte* from, std::byte* spare) {
        merge_axes();
        if (bytes_ < least_streamed_run) {
            strided_copy staged = *this;
            int64_t dense = bytes_;
            for (std::size_t each = 0; each != rank_; dense *= axes_[each++].count)
                staged.axes_[each].to = axes_[each].from = dense;
            staged.run(spare, std::exchange(from, spare));
            merge_axes();
        }
        tile_prefetcher& ahead = tile_prefetcher::of_this_thread();
        for_planes(0, to, from, 0, [&](std::byte* run_to, const std::byte* run_from, int64_t /*later*/) {
            for (int64_t first = 0, last = 0; first != bytes_; first = last) {
                last = smaller(bytes_, first + bytes_between_asks - bytes_into_cache_line(run_to + first));
                copy_past_cache(run_to + first, run_from + first, last - first);
                ahead.passed(last - first);
            }
        });
    }

private:
    struct axis {
        int64_t count = 1;
        int64_t to = 0;  ///< in bytes
        int64_t from = 0;
    };

    using plane_function = void (*)(std::byte* to, const std::byte* from, axis inner, axis outer,
                                    int64_t bytes);

    /// Elements that are neighbours on both sides become one.
    void merge_axes() {
        std::size_t kept = 0;
        for (std::size_t each = 0; each != rank_; ++each) {
            const axis next = std::exchange(axes_[each], {});
            axis& last = axes_[kept == 0 ? 0 : kept - 1];
            if (kept == 0 && next.to == bytes_ && next.from == bytes_) {
                bytes_ *= next.count;
            } else if (kept > 0 && next.to == last.to * last.count && next.from == last.from * last.count) {
                last.count *= next.count;
            } else {
                axes_[kept++] = next;
            }
        }
        rank_ = kept;
    }

    /// Calls `use(to, from, bytes to the next source)` at each position of the axes from `first` on.
    void for_planes(std::size_t first, std::byte* to, const std::byte* from, int64_t next,
                    function_ref<void(std::byte*, const std::byte*, int64_t)> use) const {
        std::array<int64_t, most_axes> position{};
        for (bool is_last = false; !is_last;) {
            std::size_t outer = first;
            axis move{0, 0, 0};
            for (; outer < rank_ && ++position[outer] == axes_[outer].count; position[outer++] = 0) {
                move.to -= (axes_[outer].count - 1) * axes_[outer].to;
                move.from -= (axes_[outer].count - 1) * axes_[outer].from;
            }
            is_last = outer >= rank_;
            if (!is_last) move = {0, move.to + axes_[outer].to, move.from + axes_[outer].from};
            use(to, from, next == 0 ? 0 : move.from + (is_last ? next : 0));
            to += move.to;
            from += move.from;
        }
    }

    /// In pieces of the innermost axis, which stay in the first-level cache for all of the next.
    void copy_planes(plane_function copy_plane, std::byte* to, const std::byte* from, int64_t next) const {
        const axis inner = axes_[0];
        const axis outer = axes_[1];
        const int64_t span = inner.count * inner.from;
        const bool asks_ahead = next != 0 && span > 0 && span <= longest_prefetched_run &&
                                outer.from > span + longest_followed_gap;
        const auto width =
            asks_ahead ? inner.count : std::clamp<int64_t>(bytes_between_asks / bytes_, 1, inner.count);
        const auto height = asks_ahead ? 1 : larger<int64_t>(1, bytes_between_asks / (width * bytes_));
        tile_prefetcher& ahead = tile_prefetcher::of_this_thread();
        for_planes(2, to, from, next, [&](std::byte* plane_to, const std::byte* plane_from, int64_t later) {
            for (int64_t j = 0; j < inner.count; j += width) {
                for (int64_t i = 0; i < outer.count; i += height) {
                    const int64_t row = i + 1 < outer.count ? (i + 1) * outer.from : later;
                    for (int64_t byte = 0; asks_ahead && byte < span;
                         byte += larger(cache_line, inner.from - bytes_))
                        prefetch_cache_line(plane_from, static_cast<std::size_t>(row + byte));
                    const axis along{smaller(width, inner.count - j), inner.to, inner.from};
                    const axis down{smaller(height, outer.count - i), outer.to, outer.from};
                    copy_plane(plane_to + j * inner.to + i * outer.to,
                               plane_from + j * inner.from + i * outer.from, along, down, bytes_);
                    ahead.passed(along.count * down.count * bytes_);
                }
            }
        });
    }

    /// Where the source repeats along an outer axis, the first dense block along it is put together alone,
    /// and the others are copies of that. False, with nothing done, unless that pays.
    bool copied_once(std::byte* to, const std::byte* from, int64_t next) {
        std::size_t repeated = 0;
        int64_t block = bytes_;
        for (; repeated != rank_ && axes_[repeated].to == block && axes_[repeated].from != 0; ++repeated)
            block *= axes_[repeated].count;
        if (repeated == 0 || repeated == rank_ || axes_[repeated].from != 0 || block < 2 * square_bytes)
            return false;
        strided_copy first = *this;
        std::copy(axes_.begin() + repeated + 1, axes_.end(), first.axes_.begin() + repeated);
        first.axes_[--first.rank_] = {};
        first.run(to, from, next);
        for (std::size_t each = 0; each != rank_; ++each)
            axes_[each].from = each == repeated ? 0 : axes_[each].to;
        --axes_[repeated].count;
        const int64_t second = axes_[repeated].to;
        merge_axes();
        copy_planes(choose_plane(), to + second, to, 0);
        return true;
    }

    /// False, with nothing done, unless each element of the source fills a dense row of a register or more.
    bool filled(std::byte* to, const std::byte* from) const {
        if (bytes_ > 8 || !std::has_single_bit(static_cast<unsigned>(bytes_)) || axes_[0].to != bytes_ ||
            axes_[0].count * bytes_ < int64_t{register_bytes})
            return false;
        strided_copy rows(axes_[0].count * bytes_);
        rows.rank_ = rank_ - 1;
        std::copy(axes_.begin() + 1, axes_.end(), rows.axes_.begin());
        rows.copy_planes(bytes_ == 1   ? fill_rows<std::uint8_t>
                         : bytes_ == 2 ? fill_rows<std::uint16_t>
                         : bytes_ == 4 ? fill_rows<std::uint32_t>
                                       : fill_rows<std::uint64_t>,
                         to, from, 0);
        return true;
    }

    template <class Bits>
    static void fill_rows(std::byte* to, const std::byte* from, axis inner, axis outer, int64_t bytes) {
        const int64_t last = bytes - int64_t{register_bytes};
        for (int64_t i = 0; i < outer.count; ++i) {
            for (int64_t j = 0; j < inner.count; ++j) {
                Bits value;
                std::memcpy(&value, from + i * outer.from + j * inner.from, sizeof value);
                const auto values = splat<register_bytes / sizeof value>(value);
                std::byte* const row = to + i * outer.to + j * inner.to;
                for (int64_t byte = 0; byte < last; byte += int64_t{register_bytes})
                    std::memcpy(row + byte, &values, sizeof values);
                std::memcpy(row + last, &values, sizeof values);
            }
        }
    }

    /// The axes that make up the rows of one side of a transposition, innermost first.
    struct row_axes {
        std::array<axis, most_axes> parts;
        std::size_t count = 0;
        int64_t length = 1;

        /// Where elements `first` on lie on the `other` side.
        void find(std::span<int64_t> offsets, int64_t first, int64_t axis::* other) const {
            std::array<int64_t, most_axes> position{};
            int64_t offset = 0;
            for (std::size_t each = 0; first != 0; first /= parts[each++].count) {
                position[each] = first % parts[each].count;
                offset += position[each] * (parts[each].*other);
            }
            const axis& inner = parts[0];
            for (int64_t done = 0, size = std::ssize(offsets); done != size;) {
                const int64_t more = count == 0 ? 1 : smaller(inner.count - position[0], size - done);
                int64_t* const found = offsets.data() + done;
                const int64_t apart = inner.*other;
                for (int64_t i = 0, own = offset; i != more; ++i, own += apart) found[i] = own;
                done += more;
                offset -= std::exchange(position[0], 0) * apart;
                for (std::size_t each = 1; each < count; position[each++] = 0) {
                    offset += parts[each].*other;
                    if (++position[each] != parts[each].count) break;
                    offset -= position[each] * (parts[each].*other);
                }
            }
        }
    };

    /// Moves to `row` the axis that continues it on its `own` side, where its elements are `step` apart.
    bool extends(row_axes& row, int64_t axis::* own, int64_t step) {
        const auto end = axes_.begin() + rank_;
        const auto found = std::find_if(axes_.begin(), end,
                                        [&](const axis& each) { return each.*own == row.length * step; });
        if (found == end) return false;
        row.length *= (row.parts[row.count++] = *found).count;
        std::copy(found + 1, end, found);
        --rank_;
        return true;
    }

    struct transposer {
        void (*run)(std::byte*, const std::byte*, const transposition&, int64_t);
        int64_t rows;
        int64_t columns;
    };

    template <int Bytes, int Squares = most_squares>
    static constexpr transposer wide{transpose_wide<Bytes, Squares>, square_bytes / Bytes,
                                     Squares * square_bytes / Bytes};

    template <int Bytes>
    static constexpr transposer tall{transpose_tall<Bytes>, most_squares * square_bytes / Bytes, 2};

    [[nodiscard]] transposer transposer_for(bool is_tall) const {
        return bytes_ == 1   ? (is_tall ? tall<1> : wide<1>)
               : bytes_ == 2 ? (is_tall ? tall<2> : wide<2>)
               : bytes_ == 4 ? (is_tall ? tall<4> : wide<4>)
               : bytes_ == 8 ? (is_tall ? tall<8> : wide<8>)
                             : wide<16, 2>;
    }

    /// Transposes a source whose rows are shorter than a square's, but for the last few, so that no square
    /// reads past its end. It moves the pointers to what is left. False, with nothing done, unless that pays.
    bool transposed_most(std::byte*& to, const std::byte*& from, int64_t next) {
        axis& along = axes_[0];
        if (along.from <= 0 || along.count < 2 * int64_t{register_bytes}) return false;
        const int64_t left = divide_up(square_bytes, along.from);
        along.count -= left;
        if (!transposed(to, from, next, true)) {
            along.count += left;
            return false;
        }
        to += along.count * along.to;
        from += along.count * along.from;
        along.count = left;
        return true;
    }

    /// False, with nothing done, unless both sides have rows of neighbouring elements that fill a square. If
    /// it `may_read_on`, the source's can be shorter.
    bool transposed(std::byte* to, const std::byte* from, int64_t next, bool may_read_on = false) const {
        if (bytes_ > 16 || !std::has_single_bit(static_cast<unsigned>(bytes_))) return false;
        strided_copy rest = *this;
        row_axes written;
        row_axes read;
        if (!rest.extends(written, &axis::to, bytes_)) return false;
        const int64_t step = rest.extends(read, &axis::from, bytes_) ? bytes_ : 2 * bytes_;
        if (step != bytes_ && !(takes_steps(bytes_) && rest.extends(read, &axis::from, step))) return false;
        // An axis that continues both goes to the shorter.
        while (read.length < written.length
                   ? rest.extends(read, &axis::from, step) || rest.extends(written, &axis::to, bytes_)
                   : rest.extends(written, &axis::to, bytes_) || rest.extends(read, &axis::from, step)) {
        }
        const int64_t row_bytes = read.length * bytes_;
        const bool is_tall = has_registers && bytes_ < square_bytes && step == bytes_ &&
                             row_bytes < cache_line && written.length * bytes_ >= most_squares * square_bytes;
        const transposer squares = transposer_for(is_tall);
        if (bytes_ == square_bytes && smaller(read.length, written.length) < least_transposed_row)
            return false;
        if (written.length < squares.rows || read.length < squares.columns) return false;
        if (row_bytes < square_bytes && (!may_read_on || read.length <= (bytes_ < 4 ? 3 : 2))) return false;

        constexpr int64_t most_rows = 1024;
        std::array<int64_t, most_rows> from_rows;  // NOLINT(*-member-init)
        std::array<int64_t, most_rows> to_rows;    // NOLINT(*-member-init)
        // Where the source's rows go on after a gap, a few of them are followed through all the planes.
        for (std::size_t each = 1; each < rest.rank_; ++each) {
            if (std::abs(rest.axes_[each].from) < std::abs(rest.axes_[0].from))
                std::swap(rest.axes_[0], rest.axes_[each]);
        }
        const bool goes_on = rest.rank_ > 0 && std::abs(rest.axes_[0].from) <
                                                   smaller(std::abs(written.parts[0].from), 4 * cache_line);
        const int64_t together = goes_on ? larger<int64_t>(squares.rows, 16) : most_rows;
        const auto part_of = [&](const row_axes& row, int64_t wanted, int64_t least, std::span<int64_t> room,
                                 int64_t axis::* other) {
            const int64_t first = smaller(wanted, row.length - least);
            room = room.first(static_cast<std::size_t>(smaller(std::ssize(room), row.length - first)));
            row.find(room, first, other);
            return std::pair(first, room);
        };
        for (int64_t row = 0; row < written.length; row += together) {
            const auto sources =
                part_of(written, row, squares.rows,
                        std::span(from_rows).first(static_cast<std::size_t>(together)), &axis::from);
            for (int64_t column = 0; column < read.length; column += most_rows) {
                const auto targets = part_of(read, column, squares.columns, to_rows, &axis::to);
                const transposition plane{sources.second, targets.second, step};
                rest.for_planes(0, to + sources.first * bytes_, from + targets.first * step,
                                next == 0                          ? 0
                                : column + most_rows < read.length ? most_rows * step
                                : goes_on                          ? together * written.parts[0].from
                                                                   : next,
                                [&](std::byte* plane_to, const std::byte* plane_from, int64_t later) {
                                    squares.run(plane_to, plane_from, plane, later);
                                });
            }
        }
        return true;
    }

    /// Where short axes and a long one make a dense row of the destination, copies all but the end of the
    /// long one. It moves the pointers to what is left. False, with nothing done, unless that pays.
    bool shuffled_most(std::byte*& to, const std::byte*& from, int64_t next) {
        constexpr int64_t least_patterns = 32;
        constexpr auto longest = int64_t{shuffled_copy::longest_pattern};
        row_axes pattern;
        for (; pattern.count != rank_; pattern.length *= axes_[pattern.count++].count) {
            const axis& own = pattern.parts[pattern.count] = axes_[pattern.count];
            if (own.to != pattern.length * bytes_ || own.to > longest || own.from < 0) return false;
            if (own.count >= least_patterns) break;
        }
        if (pattern.count == rank_ || axes_[pattern.count].from == 0 || bytes_ >= shuffled_copy::width)
            return false;
        axis& along = axes_[pattern.count];
        std::array<int64_t, longest> sources;  // NOLINT(*-member-init)
        pattern.find(std::span(sources).first(static_cast<std::size_t>(pattern.length)), 0, &axis::from);
        for (int64_t byte = along.to; bytes_ > 1 && byte-- != 0;)
            sources[static_cast<std::size_t>(byte)] =
                sources[static_cast<std::size_t>(byte / bytes_)] + byte % bytes_;
        const shuffled_copy rows({sources.data(), static_cast<std::size_t>(along.to)}, along.from,
                                 along.count);
        if (!rows.beats_moves_of(bytes_)) return false;
        const int64_t span = smaller(along.count * along.from, longest_prefetched_run);
        for_planes(pattern.count + 1, to, from, next,
                   [&](std::byte* row_to, const std::byte* row_from, int64_t later) {
                       for (int64_t byte = 0; later > span && byte < span; byte += cache_line)
                           prefetch_cache_line(row_from, static_cast<std::size_t>(later + byte));
                       rows.run(row_to, row_from);
                   });
        to += rows.patterns() * along.to;
        from += rows.patterns() * along.from;
        along.count -= rows.patterns();
        if (along.count == 0) axes_[0].count = 0;
        return true;
    }

    /// Puts the two axes that it takes first.
    plane_function choose_plane() {
        // Whole cache lines may be written in any order, and are best read in the source's.
        for (std::size_t each = 1; each < rank_ && bytes_ >= cache_line; ++each) {
            if (axes_[each].from > 0 && axes_[each].from < axes_[0].from) std::swap(axes_[0], axes_[each]);
        }
        // A short innermost loop would cost more than its elements.
        const int64_t long_enough = bytes_ < square_bytes ? 32 : bytes_ < cache_line ? 8 : 0;
        for (std::size_t each = 1; each < rank_ && axes_[0].count < long_enough; ++each) {
            if (axes_[each].count > axes_[0].count) std::swap(axes_[0], axes_[each]);
        }
        return bytes_ <= 1     ? copy_elements<1, false>
               : bytes_ == 2   ? copy_elements<2, false>
               : bytes_ == 4   ? copy_elements<4, false>
               : bytes_ == 8   ? copy_elements<8, false>
               : bytes_ == 3   ? copy_elements<2, true>
               : bytes_ < 8    ? copy_elements<4, true>
               : bytes_ < 16   ? copy_elements<8, true>
               : bytes_ == 16  ? copy_elements<16, false>
               : bytes_ <= 32  ? copy_elements<16, true>
               : bytes_ <= 64  ? copy_elements<32, true>
               : bytes_ <= 128 ? copy_elements<64, true>
                               : copy_elements<0, false>;
    }

    /// Each element is one piece, or two that overlap, so that its size is known. A `Piece` of 0 is any size.
    template <std::size_t Piece, bool Overlapping>
    static void copy_elements(std::byte* to, const std::byte* from, axis inner, axis outer, int64_t bytes) {
        const auto second = bytes - static_cast<int64_t>(Piece);
        for (int64_t i = 0; i < outer.count; ++i) {
            std::byte* line_to = to + i * outer.to;
            const std::byte* line_from = from + i * outer.from;
#if !defined(__CUDACC__)
#pragma GCC unroll 4
#endif
            for (int64_t j = 0; j < inner.count; ++j) {
                std::memcpy(line_to + j * inner.to, line_from + j * inner.from,
                            Piece == 0 ? static_cast<std::size_t>(bytes) : Piece);
                if constexpr (Overlapping)
                    std::memcpy(line_to + j * inner.to + second, line_from + j * inner.from + second, Piece);
            }
        }
    }

    int64_t bytes_;
    std::size_t rank_ = 0;
    std::array<axis, most_axes> axes_;
};

}  // namespace weft::detail::kokkos
