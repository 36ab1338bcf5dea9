#pragma once

#include <weft/detail/solve/operators.hpp>
#include <weft/detail/solve/pivots.hpp>
#include <weft/ops/compare.hpp>
#include <weft/ops/generators.hpp>
#include <weft/ops/reductions.hpp>
#include <weft/sparse/rearrange.hpp>

namespace weft {

/// What `jacobi` returns.
template <array_element T, backend_tag B = default_backend>
class jacobi_preconditioner {
public:
    static constexpr bool replays = true;

    /// So a solver applies it in the kernel that makes its operand.
    static constexpr bool is_elementwise = true;

    jacobi_preconditioner(detail::access /*key*/, vector<T, B> entries) : inverse_(std::move(entries)) {
        const std::int64_t n = rows();
        if (n == 0) return;
        if (const std::int64_t row = item(min(where(inverse_ == 0, iota(n), n))); row != n)
            detail::refuse_pivot("jacobi", row);
        inverse_ = 1 / inverse_;
    }

    [[nodiscard]] std::int64_t rows() const { return inverse_.size(); }

    template <dense_operand R>
    auto operator()(const R& r) const {
        static_assert(R::rank == 1, "A preconditioner takes a vector.");
        detail::require_length("jacobi", "the vector", r.size(), rows());
        return inverse_ * r;
    }

private:
    vector<T, B> inverse_;
};

/// The preconditioner that divides by the diagonal, as it is now, of a sparse or dense matrix.
template <array_operand Matrix>
auto jacobi(const Matrix& A) {
    static_assert(detail::rank_of<Matrix> == 2, "jacobi() takes a matrix.");
    detail::require_square("jacobi", A.rows(), A.cols());
    using T = detail::as_floating<detail::value_of<Matrix>>;
    using B = typename Matrix::backend_type;
    return detail::access::make<jacobi_preconditioner<T, B>>(vector<T, B>(weft::diagonal(A)));
}

}  // namespace weft
