#pragma once

#include <weft/detail/core/integer.hpp>
#include <weft/detail/core/portability.hpp>
#include <weft/detail/core/shape.hpp>

#include <cstddef>
#include <utility>

// The containers that cross into kernels. Hana's and the standard library's are host-only to nvcc.

namespace weft::detail::kokkos {

template <std::size_t I, class T>
struct slot {
    T item;
};

template <class Indices, class... Ts>
struct bundle_of;

template <std::size_t... I, class... Ts>
struct bundle_of<std::index_sequence<I...>, Ts...> : slot<I, Ts>... {
    static constexpr std::size_t size = sizeof...(Ts);
    template <class F>
    WEFT_KERNEL_FUNCTION auto unpack(const F& f) const {
        return f(static_cast<const slot<I, Ts>&>(*this).item...);
    }

    template <class F>
    void for_each([[maybe_unused]] const F& f) const {
        (f(static_cast<const slot<I, Ts>&>(*this).item), ...);
    }
};

template <class... Ts>
using bundle = bundle_of<std::index_sequence_for<Ts...>, Ts...>;

template <std::size_t I, class T>
WEFT_KERNEL_FUNCTION T& item_of(slot<I, T>& holder) {
    return holder.item;
}

template <std::size_t I, class T>
WEFT_KERNEL_FUNCTION const T& item_of(const slot<I, T>& holder) {
    return holder.item;
}

template <class... Ts>
WEFT_KERNEL_FUNCTION bundle<Ts...> make_bundle(const Ts&... items) {
    return {{items}...};
}

/// One number for each axis, innermost first.
template <std::size_t Rank>
struct per_axis {
    int64_t values[Rank == 0 ? 1 : Rank];
    WEFT_KERNEL_FUNCTION int64_t& operator[](std::size_t axis) { return values[axis]; }
    WEFT_KERNEL_FUNCTION int64_t operator[](std::size_t axis) const { return values[axis]; }
};

/// In place of a rank, it marks a position that a GPU's team visits in a slab.
inline constexpr std::size_t in_slab = 64;

template <>
struct per_axis<in_slab> {
    int64_t corner[most_slab_rank];  ///< of the slab. Columns count from there too
    int within[most_slab_rank];
    std::byte* room;  ///< for the slab's local temporaries
    int axis;         ///< along which it lies `steps` further
    int steps;
};

/// Added to a rank, it marks a position in a launch where no operand spans 2^31 elements.
inline constexpr std::size_t narrow_mark = 128;

/// Added to either, it marks a position some steps along an axis. A loop over those finds each operand's
/// start only once.
inline constexpr std::size_t stepped_mark = 256;

template <std::size_t Marked>
    requires((Marked & (narrow_mark | stepped_mark)) == narrow_mark)
struct per_axis<Marked> {
    int values[Marked - narrow_mark];

    WEFT_KERNEL_FUNCTION int& operator[](std::size_t axis) { return values[axis]; }
    WEFT_KERNEL_FUNCTION int operator[](std::size_t axis) const { return values[axis]; }
};

template <std::size_t Rank>
using narrow_position = per_axis<Rank == 0 ? 0 : narrow_mark + Rank>;

template <std::size_t Marked>
    requires((Marked & stepped_mark) != 0)
struct per_axis<Marked> {
    per_axis<Marked - stepped_mark> start;  ///< columns count from there too
    int axis;
    std::uint32_t steps;
    std::uint32_t step_length =
        1;  ///< apart from `steps`, so that a constant number of those takes no multiplication
    std::uint32_t skipped = 0;  ///< single steps that come before those
};

/// A loop that is sure to be unrolled, so that the arrays it indexes stay in registers.
template <std::size_t Rank, class Use>
WEFT_KERNEL_FUNCTION void for_axes([[maybe_unused]] const Use& use) {
    if constexpr (Rank > 0) {
        for_axes<Rank - 1>(use);
        use(Rank - 1);
    }
}

/// The position of a line's first element. Lines are numbered in row-major order.
template <std::size_t Rank>
WEFT_KERNEL_FUNCTION per_axis<Rank> start_of_line(int64_t line, const per_axis<Rank>& extents) {
    per_axis<Rank> position{};
    if constexpr (Rank > 1) {
        WEFT_UNROLL
        for (std::size_t axis = 1; axis != Rank - 1; ++axis) {
            position[axis] = line % extents[axis];
            line /= extents[axis];
        }
        position[Rank - 1] = line;
    }
    return position;
}

template <std::size_t Rank>
void to_next_line([[maybe_unused]] per_axis<Rank>& position, [[maybe_unused]] const per_axis<Rank>& extents) {
    if constexpr (Rank > 1) {
        for (std::size_t axis = 1; axis != Rank; ++axis) {
            if (++position[axis] != extents[axis]) return;
            position[axis] = 0;
        }
    }
}

/// The line `steps` further along an axis. Indexing by that axis would take the position out of registers.
template <std::size_t Rank>
WEFT_KERNEL_FUNCTION per_axis<Rank> moved_along(per_axis<Rank> position, [[maybe_unused]] int64_t axis,
                                                [[maybe_unused]] int64_t steps) {
    if constexpr (Rank > 1) {
        WEFT_UNROLL
        for (std::size_t i = 1; i != Rank; ++i) position[i] += static_cast<int64_t>(i) == axis ? steps : 0;
    }
    return position;
}

WEFT_KERNEL_FUNCTION per_axis<2> start_of_row(int64_t row) { return {{0, row}}; }

}  // namespace weft::detail::kokkos
