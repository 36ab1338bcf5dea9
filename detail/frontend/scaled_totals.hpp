#pragma once

#include <weft/detail/core/form.hpp>

#include <string_view>

// The reductions whose total could leave the range of its type on the way to a result that is within it. Each
// has three operations: one makes a `scaled_total` of an element, one combines two, and one gives the result.
// All scales are powers of two, so ordinary values round as they would without them.
//
// The first may have a `quick` form, whose terms are not scaled. Its `completed` makes a scaled total of
// their sum, and `holds` says whether that is right: it is where a real sum is in the `range`.

namespace weft::detail {

struct scaled_operation {
    static constexpr int cost = 4;
    static constexpr bool takes_vectors = true;

    template <class T>
    static constexpr T identity{};
};

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)

/// In this range, nothing has overflowed, and many such sums can still be added.
struct plain_terms : scaled_operation {
    static constexpr bool takes_parts = true;
    WEFT_FORM(anything, return a;)

    struct range {
        WEFT_FORM(reals, return (a >= -WEFT_TWO_TO(90, 900)) & (a <= WEFT_TWO_TO(90, 900));)
    };

    template <class R, int Parts>
    WEFT_KERNEL_FUNCTION static bool holds(const scaled_total<R, Parts>& total) {
        R size = math::fabs(total.x);
        if constexpr (Parts == 4) size += math::fabs(total.z);
        return range::apply(size) != 0;
    }
};

// A sum is taken twice: as it is in x, and scaled down in y, which counts only if x has overflowed. Imaginary
// parts are likewise in z and w. Where y overflows too, one rounding of the sum exceeds the type's range.
#define WEFT_HEADROOM WEFT_TWO_TO(-32, -64)
#define WEFT_RECOVERED(plain, scaled) ((plain) - (plain) == 0 ? (plain) : (scaled) != (scaled) ? (plain) : (scaled) * WEFT_TWO_TO(32, 64))

struct with_headroom_operation : scaled_operation {
    static constexpr std::string_view name = "headroom";
    static constexpr bool takes_complex_vectors = true;
    static constexpr int cost = 1;
    struct quick : plain_terms {
        using completed = with_headroom_operation;
    };
    WEFT_FORM(reals, return pair_of(a, a * WEFT_HEADROOM);)
    WEFT_FORM(complexes, return scaled_of(a.x, a.x * WEFT_HEADROOM, a.y, a.y * WEFT_HEADROOM);)
};

struct times_with_headroom_operation : scaled_operation {
    static constexpr std::string_view name = "times";
    static constexpr bool takes_complex_vectors = true;
    static constexpr int cost = 2;
    WEFT_FORM(reals, return pair_of(a * b, a * WEFT_HEADROOM * b);)
    WEFT_FORM(complexes,
        return scaled_of(a.x * b.x - a.y * b.y, a.x * WEFT_HEADROOM * b.x - a.y * WEFT_HEADROOM * b.y,
                         a.x * b.y + a.y * b.x, a.x * WEFT_HEADROOM * b.y + a.y * WEFT_HEADROOM * b.x);)
};

struct sum_finish {
    static constexpr std::string_view name = "total";
    static constexpr int cost = 2;
    static constexpr bool takes_vectors = true;
    WEFT_FORM(scaled_pairs, return WEFT_RECOVERED(a.x, a.y);)
    WEFT_FORM(scaled_values, return complex_of(WEFT_RECOVERED(a.x, a.y), WEFT_RECOVERED(a.z, a.w));)
};

#undef WEFT_RECOVERED
#undef WEFT_HEADROOM

