#pragma once

#include <weft/ops/arithmetic.hpp>
#include <weft/ops/limits.hpp>
#include <weft/ops/logic.hpp>

// Each names the two operations of a product, and the type that it works in, given that of its factors.

namespace weft::detail {

struct plus_times_semiring {
    using add = add_operation;
    using multiply = term_operation;
    static constexpr bool is_ordinary = true;

    template <class T>
    using element = T;
};

/// For tensor cores. It is not `ordinary`, since the kernels for that read factors of the sums' type.
struct half_factors_semiring {
    using add = add_operation;
    using multiply = term_operation;
    static constexpr bool has_half_factors = true;
};

/// The largest integer stands for infinity, and stays so. Sums stop at the smallest.
struct extend_path_operation {
    static constexpr std::string_view name = "extend_path";
    static constexpr int cost = 2;
    static constexpr bool takes_vectors = true;

    // clang-format off
    WEFT_FORM(integers,
        const bool is_signed = (T)-1 < (T)1;
        const T endless = (T)(~(uint64_t)0 >> (64 - 8 * sizeof(T) + is_signed));
        const T sum = (T)((U)a + (U)b);
        if (a == endless || b == endless || (b > 0 && sum < a)) return endless;
        return is_signed && b < 1 && sum > a ? (T)~endless : sum;)
    // clang-format on
    WEFT_FORM(reals, return a + b;)
};

struct min_plus_semiring {
    using add = minimum_operation;
    using multiply = extend_path_operation;

    template <class T>
    using element = as_number<T>;
};

struct max_times_semiring {
    using add = maximum_operation;
    using multiply = term_operation;
    static constexpr bool empty_is_zero = true;

    template <class T>
    using element = T;
};

struct or_and_semiring {
    using add = or_operation;
    using multiply = and_operation;

    template <class T>
    using element = bool;
};

}  // namespace weft::detail
