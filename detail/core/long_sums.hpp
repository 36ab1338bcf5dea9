#pragma once

#include <weft/detail/core/form.hpp>

#include <cstdint>
#include <string_view>

// Terms that are added to one accumulator lose more and more of their digits, until the sum stalls. So a long
// sum is compensated: terms go to a low part, which is carried into a high part after each run of them, and
// keeps what that addition drops. The sum is the high part plus the low one.

namespace weft::detail {

/// Each run's relative error is then under 1e-5 in float, however its roundings line up.
inline constexpr int longest_run = 256;

/// A scan's results are its partial sums, so it carries more often.
inline constexpr int longest_scanned_run = 32;

/// The most terms of a sum that has no room for a low part. Doubles have the digits to spare.
template <class T>
inline constexpr std::int64_t longest_plain_sum =
    sizeof(real_part<T>) == sizeof(float) ? longest_run : 1 << 20;

/// What rounding drops from `a + b`, or 0 if that sum is not finite.
struct dropped_operation {
    static constexpr std::string_view name = "dropped";
    static constexpr int cost = 4;
    static constexpr bool takes_vectors = true;
    // clang-format off
    WEFT_FORM(reals,
        const T zero = {0};
        const T lost = b - ((a + b) - a);
        return lost - lost == zero ? lost : zero;)
    WEFT_FORM(complexes,
        const R x = b.x - ((a.x + b.x) - a.x);
        const R y = b.y - ((a.y + b.y) - a.y);
        return complex_of(isfinite(x) ? x : (R)0, isfinite(y) ? y : (R)0);)
    // clang-format on
};

}  // namespace weft::detail
