#include <weft/io.hpp>
#include <weft/solve.hpp>

#include <numeric>

#include "support/backend.hpp"

namespace {

/// Of cg with amg, to 1e-8, where the solution is all ones.
template <class T>
int64_t amg_iterations_on(const std::string& name) {
    const auto A = weft::read_matrix_market<T, B>(std::filesystem::path(WEFT_MATRICES) / (name + ".mtx"));
    const auto offsets = to_host(A.offsets());
    const auto values = to_host(A.values());
    const vec<T> b(reference::tabulate<T>(A.rows(), [&](int64_t row) {
        return std::accumulate(values.begin() + reference::at(offsets, row),
                               values.begin() + reference::at(offsets, row + 1), T{});
    }));
    vec<T> x(A.rows());
    const auto M = weft::amg(A);
    const auto report = weft::cg(A, b, x, {.rtol = 1e-8}, M);
    INFO(name << ": " << report);
    CHECK(report.converged);
    return report.iterations;
}

}  // namespace

TEST_CASE("amg takes fewer iterations on real matrices than Jacobi does") {
    // SciPy's cg with Jacobi takes 936, 180 and 1,360.
    CHECK(amg_iterations_on<double>("1138_bus") <= 20);
    CHECK(amg_iterations_on<double>("bcsstk09") <= 80);
    CHECK(amg_iterations_on<double>("bcsstk13") <= 400);
    CHECK(amg_iterations_on<double>("LFAT5") <= 2);
}
