#pragma once

#include <weft/detail/solve/amg/cycle.hpp>
#include <weft/frozen.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace weft {

/// The size of one level's matrix.
struct amg_level {
    std::int64_t rows;
    std::int64_t nnz;

    friend bool operator==(const amg_level&, const amg_level&) = default;
};

/// What `amg` returns, for a `csr` or a `frozen` matrix. Copies share the levels, which never change, and
/// threads may apply it at once.
template <sparse_operand Matrix>
class amg_preconditioner {
    using T = typename Matrix::value_type;
    using B = typename Matrix::backend_type;
    using Index = typename Matrix::index_type;

public:
    static constexpr bool replays = true;

    amg_preconditioner(detail::access /*key*/, Matrix own)
        : state_(std::make_shared<const state>(std::move(own))) {}

    // A move copies, so that none is ever without levels.
    amg_preconditioner(const amg_preconditioner&) = default;
    amg_preconditioner& operator=(const amg_preconditioner&) = default;
    ~amg_preconditioner() = default;

    [[nodiscard]] std::int64_t rows() const { return state_->A.rows(); }

    /// From the given matrix to the coarsest.
    [[nodiscard]] std::vector<amg_level> levels() const {
        std::vector<amg_level> sizes;
        sizes.reserve(state_->levels.size());
        for (const auto& each : state_->levels) sizes.push_back({each.A.rows(), each.A.nnz()});
        return sizes;
    }

    /// Runs one V-cycle up to its last step, and returns that as an expression, which still reads `r`.
    template <dense_operand R>
    auto operator()(const R& r) const {
        static_assert(detail::rank_of<R> == 1, "A preconditioner takes a vector.");
        detail::require_length("amg", "the vector", r.size(), rows());
        using V = detail::promoted<T, detail::value_of<R>>;
        using operand = view<const V, 1, B>;
        const std::conditional_t<std::convertible_to<const R&, operand>, R, vector<V, B>>& stored = r;
        return detail::multigrid::v_cycle<Matrix, V>(state_->A, state_->levels, stored,
                                                     detail::multigrid::finest_steps)
            .result();
    }

private:
    struct state {
        Matrix A;
        std::vector<detail::multigrid::level<T, B, Index>> levels;

        explicit state(Matrix own) : A(std::move(own)) {
            const auto& rows = detail::access::graph(A);
            detail::shared_pattern<Index> pattern;
            if constexpr (std::same_as<Matrix, frozen<T, B, Index>>) {
                if (rows.op.pattern) pattern = rows.op.pattern->plain;
            } else {
                pattern = rows.op.pattern;
            }
            levels = detail::multigrid::levels_of<B, T, Index>({pattern, detail::child<0>(rows)});
        }
    };

    std::shared_ptr<const state> state_;
};

/// Algebraic multigrid by smoothed aggregation, for a sparse matrix as it is now. It is Hermitian and
/// definite if `A` is, and `A` may also be singular, as a graph's Laplacian is. A zero or missing diagonal
/// entry throws. It shares a frozen `A`, and copies any other.
template <sparse_operand S>
[[nodiscard]] auto amg(const S& A) {
    detail::require_square("amg", A.rows(), A.cols());
    using T = detail::as_floating<detail::value_of<S>>;
    using B = typename S::backend_type;
    using Index = detail::index_for<detail::graph_of<S>>;
    using matrix_type = std::conditional_t<std::same_as<S, frozen<T, B, Index>>, S, csr<T, B, Index>>;
    return amg_preconditioner<matrix_type>(detail::access{}, matrix_type(A));
}

template <sparse_operand S>
    requires distributed_backend<typename S::backend_type>
auto amg(const S& /*A*/) {
    static_assert(detail::never<S>,
                  "amg() does not cross processes: precondition with jacobi(A) or ilu0(A).");
    return [](const auto& r) { return r; };  // so that its uses add no errors
}

}  // namespace weft
