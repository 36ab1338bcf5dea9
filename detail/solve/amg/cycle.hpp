#pragma once

#include <weft/csr.hpp>
#include <weft/detail/solve/amg/hierarchy.hpp>
#include <weft/detail/solve/operators.hpp>
#include <weft/ops/arithmetic.hpp>
#include <weft/ops/matmul.hpp>

#include <array>
#include <numbers>
#include <span>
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

/// Freezing a level would take longer than it saves in one solve.
template <class T, class B, class Index>
struct level {
    csr<T, B, Index> A;
    vector<T, B> weights;
    csr<T, B, Index> P;  ///< on the last level, the inverse or nothing
    csr<T, B, Index> R;
};

/// The first level shares the storage of `finest`.
template <class B, class T, class Index>
std::vector<level<T, B, Index>> levels_of(const stored_matrix<T, Index>& finest) {
    const auto as_csr = [](const stored_matrix<T, Index>& parts) {
        return parts.pattern ? csr<T, B, Index>(access{}, parts) : csr<T, B, Index>();
    };
    if (!finest.pattern || finest.pattern->rows == 0) return std::vector<level<T, B, Index>>(1);
    const std::vector<level_parts<T, Index>> found = hierarchy_of<B>(finest);
    std::vector<level<T, B, Index>> levels;
    levels.reserve(found.size());
    for (const level_parts<T, Index>& each : found) {
        levels.push_back({as_csr(each.matrix),
                          {access{}, each.weights},
                          as_csr(each.prolongator),
                          as_csr(each.restriction)});
    }
    return levels;
}

/// Approximates the solution of `A x = b`, where `A` is the first level's matrix in any format. The last step
/// is left to the caller's kernel.
template <class Matrix, class V, class B = typename Matrix::backend_type>
class v_cycle {
    using level_type = level<value_of<Matrix>, B, typename Matrix::index_type>;
    using vector_type = vector<V, B>;
    using operand = view<const V, 1, B>;

public:
    v_cycle(const Matrix& A, std::span<const level_type> levels, const operand& b,
            const std::array<double, 2>& steps)
        : A_(A), level_(levels.front()), b_(b), last_step_(steps[0]), x_(uninitialized<V, B>(b.size())) {
        auto y = uninitialized<V, B>(b.size());
        x_ = steps[0] * level_.weights * b;
        y = smoothed(x_, steps[1]);
        if (level_.P.rows() > 0) {
            add_product(x_, b, -1, A, y);
            if (levels.size() == 1) {
                add_product(y, y, 1, level_.P, x_);
            } else {
                using coarse_cycle = v_cycle<decltype(level_type::A), V>;
                vector_type coarse = weft::matmul(level_.R, x_);
                coarse = coarse_cycle(levels[1].A, levels.subspan(1), coarse, coarse_steps).result();
                add_product(y, y, overcorrection, level_.P, coarse);
            }
        }
        x_ = smoothed(y, steps[1]);
    }

    [[nodiscard]] auto result() const { return smoothed(x_, last_step_); }

private:
    [[nodiscard]] auto smoothed(const vector_type& x, double step) const {
        return x + step * level_.weights * (b_ - weft::matmul(A_, x));
    }

    /// One kernel serves the residual, the prolongation and the inverse.
    template <class Factor>
    static void add_product(vector_type& sum, const operand& first, double factor, const Factor& matrix,
                            const vector_type& x) {
        sum = first + factor * weft::matmul(matrix, x);
    }

    const Matrix& A_;
    const level_type& level_;
    operand b_;
    double last_step_;
    vector_type x_;
};

}  // namespace weft::detail::multigrid