// `norm` follows Blue (1978): x, y and z add up the squares of the medium, the small and the large elements.
#define WEFT_SMALL_SCALE WEFT_TWO_TO(90, 720)
#define WEFT_LARGE_SCALE WEFT_TWO_TO(-80, -640)
#define WEFT_SQUARE_IN_BIN(part, medium, small, large)                                   \
    {                                                                                    \
        const P zero = {0};                                                              \
        const P size = fabs(part);                                                       \
        const P scale = size < WEFT_TWO_TO(-60, -480) ? zero + WEFT_SMALL_SCALE          \
                        : size > WEFT_TWO_TO(40, 320) ? zero + WEFT_LARGE_SCALE          \
                                                      : zero + 1;                        \
        const P square = (size * scale) * (size * scale);                                \
        medium = scale == 1 ? square : zero;                                             \
        small = size < WEFT_TWO_TO(-60, -480) ? square : zero;                           \
        large = size > WEFT_TWO_TO(40, 320) ? square : zero;                             \
    }

/// In this range, no square has overflowed, and those that underflowed do not count.
struct plain_squares : scaled_operation {
    struct range {
        WEFT_FORM(reals, return (a >= WEFT_TWO_TO(-90, -900)) & (a <= WEFT_TWO_TO(90, 900));)
    };

    template <class R>
    WEFT_KERNEL_FUNCTION static bool holds(const scaled_total<R>& total) {
        return range::apply(total.x) != 0;
    }
};

struct binned_square_operation : scaled_operation {
    struct quick : plain_squares {
        struct completed : scaled_operation {
            WEFT_FORM(reals, const T zero = {0}; return scaled_of(a, zero, zero, zero);)
        };
        WEFT_FORM(reals, return a * a;)
        WEFT_FORM(complexes, return a.x * a.x + a.y * a.y;)
    };

    /// The parts that go in no bin but the medium one. For those, the quick form is this one.
    struct unscaled {
        WEFT_FORM(reals, return (fabs(a) <= WEFT_TWO_TO(40, 320)) & ((fabs(a) >= WEFT_TWO_TO(-60, -480)) | (a == 0));)
    };

    static constexpr std::string_view name = "abs_squared";
    WEFT_FORM(reals,
        const T unused = {0};
        T x, y, z;
        WEFT_SQUARE_IN_BIN(a, x, y, z)
        return scaled_of(x, y, z, unused);)
    WEFT_FORM(complexes,
        R x, y, z, other_x, other_y, other_z;
        WEFT_SQUARE_IN_BIN(a.x, x, y, z)
        WEFT_SQUARE_IN_BIN(a.y, other_x, other_y, other_z)
        return scaled_of(x + other_x, y + other_y, z + other_z, (R)0);)
};

struct root_finish {
    static constexpr std::string_view name = "root";
    static constexpr int cost = 6;
    WEFT_FORM(scaled_values,
        if (a.z != 0) return sqrt(a.z + a.x * WEFT_LARGE_SCALE * WEFT_LARGE_SCALE) / WEFT_LARGE_SCALE;
        if (a.x != 0) return sqrt(a.x + a.y / WEFT_SMALL_SCALE / WEFT_SMALL_SCALE);
        return sqrt(a.y) / WEFT_SMALL_SCALE;)
};

// `var` bins the squares of the deviations from a centre, `b`, in the same way. That is only near the mean, so w
// adds up the deviations themselves, whose mean corrects it (Chan, Golub and LeVeque, 1983). Where z is not 0,
// w is scaled as the large ones are.

// It leaves the variance as `spread / scale^2`.
#define WEFT_SCALED_SPREAD                                                               \
    const R scale = a.z != 0 ? WEFT_LARGE_SCALE : a.x != 0 ? (R)1 : WEFT_SMALL_SCALE;    \
    const R squares = a.z != 0 ? a.z + a.x * scale * scale : a.x != 0 ? a.x + a.y / WEFT_SMALL_SCALE / WEFT_SMALL_SCALE : a.y; \
    const R shift = (a.z != 0 ? a.w : a.w * scale) / (R)b;                               \
    const R excess = squares / (R)b - shift * shift;                                     \
    const R spread = excess < 0 ? (R)0 : excess;

