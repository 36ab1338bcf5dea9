#pragma once

#include <weft/backends/opencl/device.hpp>
#include <weft/detail/schedule/gemm_call.hpp>

#if defined(WEFT_WITH_CLBLAST)
#include <clblast.h>
#endif

#include <mutex>

namespace weft::detail::opencl {

/// The dense products of `opencl`, where the build has CLBlast.
class clblast_products {
#if defined(WEFT_WITH_CLBLAST)
public:
    template <blas_element T>
    static void gemm(const gemm_call& call) {
        using clblast::Transpose;
        const auto op = [](const gemm_matrix& factor) {
            return factor.op == gemm_op::none        ? Transpose::kNo
                   : factor.op == gemm_op::transpose ? Transpose::kYes
                                                     : Transpose::kConjugate;
        };
        const auto size = [](int64_t count) { return static_cast<std::size_t>(count); };
        const auto memory = [](const gemm_matrix& matrix) {
            return static_cast<cl_mem>(matrix.storage->handle());
        };
        cl_command_queue queue = device::current().queue();
        const std::scoped_lock lock(mutex_);
        const clblast::StatusCode status =
            clblast::Gemm<T>(clblast::Layout::kColMajor, op(call.a), op(call.b), size(call.m), size(call.n),
                             size(call.k), T{1}, memory(call.a), size(call.a.offset), size(call.a.leading),
                             memory(call.b), size(call.b.offset), size(call.b.leading), T{0}, memory(call.c),
                             size(call.c.offset), size(call.c.leading), &queue);
        check(static_cast<cl_int>(status), "multiplying with CLBlast");
    }

private:
    static inline std::mutex mutex_;
#endif
};

}  // namespace weft::detail::opencl
