#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>

// What `cg`, `bicgstab` and `gmres` are told, and what they tell.

namespace weft {

/// A solver stops once `norm(b - A x) <= max(rtol * norm(b), atol)`. The defaults are SciPy's.
struct solver_options {
    double rtol = 1e-5;
    double atol = 0;

    /// Ten for each unknown, unless it is given. It counts the inner steps of `gmres`.
    std::optional<std::int64_t> max_iterations = std::nullopt;

    /// The steps in a cycle of `gmres`, which keeps a vector for each.
    std::int64_t restart = 20;

    /// Called for each iteration in turn, with the method's own estimate of the relative residual. On a
    /// device the calls come in batches. `x` changes only after the last.
    std::function<void(std::int64_t iteration, double residual)> progress = nullptr;
};

enum class stop_reason {
    converged,
    iteration_limit,
    stagnation,             ///< the true residual no longer falls
    divergence,             ///< it grew by more than the type's precision can take back
    singular,               ///< the matrix takes a direction to zero, within rounding
    breakdown,              ///< the method would divide by zero
    not_positive_definite,  ///< of `cg` only
    not_finite
};

struct [[nodiscard]] solver_report {
    bool converged = false;
    std::int64_t iterations = 0;

    /// The true `norm(b - A x) / norm(b)`, or 0 if both are 0.
    double residual = 0;
    stop_reason reason = stop_reason::iteration_limit;
};

inline std::ostream& operator<<(std::ostream& out, stop_reason reason) {
    switch (reason) {
        case stop_reason::converged:
            return out << "converged";
        case stop_reason::iteration_limit:
            return out << "the iteration limit was reached";
        case stop_reason::stagnation:
            return out << "the residual stagnated";
        case stop_reason::divergence:
            return out << "the residual diverged";
        case stop_reason::singular:
            return out << "the matrix is singular to working precision";
        case stop_reason::breakdown:
            return out << "the method broke down";
        case stop_reason::not_positive_definite:
            return out << "the matrix or the preconditioner is not positive definite";
        case stop_reason::not_finite:
            return out << "a value is NaN or infinite";
    }
    return out;
}

inline std::ostream& operator<<(std::ostream& out, const solver_report& report) {
    out << (report.converged ? "converged" : "no convergence") << " in " << report.iterations
        << (report.iterations == 1 ? " iteration" : " iterations") << ", with a residual of "
        << report.residual;
    return report.converged ? out : out << ": " << report.reason;
}

}  // namespace weft
