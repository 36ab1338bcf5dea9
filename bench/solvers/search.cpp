// Row 19d: breadth-first search from a corner of a grid, with the frontier a one-row `csr`.

#include <weft/io.hpp>
#include <weft/weft.hpp>

#include <stdexcept>

#include "../measure.hpp"
#include "rows.hpp"

namespace bench::solvers {
namespace {

weft::csr<bool> grid(int side) {
    std::vector<int> offsets{0};
    std::vector<int> columns;
    const int nodes = side * side;
    for (int node = 0; node < nodes; ++node) {
        if (node >= side) columns.push_back(node - side);
        if (node % side > 0) columns.push_back(node - 1);
        if (node % side < side - 1) columns.push_back(node + 1);
        if (node < nodes - side) columns.push_back(node + side);
        offsets.push_back(static_cast<int>(columns.size()));
    }
    return {nodes, nodes, offsets, columns, weft::ones<bool>(columns.size())};
}

/// Returns the number of levels.
int search(const weft::csr<bool>& A, weft::vector<int>& levels) {
    levels = -1;
    weft::csr<bool> frontier(1, A.cols(), {0, 1}, {0}, {true});
    int level = 0;
    for (; frontier.nnz() > 0; ++level) {
        levels(frontier.indices()) = level;
        frontier = prune(matmul(frontier, A, weft::or_and) * (levels(weft::newaxis, weft::all) < 0));
    }
    return level;
}

}  // namespace

jobs breadth_first_search(const request& asked) {
    const int side = asked.side(300, 2);
    const weft::csr<bool> A = grid(side);
    weft::vector<int> levels(A.rows());
    const int count = search(A, levels);
    int node = 0;
    for (const int level : to_host(levels)) {
        if (level != node / side + node % side)
            throw std::runtime_error("node " + std::to_string(node) + " has the wrong level");
        ++node;
    }
    if (!asked.folder.empty()) {
        weft::save_npz(asked.folder + "/grid.npz", A);
        weft::save_npy(asked.folder + "/grid.npy", levels);
    }
    const double seconds =
        median_times({{"weft", [&] { search(A, levels); }}}, weft::synchronize<weft::default_backend>)[0]
            .seconds;
    return {{"search", "breadth-first search, " + std::to_string(side) + "^2", {{"weft", seconds, count}}}};
}

}  // namespace bench::solvers
