#pragma once

#include <cublas_v2.h>

#include <memory>
#include <stdexcept>

#include "cuda.hpp"

namespace bench::cublas {

inline void check_blas(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

inline std::shared_ptr<cublasContext> library(cublasPointerMode_t scalars) {
    cublasHandle_t handle = nullptr;
    check_blas(cublasCreate(&handle));
    check_blas(cublasSetStream(handle, stream()));
    check_blas(cublasSetPointerMode(handle, scalars));
    return {handle, cublasDestroy};
}

}  // namespace bench::cublas
