#pragma once

#include <weft/detail/core/integer.hpp>
#include <weft/detail/core/portability.hpp>

#include <bit>
#include <cstdint>

namespace weft::detail {

/// Divides by multiplying (Granlund and Montgomery, 1994), since a GPU has no instruction for it. Both
/// numbers must be under 2^31.
struct divisor {
    std::uint32_t value = 1;
    std::uint32_t multiplier = 1;
    std::uint32_t shift = 0;

    static divisor of(int64_t number) {
        const auto value = static_cast<std::uint32_t>(larger<int64_t>(number, 1));
        const auto shift = static_cast<std::uint32_t>(std::bit_width(value - 1));
        return {value, static_cast<std::uint32_t>((((std::uint64_t{1} << shift) - value) << 32) / value + 1),
                shift};
    }

    [[nodiscard]] WEFT_KERNEL_FUNCTION std::uint32_t quotient(std::uint32_t n) const {
        return (static_cast<std::uint32_t>(std::uint64_t{n} * multiplier >> 32) + n) >> shift;
    }

    /// Takes the lowest digit off `n`, in this base.
    WEFT_KERNEL_FUNCTION std::uint32_t take_digit(std::uint32_t& n) const {
        const std::uint32_t whole = n;
        n = quotient(whole);
        return whole - n * value;
    }
};

}  // namespace weft::detail
