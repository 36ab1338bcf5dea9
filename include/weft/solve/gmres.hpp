#pragma once

#include <weft/detail/solve/driver.hpp>
#include <weft/detail/solve/hessenberg.hpp>
#include <weft/ops/compare.hpp>

namespace weft {
namespace detail {

/// The device runs Arnoldi's process, by classical Gram-Schmidt. That only appends to the basis `V` and to
/// `H`, so the host takes the columns of `H` in batches, and ignores any that come after the last it needs.
struct gmres_method {
    static constexpr std::string_view name = "gmres";
    static constexpr bool minimizes_error = false;

    int64_t restart;

    template <class Operator, class Preconditioner, class T, class B>
    verdict cycle(const Operator& A, const Preconditioner& M, vector<T, B>& r, vector<T, B>& d,
                  monitor& watch) const {
        using R = real_part<T>;
        constexpr double epsilon = std::numeric_limits<R>::epsilon();
        const int64_t n = r.size(), most = std::min({restart, n, watch.iterations_left()});
        auto padded = uninitialized<T, B>(most + 1, row_pitch(n));
        const auto V = padded(weft::all, slice(0, n));
        // A row for each step of a batch: the new vector's squared norm before and after, and its projection.
        constexpr int64_t before = 0, after = 1, projection = 2;
        matrix<T, B> H(smaller(most, most_steps_unseen), projection + most);
        vector<T, B> again(most);
        scalar<R, B> unit;  // A is multiplied by it, so that those squares fit the type
        constexpr bool fuses = Preconditioner::is_elementwise && !Preconditioner::is_identity;

        const auto project = [&](const view<T, 1, B>& w, const view<T, 2, B>& basis, const view<T, 1, B>& h) {
            h(weft::all) = matmul(conj(basis), w);
            w -= matmul(h, basis);
        };
        const auto normalize = [&](const view<T, 1, B>& w, const view<T, 1, B>& v,
                                   const view<T, 0, B>& size) {
            size() = squared_norm(w);
            const auto new_v = defer(v) = w * where(real(size) > 0, 1 / sqrt(real(size)), 0);
            if constexpr (fuses) {
                fuse(new_v, defer(d) = M(v));
            } else {
                fuse(new_v);
            }
        };
        const auto step = [&](int64_t j, const view<T, 1, B>& column, bool projects_twice) {
            if constexpr (!Preconditioner::is_elementwise) d = M(V(j));
            const view<T, 1, B> z = Preconditioner::is_identity ? V(j) : d(weft::all), w = V(j + 1);
            const auto multiply = [&] {
                fuse(defer(w) = A(z) * unit, defer(column(before)) = squared_norm(w));
            };
            if (j == 0) {
                unit = 1;
                multiply();
                unit = norm(w);
                unit = where(unit > 0, 1 / unit, 1);
            }
            multiply();
            const auto h = column(slice(projection, projection + j + 1));
            project(w, V(slice(0, j + 1)), h);
            if (projects_twice) {
                project(w, V(slice(0, j + 1)), again(slice(0, j + 1)));
                h += again(slice(0, j + 1));
            }
            normalize(w, w, column(after));
        };

        normalize(r, V(0), H(0, after));
        hessenberg_least_squares<T> reduced(std::sqrt(std::real(H.at(0, after))));
        verdict found;
        for (bool projects_twice = false; !found && reduced.columns() != most;) {
            const int64_t first = reduced.columns();
            const int64_t count =
                engine<B>::synchronous ? 1 : smaller(watch.look().steps_to_queue(1), most - first);
            for (int64_t i = 0; i != count; ++i) step(first + i, H(i), projects_twice);
            const auto seen = to_host(H(slice(0, count)));
            for (int64_t i = 0; !found && i != count; ++i) {
                const T* column = seen.data() + i * H.cols();
                const std::span h(column + projection, static_cast<std::size_t>(first + i + 1));
                const double whole = std::real(column[before]), rest = std::real(column[after]);
                if (!is_finite_size(whole + rest)) {
                    found = stop_reason::not_finite;
                } else if (!projects_twice && has_lost_orthogonality(h, whole, rest, epsilon)) {
                    projects_twice = true;  // from this step on, which is taken again
                    if constexpr (fuses) d = M(V(first + i));
                    break;
                } else if (reduced.append(h, std::sqrt(rest), 4 * epsilon * std::sqrt(whole))) {
                    found = watch.count(reduced.squared_residual());
                } else {
                    // Only zeros make a first column negligible. After others, a restart may help.
                    found = first + i == 0 ? stop_reason::singular : stop_reason::breakdown;
                }
            }
        }
        r = matmul(vector<T, B>(reduced.solution()), V(slice(0, reduced.columns())));
        d = M(r);
        d *= unit;
        return found;
    }

private:
    /// Rows start on cache lines, and an odd number of those apart, so that they do not share a cache's sets.
    static int64_t row_pitch(int64_t n) { return (divide_up(n, int64_t{32}) | 1) * 32; }

    /// A vector, its projection on an orthonormal basis and the rest of it obey Pythagoras. `whole` and
    /// `rest` are squared norms.
    template <class T>
    static bool has_lost_orthogonality(std::span<const T> h, double whole, double rest, double epsilon) {
        double defect = whole - rest;
        for (const T& each : h) defect -= std::norm(std::complex<double>(each));
        return std::abs(defect) + epsilon * whole > std::cbrt(epsilon) * rest;
    }
};

}  // namespace detail

/// Solves `A x = b` for any square `A` by restarted GMRES, preconditioned on the right, so that the residual
/// never grows. `x` is the first guess, and the result.
template <solution_vector X, linear_operator<X> Operator, dense_operand RightSide,
          preconditioner_for<X> Preconditioner = detail::no_preconditioner>
solver_report gmres(Operator&& A, const RightSide& b, X&& x, const solver_options& options = {},
                    Preconditioner&& M = {}) {
    return detail::solve_with(detail::gmres_method{options.restart}, A, b, x, options, M);
}

}  // namespace weft
