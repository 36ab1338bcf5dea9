#pragma once

#include <weft/backends/opencl/contexts.hpp>
#include <weft/detail/runtime/gemm.hpp>

#if defined(WEFT_WITH_CLBLAST)
#include <clblast.h>
#endif

#include <limits>
#include <mutex>

// The dense products of `opencl`, where the build has CLBlast.

namespace weft::detail::opencl {

/// They would keep their contexts alive.
inline void release_clblast_programs() {
#if defined(WEFT_WITH_CLBLAST)
    clblast::ClearCache();
#endif
}

/// CLBlast checks neither of these. Its kernels find elements with an `int`, in each matrix and in one buffer
/// of padded copies of all three. And they take a buffer to be aligned for any vector.
inline bool suits_clblast(const gemm_call& call, int64_t batch = 1) {
    constexpr int64_t farthest = std::numeric_limits<int>::max();
    constexpr int64_t most_padding = 128;
    constexpr std::size_t widest_vector = sizeof(cl_long16);
    int64_t padded = 0;
    const auto suits = [&](const gemm_matrix& matrix, int64_t rows, int64_t cols) {
        const int64_t lines = matrix.op == gemm_op::none ? cols : rows;
        padded += smaller((rows + most_padding) * (cols + most_padding), farthest + 1) * batch;
        return matrix.offset + lines * matrix.leading <= farthest && padded <= farthest &&
               (matrix.storage->is_pooled() ||
                host_address_of(static_cast<cl_mem>(matrix.storage->handle())) % widest_vector == 0);
    };
    return suits(call.a, call.m, call.k) && suits(call.b, call.k, call.n) && suits(call.c, call.m, call.n);
}

class clblast_products {
#if defined(WEFT_WITH_CLBLAST)
public:
    /// It also declines if the device has no room for CLBlast's kernels or its padded copies.
    template <blas_element T>
    static bool gemm(const gemm_call& call, const gemm_batch& batch = {1}) {
        if (!suits_clblast(batch.nth(call, batch.count - 1), batch.count)) return false;
        using clblast::StatusCode;
        using clblast::Transpose;
        const auto op = [](const gemm_matrix& factor) {
            return factor.op_among(Transpose::kNo, Transpose::kYes, Transpose::kConjugate);
        };
        const auto size = [](int64_t count) { return static_cast<std::size_t>(count); };
        const device& target = current_device();
        if (component_of(type_of<T>) == type_of<double>) target.require_doubles();
        const auto memory = [&](const gemm_matrix& matrix) { return target.own(matrix.storage->handle()); };
        const std::scoped_lock lock(mutex_);
        auto turn = target.turn();
        const StatusCode status =
            batch.count > 1
                ? clblast::GemmStridedBatched<T>(
                      clblast::Layout::kColMajor, op(call.a), op(call.b), size(call.m), size(call.n),
                      size(call.k), T{1}, memory(call.a), size(call.a.offset), size(call.a.leading),
                      size(batch.a_step), memory(call.b), size(call.b.offset), size(call.b.leading),
                      size(batch.b_step), T{0}, memory(call.c), size(call.c.offset), size(call.c.leading),
                      size(batch.c_step), size(batch.count), &turn.queue)
                : clblast::Gemm<T>(clblast::Layout::kColMajor, op(call.a), op(call.b), size(call.m),
                                   size(call.n), size(call.k), T{1}, memory(call.a), size(call.a.offset),
                                   size(call.a.leading), memory(call.b), size(call.b.offset),
                                   size(call.b.leading), T{0}, memory(call.c), size(call.c.offset),
                                   size(call.c.leading), &turn.queue);
        if (status == StatusCode::kInvalidLocalThreadsTotal ||
            status == StatusCode::kInvalidLocalThreadsDim || status == StatusCode::kInvalidLocalMemUsage ||
            status == StatusCode::kOpenCLOutOfResources || is_out_of_memory(static_cast<cl_int>(status)))
            return false;
        check(static_cast<cl_int>(status), "multiplying with CLBlast");
        return true;
    }

    /// So a replay calls it again.
    static constexpr bool hides_gemm_launches = true;

    /// CLBlast checks each product of a batch on the host, which takes longer than a small one does.
    static constexpr double least_terms_in_batch = 1 << 21;

private:
    /// Before 1.6.1, two threads that miss its cache at once fail.
    static inline std::mutex mutex_;
#endif
};

}  // namespace weft::detail::opencl
