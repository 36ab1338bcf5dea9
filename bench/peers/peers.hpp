#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

// The libraries that weft is measured against. They work on plain pointers, into memory from the same
// allocator as weft's. Analysis and buffers are made here, outside the clock.

namespace bench {

template <class T>
struct csr_pointers {
    int rows;
    int cols;
    int entries;
    const int* offsets;
    const int* columns;
    const T* values;
};

/// y = a * x
struct vector_product {
    csr_pointers<double> a;
    const double* x;
    double* y;
};

/// y = transpose(a) * x
struct transposed_product {
    csr_pointers<double> a;
    const double* x;
    double* y;
};

/// y = a * x, both row-major
template <class T>
struct matrix_product {
    csr_pointers<T> a;
    int width;
    const T* x;
    T* y;
    bool is_new_each_call = false;  ///< so that descriptors, buffer sizes and any analysis are timed too
};

struct contender {
    std::string name;
    std::function<void()> run;
    bool settles = false;  ///< runs untimed before each sample, while others' threads stop spinning
};

using contenders = std::vector<contender>;

/// For one kind of hardware: the product with a vector, each algorithm as a contender, and a layer's passes.
struct peer_set {
    std::string hardware;
    contenders (*multiply_vector)(const vector_product&);
    void (*gather_rows)(const float* table, const int* ids, int count, int width, float* rows);
    void (*remap_columns)(const int* columns, const int* ids, int count, int* remapped);
    void (*add_bias_and_relu)(float* rows, const float* bias, int count, int width);
};

peer_set cpu_peers();
peer_set cuda_peers();

contenders eigen_contenders(const vector_product& work);
contenders mkl_contenders(const vector_product& work);

template <class T>
contenders eigen_contenders(const matrix_product<T>& work);
template <class T>
contenders mkl_contenders(const matrix_product<T>& work);
template <class T>
contenders cuda_contenders(const matrix_product<T>& work);

contenders eigen_contenders(const transposed_product& work);
contenders mkl_contenders(const transposed_product& work);
contenders cuda_contenders(const transposed_product& work);

/// Sliced ELLPACK, and BSR if the matrix is made of full blocks of this size.
contenders cuda_contenders_in_other_formats(const vector_product& work, int block);

/// Those of MKL, GraphBLAS and Eigen that were found and can do this work. Eigen can do all of it.
template <class Work>
auto library_contenders([[maybe_unused]] const Work& work) {
    decltype(eigen_contenders(work)) found;
#if defined(WEFT_BENCH_MKL)
    if constexpr (requires { mkl_contenders(work); }) found = mkl_contenders(work);
#endif
#if defined(WEFT_BENCH_GRAPHBLAS)
    if constexpr (requires { graphblas_contenders(work); }) {
        for (auto& each : graphblas_contenders(work)) found.push_back(std::move(each));
    }
#endif
#if defined(WEFT_BENCH_EIGEN)
    for (auto& each : eigen_contenders(work)) found.push_back(std::move(each));
#endif
    return found;
}

}  // namespace bench