struct binned_deviation_operation : scaled_operation {
    struct quick : plain_squares {
        struct completed : scaled_operation {
            WEFT_FORM(scaled_pairs, const P zero = {0}; return scaled_of(a.x, zero, zero, a.y);)
        };
        WEFT_FORM(reals, return pair_of((a - b) * (a - b), a - b);)
    };

    static constexpr std::string_view name = "deviation_squared";
    static constexpr bool takes_any_centre = true;
    WEFT_FORM(reals,
        const T none = {0};
        const T shrunk = a * WEFT_LARGE_SCALE - b * WEFT_LARGE_SCALE;
        T x, y, z;
        WEFT_SQUARE_IN_BIN(a - b, x, y, z)
        return scaled_of(x, y, z == none ? none : shrunk * shrunk, z == none ? a - b : shrunk);)
};

struct add_deviations_operation : scaled_operation {
    static constexpr std::string_view name = "add_deviations";
    static constexpr bool is_addition = true;
    WEFT_FORM(scaled_pairs, return pair_of(a.x + b.x, a.y + b.y);)
    WEFT_FORM(scaled_values,
        const P zero = {0};
        const P z = a.z + b.z;
        const P scale = z == zero ? zero + 1 : zero + WEFT_LARGE_SCALE;
        return scaled_of(a.x + b.x, a.y + b.y, z, (a.z == zero ? a.w * scale : a.w) + (b.z == zero ? b.w * scale : b.w));)
};

struct variance_finish {
    static constexpr std::string_view name = "variance";
    static constexpr int cost = 6;
    WEFT_FORM(scaled_values, WEFT_SCALED_SPREAD return spread / scale / scale;)
};

struct deviation_finish {
    static constexpr std::string_view name = "stddev";
    static constexpr int cost = 6;
    WEFT_FORM(scaled_values, WEFT_SCALED_SPREAD return sqrt(spread) / scale;)
};

#undef WEFT_SCALED_SPREAD
#undef WEFT_SQUARE_IN_BIN
#undef WEFT_LARGE_SCALE
#undef WEFT_SMALL_SCALE

// `mean` adds up ordinary elements in x and large ones in y, and imaginary parts likewise in z and w.
#define WEFT_LARGE WEFT_TWO_TO(64, 512)
#define WEFT_IF_ORDINARY(part) (fabs(part) > WEFT_LARGE ? zero : (part))
#define WEFT_IF_LARGE(part) ((fabs(part) > WEFT_LARGE ? (part) : zero) * WEFT_TWO_TO(-64, -512))

// Rounding must not take the mean of finite elements past the largest of them all.
#define WEFT_MEAN_OF_BINS(name, ordinary, large)                                         \
    R name = ((large) == 0 ? (ordinary) : (large) + (ordinary) / WEFT_LARGE) / (R)b;     \
    if ((large) != 0 && isfinite(name)) {                                                \
        const R most = WEFT_LARGE * (1 - WEFT_TWO_TO(-24, -53));                         \
        name = (fabs(name) < most ? name : copysign(most, name)) * WEFT_LARGE;           \
    }

struct binned_term_operation : scaled_operation {
    struct quick : plain_terms {
        struct completed : scaled_operation {
            WEFT_FORM(reals, const T zero = {0}; return pair_of(a, zero);)
            WEFT_FORM(complexes, return scaled_of(a.x, (R)0, a.y, (R)0);)
        };
    };

    static constexpr std::string_view name = "binned";
    WEFT_FORM(reals,
        const T zero = {0};
        return pair_of(WEFT_IF_ORDINARY(a), WEFT_IF_LARGE(a));)
    WEFT_FORM(complexes,
        const R zero = 0;
        return scaled_of(WEFT_IF_ORDINARY(a.x), WEFT_IF_LARGE(a.x), WEFT_IF_ORDINARY(a.y), WEFT_IF_LARGE(a.y));)
};

