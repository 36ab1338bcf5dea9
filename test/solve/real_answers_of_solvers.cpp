#include <weft/io.hpp>

#include "support/krylov.hpp"
#include "support/market_reference.hpp"

namespace krylov {
namespace {

/// SciPy 1.18's iterations to 1e-8 with the diagonal as the preconditioner, on the right in gmres, which
/// restarts after 30 steps. The solution is `scipy_operand`.
struct known_count {
    const char* file;
    method which;
    int64_t iterations;
};

template <class T>
void check_iterations(const known_count& known) {
    auto A = weft::read_matrix_market<T, B>(std::filesystem::path(WEFT_MATRICES) / known.file);
    system given{static_cast<std::size_t>(A.rows())};
    const auto offsets = to_host(A.offsets()), columns = to_host(A.indices());
    const auto values = to_host(A.values());
    for (int row = 0; row != A.rows(); ++row) {
        for (int entry = reference::at(offsets, row); entry != reference::at(offsets, row + 1); ++entry)
            given.entries[{row, reference::at(columns, entry)}] = reference::at(values, entry);
    }
    given.b = given.times(reference::as<number>(reference::scipy_operand(A.rows())));

    const outcome found = run<T>(known.which, given, {.rtol = 1e-8, .restart = 30}, true);
    INFO(known.file << ", method " << static_cast<int>(known.which) << ": " << found);
    CHECK((found.converged && given.residual(found.x) <= 1.001e-8));
    // Rounding alone moves the count of bicgstab by half.
    const double slack = known.which == method::bicgstab ? 2 : 1.05;
    CHECK(static_cast<double>(found.iterations) <= slack * static_cast<double>(known.iterations) + 2);
}

TEST_CASE("solvers take about as many iterations as SciPy's on real matrices") {
    using enum method;
    for (const known_count& known : {known_count{"1138_bus.mtx", cg, 885},
                                     {"1138_bus.mtx", bicgstab, 724},
                                     {"bcsstk09.mtx", cg, 218},
                                     {"bcsstk09.mtx", bicgstab, 268},
                                     {"bcsstk09.mtx", gmres, 1062},
                                     {"bcsstk13.mtx", cg, 1361},
                                     {"LFAT5.mtx", cg, 11},
                                     {"LFAT5.mtx", bicgstab, 9},
                                     {"LFAT5.mtx", gmres, 11}})
        check_iterations<double>(known);
    for (const known_count& known : {known_count{"mhd1280b.mtx", cg, 47},
                                     {"mhd1280b.mtx", bicgstab, 25},
                                     {"mhd1280b.mtx", gmres, 36},
                                     {"young1c.mtx", bicgstab, 637}})
        check_iterations<number>(known);
}

}  // namespace
}  // namespace krylov
