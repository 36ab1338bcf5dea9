#pragma once

#include <weft/backends/gpu/divisor.hpp>
#include <weft/backends/kokkos/kernel/bundle.hpp>

#include <bit>
#include <cstdint>

namespace weft::detail::kokkos {

/// Reductions go through memory backwards, and other kernels forwards. Each then starts on what the one
/// before has left in the cache.
template <class Team>
WEFT_KERNEL_FUNCTION int64_t number_from_end(const Team& team) {
    return team.count() - 1 - team.number();
}

/// The digits of a number, from the innermost axis.
template <std::size_t Rank>
WEFT_KERNEL_FUNCTION narrow_position<Rank> digits_of(std::uint32_t number,
                                                     [[maybe_unused]] const divisor* bases,
                                                     [[maybe_unused]] const per_axis<Rank>& extents) {
    narrow_position<Rank> digits{};
    if constexpr (Rank > 1) {
        for_axes<Rank - 1>([&](std::size_t axis) {
            if (axis < most_slab_rank) {
                digits[axis] = static_cast<int>(bases[axis].take_digit(number));
            } else {
                digits[axis] = static_cast<int>(number % static_cast<std::uint32_t>(extents[axis]));
                number /= static_cast<std::uint32_t>(extents[axis]);
            }
        });
    }
    digits[Rank == 0 ? 0 : Rank - 1] = static_cast<int>(number);
    return digits;
}

/// A base for numbers of any size, which is as quick as a `divisor` for those under 2^31.
struct wide_divisor {
    int64_t value = 1;
    divisor quick;

    static wide_divisor of(int64_t number) {
        return {larger<int64_t>(number, 1), divisor::of(number >> 31 == 0 ? number : 1)};
    }

    WEFT_KERNEL_FUNCTION int64_t take_digit(int64_t& n) const {
        const int64_t whole = n;
        if ((whole | value) >> 31 == 0) [[likely]] {
            auto rest = static_cast<std::uint32_t>(whole);
            const std::uint32_t digit = quick.take_digit(rest);
            n = rest;
            return digit;
        }
        n /= value;
        return whole - n * value;
    }
};

/// `start_of_line`, without its divisions.
template <std::size_t Rank>
struct line_numbers {
    wide_divisor bases[Rank < 3 ? 1 : Rank - 2];

    static line_numbers of([[maybe_unused]] const per_axis<Rank>& extents) {
        line_numbers numbers;
        for (std::size_t axis = 1; axis + 1 < Rank; ++axis)
            numbers.bases[axis - 1] = wide_divisor::of(extents[axis]);
        return numbers;
    }

    WEFT_KERNEL_FUNCTION per_axis<Rank> start_of([[maybe_unused]] int64_t line) const {
        per_axis<Rank> position{};
        if constexpr (Rank > 1) {
            for_axes<Rank - 2>([&](std::size_t i) { position[i + 1] = bases[i].take_digit(line); });
            position[Rank - 1] = line;
        }
        return position;
    }
};

WEFT_KERNEL_FUNCTION int count_ones(unsigned bits) {
#if defined(__CUDA_ARCH__)
    return __popc(bits);
#else
    return std::popcount(bits);
#endif
}

}  // namespace weft::detail::kokkos
