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
        constexpr double epsilon = std::numeric_limits<real_part<T>>::epsilon();
        const int64_t n = r.size(), most = std::min({restart, n, watch.iterations_left()});
        auto padded = uninitialized<T, B>(most + 1, row_pitch(n));
        const auto V = padded(weft::all, slice(0, n));
        // A row for each column of a batch, with the new vector's norm before and after its projection.
        constexpr int64_t before = 0, after = 1, projection = 2;
        const int64_t width = projection + most;
        matrix<T, B> H(smaller(most, most_steps_unseen), width);
        vector<T, B> again(most);

        const auto project = [&](const view<T, 1, B>& w, const view<T, 2, B>& basis, const view<T, 1, B>& h) {
            h(weft::all) = matmul(conj(basis), w);
            w -= matmul(h, basis);
        };
        const auto normalize = [&](int64_t j, const view<T, 1, B>& w, const view<T, 0, B>& size) {
            size() = norm(w);
            const auto unit = defer(V(j)) = where(real(size) > 0, w / real(size), 0);
            if constexpr (Preconditioner::is_elementwise && !Preconditioner::is_identity) {
                fuse(unit, defer(d) = M(V(j)));
            } else {
                fuse(unit);
            }
        };
        const auto step = [&](int64_t j, const view<T, 1, B>& column, bool projects_twice) {
            if constexpr (!Preconditioner::is_elementwise) d = M(V(j));
            const view<T, 1, B> z = Preconditioner::is_identity ? V(j) : d(weft::all), w = V(j + 1);
            const auto h = column(slice(projection, projection + j + 1));
            fuse(defer(w) = A(z), defer(column(before)) = norm(w));
            project(w, V(slice(0, j + 1)), h);
            if (projects_twice) {
                project(w, V(slice(0, j + 1)), again(slice(0, j + 1)));
                h += again(slice(0, j + 1));
            }
            normalize(j + 1, w, column(after));
        };

        normalize(0, r, H(0, after));
        hessenberg_least_squares<T> small(std::real(H.at(0, after)));
        verdict found;
        for (bool projects_twice = false; !found && small.columns() != most;) {
            const int64_t first = small.columns();
            const int64_t count = engine<B>::synchronous ? 1 : smaller(watch.steps_to_queue(1), most - first);
            for (int64_t i = 0; i != count; ++i) step(first + i, H(i), projects_twice);
            const auto seen = to_host(H(slice(0, count)));
            for (int64_t i = 0; !found && i != count; ++i) {
                const T* column = seen.data() + i * width;
                const std::span h(column + projection, static_cast<std::size_t>(first + i + 1));
                const double whole = std::real(column[before]), rest = std::real(column[after]);
                if (!is_finite_size(whole) || !is_finite_size(rest)) {
                    found = stop_reason::not_finite;
                } else if (!projects_twice && has_lost_orthogonality(h, whole, rest, epsilon)) {
                    projects_twice = true;  // from this step on, which is taken again
                    if constexpr (Preconditioner::is_elementwise && !Preconditioner::is_identity)
                        d = M(V(first + i));
                    break;
                } else {
                    found = small.append(h, rest, 4 * epsilon * whole) ? watch.count(small.squared_residual())
                                                                       : stop_reason::breakdown;
                }
            }
        }
        r = matmul(vector<T, B>(small.solution()), V(slice(0, small.columns())));
        d = M(r);
        return found;
    }

private:
    /// Rows start on cache lines, and an odd number of those apart, so that they do not share a cache's sets.
    static int64_t row_pitch(int64_t n) { return (divide_up(n, int64_t{32}) | 1) * 32; }

    /// A vector, its projection on an orthonormal basis and the rest of it obey Pythagoras.
    template <class T>
    static bool has_lost_orthogonality(std::span<const T> h, double whole, double rest, double epsilon) {
        const double left = (rest / whole) * (rest / whole);
        double defect = 1 - left;
        for (const T& each : h) defect -= std::norm(std::complex<double>(each) / whole);
        return std::abs(defect) + epsilon > std::cbrt(epsilon) * left;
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
