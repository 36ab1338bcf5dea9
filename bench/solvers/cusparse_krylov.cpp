// cuSPARSE has deprecated csrilu02, and has no other ILU.
#define DISABLE_CUSPARSE_DEPRECATED

#include "cusparse_krylov.hpp"

#include <array>
#include <cmath>
#include <vector>

#include "../peers/cublas.hpp"
#include "../peers/cusparse.hpp"

// The scalars stay on the device. The host waits once an iteration, to learn whether it has converged.

namespace bench::solvers {
namespace {

using namespace cusparse;
using cublas::check_blas;

constexpr double one = 1;
constexpr double zero = 0;

struct lasting_memory {
    device_array<double> factors, vectors, small;
    scratch for_factoring, for_product;
    std::array<scratch, 2> for_triangles;
    std::shared_ptr<cublasContext> blas = cublas::library(CUBLAS_POINTER_MODE_DEVICE);
};

template <class Handle>
auto created(cusparseStatus_t (*create)(Handle*), cusparseStatus_t (*destroy)(Handle)) {
    Handle handle = nullptr;
    check(create(&handle));
    return std::shared_ptr<std::remove_pointer_t<Handle>>(handle, destroy);
}

void copy_on_device(double* to, const double* from, std::size_t count) {
    check(cudaMemcpyAsync(to, from, count * sizeof(double), cudaMemcpyDeviceToDevice, stream()));
}

void read(double* to, const double* from, std::size_t count) {
    check(cudaMemcpyAsync(to, from, count * sizeof(double), cudaMemcpyDeviceToHost, stream()));
    check(cudaStreamSynchronize(stream()));
}

/// The matrix and its factors. `between` and `spare` are vectors, of which it keeps the first.
class operators {
public:
    operators(const csr_pointers<double>& a, lasting_memory& memory, double* between, double* spare)
        : memory_(memory),
          between_(between),
          matrix_(describe(a, CUDA_R_64F)),
          in_(describe(between, a.rows)),
          out_(describe(spare, a.rows)) {
        double* factors = memory.factors.reserve(static_cast<std::size_t>(a.entries));
        factor(a, factors);
        for (const std::size_t side : {0U, 1U}) analyse_triangle(a, factors, side);
        std::size_t bytes = 0;
        call_product(cusparseSpMV_bufferSize, &bytes);
        call_product(cusparseSpMV_preprocess, memory.for_product.reserve(bytes));
    }

    void multiply(double* x, double* y) const {
        point_at(x, y);
        call_product(cusparseSpMV, memory_.for_product.data());
    }

    void precondition(double* r, double* z) const {
        point_at(r, between_);
        call_triangle(cusparseSpSV_solve, 0);
        point_at(between_, z);
        call_triangle(cusparseSpSV_solve, 1);
    }

private:
    void factor(const csr_pointers<double>& a, double* factors) {
        copy_on_device(factors, a.values, static_cast<std::size_t>(a.entries));
        const auto kind = created(cusparseCreateMatDescr, cusparseDestroyMatDescr);
        const auto info = created(cusparseCreateCsrilu02Info, cusparseDestroyCsrilu02Info);
        const auto call = [&](auto function, auto... rest) {
            check(function(library(), a.rows, a.entries, kind.get(), factors, a.offsets, a.columns,
                           info.get(), rest...));
        };
        int bytes = 0;
        call(cusparseDcsrilu02_bufferSize, &bytes);
        void* room = memory_.for_factoring.reserve(static_cast<std::size_t>(bytes));
        call(cusparseDcsrilu02_analysis, CUSPARSE_SOLVE_POLICY_USE_LEVEL, room);
        call(cusparseDcsrilu02, CUSPARSE_SOLVE_POLICY_USE_LEVEL, room);
        int zero_pivot = 0;
        check(cusparseXcsrilu02_zeroPivot(library(), info.get(), &zero_pivot));
    }

