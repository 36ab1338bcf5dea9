#pragma once

#include <weft/backends/kokkos/kernel/line.hpp>
#include <weft/backends/kokkos/kernel/load_store.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>
#include <weft/detail/core/shape.hpp>

#include <bit>

// Every operand, destination and position is addressed through `access`. Its `Cursor` is a pointer, or for a
// position the integer that is its own value.

namespace weft::detail::kokkos {

template <class Cursor>
using element_at = std::remove_const_t<std::remove_pointer_t<Cursor>>;

template <class Cursor>
WEFT_KERNEL_FUNCTION element_at<Cursor> value_at(Cursor cursor) {
    if constexpr (std::is_pointer_v<Cursor>) {
        return load_pack<1>(cursor);
    } else {
        return cursor;
    }
}

/// A GPU multiplies in 32 bits, so it takes fewer instructions if the stride is already in bytes.
template <class Cursor, class Count>
WEFT_KERNEL_FUNCTION Cursor advanced(Cursor cursor, Count steps, int64_t stride) {
#if defined(__CUDA_ARCH__)
    if constexpr (std::is_pointer_v<Cursor>) {
        using byte = std::conditional_t<std::is_const_v<std::remove_pointer_t<Cursor>>, const char, char>;
        const int64_t bytes = stride * int64_t{sizeof *cursor};
        return reinterpret_cast<Cursor>(reinterpret_cast<byte*>(cursor) + int64_t{steps} * bytes);
    }
#endif
    return cursor + int64_t{steps} * stride;
}

template <class Cursor, bool Narrow>
struct line_place {
    Cursor first;
    int64_t stride;

    /// Where the stride is 1.
    WEFT_KERNEL_FUNCTION Cursor neighbour(int64_t j) const { return first + j; }
    WEFT_KERNEL_FUNCTION Cursor element(int64_t j) const { return advanced(first, j, stride); }
};

/// The same where offsets fit 32 bits: each address then takes a GPU two instructions.
template <class Cursor>
struct line_place<Cursor, true> {
    Cursor first;
    int start;
    int stride;

    WEFT_KERNEL_FUNCTION Cursor neighbour(int64_t j) const { return first + (start + static_cast<int>(j)); }
    WEFT_KERNEL_FUNCTION Cursor element(int64_t j) const {
        return first + (start + static_cast<int>(j) * stride);
    }
};

template <class Cursor, bool Strided, bool Narrow = false>
struct strided_line : line_place<Cursor, Narrow> {
    using T = element_at<Cursor>;
    using line_place<Cursor, Narrow>::first;
    using line_place<Cursor, Narrow>::stride;
    static constexpr bool varies = Strided;

    WEFT_KERNEL_FUNCTION Cursor at(int64_t j, fault_note& /*fault*/) const {
        return Strided ? this->element(j) : this->neighbour(0);
    }

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t j, fault_note& fault, const Scope& scope) const {
        constexpr pack_access how = access_in<Scope>;
        const auto singly = [&](int lane) {
            return value_at(at(j + int64_t{lane} * lane_step_in(scope), fault));
        };
        [[maybe_unused]] const auto repeated = [&] { return splat<N>(value_at(this->neighbour(0))); };
        if constexpr (how.lane_step > 1 && !how.may_repeat && Strided && std::is_pointer_v<Cursor>) {
            return make_pack<T, N>(
                [&](int lane) { return value_at(this->neighbour(j) + lane * how.lane_step); });
#if !defined(__CUDACC__)
        } else if constexpr (!std::is_pointer_v<Cursor> && Strided && is_integer_vector<T, N>) {
            // Lane by lane, GCC keeps a counter for each, and runs out of registers.
            const auto numbers = make_pack<T, N>([](int lane) { return lane; });
            return at(j, fault) + numbers * (stride * lane_step_in(scope));
#endif
        } else if constexpr (N == 1 || !std::is_pointer_v<Cursor> || how.lane_step != 1) {
            return make_pack<T, N>(singly);
#if defined(__CUDA_ARCH__)
        } else if constexpr (how.may_repeat && !how.may_stride && sizeof(T) < sizeof(unsigned) &&
                             sizeof(T) * N >= sizeof(unsigned)) {
            return load_in_words<N>(this->neighbour(stride == 0 ? 0 : j), stride == 0);
#endif
        } else {
            if constexpr (how.may_stride) {
#if !defined(__CUDACC__)
                // Each jump that is taken costs as much as a load.
                if (stride == 1) [[likely]] {
                    return load_pack<N>(this->neighbour(j));
                }
                if (stride == 0) [[likely]] {
                    return repeated();
                }
                if constexpr (is_plain_vector<T, N>) {
                    if (stride == 2)
                        return load_every_other<N>(this->neighbour(2 * j),
                                                   std::make_integer_sequence<int, N>{});
                }
                return make_pack<T, N>(singly);
#else
                if (stride != 1) return stride == 0 ? repeated() : make_pack<T, N>(singly);
#endif
            } else if constexpr (how.may_repeat) {
                if (stride == 0) [[unlikely]] {
                    return repeated();
                }
            }
            return load_pack<N>(this->neighbour(j));
        }
    }

