#include "cublas.hpp"

#include <string>

#include "dense.hpp"

namespace bench {
namespace {

using namespace cublas;

std::string name() {
    return "cuBLAS " + std::to_string(CUBLAS_VER_MAJOR) + "." + std::to_string(CUBLAS_VER_MINOR);
}

struct solver_scalars {
    double rr, pq, rr_new, alpha, minus_alpha, beta, one;
};

__global__ void find_alpha(solver_scalars* s) {
    s->alpha = s->rr / s->pq;
    s->minus_alpha = -s->alpha;
}

__global__ void find_beta(solver_scalars* s) {
    s->beta = s->rr_new / s->rr;
    s->rr = s->rr_new;
    s->one = 1;
}

__global__ void copy_kernel(std::int64_t count, const float4* from, float4* to) {
    const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count) to[i] = from[i];
}

struct triad_functor {
    triad work;
    __device__ void operator()(int i) const { work.a[i] = work.b[i] + work.scale * work.c[i]; }
};

}  // namespace

contenders cuda_contenders(const transposed_sum& work) {
    return {{name(), [work, blas = library(CUBLAS_POINTER_MODE_HOST)] {
                 const int n = static_cast<int>(work.side);
                 const float alpha = transposed_sum::alpha;
                 const float beta = transposed_sum::beta;
                 check_blas(cublasSgeam(blas.get(), CUBLAS_OP_T, CUBLAS_OP_N, n, n, &alpha, work.a, n, &beta,
                                        work.b, n, work.c, n));
             }}};
}

/// The scalars stay on the device, so an iteration never waits for the host.
contenders cuda_contenders(const linear_system& work) {
    const int n = work.a.rows;
    const std::size_t bytes = sizeof(double) * static_cast<std::size_t>(n);
    const auto blas = library(CUBLAS_POINTER_MODE_DEVICE);
    const std::array memory{workspace(bytes), workspace(bytes), workspace(bytes),
                            workspace(sizeof(solver_scalars))};
    auto* r = static_cast<double*>(memory[0].get());
    auto* p = static_cast<double*>(memory[1].get());
    auto* q = static_cast<double*>(memory[2].get());
    auto* s = static_cast<solver_scalars*>(memory[3].get());

    contenders found = cuda_peers().multiply_vector({work.a, p, q});
    for (contender& each : found) {
        each.name += ", cuBLAS";
        each.run = [=, multiply = each.run, keep = memory] {
            check(cudaMemsetAsync(work.x, 0, bytes, stream()));
            check_blas(cublasDcopy(blas.get(), n, work.b, 1, r, 1));
            check_blas(cublasDcopy(blas.get(), n, work.b, 1, p, 1));
            check_blas(cublasDdot(blas.get(), n, r, 1, r, 1, &s->rr));
            for (int iteration = 0; iteration < linear_system::iterations; ++iteration) {
                multiply();
                check_blas(cublasDdot(blas.get(), n, p, 1, q, 1, &s->pq));
                find_alpha<<<1, 1, 0, stream()>>>(s);
                check_blas(cublasDaxpy(blas.get(), n, &s->alpha, p, 1, work.x, 1));
                check_blas(cublasDaxpy(blas.get(), n, &s->minus_alpha, q, 1, r, 1));
                check_blas(cublasDdot(blas.get(), n, r, 1, r, 1, &s->rr_new));
                find_beta<<<1, 1, 0, stream()>>>(s);
                check_blas(cublasDscal(blas.get(), n, &s->beta, p, 1));
                check_blas(cublasDaxpy(blas.get(), n, &s->one, r, 1, p, 1));
            }
        };
    }
    return found;
}

contender bare_launch(const triad& work) {
    return {"Kokkos launch", [work] {
                Kokkos::parallel_for("triad",
                                     Kokkos::RangePolicy<Kokkos::Cuda, Kokkos::IndexType<int>>(
                                         0, static_cast<int>(work.count)),
                                     triad_functor{work});
            }};
}

contenders device_copies(std::int64_t bytes) {
    const std::int64_t packs = bytes / 2 / 16;
    const auto half = static_cast<std::size_t>(16 * packs);
    const auto from = workspace(half);
    const auto to = workspace(half);
    check(cudaMemset(from.get(), 0x3C, half));
    return {{"copy, cudaMemcpy",
             [=] { check(cudaMemcpyAsync(to.get(), from.get(), half, cudaMemcpyDeviceToDevice, stream())); }},
            {"copy, kernel", [=] {
                 copy_kernel<<<static_cast<unsigned>((packs + 255) / 256), 256, 0, stream()>>>(
                     packs, static_cast<const float4*>(from.get()), static_cast<float4*>(to.get()));
             }}};
}

}  // namespace bench