    void analyse_triangle(const csr_pointers<double>& a, double* factors, std::size_t side) {
        cusparseSpMatDescr_t triangle = nullptr;
        check(cusparseCreateCsr(&triangle, a.rows, a.cols, a.entries, const_cast<int*>(a.offsets),
                                const_cast<int*>(a.columns), factors, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
        triangles_[side] = {triangle, cusparseDestroySpMat};
        cusparseFillMode_t fill = side == 0 ? CUSPARSE_FILL_MODE_LOWER : CUSPARSE_FILL_MODE_UPPER;
        cusparseDiagType_t diagonal = side == 0 ? CUSPARSE_DIAG_TYPE_UNIT : CUSPARSE_DIAG_TYPE_NON_UNIT;
        check(cusparseSpMatSetAttribute(triangle, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
        check(cusparseSpMatSetAttribute(triangle, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal));
        analyses_[side] = created(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr);
        std::size_t bytes = 0;
        call_triangle(cusparseSpSV_bufferSize, side, &bytes);
        call_triangle(cusparseSpSV_analysis, side, memory_.for_triangles[side].reserve(bytes));
    }

    void point_at(double* in, double* out) const {
        check(cusparseDnVecSetValues(in_.get(), in));
        check(cusparseDnVecSetValues(out_.get(), out));
    }

    template <class Function, class Last>
    void call_product(Function function, Last* last) const {
        check(function(library(), plain, &one, matrix_.get(), in_.get(), &zero, out_.get(), CUDA_R_64F,
                       CUSPARSE_SPMV_CSR_ALG1, last));
    }

    template <class Function, class... Last>
    void call_triangle(Function function, std::size_t side, Last*... last) const {
        check(function(library(), plain, &one, triangles_[side].get(), in_.get(), out_.get(), CUDA_R_64F,
                       CUSPARSE_SPSV_ALG_DEFAULT, analyses_[side].get(), last...));
    }

    lasting_memory& memory_;
    double* between_;
    std::shared_ptr<const cusparseSpMatDescr> matrix_;
    std::shared_ptr<cusparseDnVecDescr> in_;
    std::shared_ptr<cusparseDnVecDescr> out_;
    std::array<std::shared_ptr<cusparseSpMatDescr>, 2> triangles_;
    std::array<std::shared_ptr<cusparseSpSVDescr>, 2> analyses_;
};

/// Vectors start on 256 bytes.
std::size_t pitch_of(int rows) { return (static_cast<std::size_t>(rows) + 31) / 32 * 32; }

struct bicgstab_scalars {
    double one, rho, next_rho, shadow_v, alpha, minus_alpha, ts, tt, omega, minus_omega, beta, rr;
};

__global__ void find_alpha(bicgstab_scalars* s) {
    s->alpha = s->rho / s->shadow_v;
    s->minus_alpha = -s->alpha;
}

__global__ void find_omega(bicgstab_scalars* s) {
    s->omega = s->ts / s->tt;
    s->minus_omega = -s->omega;
}

__global__ void find_beta(bicgstab_scalars* s) {
    s->beta = s->next_rho / s->rho * (s->alpha / s->omega);
    s->rho = s->next_rho;
    s->one = 1;
}

std::int64_t bicgstab(const preconditioned_system& work, lasting_memory& memory) {
    const int n = work.a.rows;
    const std::size_t pitch = pitch_of(n);
    double* const r = memory.vectors.reserve(6 * pitch);
    double *const p = r + pitch, *const v = p + pitch, *const t = v + pitch, *const z = t + pitch;
    const operators apply(work.a, memory, z + pitch, z);
    auto* s =
        reinterpret_cast<bicgstab_scalars*>(memory.small.reserve(sizeof(bicgstab_scalars) / sizeof(double)));
    cublasHandle_t blas = memory.blas.get();
    const auto dot = [&](const double* x, const double* y, double* total) {
        check_blas(cublasDdot(blas, n, x, 1, y, 1, total));
    };
    const auto axpy = [&](const double* scale, const double* x, double* y) {
        check_blas(cublasDaxpy(blas, n, scale, x, 1, y, 1));
    };

    // The shadow residual is b, and r also holds the residual of the half step.
    for (double* each : {r, p}) copy_on_device(each, work.b, static_cast<std::size_t>(n));
    dot(r, r, &s->rho);
    double rr = 0;
    read(&rr, &s->rho, 1);
    const double goal = work.tolerance * work.tolerance * rr;
    for (int iteration = 1;; ++iteration) {
        apply.precondition(p, z);
        apply.multiply(z, v);
        dot(work.b, v, &s->shadow_v);
        find_alpha<<<1, 1, 0, stream()>>>(s);
        axpy(&s->alpha, z, work.x);
        axpy(&s->minus_alpha, v, r);
        apply.precondition(r, z);
        apply.multiply(z, t);
        dot(t, r, &s->ts);
        dot(t, t, &s->tt);
        find_omega<<<1, 1, 0, stream()>>>(s);
        axpy(&s->omega, z, work.x);
        axpy(&s->minus_omega, t, r);
        dot(r, r, &s->rr);
        read(&rr, &s->rr, 1);
        if (!(rr > goal) || iteration == work.most_iterations) return iteration;
        dot(work.b, r, &s->next_rho);
        find_beta<<<1, 1, 0, stream()>>>(s);
        axpy(&s->minus_omega, v, p);
        check_blas(cublasDscal(blas, n, &s->beta, p, 1));
        axpy(&s->one, r, p);
    }
}

/// The least-squares problem of a cycle of GMRES, by Givens rotations.
class rotated_hessenberg {
public:
    explicit rotated_hessenberg(double residual) : right_side_{residual} {}

    /// Returns the residual with this column.
    double append(std::vector<double> column) {
        const std::size_t last = columns_.size();
        for (std::size_t i = 0; i < last; ++i) rotate(i, column);
        const double length = std::hypot(column[last], column[last + 1]);
        rotations_.push_back({column[last] / length, column[last + 1] / length});
        rotate(last, column);
        right_side_.push_back(0);
        rotate(last, right_side_);
        columns_.push_back(std::move(column));
        return std::abs(right_side_.back());
    }

    [[nodiscard]] std::vector<double> solution() const {
        std::vector<double> y(right_side_.begin(), right_side_.end() - 1);
        for (std::size_t j = y.size(); j-- > 0;) {
            y[j] /= columns_[j][j];
            for (std::size_t i = 0; i < j; ++i) y[i] -= columns_[j][i] * y[j];
        }
        return y;
    }

private:
    void rotate(std::size_t i, std::vector<double>& column) const {
        const auto [cosine, sine] = rotations_[i];
        const double upper = column[i];
        column[i] = cosine * upper + sine * column[i + 1];
        column[i + 1] = cosine * column[i + 1] - sine * upper;
    }

    std::vector<std::vector<double>> columns_;
    std::vector<std::array<double, 2>> rotations_;
    std::vector<double> right_side_;
};

struct gmres_scalars {
    double zero, one, minus_one, inverse;
};

__global__ void set_constants(gmres_scalars* s) { *s = {0, 1, -1, 0}; }

__global__ void take_root(double* square, gmres_scalars* s) {
    *square = sqrt(*square);
    s->inverse = 1 / *square;
}

/// Classical Gram-Schmidt, in two calls of GEMV, without a second projection.
std::int64_t gmres(const preconditioned_system& work, lasting_memory& memory) {
    const int n = work.a.rows;
    const std::size_t pitch = pitch_of(n);
    const auto most = static_cast<std::size_t>(work.restart);
    double* const z = memory.vectors.reserve((most + 4) * pitch);
    double *const step = z + pitch, *const basis = z + 3 * pitch;
    const operators apply(work.a, memory, z + 2 * pitch, z);
    double* const h = memory.small.reserve(most + 1 + sizeof(gmres_scalars) / sizeof(double));
    auto* s = reinterpret_cast<gmres_scalars*>(h + most + 1);
    set_constants<<<1, 1, 0, stream()>>>(s);
    cublasHandle_t blas = memory.blas.get();
    const auto gemv = [&](cublasOperation_t operation, std::size_t count, const double* scale,
                          const double* x, const double* kept, double* y) {
        check_blas(cublasDgemv(blas, operation, n, static_cast<int>(count), scale, basis,
                               static_cast<int>(pitch), x, 1, kept, y, 1));
    };
    const auto normalize = [&](double* w, double* size) {
        check_blas(cublasDdot(blas, n, w, 1, w, 1, size));
        take_root<<<1, 1, 0, stream()>>>(size, s);
        check_blas(cublasDscal(blas, n, &s->inverse, w, 1));
    };

    double goal = 0;
    for (int iterations = 0;;) {
        copy_on_device(basis, work.b, static_cast<std::size_t>(n));
        if (iterations > 0) {
            apply.multiply(work.x, z);
            check_blas(cublasDaxpy(blas, n, &s->minus_one, z, 1, basis, 1));
        }
        normalize(basis, h);
        double residual = 0;
        read(&residual, h, 1);
        if (iterations == 0) goal = work.tolerance * residual;
        if (!(residual > goal) || iterations >= work.most_iterations) return iterations;

        rotated_hessenberg small(residual);
        for (std::size_t count = 1; count <= most && residual > goal; ++count, ++iterations) {
            double* const w = basis + count * pitch;
            apply.precondition(w - pitch, z);
            apply.multiply(z, w);
            gemv(CUBLAS_OP_T, count, &s->one, w, &s->zero, h);
            gemv(CUBLAS_OP_N, count, &s->minus_one, h, &s->one, w);
            normalize(w, h + count);
            std::vector<double> column(count + 1);
            read(column.data(), h, count + 1);
            residual = small.append(std::move(column));
        }
        const std::vector<double> y = small.solution();
        check(cudaMemcpyAsync(h, y.data(), y.size() * sizeof(double), cudaMemcpyHostToDevice, stream()));
        gemv(CUBLAS_OP_N, y.size(), &s->one, h, &s->zero, step);
        apply.precondition(step, z);
        check_blas(cublasDaxpy(blas, n, &s->one, z, 1, work.x, 1));
    }
}

}  // namespace

std::function<std::int64_t()> cusparse_solver(const preconditioned_system& work) {
    return [work, memory = std::make_shared<lasting_memory>()] {
        check(cudaMemsetAsync(work.x, 0, static_cast<std::size_t>(work.a.rows) * sizeof(double), stream()));
        const std::int64_t iterations =
            work.method == krylov_method::gmres ? gmres(work, *memory) : bicgstab(work, *memory);
        check(cudaGetLastError());
        return iterations;
    };
}

}  // namespace bench::solvers
