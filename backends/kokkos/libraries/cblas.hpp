#pragma once

#include <weft/detail/schedule/gemm_call.hpp>

#if defined(WEFT_WITH_CBLAS)
#include <cblas.h>
#endif

namespace weft::detail::kokkos {

/// The dense products of `cpu`, where the build has a tuned CBLAS.
struct cblas_products {
#if defined(WEFT_WITH_CBLAS)
    template <blas_element T>
    static bool gemm(const gemm_call& call) {
        const auto op = [](const gemm_matrix& factor) {
            return factor.op_among(CblasNoTrans, CblasTrans, CblasConjTrans);
        };
        const auto run = [&](auto function, auto alpha, auto beta) {
            function(CblasColMajor, op(call.a), op(call.b), call.m, call.n, call.k, alpha, call.a.first<T>(),
                     call.a.leading, call.b.first<T>(), call.b.leading, beta, call.c.first<T>(),
                     call.c.leading);
        };
        const T unit{1};
        const T zero{0};
        if constexpr (std::same_as<T, float>) run(cblas_sgemm, unit, zero);
        if constexpr (std::same_as<T, double>) run(cblas_dgemm, unit, zero);
        if constexpr (std::same_as<T, std::complex<float>>) run(cblas_cgemm, &unit, &zero);
        if constexpr (std::same_as<T, std::complex<double>>) run(cblas_zgemm, &unit, &zero);
        return true;
    }
#endif
};

}  // namespace weft::detail::kokkos
