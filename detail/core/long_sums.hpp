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

/// Devices do it atomically, and the tuned libraries know no other sum.
template <class F>
concept is_addition = requires { requires F::is_addition; };

/// Whether a sum loses digits as it grows.
template <class Add, class T>
inline constexpr bool rounds = is_addition<Add> && kind_of<T> >= element_kind::real;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_DROPPED(name, a, b)        \
    P name = (b) - (((a) + (b)) - (a)); \
    name = name - name == zero ? name : zero;
// NOLINTEND(bugprone-macro-parentheses)

/// What rounding drops from `a + b`, or 0 if that sum is not finite.
struct dropped_operation {
    static constexpr std::string_view name = "dropped";
    static constexpr int cost = 4;
    static constexpr bool takes_vectors = true;
    // clang-format off
    WEFT_FORM(reals, const P zero = {0}; WEFT_DROPPED(x, a, b) return x;)
    WEFT_FORM(complexes,
        const P zero = {0};
        WEFT_DROPPED(x, a.x, b.x) WEFT_DROPPED(y, a.y, b.y)
        return complex_of(x, y);)
    WEFT_FORM(scaled_pairs,
        const P zero = {0};
        WEFT_DROPPED(x, a.x, b.x) WEFT_DROPPED(y, a.y, b.y)
        return pair_of(x, y);)
    WEFT_FORM(scaled_values,
        const P zero = {0};
        WEFT_DROPPED(x, a.x, b.x) WEFT_DROPPED(y, a.y, b.y) WEFT_DROPPED(z, a.z, b.z) WEFT_DROPPED(w, a.w, b.w)
        return scaled_of(x, y, z, w);)
    // clang-format on
};

#undef WEFT_DROPPED

}  // namespace weft::detail
