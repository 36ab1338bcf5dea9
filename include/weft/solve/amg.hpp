#pragma once

#include <weft/detail/solve/amg/cycle.hpp>

#include <memory>
#include <vector>

namespace weft {

/// The size of one level's matrix.
struct amg_level {
    std::int64_t rows;
    std::int64_t nnz;

    friend bool operator==(const amg_level&, const amg_level&) = default;
};

/// What `amg` returns. Copies share the levels, which never change, and threads may apply it at once.
template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
class amg_preconditioner {
    using level = detail::multigrid::level<T, B, Index>;

public:
    static constexpr bool replays = true;

    amg_preconditioner(detail::access /*key*/, const frozen<T, B, Index>& A)
 : levels_(std::make_shared<const std::vector<level>>(detail::multigrid::levels_of(A))) {}

    // A move copies, so that none is ever without levels.
    amg_preconditioner(const amg_preconditioner&) = default;
    amg_preconditioner& operator=(const amg_preconditioner&) = default;
    ~amg_preconditioner() = default;

    [[nodiscard]] std::int64_t rows() const { return levels_->front().A.rows(); }

    /// From the given matrix to the coarsest.
    [[nodiscard]] std::vector<amg_level> levels() const {
        std::vector<amg_level> sizes;
        for (const level& each : *levels_) sizes.push_back({each.A.rows(), each.A.nnz()});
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
        return detail::multigrid::v_cycle<level, V, B>(*levels_, stored, detail::multigrid::finest_steps).result();
    }

private:
    std::shared_ptr<const std::vector<level>> levels_;
};

/// Algebraic multigrid by smoothed aggregation, for a sparse matrix as it is now. It is Hermitian and definite
/// if `A` is, and `A` may also be singular, as a graph's Laplacian is. A zero or missing diagonal entry throws. It shares a frozen `A`, and freezes a copy of any other.
template <sparse_operand S>
[[nodiscard]] auto amg(const S& A) {
    detail::require_square("amg", A.rows(), A.cols());
    using T = detail::as_floating<detail::value_of<S>>;
    using B = typename S::backend_type;
    using Index = detail::index_for<detail::graph_of<S>>;
    return amg_preconditioner<T, B, Index>(detail::access{}, frozen<T, B, Index>(A));
}

}  // namespace weft
