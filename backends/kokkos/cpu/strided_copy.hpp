#pragma once

#include <weft/backends/kokkos/cpu/transpose.hpp>

#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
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

    /// It may be called once.
    [[gnu::noinline]] void run(std::byte* to, const std::byte* from) {
        merge_axes();
        const plane_function copy_plane = choose_plane();
        std::array<int64_t, most_axes> position{};
        for (std::size_t outer = 2;; outer = 2) {
            copy_plane(to, from, axes_[0], axes_[1], bytes_);
            for (; outer < rank_ && ++position[outer] == axes_[outer].count; ++outer) {
                position[outer] = 0;
                to -= (axes_[outer].count - 1) * axes_[outer].to;
                from -= (axes_[outer].count - 1) * axes_[outer].from;
            }
            if (outer >= rank_) return;
            to += axes_[outer].to;
            from += axes_[outer].from;
        }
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

    /// Puts the two axes that it takes first.
    plane_function choose_plane() {
        const auto [transposes, side] = bytes_ == 1   ? transposing<1>()
                                        : bytes_ == 2 ? transposing<2>()
                                        : bytes_ == 4 ? transposing<4>()
                                        : bytes_ == 8 ? transposing<8>()
                                                      : transposing<16>();
        for (std::size_t each = 1;
             each < rank_ && bytes_ <= 16 && std::has_single_bit(static_cast<unsigned>(bytes_)); ++each) {
            if (axes_[0].to != bytes_ || axes_[each].from != bytes_ ||
                smaller(axes_[0].count, axes_[each].count) < larger(side, 4))
                continue;
            std::swap(axes_[1], axes_[each]);
            return transposes;
        }
        // A short innermost loop would cost more than its elements.
        constexpr int64_t long_enough = 32;
        for (std::size_t each = 1; each < rank_ && axes_[0].count < long_enough; ++each) {
            if (axes_[each].count > axes_[0].count) std::swap(axes_[0], axes_[each]);
        }
        return bytes_ <= 1    ? copy_elements<1, false>
               : bytes_ == 2  ? copy_elements<2, false>
               : bytes_ == 4  ? copy_elements<4, false>
               : bytes_ == 8  ? copy_elements<8, false>
               : bytes_ == 3  ? copy_elements<2, true>
               : bytes_ < 8   ? copy_elements<4, true>
               : bytes_ <= 16 ? copy_elements<8, true>
               : bytes_ <= 32 ? copy_elements<16, true>
               : bytes_ <= 64 ? copy_elements<32, true>
                              : copy_elements<0, false>;
    }

    template <std::size_t Bytes>
    static std::pair<plane_function, int> transposing() {
        return {[](std::byte* to, const std::byte* from, axis inner, axis outer, int64_t /*bytes*/) {
                    transpose_into<Bytes>(to, outer.to, from, inner.from, inner.count, outer.count);
                },
                square_side<Bytes>};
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
