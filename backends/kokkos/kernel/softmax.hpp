#pragma once

#include <weft/backends/kokkos/kernel/apply.hpp>

#include <limits>

namespace weft::detail::kokkos {

/// The softmax of a product's scores. A long row is taken in pieces, whose totals are rescaled to one maximum
/// as they are joined. `Factors` is a `semiring_on`.
template <class Factors>
struct softmax_total {
    using T = typename Factors::value_type;
    using maximum = typename Factors::semiring::maximum;

    /// Finite, so that a piece whose scores are all -infinity weighs 0, and is not NaN.
    static constexpr T least = std::numeric_limits<T>::lowest();

    T most = least;
    T sum = 0;  ///< of exp(score - most)

    template <int N = 1>
    WEFT_KERNEL_FUNCTION static pack<T, N> exp(const pack<T, N>& exponents) {
        return on_packs<typename Factors::semiring::exponential, T, N, T>::apply(exponents);
    }

    /// The sum, had `row_most` been subtracted.
    [[nodiscard]] WEFT_KERNEL_FUNCTION T sum_under(T row_most) const { return sum * exp(most - row_most); }
};

}  // namespace weft::detail::kokkos
