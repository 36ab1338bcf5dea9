#pragma once

#include <weft/detail/solve/driver.hpp>
#include <weft/detail/solve/step_totals.hpp>
#include <weft/ops/compare.hpp>

namespace weft {
namespace detail {

/// Two kernels an iteration. `q = A p` follows from `A z` by the recurrence of `p`, so the product's kernel
/// can make both, and add the step before to `d` while it holds the old `p`.
struct cg_method {
    static constexpr std::string_view name = "cg";
    static constexpr bool minimizes_error = true;

    template <class Operator, class Preconditioner, class T, class B>
    verdict cycle(const Operator& A, const Preconditioner& M, vector<T, B>& r, vector<T, B>& d,
                  monitor& watch) const {
        using R = real_part<T>;
        constexpr bool is_plain = Preconditioner::is_identity;
        // Otherwise it waits for the next step, which saves its last use but takes a total of its own.
        constexpr bool preconditions_at_once = Preconditioner::is_elementwise || distributed_backend<B>;
        auto p = work_vector(r), q = work_vector(r), own_z = work_vector(r, !is_plain);
        vector<T, B>& z = is_plain ? r : own_z;
        fuse(defer(d) = 0, defer(p) = 0, defer(q) = 0);

        // Of step k, the last two are of the residual that it leaves. Once the method has stopped, pq is 0.
        constexpr int64_t pq = 0, rr = 1, rz = is_plain ? rr : 2;
        step_totals<R, B> total(rz + 1, A, M);
        const auto target = static_cast<R>(watch.target());
        const auto moved = [&](int64_t k, const auto& v) {
            return where(total(k, pq) > 0, total(k - 1, rz) / total(k, pq) * v, 0);
        };

        const auto update_residual = [&](int64_t k) {
            if constexpr (Preconditioner::is_elementwise && !is_plain) {
                outputs(r, z, total(k, rr), total(k, rz)) = weft::let(r - moved(k, q), [&](auto new_r) {
                    return weft::let(M(new_r), [&](auto new_z) {
                        return std::tuple{new_r, new_z, squared_norm(new_r), sum(real_terms(new_r, new_z))};
                    });
                });
            } else if constexpr (preconditions_at_once && !is_plain) {
                r -= moved(k, q);
                detail::precondition(M, z, r);
                fuse(defer(total(k, rr)) = squared_norm(r), defer(total(k, rz)) = sum(real_terms(r, z)));
            } else {
                outputs(r, total(k, rr)) = weft::let(
                    r - moved(k, q), [&](auto new_r) { return std::tuple{new_r, squared_norm(new_r)}; });
            }
        };
        const auto step = [&](int64_t k) {
            if constexpr (!preconditions_at_once)
                fuse(defer(z) = M(r), defer(total(k - 1, rz)) = sum(real_terms(r, z)));
            const auto goes_on = total(k - 1, pq) > 0 && isfinite(total(k - 1, pq)) &&
                                 total(k - 1, rr) > target && total(k - 1, rz) > 0;
            const auto beta = total(k - 1, rz) / total(k - 2, rz);
            outputs(d, p, q, total(k, pq)) = weft::let(A(z) + beta * q, [&](auto new_q) {
                return weft::let(z + beta * p, [&](auto new_p) {
                    return std::tuple{d + moved(k - 1, p), new_p, new_q,
                                      sum(cast<R>(goes_on) * real_terms(new_p, new_q))};
                });
            });
            update_residual(k);
        };

        update_residual(-1);
        const stop_reason why = total.iterate(watch, step, [&](const R* seen) -> verdict {
            if (!is_finite_size(seen[pq])) return stop_reason::not_finite;
            return seen[pq] > 0 ? watch.count(seen[rr]) : stop_reason::not_positive_definite;
        });
        d += moved(total.steps() - 1, p);
        return why;
    }
};

}  // namespace detail

/// Solves `A x = b` by conjugate gradients. `A` and the preconditioner are Hermitian and positive definite.
/// `x` is the first guess, and the result.
template <solution_vector X, linear_operator<X> Operator, dense_operand RightSide,
          preconditioner_for<X> Preconditioner = detail::no_preconditioner>
solver_report cg(Operator&& A, const RightSide& b, X&& x, const solver_options& options = {},
                 Preconditioner&& M = {}) {
    return detail::solve_with(detail::cg_method{}, A, b, x, options, M);
}

}  // namespace weft
