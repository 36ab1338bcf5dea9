// Multigrid for a heat equation in bilinear elements, in two parts.
//
// `amg` needs only the matrix, and keeps the iterations of `cg` nearly level as the grid grows.
//
// Where the grids are known, and the time step of A = mass + time_step * stiffness keeps changing, the
// pattern of the coarse operator R A P is found once, and then only refilled. With bilinear interpolation, R
// A P is exactly the coarse grid's own A, which is the check.

#include <weft/solve.hpp>

#include <array>
#include <iostream>
#include <vector>

#include "common.hpp"

namespace {

using example::cpu;

/// The weights of a node's lower neighbour, itself and its upper neighbour, along one axis.
using stencil = std::array<double, 3>;

/// Applies a stencil along each axis of a grid of `side` by `side` inner nodes, at every `stride`th node.
weft::csr<double, cpu> grid_matrix(int side, int stride, const stencil& down, const stencil& across) {
    std::vector<int> offsets{0}, columns;
    std::vector<double> values;
    for (int y = stride - 1; y < side; y += stride) {
        for (int x = stride - 1; x < side; x += stride) {
            for (std::size_t k = 0; k < 9; ++k) {
                const int near_y = y + static_cast<int>(k / 3) - 1, near_x = x + static_cast<int>(k % 3) - 1;
                if (near_y < 0 || near_y >= side || near_x < 0 || near_x >= side) continue;
                columns.push_back(near_y * side + near_x);
                values.push_back(down[k / 3] * across[k % 3]);
            }
            offsets.push_back(static_cast<int>(columns.size()));
        }
    }
    return {(side / stride) * (side / stride), side * side, offsets, columns, values};
}

/// Bilinear elements on the unit square. The two matrices have one pattern.
struct heat_equation {
    weft::csr<double, cpu> mass, stiffness;

    explicit heat_equation(int side) {
        const double h = 1.0 / (side + 1);
        const stencil average{h / 6, 4 * h / 6, h / 6}, curvature{-1 / h, 2 / h, -1 / h};
        mass = grid_matrix(side, 1, average, average);
        stiffness = grid_matrix(side, 1, average, curvature);
        stiffness.values() += grid_matrix(side, 1, curvature, average).values();
    }
};

/// The steady state under even heating.
template <class B>
bool solve_steady(int side) {
    const heat_equation grid(side);
    const auto A = weft::to<B>(grid.stiffness);
    const std::vector<double> heat(static_cast<std::size_t>(A.rows()), 1);
    const weft::vector<double, B> b(heat);
    weft::vector<double, B> x(A.rows());

    const auto multigrid = weft::amg(A);
    const auto report = weft::cg(A, b, x, {.rtol = 1e-7}, multigrid);
    std::cout << "levels of";
    for (const weft::amg_level& level : multigrid.levels()) std::cout << ' ' << level.rows;
    std::cout << " rows: " << report << '\n';
    if (!report.converged) example::fail("cg: ", report);

    const auto temperatures = to_host(x);
    std::vector<double> residual = heat;
    example::for_each_entry(grid.stiffness, [&](std::size_t row, std::size_t column, double value) {
        residual[row] -= value * temperatures[column];
    });
    double squares = 0;
    for (const double each : residual) squares += each * each;
    return example::check("relative residual", std::sqrt(squares) / side, 1.1e-7);
}

template <class B>
bool coarsen(const heat_equation& fine, const weft::csr<double, cpu>& restriction,
             const heat_equation& expected, int steps) {
    const auto mass = weft::to<B>(fine.mass.values());
    const auto stiffness = weft::to<B>(fine.stiffness.values());
    const auto R = weft::to<B>(restriction);
    const weft::csr<double, B> P = transpose(R);
    weft::csr<double, B> A = weft::to<B>(fine.mass), coarse;

    const auto galerkin = matmul(R, matmul(A, P));
    static_assert(weft::plan_of<decltype(galerkin)>::kernels <= 4);  // two patterns, and their values
    const auto plan = symbolic(galerkin);
    std::cout << "from " << A.rows() << " rows and " << A.nnz() << " entries to " << plan.rows() << " and "
              << plan.nnz() << '\n';
    if (to_host(plan.offsets()) != to_host(expected.mass.offsets()) ||
        to_host(plan.indices()) != to_host(expected.mass.indices())) {
        std::cout << "the pattern is not the coarse grid's: WRONG\n";
        return false;
    }

    const auto coarse_mass = to_host(expected.mass.values());
    const auto coarse_stiffness = to_host(expected.stiffness.values());
    example::largest_error error;
    example::progress progress;
    for (int step = 1; step <= steps; ++step) {
        const double time_step = 0.01 / step;
        A.values() = mass + time_step * stiffness;
        plan.numeric(coarse, galerkin);  // in place from the second step on

        const auto values = to_host(coarse.values());
        for (std::size_t i = 0; i < values.size(); ++i) {
            const double scale = coarse_mass[0] + time_step * coarse_stiffness[0];
            error.add((values[i] - coarse_mass[i] - time_step * coarse_stiffness[i]) / scale);
        }
        progress.show("step ", step, " of ", steps);
    }
    return error.check("largest error against the coarse grid's operator", 1e-13);
}

}  // namespace

int main(int argc, char** argv) try {
    const example::command_line command(argc, argv, "multigrid [--size N] [--steps N]");
    const int coarse_side = command.number("--size", 63, 1, 4'000);
    const int steps = command.number("--steps", 10, 1, 1'000'000'000);

    const int fine_side = 2 * coarse_side + 1;
    const heat_equation fine(fine_side), coarse(coarse_side);
    const stencil hat{0.5, 1, 0.5};
    const auto restriction = grid_matrix(fine_side, 2, hat, hat);
    return command.on_backends([&]<class B>(B) {
        bool is_right = true;
        for (const int side : {coarse_side / 2 + 1, coarse_side, fine_side})
            is_right &= solve_steady<B>(side);
        return coarsen<B>(fine, restriction, coarse, steps) && is_right;
    });
} catch (const std::exception& failure) {
    return example::report(failure);
}
