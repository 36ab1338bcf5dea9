// Row 19 over MPI: an iteration of `cg` on the frozen 7-point Laplacian. Freezing and the halo's plan are
// outside the clock, as PETSc's assembly is, and all else that the call does is shared among its iterations.

#include <weft/solve.hpp>

#include <cmath>
#include <stdexcept>

#include "blocks.hpp"

namespace bench::mpi {
namespace {

// compare_ranks.py gives PETSc the same.
constexpr int iterations = 50;

double right_side(std::int64_t row) { return std::sin(static_cast<double>(row * row)); }

double coefficient(int row, int column) { return row == column ? 6 : -1; }

template <class B>
weft::csr<double, B> laplacian(int side, block own) {
    const pattern shape = stencil(side, 7, own.first, own.last);
    std::vector<double> values;
    values.reserve(shape.columns.size());
    for_each_entry(shape,
                   [&](int row, int column) { values.push_back(coefficient(own.first + row, column)); });
    return from_own_rows<B>(shape, values);
}

double true_residual(int side, block own, const std::vector<double>& x) {
    std::vector<double> rest;
    double size = 0, error = 0;
    for (int row = own.first; row != own.last; ++row) size += std::pow(rest.emplace_back(right_side(row)), 2);
    for_each_entry(stencil(side, 7, own.first, own.last), [&](int row, int column) {
        rest[static_cast<std::size_t>(row)] -=
            coefficient(own.first + row, column) * x[static_cast<std::size_t>(column)];
    });
    for (const double each : rest) error += each * each;
    error = total_of(error);
    return std::sqrt(error / total_of(size));
}

template <class B>
measurement measure(int side) {
    const int rows = side * side * side;
    const block own = own_block(rows);
    const auto A = freeze(laplacian<B>(side, own));
    const auto b = tabulated<weft::vector<double, B>>(right_side, rows);
    weft::vector<double, B> x(rows);

    measurement found{"an iteration of cg, " + std::to_string(side) + "^3"};
    weft::solver_options options{.rtol = 0, .max_iterations = iterations};
    weft::solver_report report;
    const auto solve = [&] {
        x = 0;
        report = cg(A, b, x, options);
    };
    options.progress = [&](std::int64_t /*iteration*/, double /*residual*/) { found.sent = take_traffic(); };
    solve();
    options.progress = nullptr;
    found.seconds = median_seconds(solve) / iterations;
    found.megabytes = peak_megabytes();

    found.checksum = true_residual(side, own, to_host(x));
    if (report.iterations != iterations || !(std::abs(found.checksum - report.residual) < 1e-9) ||
        !(report.residual < 1))
        throw std::runtime_error("cg stopped early, gained nothing, or reports a wrong residual");
    return found;
}

}  // namespace

measurement cg_iteration(double scale, bool is_distributed) {
    const int side = std::max(20, static_cast<int>(std::lround(128 * std::cbrt(scale))));
    return is_distributed ? measure<processes>(side) : measure<threads>(side);
}

}  // namespace bench::mpi
