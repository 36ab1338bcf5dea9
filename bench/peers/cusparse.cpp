#include "cusparse.hpp"

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

namespace bench {
namespace {

using namespace cusparse;

/// cuSPARSE's three calls for a product share every argument but the last.
template <class T, class A, class Dense, class Algorithm, class Size, class Analyse, class Multiply>
contender prepare(const std::string& label, cusparseOperation_t operation, A a, Dense x, Dense y,
                  cudaDataType type, Algorithm algorithm, Size size, Analyse analyse, Multiply multiply) {
    const auto call = [=](auto function, auto* last) {
        const T one = 1;
        const T zero = 0;
        if constexpr (std::is_same_v<Algorithm, cusparseSpMMAlg_t>) {
            check(function(library(), operation, plain, &one, a.get(), x.get(), &zero, y.get(), type,
                           algorithm, last));
        } else {
            check(function(library(), operation, &one, a.get(), x.get(), &zero, y.get(), type, algorithm,
                           last));
        }
    };
    std::size_t bytes = 0;
    call(size, &bytes);
    const auto buffer = workspace(bytes);
    call(analyse, buffer.get());
    return {name(label), [=] { call(multiply, buffer.get()); }};
}

template <class Work>
contenders multiply_vector(const Work& work, cusparseOperation_t operation) {
    const int inputs = operation == plain ? work.a.cols : work.a.rows;
    const int outputs = operation == plain ? work.a.rows : work.a.cols;
    contenders found;
    for (const auto& [label, algorithm] :
         {std::pair{"ALG1", CUSPARSE_SPMV_CSR_ALG1}, {"ALG2", CUSPARSE_SPMV_CSR_ALG2}}) {
        found.push_back(prepare<double>(label, operation, describe(work.a, CUDA_R_64F),
                                        describe(work.x, inputs), describe(work.y, outputs), CUDA_R_64F,
                                        algorithm, cusparseSpMV_bufferSize, cusparseSpMV_preprocess,
                                        cusparseSpMV));
    }
    return found;
}

contenders multiply_matrix(const matrix_product& work) {
    contenders found;
    for (const auto& [label, algorithm] : {std::pair{"ALG1", CUSPARSE_SPMM_CSR_ALG1},
                                           {"ALG2", CUSPARSE_SPMM_CSR_ALG2},
                                           {"ALG3", CUSPARSE_SPMM_CSR_ALG3}}) {
        found.push_back(prepare<float>(label, plain, describe(work.a, CUDA_R_32F),
                                       describe(work.x, work.a.cols, work.width),
                                       describe(work.y, work.a.rows, work.width), CUDA_R_32F, algorithm,
                                       cusparseSpMM_bufferSize, cusparseSpMM_preprocess, cusparseSpMM));
    }
    return found;
}

// The passes around the product move 16 bytes a thread, so widths are multiples of 4.

__global__ void gather_kernel(unsigned count, const float4* table, const int* ids, unsigned packs,
                              float4* rows) {
    if (item() < count) rows[item()] = table[std::int64_t{ids[item() / packs]} * packs + item() % packs];
}

__global__ void remap_kernel(unsigned count, const int* columns, const int* ids, int* remapped) {
    if (item() < count) remapped[item()] = ids[columns[item()]];
}

__global__ void epilogue_kernel(unsigned count, float4* rows, const float4* bias, unsigned packs) {
    if (item() >= count) return;
    const float4 a = rows[item()];
    const float4 b = bias[item() % packs];
    rows[item()] = {fmaxf(a.x + b.x, 0), fmaxf(a.y + b.y, 0), fmaxf(a.z + b.z, 0), fmaxf(a.w + b.w, 0)};
}

void gather_rows(const float* table, const int* ids, int count, int width, float* rows) {
    launch(gather_kernel, count * (width / 4U), reinterpret_cast<const float4*>(table), ids, width / 4U,
           reinterpret_cast<float4*>(rows));
}

void remap_columns(const int* columns, const int* ids, int count, int* remapped) {
    launch(remap_kernel, count, columns, ids, remapped);
}

void add_bias_and_relu(float* rows, const float* bias, int count, int width) {
    launch(epilogue_kernel, count * (width / 4U), reinterpret_cast<float4*>(rows),
           reinterpret_cast<const float4*>(bias), width / 4U);
}

}  // namespace

contenders cuda_contenders(const transposed_product& work) {
    return multiply_vector(work, CUSPARSE_OPERATION_TRANSPOSE);
}

peer_set cuda_peers() {
    return {Kokkos::Cuda().cuda_device_prop().name,
            [](const vector_product& work) { return multiply_vector(work, plain); },
            multiply_matrix,
            gather_rows,
            remap_columns,
            add_bias_and_relu};
}

}  // namespace bench
