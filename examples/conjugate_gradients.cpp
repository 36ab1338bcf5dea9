// Solves A x = b by conjugate gradients with a Jacobi preconditioner: first in one call, and then by a loop
// of three fused kernels, as you would write a method that weft lacks.
// A is symmetric and positive definite, and b is the sum of its columns.

#include <weft/solve.hpp>

#include <cmath>
#include <iostream>
#include <vector>

#include "common.hpp"
#include "matrices.hpp"

namespace {

using example::cpu;

constexpr double tolerance = 1e-8;

template <class B>
weft::vector<double, B> solve_in_one_call(const weft::csr<double, B>& A, const weft::vector<double, B>& b,
                                          int iteration_limit) {
    example::progress progress;
    const auto show = [&](auto iteration, double residual) {
        progress.show("iteration ", iteration, ": residual ", residual);
    };
    weft::vector<double, B> x(b.size());
    const auto report =
        cg(A, b, x, {.rtol = tolerance, .max_iterations = iteration_limit, .progress = show}, jacobi(A));
    if (!report.converged) example::fail(report);
    std::cout << "cg " << report << '\n';
    return x;
}

template <class... Statements>
void in_one_kernel(const Statements&... statements) {
    using plan = weft::plan_of<Statements...>;
    static_assert(plan::kernels <= 1 && plan::temporaries <= 0);
    fuse(statements...);
}

template <class B>
weft::vector<double, B> solve_by_hand(const weft::csr<double, B>& A, const weft::vector<double, B>& b,
                                      int iteration_limit) {
    const weft::vector<double, B> inverse_diagonal = 1 / diagonal(A);
    weft::vector<double, B> x(b.size()), q(b.size()), r = b, p = inverse_diagonal * r;
    weft::scalar<double, B> pq, rz = dot(r, p), next_rz, rr = dot(r, r);
    const auto z = inverse_diagonal * r;  // follows r, and is never stored
    const double bb = item(rr);

    example::progress progress;
    for (int iteration = 1; iteration <= iteration_limit; ++iteration) {
        in_one_kernel(defer(q) = matmul(A, p), defer(pq) = dot(p, q));
        in_one_kernel(defer(x) += rz / pq * p, defer(r) -= rz / pq * q, defer(next_rz) = dot(r, z),
                      defer(rr) = dot(r, r));
        in_one_kernel(defer(p) = z + next_rz / rz * p);
        swap(rz, next_rz);

        const double residual = std::sqrt(item(rr) / bb);
        if (residual <= tolerance) {
            std::cout << "the loop converged in " << iteration << " iterations\n";
            return x;
        }
        progress.show("iteration ", iteration, ": residual ", residual);
    }
    example::fail("no convergence in ", iteration_limit, " iterations: the residual is still ",
                  std::sqrt(item(rr) / bb));
}

/// Diffusion on a square grid, in a material that conducts a million times better at one end.
weft::csr<double, cpu> diffusion_matrix(int side) {
    std::vector<int> rows, columns;
    std::vector<double> values;
    const auto add = [&](int row, int column, double value) {
        rows.push_back(row);
        columns.push_back(column);
        values.push_back(value);
    };
    const int cells = side * side;
    for (int cell = 0; cell < cells; ++cell) {
        const double conductance = std::pow(1e6, static_cast<double>(cell) / cells);
        for (const int neighbour : {(cell + 1) % side == 0 ? cells : cell + 1, cell + side}) {
            add(cell, cell, conductance);
            if (neighbour >= cells) continue;  // a wall, held at zero
            add(neighbour, neighbour, conductance);
            add(cell, neighbour, -conductance);
            add(neighbour, cell, -conductance);
        }
    }
    return weft::coo<double, cpu>(cells, cells, rows, columns, values);
}

/// What shows before solving. Other indefinite matrices give themselves away during it.
void require_symmetry_and_positive_diagonal(const weft::csr<double, cpu>& A) {
    const double size = item(norm(A));
    if (!std::isfinite(size)) example::fail("the matrix has values that are too large or not finite");
    if (item(norm(A - transpose(A))) > 1e-12 * size) example::fail("the matrix is not symmetric");
    if (const double least = item(min(diagonal(A))); least <= 0)
        example::fail("the matrix is not positive definite: its diagonal holds ", least);
}

std::vector<double> serial_product(const weft::csr<double, cpu>& A, const std::vector<double>& x) {
    std::vector<double> y(x.size());
    example::for_each_entry(A, [&](auto row, auto column, double value) { y[row] += value * x[column]; });
    return y;
}

double relative_distance(const std::vector<double>& found, const std::vector<double>& wanted) {
    double distance = 0, size = 0;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        distance = std::hypot(distance, found[i] - wanted[i]);
        size = std::hypot(size, wanted[i]);
    }
    return distance / size;
}

}  // namespace

int main(int argc, char** argv) try {
    const example::command_line command(argc, argv, "conjugate_gradients [FILE.mtx] [--iterations N]");
    const int iteration_limit = command.number("--iterations", 20'000, 1, 1'000'000'000);
    const auto& file = command.file();
    const auto A = file ? example::read_square_matrix(*file) : diffusion_matrix(64);
    require_symmetry_and_positive_diagonal(A);
    const auto b = serial_product(A, std::vector<double>(static_cast<std::size_t>(A.rows()), 1));
    std::cout << A.rows() << " unknowns and " << A.nnz() << " entries\n";

    return command.on_backends([&]<class B>(B) {
        const auto matrix = weft::to<B>(A);
        const weft::vector<double, B> right_side(b);
        const auto residual_of = [&](const auto& x) {
            return relative_distance(serial_product(A, to_host(x)), b);
        };
        const bool right = example::check("true residual",
                                          residual_of(solve_in_one_call(matrix, right_side, iteration_limit)),
                                          1.01 * tolerance);
        // The loop trusts its own residual, which drifts from the true one.
        return example::check("true residual",
                              residual_of(solve_by_hand(matrix, right_side, iteration_limit)),
                              2 * tolerance) &&
               right;
    });
} catch (const std::exception& failure) {
    return example::report(failure);
}
