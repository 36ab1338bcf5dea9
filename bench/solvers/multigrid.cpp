// Row 19c: `cg` with `amg` on the Laplacian. Freezing and the set-up are timed.

#include <weft/solve.hpp>

#include "system.hpp"

namespace bench::solvers {

jobs with_multigrid(const request& asked) {
    cube_system cube(asked.side(on_gpu ? 200 : 100, 3), 0);
    cube.save(asked, "laplacian");
    const auto with = [&](auto make_preconditioner) {
        return [&cube, make_preconditioner] {
            const weft::csr<double> A = cube.unseen_matrix();
            cube.x = 0;
            return weft::cg(freeze(A), cube.b, cube.x, {.rtol = tolerance, .max_iterations = most_iterations},
                            make_preconditioner(A))
                .iterations;
        };
    };
    std::vector<solver> field{{"weft", with([](const auto& A) { return amg(A); })}};
    if (on_gpu) field.push_back({"weft with jacobi", with([](const auto& A) { return jacobi(A); })});
    return {{"amg", "cg with amg, " + cube.size(), cube.compare(field)}};
}

}  // namespace bench::solvers
