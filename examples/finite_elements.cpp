// Assembles the stiffness matrix and the load vector of Poisson's equation by scatter-add, for linear
// triangles on an irregular mesh of the unit square. No element matrix is ever stored. It then solves for
// the inner nodes, given the boundary.
//
// Such elements are exact for a linear field, which is the check.

#include <weft/solve.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

#include "common.hpp"

namespace {

using example::cpu;

struct triangle_mesh {
    std::vector<double> x, y;
    std::vector<bool> on_boundary;
    std::vector<int> corners;         // three nodes for each triangle, anticlockwise
    weft::csr<double, cpu> coupling;  // a zero for each two nodes that share a triangle
    std::vector<int> slots;           // for each triangle, where its 3 by 3 entries lie in `coupling`
};

template <class B>
struct linear_system {
    weft::csr<double, B> stiffness;
    weft::vector<double, B> load;
};

template <class B>
linear_system<B> assemble(const triangle_mesh& mesh) {
    using weft::all;
    using weft::newaxis;
    const weft::vector<double, B> x(mesh.x), y(mesh.y);
    const auto triangles = std::ssize(mesh.corners) / 3;
    const weft::matrix<int, B> corners(triangles, 3, mesh.corners);
    const weft::array<int, 3, B> slots({triangles, 3, 3}, mesh.slots);
    linear_system<B> system{weft::to<B>(mesh.coupling), weft::vector<double, B>(x.size())};

    // The edge that faces each corner.
    const auto from = weft::roll<1>(corners, -1), to = weft::roll<1>(corners, 1);
    const auto dx = take(x, to) - take(x, from), dy = take(y, to) - take(y, from);
    const weft::vector<double, B> area = (dx(all, 0) * dy(all, 1) - dx(all, 1) * dy(all, 0)) / 2;

    const auto outer = [](const auto& v) { return v(all, all, newaxis) * v(all, newaxis, all); };
    const auto add_stiffness = defer(take(system.stiffness.values(), slots)) +=
        (outer(dx) + outer(dy)) / (4 * area(all, newaxis, newaxis));
    const auto add_load = defer(take(system.load, corners)) += area(all, newaxis) / 3;

    using plan = weft::plan_of<decltype(add_stiffness), decltype(add_load)>;
    static_assert(plan::kernels <= 2 && plan::temporaries <= 0);
    fuse(add_stiffness, add_load);
    return system;
}

/// The field without sources that has these values on the boundary.
template <class B>
weft::vector<double, B> solve(const weft::csr<double, B>& stiffness, const weft::vector<bool, B>& on_boundary,
                              const weft::vector<double, B>& given) {
    const auto inner = nonzero(!on_boundary);
    weft::vector<double, B> u = where(on_boundary, given, 0);
    const weft::vector<double, B> force = -matmul(stiffness, u);
    const weft::csr<double, B> A = stiffness(inner, inner);

    example::progress progress;
    const auto show = [&](auto iteration, double residual) {
        progress.show("iteration ", iteration, ": residual ", residual);
    };
    const auto report = cg(A, force(inner), u(inner), {.rtol = 1e-11, .progress = show}, jacobi(A));
    if (!report.converged) example::fail(report);
    std::cout << "cg " << report << '\n';
    return u;
}

/// Halves each of `side` by `side` squares, and shifts the inner nodes so that no two triangles are alike.
triangle_mesh irregular_mesh(int side) {
    triangle_mesh mesh;
    example::progress progress;
    const int nodes = (side + 1) * (side + 1);
    for (int node = 0; node < nodes; ++node) {
        const int row = node / (side + 1), column = node % (side + 1), above = node + side + 1;
        mesh.on_boundary.push_back(row % side == 0 || column % side == 0);
        const double shift = mesh.on_boundary.back() ? 0 : 0.2;
        mesh.x.push_back((column + shift * std::sin(node)) / side);
        mesh.y.push_back((row + shift * std::cos(3 * node)) / side);
        if (row < side && column < side)
            mesh.corners.insert(mesh.corners.end(), {node, node + 1, above + 1, node, above + 1, above});
        if (column == 0) progress.show("meshing row ", row, " of ", side);
    }

    std::vector<int> rows, columns;
    for (std::size_t i = 0; i < 3 * mesh.corners.size(); ++i) {
        rows.push_back(mesh.corners[i / 3]);
        columns.push_back(mesh.corners[i / 9 * 3 + i % 3]);
    }
    progress.show("sorting ", rows.size(), " entries");
    mesh.coupling = weft::coo<double, cpu>(nodes, nodes, rows, columns, std::vector<double>(rows.size()));
    const int* offsets = mesh.coupling.offsets().data();
    const int* first = mesh.coupling.indices().data();
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const int* slot = std::find(first + offsets[rows[i]], first + offsets[rows[i] + 1], columns[i]);
        mesh.slots.push_back(static_cast<int>(slot - first));
        if (i % 100'000 == 0) progress.show("locating entry ", i, " of ", rows.size());
    }
    return mesh;
}

std::vector<double> linear_field(const triangle_mesh& mesh) {
    std::vector<double> u(mesh.x.size());
    for (std::size_t node = 0; node < u.size(); ++node) u[node] = 3 * mesh.x[node] + 4 * mesh.y[node];
    return u;
}

/// The linear field puts no force on an inner node. Its energy is 25, and its integral 3.5.
bool passes_patch_test(const triangle_mesh& mesh, const weft::csr<double, cpu>& stiffness,
                       const std::vector<double>& load) {
    const auto u = linear_field(mesh);
    std::vector<double> force(load.size());
    example::for_each_entry(stiffness, [&](auto row, auto column, double k) { force[row] += k * u[column]; });

    example::largest_error inner_force;
    double energy = 0, integral = 0;
    for (std::size_t node = 0; node < load.size(); ++node) {
        if (!mesh.on_boundary[node]) inner_force.add(force[node]);
        energy += u[node] * force[node];
        integral += u[node] * load[node];
    }
    bool right = inner_force.check("largest force on an inner node", 1e-12);
    right &= example::check("error in the energy", energy - 25, 1e-7);
    right &= example::check("error in the integral", integral - 3.5, 1e-10);
    return right;
}

}  // namespace

int main(int argc, char** argv) try {
    const example::command_line command(argc, argv, "finite_elements [--size N]");
    const triangle_mesh mesh = irregular_mesh(command.number("--size", 100, 2, 4'000));
    std::cout << mesh.x.size() << " nodes, " << mesh.corners.size() / 3 << " triangles and "
              << mesh.coupling.nnz() << " entries\n";

    return command.on_backends([&]<class B>(B) {
        const auto system = assemble<B>(mesh);
        const bool right = passes_patch_test(mesh, weft::to<cpu>(system.stiffness), to_host(system.load));

        const auto wanted = linear_field(mesh);
        const auto found = to_host(solve(system.stiffness, weft::vector<bool, B>(mesh.on_boundary),
                                         weft::vector<double, B>(wanted)));
        example::largest_error error;
        for (std::size_t node = 0; node < found.size(); ++node) error.add(found[node] - wanted[node]);
        return error.check("largest error in the solution", 1e-6) && right;
    });
} catch (const std::exception& failure) {
    return example::report(failure);
}