    /// Asks the CPU for the cache lines of `count` elements: all of them, if they are contiguous.
    void prefetch([[maybe_unused]] int64_t j, [[maybe_unused]] int64_t count) const {
        if constexpr (std::is_pointer_v<Cursor>) {
            constexpr int64_t per_cache_line = 64 / sizeof(T);
            for (int64_t i = 0; i < count; i += per_cache_line)
                prefetch_cache_line(first, static_cast<std::size_t>((j + i) * stride) * sizeof(T));
        }
    }
};

/// A line of elements that lie one stride apart.
template <class Line>
inline constexpr bool is_strided_line = false;

template <class T, bool Narrow>
inline constexpr bool is_strided_line<strided_line<T*, true, Narrow>> = true;

template <class Line>
inline constexpr bool is_position_line = std::is_same_v<Line, strided_line<int64_t, true>>;

template <class IndexLine>
concept position_mover = IndexLine::moves_positions;

template <class IndexLine, int N>
concept pack_checker = IndexLine::template checks_packs<N>;

template <class Cursor, bool Strided, bool Narrow, class... IndexLines>
struct gathering_line {
    using T = element_at<Cursor>;
    static constexpr bool varies = (IndexLines::varies || ...);
    strided_line<Cursor, Strided, Narrow> base;
    per_axis<sizeof...(IndexLines)> gather_strides;
    bundle<IndexLines...> indices;

    WEFT_KERNEL_FUNCTION strided_line<Cursor, Strided, Narrow> gathered(int64_t j, fault_note& fault) const {
        return indices.unpack([&](const IndexLines&... index) {
            [[maybe_unused]] std::size_t gather = 0;
            strided_line<Cursor, Strided, Narrow> line = base;
            ((line.first += index.template read<1>(j, fault, unit_strides{}) * gather_strides[gather++]),
             ...);
            return line;
        });
    }

    WEFT_KERNEL_FUNCTION Cursor at(int64_t j, fault_note& fault) const {
        return gathered(j, fault).at(j, fault);
    }

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t j, fault_note& fault, const Scope& scope) const {
        const int64_t step = lane_step_in(scope);
        if constexpr (N > 1 && std::is_pointer_v<Cursor> && !Strided && access_in<Scope>.lane_step == 1 &&
                      (int{IndexLines::varies} + ...) == 1 &&
                      ((!IndexLines::varies || position_mover<IndexLines>) && ...)) {
            const int64_t apart = step_of_pack<N>(j, std::index_sequence_for<IndexLines...>{});
            const Cursor first = at(j, fault);
#if defined(__CUDA_ARCH__)
            // A GPU loads only aligned packs whole.
            if (apart == 1 && reinterpret_cast<std::uintptr_t>(first) % sizeof(pack<T, N>) != 0)
                return make_pack<T, N>([&](int lane) { return value_at(first + lane); });
#endif
            if (apart == 1) return load_pack<N>(first);
            if (apart == 0) return splat<N>(value_at(first));
        }
        return make_pack<T, N>([&](int lane) { return value_at(at(j + lane * step, fault)); });
    }

    /// The same as its one varying index's, in elements.
    template <int N, std::size_t... I>
    WEFT_KERNEL_FUNCTION int64_t step_of_pack(int64_t j, std::index_sequence<I...> /*indices*/) const {
        const auto own = [&]<class Index>([[maybe_unused]] const Index& index,
                                          [[maybe_unused]] int64_t stride) -> int64_t {
            if constexpr (Index::varies) {
                const int step = index.template step_of_pack<N>(j);
                return step < 0 ? -1 : step * stride;
            } else {
                return 0;
            }
        };
        return (own(item_of<I>(indices), gather_strides[I]) + ...);
    }

    /// Positions need no load for each lane, and are all that a kernel which checks indices computes.
    template <int N, class Scope>
        requires(!std::is_pointer_v<Cursor> && !Strided && sizeof...(IndexLines) == 1 &&
                 (pack_checker<IndexLines, N> && ...))
    pack<T, N> read(int64_t j, fault_note& fault, const Scope& scope) const {
        return base.first + item_of<0>(indices).template read<N>(j, fault, scope) * gather_strides[0];
    }

    /// For the first element only: finding the others would take as long as reading them.
    void prefetch([[maybe_unused]] int64_t j, int64_t /*count*/) const {
        if constexpr (std::is_pointer_v<Cursor>) {
            fault_note ignored;
            prefetch_cache_line(at(j, ignored));
        }
    }
};

template <class Cursor, axis_set Axes, class... Indices>
struct access {
    using value_type = element_at<Cursor>;
    static constexpr auto rank = static_cast<std::size_t>(std::bit_width(Axes));
    Cursor first;
    per_axis<rank> strides;
    per_axis<sizeof...(Indices)> gather_strides;
    bundle<Indices...> indices;