struct mean_finish {
    static constexpr std::string_view name = "mean";
    static constexpr int cost = 6;
    static constexpr bool divides_ordinary_sums = true;  // by the count, where y is 0
    WEFT_FORM(scaled_pairs, WEFT_MEAN_OF_BINS(x, a.x, a.y) return x;)
    WEFT_FORM(scaled_values, WEFT_MEAN_OF_BINS(x, a.x, a.y) WEFT_MEAN_OF_BINS(y, a.z, a.w) return complex_of(x, y);)
};

#undef WEFT_MEAN_OF_BINS
#undef WEFT_IF_LARGE
#undef WEFT_IF_ORDINARY
#undef WEFT_LARGE

// `prod` holds (x + iy) * STEP^z, and keeps x + iy within a step of 1, so that no product of two overflows.
#define WEFT_STEP WEFT_TWO_TO(60, 500)
#define WEFT_STEP_TOWARDS_ONE(size)                                                      \
    {                                                                                    \
        const P found = size;                                                            \
        const P scale = found > WEFT_STEP ? zero + 1 / WEFT_STEP : found < 1 / WEFT_STEP ? zero + WEFT_STEP : zero + 1; \
        x *= scale;                                                                      \
        y *= scale;                                                                      \
        steps += found > WEFT_STEP ? zero + 1 : found < 1 / WEFT_STEP ? zero - 1 : zero; \
    }

// Four steps take any such number out of range.
#define WEFT_UNDO_STEPS                                                                  \
    R x = a.x, y = a.y;                                                                  \
    for (int i = 0; i < 4 && (R)i < fabs(a.z); ++i) {                                    \
        x *= a.z > 0 ? WEFT_STEP : 1 / WEFT_STEP;                                        \
        y *= a.z > 0 ? WEFT_STEP : 1 / WEFT_STEP;                                        \
    }

struct scaled_factor_operation : scaled_operation {
    static constexpr std::string_view name = "scaled";
    WEFT_FORM(reals,
        const T zero = {0};
        T x = a, y = zero, steps = zero;
        WEFT_STEP_TOWARDS_ONE(fabs(x)) WEFT_STEP_TOWARDS_ONE(fabs(x))
        return scaled_of(x, zero, steps, zero);)
    WEFT_FORM(complexes,
        const R zero = 0;
        R x = a.x, y = a.y, steps = 0;
        WEFT_STEP_TOWARDS_ONE(fabs(x) + fabs(y)) WEFT_STEP_TOWARDS_ONE(fabs(x) + fabs(y))
        return scaled_of(x, y, steps, zero);)
};

struct multiply_real_factors_operation : scaled_operation {
    static constexpr std::string_view name = "multiply";

    template <class T>
    static constexpr T identity{1, 0, 0, 0};

    WEFT_FORM(scaled_values,
        const P zero = {0};
        P x = a.x * b.x, y = zero, steps = a.z + b.z;
        WEFT_STEP_TOWARDS_ONE(fabs(x))
        return scaled_of(x, zero, steps, zero);)
};

struct multiply_complex_factors_operation : multiply_real_factors_operation {
    static constexpr std::string_view name = "multiply_complex";
    WEFT_FORM(scaled_values,
        const P zero = {0};
        P x = a.x * b.x - a.y * b.y, y = a.x * b.y + a.y * b.x, steps = a.z + b.z;
        WEFT_STEP_TOWARDS_ONE(fabs(x) + fabs(y))
        return scaled_of(x, y, steps, zero);)
};

struct real_product_finish {
    static constexpr std::string_view name = "unscaled";
    static constexpr int cost = 6;
    WEFT_FORM(scaled_values, WEFT_UNDO_STEPS return x;)
};

struct complex_product_finish : real_product_finish {
    WEFT_FORM(scaled_values, WEFT_UNDO_STEPS return complex_of(x, y);)
};

#undef WEFT_UNDO_STEPS
#undef WEFT_STEP_TOWARDS_ONE
#undef WEFT_STEP

// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

}  // namespace weft::detail
