#pragma once

#include <weft/detail/schedule/kernel.hpp>

#include <limits>
#include <optional>

// A dense product as the column-major `gemm` that cuBLAS, CBLAS and CLBlast all have.

namespace weft::detail {

template <class T>
concept blas_element = kind_of<T> >= element_kind::real;

enum class gemm_op { none, transpose, adjoint };

struct gemm_matrix {
    const buffer* storage = nullptr;
    int64_t offset = 0;
    int leading = 1;
    gemm_op op = gemm_op::none;

    /// For back ends whose handles are addresses.
    template <class T>
    [[nodiscard]] T* first() const {
        return static_cast<T*>(storage->handle()) + offset;
    }

    /// `op` in a library's words.
    template <class Op>
    [[nodiscard]] Op op_among(Op plain, Op transposed, Op adjoint) const {
        return op == gemm_op::none ? plain : op == gemm_op::transpose ? transposed : adjoint;
    }
};

/// c = a * b, with `m` rows, `n` columns and `k` terms.
struct gemm_call {
    int m = 0;
    int n = 0;
    int k = 0;
    gemm_matrix a;
    gemm_matrix b;
    gemm_matrix c;
};

struct strided_matrix {
    const buffer* storage;
    int64_t offset;
    int64_t rows;
    int64_t cols;
    int64_t row_stride;
    int64_t column_stride;
    bool conjugate = false;

    [[nodiscard]] strided_matrix transposed() const {
        return {storage, offset, cols, rows, column_stride, row_stride, conjugate};
    }

    [[nodiscard]] std::optional<gemm_matrix> as_column_major(gemm_op op) const {
        const int64_t leading = cols == 1 ? rows : column_stride;
        if ((rows > 1 && row_stride != 1) || leading < rows ||
            larger(leading, cols) > std::numeric_limits<int>::max())
            return std::nullopt;
        return gemm_matrix{storage, offset, static_cast<int>(leading), op};
    }

    /// BLAS conjugates only what it also transposes.
    [[nodiscard]] std::optional<gemm_matrix> as_factor() const {
        if (const auto plain = as_column_major(gemm_op::none); plain && !conjugate) return plain;
        return transposed().as_column_major(conjugate ? gemm_op::adjoint : gemm_op::transpose);
    }
};

inline std::optional<gemm_call> column_major_gemm(const strided_matrix& left, const strided_matrix& right,
                                                  const strided_matrix& result) {
    const auto a = left.as_factor();
    const auto b = right.as_factor();
    const auto c = result.as_column_major(gemm_op::none);
    if (!a || !b || !c || left.cols == 0) return std::nullopt;
    return gemm_call{static_cast<int>(result.rows),
                     static_cast<int>(result.cols),
                     static_cast<int>(left.cols),
                     *a,
                     *b,
                     *c};
}

template <class Factor>
strided_matrix as_strided_matrix(const Factor& factor, int64_t rows, int64_t cols) {
    if constexpr (is_conjugate<Factor>) {
        strided_matrix matrix = detail::as_strided_matrix(child<0>(factor), rows, cols);
        matrix.conjugate = true;
        return matrix;
    } else {
        const auto& address = factor.op.address;
        return {factor.op.storage, address.offset, rows, cols, address.stride(1), address.stride(0)};
    }
}

template <multiplies_dense Kernel>
int64_t depth_of(const Kernel& work) {
    return child<0>(source_of(work)).shape[1];
}

/// Nothing if the strides or the conjugation are beyond BLAS.
template <multiplies_dense Kernel>
std::optional<gemm_call> as_gemm(const Kernel& work) {
    const auto [rows, cols] = work.shape;
    const strided_matrix left = as_strided_matrix(child<0>(source_of(work)), rows, depth_of(work));
    const strided_matrix right = as_strided_matrix(child<1>(source_of(work)), depth_of(work), cols);
    const strided_matrix result = as_strided_matrix(target_of(work), rows, cols);
    if (const auto call = column_major_gemm(right.transposed(), left.transposed(), result.transposed()))
        return call;
    return column_major_gemm(left, right, result);
}

/// Runs a dense product on the engine's tuned library, if it has one that can.
template <class Engine, multiplies_dense Kernel>
bool ran_on_library([[maybe_unused]] const Kernel& work) {
    using T = typename child_type<0, Kernel>::value_type;
    using add = typename child_type<0, Kernel>::op_type::semiring::add;
    if constexpr (is_addition<add> && requires(gemm_call call) { Engine::template gemm<T>(call); }) {
        if (const auto call = detail::as_gemm(work)) return Engine::template gemm<T>(*call);
    }
    return false;
}

}  // namespace weft::detail
