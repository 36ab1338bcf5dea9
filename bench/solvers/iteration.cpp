// Row 19: an iteration of `cg` on a frozen matrix, against the peers of row 4. Freezing is outside the clock,
// as their analysis is, and all else that the call does is shared among its iterations.

#include <weft/solve.hpp>

#include <cmath>
#include <stdexcept>

#include "../peers/dense.hpp"
#include "system.hpp"

namespace bench::solvers {
namespace {

template <class Work>
contenders peers_for(const Work& work) {
    if constexpr (on_gpu) {
        return cuda_contenders(work);
    } else {
        return library_contenders(work);
    }
}

job measure_iteration(int side) {
    constexpr int iterations = linear_system::iterations;
    cube_system cube(side, 0);
    const auto A = freeze(cube.A);
    std::vector<solver> field{
        {"weft", [&] {
             cube.x = 0;
             return weft::cg(A, cube.b, cube.x, {.rtol = 0, .max_iterations = iterations}).iterations;
         }}};
    for (const contender& peer : peers_for(linear_system{cube.pointers(), cube.b.data(), cube.x.data()})) {
        field.push_back({peer.name, [peer] {
                             peer.run();
                             return iterations;
                         }});
    }
    if (field.size() == 1) throw std::runtime_error("no peer was found: install Eigen");

    // None has converged, but all have taken the same steps.
    std::vector<run> runs = cube.compare(field, 1);
    for (run& each : runs) {
        if (each.iterations != iterations || !(std::abs(each.residual - runs[0].residual) < 1e-9))
            throw std::runtime_error(each.name + " and weft differ in their iterations or their residuals");
        each.seconds /= iterations;
    }
    return {"iteration", "an iteration of cg, " + cube.size(), runs};
}

}  // namespace

jobs cg_iteration(const request& asked) {
    jobs done{measure_iteration(asked.side(on_gpu ? 200 : 128, 3))};
    if (on_gpu) done.push_back(measure_iteration(48));
    return done;
}

}  // namespace bench::solvers
