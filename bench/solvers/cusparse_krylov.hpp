#pragma once

#include <cstdint>
#include <functional>

#include "../peers/peers.hpp"

namespace bench::solvers {

enum class krylov_method { bicgstab, gmres };

/// a * x = b from x = 0, with ILU(0) on the right.
struct preconditioned_system {
    csr_pointers<double> a;
    const double* b;
    double* x;
    krylov_method method;
    double tolerance;
    int most_iterations;
    int restart;
};

/// Each call analyses, factors and solves, and returns its iterations. Only memory lasts from call to call,
/// as that of weft's pool does.
std::function<std::int64_t()> cusparse_solver(const preconditioned_system& work);

}  // namespace bench::solvers
