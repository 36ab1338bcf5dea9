#include <mkl_service.h>
#include <mkl_spblas.h>
#include <mkl_trans.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "dense.hpp"

namespace bench {
namespace {

constexpr int expected_calls = 100'000;
constexpr matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL, SPARSE_DIAG_NON_UNIT};

void check(sparse_status_t status) {
    if (status != SPARSE_STATUS_SUCCESS)
        throw std::runtime_error("MKL failed with status " + std::to_string(status));
}

template <class T>
std::shared_ptr<sparse_matrix> handle_of(const csr_pointers<T>& a) {
    // MKL takes mutable pointers, and only reads through them.
    int* offsets = const_cast<int*>(a.offsets);
    int* columns = const_cast<int*>(a.columns);
    T* values = const_cast<T*>(a.values);
    sparse_matrix_t handle = nullptr;
    if constexpr (std::is_same_v<T, float>) {
        check(mkl_sparse_s_create_csr(&handle, SPARSE_INDEX_BASE_ZERO, a.rows, a.cols, offsets, offsets + 1,
                                      columns, values));
    } else {
        check(mkl_sparse_d_create_csr(&handle, SPARSE_INDEX_BASE_ZERO, a.rows, a.cols, offsets, offsets + 1,
                                      columns, values));
    }
    return {handle, mkl_sparse_destroy};
}

std::string name() {
    MKLVersion version{};
    mkl_get_version(&version);
    return "MKL " + std::to_string(version.MajorVersion) + "." + std::to_string(version.UpdateVersion);
}

/// The product with and without MKL's analysis, since either may be the faster.
template <class T, class Hint, class Multiply>
contenders plain_and_optimized(const csr_pointers<T>& a, const Hint& hint, const Multiply& multiply) {
    const auto plain = handle_of(a);
    const auto optimized = handle_of(a);
    check(hint(optimized.get()));
    check(mkl_sparse_optimize(optimized.get()));
    return {{name(), [=] { check(multiply(plain.get())); }},
            {name() + ", optimized", [=] { check(multiply(optimized.get())); }}};
}

}  // namespace

contenders mkl_contenders(const vector_product& work) {
    return plain_and_optimized(
        work.a,
        [](sparse_matrix_t a) {
            return mkl_sparse_set_mv_hint(a, SPARSE_OPERATION_NON_TRANSPOSE, general, expected_calls);
        },
        [work](sparse_matrix_t a) {
            return mkl_sparse_d_mv(SPARSE_OPERATION_NON_TRANSPOSE, 1, a, general, work.x, 0, work.y);
        });
}

contenders mkl_contenders(const matrix_product& work) {
    return plain_and_optimized(
        work.a,
        [&](sparse_matrix_t a) {
            return mkl_sparse_set_mm_hint(a, SPARSE_OPERATION_NON_TRANSPOSE, general, SPARSE_LAYOUT_ROW_MAJOR,
                                          work.width, expected_calls);
        },
        [work](sparse_matrix_t a) {
            return mkl_sparse_s_mm(SPARSE_OPERATION_NON_TRANSPOSE, 1, a, general, SPARSE_LAYOUT_ROW_MAJOR,
                                   work.x, work.width, work.width, 0, work.y, work.width);
        });
}

contenders mkl_contenders(const transposed_sum& work) {
    return {{name(), [work] {
                 const auto n = static_cast<std::size_t>(work.side);
                 mkl_somatadd('R', 'T', 'N', n, n, transposed_sum::alpha, work.a, n, transposed_sum::beta,
                              work.b, n, work.c, n);
             }}};
}

}  // namespace bench
