#pragma once

#include <weft/backends/kokkos/kernel/lower.hpp>

namespace weft::detail::kokkos {

// A reduction that rescales first tries without: see detail/frontend/scaled_totals.hpp.

/// For the terms of type T that a line gives. Without a quick form, they are the terms themselves.
template <class T, class Line>
struct quick_terms {
    using type = T;
    static constexpr bool may_fail = false;
    static constexpr bool completes_terms = true;  ///< one quick term, completed, is the term itself

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION static pack<T, N> read(const Line& line, int64_t j, fault_note& fault,
                                                const Scope& scope) {
        return line.template read<N>(j, fault, scope);
    }

    template <int N>
    WEFT_KERNEL_FUNCTION static pack<T, N> completed(const pack<T, N>& sums) {
        return sums;
    }

    template <int N>
    WEFT_KERNEL_FUNCTION static bool hold(const pack<T, N>& /*totals*/) {
        return true;
    }
};

template <class T, class F, class... Ts, class Lines>
    requires requires { typename F::quick; }
struct quick_terms<T, map_line<F, T, types<Ts...>, Lines>> {
    using type = decltype(F::quick::apply(Ts{}...));
    static constexpr bool may_fail = true;
    static constexpr bool completes_terms = std::is_same_v<typename F::quick::completed, F>;

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION static pack<type, N> read(const map_line<F, T, types<Ts...>, Lines>& line, int64_t j,
                                                   fault_note& fault, const Scope& scope) {
        return line.template read<N, typename F::quick, type>(j, fault, scope);
    }

    template <int N>
    WEFT_KERNEL_FUNCTION static pack<T, N> completed(const pack<type, N>& sums) {
        return on_packs<typename F::quick::completed, T, N, type>::apply(sums);
    }

    template <int N>
    WEFT_KERNEL_FUNCTION static bool hold(const pack<T, N>& totals) {
        if constexpr (is_split<T, N> && !is_complex<type>) {
            return !any_lane<N>(~F::quick::range::apply(totals.x));
        } else {
            int failed = 0;
            for (int lane = 0; lane < N; ++lane)
                failed |= F::quick::holds(lane_of<T, N>(totals, lane)) ? 0 : 1;
            return failed == 0;
        }
    }
};

template <class Write,
          class Walk = decltype(walk_of<Write>(std::declval<const kernel&>(), nullptr, false, nullptr))>
using quick_type_of =
    typename quick_terms<typename Walk::value_type, line_of<decltype(Walk::value), Write::rank>>::type;

}  // namespace weft::detail::kokkos
