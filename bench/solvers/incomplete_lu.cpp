// Row 19b: `bicgstab` and `gmres` with `ilu0` on convection and diffusion. Freezing and factoring are timed.

#include <weft/solve.hpp>

#include "cusparse_krylov.hpp"
#include "system.hpp"

namespace bench::solvers {
namespace {

/// PETSc's default, which compare.py keeps.
constexpr int restart = 30;

template <class Method>
job measure(cube_system& cube, const std::string& name, [[maybe_unused]] krylov_method theirs,
            const Method& ours) {
    std::vector<solver> field{{"weft", [&] {
                                   const weft::csr<double> A = cube.unseen_matrix();
                                   const weft::solver_options options{.rtol = tolerance,
                                                                      .max_iterations = most_iterations,
                                                                      .restart = restart};
                                   cube.x = 0;
                                   return ours(freeze(A), options, ilu0(A)).iterations;
                               }}};
#if defined(KOKKOS_ENABLE_CUDA)
    field.push_back({"cuSPARSE and cuBLAS", cusparse_solver({cube.pointers(), cube.b.data(), cube.x.data(),
                                                             theirs, tolerance, most_iterations, restart})});
#endif
    return {name, name + " with ilu0, " + cube.size(), cube.compare(field)};
}

}  // namespace

jobs with_incomplete_lu(const request& asked) {
    cube_system cube(asked.side(on_gpu ? 128 : 64, 3), 0.8);
    cube.save(asked, "convection");
    return {
        measure(cube, "bicgstab", krylov_method::bicgstab,
                [&](const auto& A, const auto& options, const auto& M) {
                    return weft::bicgstab(A, cube.b, cube.x, options, M);
                }),
        measure(cube, "gmres", krylov_method::gmres, [&](const auto& A, const auto& options, const auto& M) {
            return weft::gmres(A, cube.b, cube.x, options, M);
        })};
}

}  // namespace bench::solvers