    /// No operand of a team's slab spans 2^31 elements. A position's value may have any size.
    template <std::size_t Rank>
    static constexpr bool counts_narrowly =
        (Rank == in_slab || (Rank & narrow_mark) != 0) && std::is_pointer_v<Cursor>;

    /// The sum of `steps_on(axis)` times the stride, over the axes from `From` on.
    template <class Offset, std::size_t From, class Steps>
    WEFT_KERNEL_FUNCTION Offset distance([[maybe_unused]] const Steps& steps_on) const {
        Offset sum = 0;
        if constexpr (rank > From) {
            WEFT_UNROLL
            for (std::size_t axis = From; axis != rank; ++axis) {
                if (((Axes >> axis) & 1U) != 0) sum += steps_on(axis) * static_cast<Offset>(strides[axis]);
            }
        }
        return sum;
    }

    template <class Offset>
    WEFT_KERNEL_FUNCTION Offset stride_along(int wanted) const {
        return distance<Offset, 0>(
            [&](std::size_t axis) { return static_cast<int>(axis) == wanted ? 1 : 0; });
    }

    template <class Offset>
    WEFT_KERNEL_FUNCTION Offset distance_in_slab(const per_axis<in_slab>& position) const {
        return distance<Offset, 1>([&](std::size_t axis) { return position.within[axis]; }) +
               position.steps * stride_along<Offset>(position.axis);
    }

    /// The first element of a line, and its stride.
    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION line_place<Cursor, counts_narrowly<Rank>> place_of(
        [[maybe_unused]] const per_axis<Rank>& position) const {
        if constexpr (Rank == in_slab) {
            // This is the same for all of a thread's lines.
            const Cursor corner =
                first + distance<int64_t, 0>([&](std::size_t axis) { return position.corner[axis]; });
            if constexpr (counts_narrowly<Rank>) {
                return {corner, distance_in_slab<int>(position), static_cast<int>(strides[0])};
            } else {
                return {corner + distance_in_slab<int64_t>(position), strides[0]};
            }
        } else if constexpr ((Rank & stepped_mark) != 0 && counts_narrowly<Rank>) {
            const int start = distance<int, 0>([&](std::size_t axis) { return position.start[axis]; });
            return {first,
                    start + static_cast<int>(position.skipped + position.steps * position.step_length) *
                                stride_along<int>(position.axis),
                    static_cast<int>(strides[0])};
        } else if constexpr ((Rank & stepped_mark) != 0) {
            const Cursor start =
                first + distance<int64_t, 0>([&](std::size_t axis) { return position.start[axis]; });
            const auto along = stride_along<int64_t>(position.axis);
            return {advanced(advanced(start, position.skipped, along), position.steps,
                             along * position.step_length),
                    strides[0]};
        } else if constexpr (counts_narrowly<Rank>) {
            return {first, distance<int, 1>([&](std::size_t axis) { return position[axis]; }),
                    static_cast<int>(strides[0])};
        } else {
            return {line_at(position), strides[0]};
        }
    }

    /// For a plain position.
    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION Cursor line_at([[maybe_unused]] const per_axis<Rank>& position) const {
        Cursor line = first;
        if constexpr (rank > 1) {
            WEFT_UNROLL
            for (std::size_t axis = 1; axis != rank; ++axis) {
                if (((Axes >> axis) & 1U) != 0) line += position[axis] * strides[axis];
            }
        }
        return line;
    }

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, [[maybe_unused]] fault_note& fault) const {
        constexpr bool strided = (Axes & innermost_axis) != 0;
        strided_line<Cursor, strided, counts_narrowly<Rank>> base{place_of(position)};
        if constexpr (sizeof...(Indices) == 0) {
            return base;
        } else {
            using line_type =
                gathering_line<Cursor, strided, counts_narrowly<Rank>, line_of<Indices, Rank>...>;
            line_type line{base, gather_strides, open_lines(indices, position, fault)};
            if constexpr (line_type::varies) {
                return line;
            } else {
                return line.gathered(0, fault);
            }
        }
    }

    void prefetch_opening(const per_axis<2>& position) const {
        if constexpr (std::is_pointer_v<Cursor> && sizeof...(Indices) == 0 && !contains(Axes, 0))
            prefetch_cache_line(line_at(position));
        indices.for_each([&](const auto& index) { index.prefetch_opening(position); });
    }
};

/// A local temporary. In a team's slab it lies in shared memory, and otherwise it is an array like any other.
template <class Cursor, axis_set Axes>
struct local_access : access<Cursor, Axes> {
    int offset;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto place_of(const per_axis<Rank>& position) const {
        if constexpr (Rank != in_slab) {
            return access<Cursor, Axes>::place_of(position);
        } else {
            return line_place<Cursor, true>{reinterpret_cast<Cursor>(position.room),
                                            offset + this->template distance_in_slab<int>(position),
                                            static_cast<int>(this->strides[0])};
        }
    }

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& /*fault*/) const {
        return strided_line<Cursor, (Axes & innermost_axis) != 0,
                            access<Cursor, Axes>::template counts_narrowly<Rank>>{place_of(position)};
    }
};

}  // namespace weft::detail::kokkos
