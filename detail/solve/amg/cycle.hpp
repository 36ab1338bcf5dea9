#pragma once

#include <weft/detail/solve/amg/hierarchy.hpp>
#include <weft/detail/solve/operators.hpp>
#include <weft/frozen.hpp>
#include <weft/ops/arithmetic.hpp>
#include <weft/ops/matmul.hpp>

#include <array>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

// The V-cycle. It keeps no vectors between calls, so threads may share the levels.

namespace weft::detail::multigrid {

/// Two steps of Jacobi that make the Chebyshev polynomial for the eigenvalues in [lowest, 1].
constexpr std::array<double, 2> chebyshev_steps(double lowest) {
    const double middle = (1 + lowest) / 2;
    const double to_root = (1 - lowest) / 2 / std::numbers::sqrt2;
    return {1 / (middle + to_root), 1 / (middle - to_root)};
}

// The weights' bound is looser on coarse levels, and those coarsen faster.
inline constexpr auto finest_steps = chebyshev_steps(0.2);
inline constexpr auto coarse_steps = chebyshev_steps(0.12);

/// Each coarse level is a little too stiff, and without this the iterations would grow with their number. Any
/// positive factor leaves a V-cycle positive definite.
inline constexpr double overcorrection = 1.15;

/// A cycle multiplies by A four times, and by P and R once, which is too seldom to freeze those.
template <class T, class B, class Index>
struct level {
    frozen<T, B, Index> A;
    vector<T, B> weights;
    csr<T, B, Index> P;  ///< on the last level, the inverse or nothing
    csr<T, B, Index> R;
};

template <class T, class B, class Index>
std::vector<level<T, B, Index>> levels_of(const frozen<T, B, Index>& A) {
    const auto as_csr = [](const stored_matrix<T, Index>& parts) {
        return parts.pattern ? csr<T, B, Index>(access{}, parts) : csr<T, B, Index>();
    };
    if (A.rows() == 0) return std::vector<level<T, B, Index>>(1);
    const auto& finest = access::graph(A);
    std::vector<level<T, B, Index>> levels;
    for (auto& each : hierarchy_of<B, T, Index>({finest.op.pattern->plain, child<0>(finest)})) {
        levels.push_back({levels.empty() ? A : frozen<T, B, Index>(as_csr(std::exchange(each.matrix, {}))),
                          {access{}, each.weights},
                          as_csr(each.prolongator),
                          as_csr(each.restriction)});
    }
    return levels;
}

/// Approximates the solution of `A x = b` on the first of these levels. The last step is left to the caller's
/// kernel.
template <class Level, class V, class B>
class v_cycle {
    using vector_type = vector<V, B>;
    using operand = view<const V, 1, B>;

public:
    v_cycle(std::span<const Level> levels, const operand& b, const std::array<double, 2>& steps)
        : level_(levels.front()), b_(b), last_step_(steps[0]), x_(uninitialized<V, B>(b.size())) {
        auto y = uninitialized<V, B>(b.size());
        x_ = steps[0] * level_.weights * b;
        y = smoothed(x_, steps[1]);
        if (level_.P.rows() > 0) {
            add_product(x_, b, -1, level_.A, y);
            if (levels.size() == 1) {
                add_product(y, y, 1, level_.P, x_);
            } else {
                vector_type coarse_b(level_.R.rows());
                add_product(coarse_b, coarse_b, 1, level_.R, x_);
                coarse_b = v_cycle(levels.subspan(1), coarse_b, coarse_steps).result();
                add_product(y, y, overcorrection, level_.P, coarse_b);
            }
        }
        x_ = smoothed(y, steps[1]);
    }

    [[nodiscard]] auto result() const { return smoothed(x_, last_step_); }

private:
    [[nodiscard]] auto smoothed(const vector_type& x, double step) const {
        return x + step * level_.weights * (b_ - weft::matmul(level_.A, x));
    }

    /// One kernel serves both transfers and the inverse.
    template <class Matrix>
    static void add_product(vector_type& sum, const operand& first, double factor, const Matrix& matrix,
                            const vector_type& x) {
        sum = first + factor * weft::matmul(matrix, x);
    }

    const Level& level_;
    operand b_;
    double last_step_;
    vector_type x_;
};

}  // namespace weft::detail::multigrid
