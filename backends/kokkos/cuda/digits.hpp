#pragma once

#include <weft/backends/gpu/divisor.hpp>
#include <weft/backends/kokkos/kernel/bundle.hpp>

#include <cstdint>

namespace weft::detail::kokkos {

/// The digits of a number, from the innermost axis. The compiler then knows that each has only 32 bits, which
/// halves the work of every address.
template <std::size_t Rank>
WEFT_KERNEL_FUNCTION per_axis<Rank> digits_of(std::uint32_t number, [[maybe_unused]] const divisor* bases,
                                              [[maybe_unused]] const per_axis<Rank>& extents) {
    per_axis<Rank> digits{};
    if constexpr (Rank > 1) {
        for_axes<Rank - 1>([&](std::size_t axis) {
            if (axis < most_slab_rank) {
                digits[axis] = bases[axis].take_digit(number);
            } else {
                digits[axis] = number % static_cast<std::uint32_t>(extents[axis]);
                number /= static_cast<std::uint32_t>(extents[axis]);
            }
        });
    }
    digits[Rank == 0 ? 0 : Rank - 1] = number;
    return digits;
}

}  // namespace weft::detail::kokkos
