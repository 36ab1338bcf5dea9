#pragma once

#include <weft/backends/opencl/contexts.hpp>
#include <weft/detail/schedule/gemm_call.hpp>

#if defined(WEFT_WITH_CLBLAST)
#include <clblast.h>
#endif

#include <mutex>

namespace weft::detail::opencl {

/// The dense products of `opencl`, where the build has CLBlast.
class clblast_products {
public:
    /// They would keep their contexts alive.
    static void release_library_programs() {
#if defined(WEFT_WITH_CLBLAST)
        clblast::ClearCache();
#endif
    }

#if defined(WEFT_WITH_CLBLAST)
    template <blas_element T>
    static void gemm(const gemm_call& call) {
        using clblast::Transpose;
        const auto op = [](const gemm_matrix& factor) {
            return factor.op == gemm_op::none        ? Transpose::kNo
                   : factor.op == gemm_op::transpose ? Transpose::kYes
                                                     : Transpose::kConjugate;
        };
        const auto size = [](int64_t count) { return static_cast<std::size_t>(count); };
        const device& target = current_device();
        if (component_of(type_of<T>) == type_of<double>) target.require_doubles();
        const auto memory = [&](const gemm_matrix& matrix) { return target.own(matrix.storage->handle()); };
        const std::scoped_lock lock(mutex_);
        auto turn = target.turn();
        const clblast::StatusCode status =
            clblast::Gemm<T>(clblast::Layout::kColMajor, op(call.a), op(call.b), size(call.m), size(call.n),
                             size(call.k), T{1}, memory(call.a), size(call.a.offset), size(call.a.leading),
                             memory(call.b), size(call.b.offset), size(call.b.leading), T{0}, memory(call.c),
                             size(call.c.offset), size(call.c.leading), &turn.queue);
        check(static_cast<cl_int>(status), "multiplying with CLBlast");
    }

private:
    static inline std::mutex mutex_;
#endif
};

}  // namespace weft::detail::opencl
