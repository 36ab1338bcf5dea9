#pragma once

#include <weft/weft.hpp>

#include <functional>
#include <string>
#include <vector>

#include "../matrices.hpp"
#include "../peers/peers.hpp"
#include "rows.hpp"

namespace bench::solvers {

inline constexpr bool on_gpu = std::is_same_v<weft::default_backend, weft::backend::cuda>;

/// Of the true residual, relatively.
inline constexpr double tolerance = 1e-8;
inline constexpr int most_iterations = 5000;

/// One way to solve a system from zero. It returns its iterations.
struct solver {
    std::string name;
    std::function<std::int64_t()> solve;
};

/// Convection and diffusion on a cube, by 7 points and upwind differences, with a random right side. `wind`
/// is the largest Peclet number of a cell, and 0 gives the Laplacian.
class cube_system {
    int side_;
    pattern shape_;
    std::vector<double> values_;
    std::vector<double> right_side_;

public:
    weft::csr<double> A;
    const weft::vector<double> b;
    weft::vector<double> x;

    cube_system(int side, double wind);

    [[nodiscard]] std::string size() const { return std::to_string(side_) + "^3"; }

    /// The same arrays as a new matrix, so that no analysis that weft caches with a pattern escapes the
    /// clock.
    [[nodiscard]] weft::csr<double> unseen_matrix();

    [[nodiscard]] csr_pointers<double> pointers() const;

    /// Times solvers that write `x`. It fails if a true residual, found by a loop on the host, is over
    /// `bound`.
    std::vector<run> compare(const std::vector<solver>& field, double bound = tolerance);

    /// As NAME.npz and NAME.npy.
    void save(const request& asked, const std::string& name) const;

private:
    [[nodiscard]] double true_residual() const;
};

}  // namespace bench::solvers
