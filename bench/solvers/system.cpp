#include "system.hpp"

#include <weft/io.hpp>

#include <array>
#include <cmath>
#include <limits>
#include <sstream>
#include <stdexcept>

#include "../measure.hpp"

namespace bench::solvers {
namespace {

/// The wind along each axis grows along the next.
std::vector<double> coefficients(const pattern& shape, int side, double wind) {
    std::vector<double> values;
    values.reserve(shape.columns.size());
    for (int row = 0; row < shape.rows; ++row) {
        const auto speed = [&](int across) { return wind * (0.25 + 0.75 * across / side); };
        const std::array along{speed(row / side % side), speed(row / side / side), speed(row % side)};
        const auto own = static_cast<std::size_t>(row);
        for (int entry = shape.offsets[own]; entry < shape.offsets[own + 1]; ++entry) {
            const int behind = row - shape.columns[static_cast<std::size_t>(entry)];
            const double upwind = behind < 0       ? 0
                                  : behind == 1    ? along[0]
                                  : behind == side ? along[1]
                                                   : along[2];
            values.push_back(behind == 0 ? 6 + along[0] + along[1] + along[2] : -1 - upwind);
        }
    }
    return values;
}

}  // namespace

cube_system::cube_system(int side, double wind)
    : side_(side),
      shape_(stencil(side, 7)),
      values_(coefficients(shape_, side, wind)),
      right_side_(random_values<double>(shape_.rows, 7)),
      A(shape_.rows, shape_.cols, shape_.offsets, shape_.columns, values_),
      b(right_side_),
      x(shape_.rows) {}

weft::csr<double> cube_system::unseen_matrix() {
    return weft::csr<double>::wrap(A.rows(), A.cols(), A.offsets(), A.indices(), A.values());
}

csr_pointers<double> cube_system::pointers() const {
    return {shape_.rows,        shape_.cols,        shape_.offsets.back(),
            A.offsets().data(), A.indices().data(), A.values().data()};
}

std::vector<run> cube_system::compare(const std::vector<solver>& field, double bound) {
    std::vector<run> runs;
    contenders timed;
    for (const solver& each : field) {
        x = std::numeric_limits<double>::quiet_NaN();
        const std::int64_t iterations = each.solve();
        const double residual = true_residual();
        // A peer may stop by its recurrence, which differs in the last digits.
        if (!(residual <= 1.001 * bound)) {
            std::ostringstream message;
            message << each.name << " leaves a residual of " << residual << " after " << iterations
                    << " iterations";
            throw std::runtime_error(message.str());
        }
        runs.push_back({each.name, 0, iterations, residual});
        timed.push_back({each.name, each.solve});
    }
    const std::vector<timing> times = median_times(timed, weft::synchronize<weft::default_backend>);
    for (std::size_t i = 0; i < runs.size(); ++i) runs[i].seconds = times[i].seconds;
    return runs;
}

void cube_system::save(const request& asked, const std::string& name) const {
    if (asked.folder.empty()) return;
    weft::save_npz(asked.folder + "/" + name + ".npz", A);
    weft::save_npy(asked.folder + "/" + name + ".npy", b);
}

double cube_system::true_residual() const {
    const std::vector<double> solution = to_host(x);
    double error = 0;
    double size = 0;
    for (std::size_t row = 0, entry = 0; row < solution.size(); ++row) {
        double rest = right_side_[row];
        size += rest * rest;
        for (; entry < static_cast<std::size_t>(shape_.offsets[row + 1]); ++entry)
            rest -= values_[entry] * solution[static_cast<std::size_t>(shape_.columns[entry])];
        error += rest * rest;
    }
    return std::sqrt(error / size);
}

}  // namespace bench::solvers
