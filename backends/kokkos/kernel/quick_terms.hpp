#pragma once

#include <weft/backends/kokkos/kernel/readers.hpp>

namespace weft::detail::kokkos {

// A reduction that rescales first tries without: see detail/frontend/scaled_totals.hpp.

template <class Line>
struct quick_terms {
    template <int N>
    WEFT_KERNEL_FUNCTION static auto read(const Line& line, int64_t j, fault_note& fault) {
        return line.template read<N>(j, fault, contiguous{});
    }

    template <class T>
    WEFT_KERNEL_FUNCTION static bool holds(const T& /*total*/) {
        return true;
    }
};

template <class F, class Result, class Types, class Lines>
    requires requires { typename F::quick; }
struct quick_terms<map_line<F, Result, Types, Lines>> {
    template <int N>
    WEFT_KERNEL_FUNCTION static auto read(const map_line<F, Result, Types, Lines>& line, int64_t j,
                                          fault_note& fault) {
        return line.template read<N, typename F::quick>(j, fault, contiguous{});
    }

    WEFT_KERNEL_FUNCTION static bool holds(const Result& total) { return F::quick::holds(total); }
};

}  // namespace weft::detail::kokkos
