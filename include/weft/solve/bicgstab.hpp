#pragma once

#include <weft/detail/solve/driver.hpp>
#include <weft/detail/solve/step_totals.hpp>
#include <weft/ops/compare.hpp>

namespace weft {
namespace detail {

/// Van der Vorst's BiCGStab, preconditioned on the right, in five kernels an iteration.
struct bicgstab_method {
    static constexpr std::string_view name = "bicgstab";
    static constexpr bool minimizes_error = false;

    /// A breakdown comes from the shadow residual, so the method goes on with a new one while that helps.
    template <class Operator, class Preconditioner, class T, class B>
    verdict cycle(const Operator& A, const Preconditioner& M, vector<T, B>& r, vector<T, B>& d,
                  monitor& watch) const {
        d = 0;
        for (;;) {
            const int64_t before = watch.iterations();
            const stop_reason why = with_one_shadow(A, M, r, d, watch);
            if (why != stop_reason::breakdown || watch.iterations() == before) return why;
        }
    }

private:
    /// A norm that takes no squares.
    template <class T, class B>
    static auto size_of(const vector<T, B>& v) {
        if constexpr (is_complex<T>) {
            return sum(abs(real(v)) + abs(imag(v)));
        } else {
            return sum(abs(v));
        }
    }

    template <class Operator, class Preconditioner, class T, class B>
    static stop_reason with_one_shadow(const Operator& A, const Preconditioner& M, vector<T, B>& r,
                                       vector<T, B>& d, monitor& watch) {
        constexpr bool is_plain = Preconditioner::is_identity;
        auto shadow = work_vector(r), p = work_vector(r), v = work_vector(r), t = work_vector(r);
        auto own_y = work_vector(r, !is_plain), own_z = work_vector(r, !is_plain);
        vector<T, B>& y = is_plain ? p : own_y;
        vector<T, B>& z = is_plain ? r : own_z;

        // Of step k, the last two are of the residual that it leaves. Once the method has stopped, p is 0,
        // and neither sigma nor ts holds. ts and tt are of `t / v_size`, whose squares fit at any scale of A.
        constexpr int64_t sigma = 0, p_size = 1, v_size = 2, ts = 3, tt = 4, rr = 5, rho = 6;
        step_totals<T, B> total(rho + 1, A, M);
        const auto target = static_cast<real_part<T>>(watch.target());
        const auto holds = [&](int64_t k, int64_t which) { return abs(total(k, which)) > 0; };
        const auto alpha = [&](int64_t k) { return total(k - 1, rho) / total(k, sigma); };
        const auto omega = [&](int64_t k) {
            return total(k, ts) / real(total(k, tt)) / real(total(k, v_size));
        };

        const auto step = [&](int64_t k) {
            const auto goes_on = holds(k - 1, ts) && holds(k - 1, rho) && real(total(k - 1, rr)) > target;
            const auto turn = total(k - 1, rho) / total(k - 1, sigma) * (p * (1 / omega(k - 1)) - v);
            fuse_and_precondition(M, y, p, defer(p) = where(goes_on, r + turn, 0));
            fuse(defer(v) = A(y), defer(total(k, sigma)) = dot(shadow, v),
                 defer(total(k, p_size)) = size_of(p), defer(total(k, v_size)) = size_of(v));
            fuse_and_precondition(M, z, r, defer(r) -= where(holds(k, sigma), alpha(k) * v, 0));
            const auto scaled_t = t * (1 / real(total(k, v_size)));
            fuse(defer(t) = A(z), defer(total(k, ts)) = dot(scaled_t, where(holds(k, sigma), r, 0)),
                 defer(total(k, tt)) = squared_norm(scaled_t));
            fuse(defer(d) += where(holds(k, sigma), alpha(k) * y, 0) + where(holds(k, ts), omega(k) * z, 0),
                 defer(r) -= where(holds(k, ts), omega(k) * t, 0), defer(total(k, rr)) = squared_norm(r),
                 defer(total(k, rho)) = dot(shadow, r));
        };

        fuse(defer(shadow) = r, defer(p) = 0, defer(v) = 0, defer(total(-1, rr)) = dot(r, r),
             defer(total(-1, rho)) = dot(r, r));
        const int64_t first = watch.iterations();
        return total.iterate(watch, step, [&](const T* seen) -> verdict {
            if (!is_number(std::abs(seen[sigma]))) return stop_reason::not_finite;
            // In the first step p is the residual, so no other shadow would help.
            if (watch.iterations() == first && seen[v_size] == T{} && seen[p_size] != T{})
                return stop_reason::singular;
            if (seen[sigma] == T{}) return stop_reason::breakdown;
            watch.note_stretch(std::real(seen[v_size]) / std::real(seen[p_size]));
            if (const verdict found = watch.count(std::real(seen[rr]))) return found;
            return is_finite_size(std::abs(seen[tt])) ? std::nullopt : verdict(stop_reason::not_finite);
        });
    }
};

}  // namespace detail

/// Solves `A x = b` for any square `A`, with two products an iteration and a fixed amount of memory. `x` is
/// the first guess, and the result.
template <solution_vector X, linear_operator<X> Operator, dense_operand RightSide,
          preconditioner_for<X> Preconditioner = detail::no_preconditioner>
solver_report bicgstab(Operator&& A, const RightSide& b, X&& x, const solver_options& options = {},
                       Preconditioner&& M = {}) {
    return detail::solve_with(detail::bicgstab_method{}, A, b, x, options, M);
}

}  // namespace weft
