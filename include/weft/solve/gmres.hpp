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
        using small = inner_backend<B>;
        const int64_t n = own_part(r).size(), most = std::min({restart, r.size(), watch.iterations_left()});
        // A row of H for each step of a batch: the new vector's squared norm after its projection, that
        // projection, and its squared norm before.
        constexpr int64_t after = 0, projection = 1;
        const auto before = [](int64_t j) { return projection + j + 1; };
        auto arrays = made_on_each_process<B>([&] {
            return workspace<T, small>{uninitialized<T, small>(most + 1, row_pitch(n)),
                                       matrix<T, small>(smaller(most, most_steps_unseen), before(most)),
                                       vector<T, small>(most),
                                       {}};
        });
        auto& H = arrays.H;
        auto& unit = arrays.unit;
        const auto own_V = arrays.padded_basis(weft::all, slice(0, n));
        const auto V = joined_columns(own_V, r);

        // `d` is then the next operand of A. A statement that read other processes' rows of V would have to
        // write V through a temporary.
        constexpr bool fuses =
            Preconditioner::is_elementwise && (!Preconditioner::is_identity || distributed_backend<B>);

        // Takes from vector `j + 1` its projection on those before it. One more element of `h` gets its
        // squared norm.
        const auto project = [&](int64_t j, const view<T, 1, small>& h) {
            h(weft::all) = matmul(conj(V(slice(0, h.size()))), V(j + 1));
            on_each_process<B>([&] { own_V(j + 1) -= matmul(h(slice(0, j + 1)), own_V(slice(0, j + 1))); });
        };
        const auto normalize = [&](const view<T, 1, B>& w, const view<T, 1, B>& v,
                                   const view<T, 0, small>& size) {
            size() = squared_norm(w);
            const auto new_v = defer(v) = w * where(real(size) > 0, 1 / sqrt(real(size)), 0);
            if constexpr (fuses) {
                fuse(new_v, defer(d) = M(v));
            } else {
                fuse(new_v);
            }
        };
        const auto step = [&](int64_t j, const view<T, 1, small>& column, bool projects_twice) {
            if constexpr (!Preconditioner::is_elementwise) detail::precondition(M, d, V(j));
            const view<T, 1, B> z = Preconditioner::is_identity && !fuses ? V(j) : d(weft::all), w = V(j + 1);
            // Processes find the norm with the projection, so that the two share an all-reduce.
            const auto multiply = [&] {
                if constexpr (distributed_backend<B>) {
                    w(weft::all) = A(z) * unit;
                } else {
                    fuse(defer(w) = A(z) * unit, defer(column(before(j))) = squared_norm(w));
                }
            };
            if (j == 0) {
                on_each_process<B>([&] { unit = 1; });
                multiply();
                unit = norm(w);
                on_each_process<B>([&] { unit = where(unit > 0, 1 / unit, 1); });
            }
            multiply();
            project(j, column(slice(projection, before(j) + (distributed_backend<B> ? 1 : 0))));
            if (projects_twice) {
                const auto again = arrays.again(slice(0, j + 1));
                project(j, again);
                on_each_process<B>([&] { column(slice(projection, before(j))) += again; });
            }
            normalize(w, w, column(after));
        };

        normalize(r, V(0), H(0, after));
        hessenberg_least_squares<T> reduced(std::sqrt(std::real(H.at(0, after))));
        verdict found;
        for (bool projects_twice = false; !found && reduced.columns() != most;) {
            const int64_t first = reduced.columns();
            const int64_t count = queues_steps<B> ? smaller(watch.look().steps_to_queue(1), most - first) : 1;
            for (int64_t i = 0; i != count; ++i) step(first + i, H(i), projects_twice);
            const auto seen = to_host(H(slice(0, count)));
            for (int64_t i = 0; !found && i != count; ++i) {
                const T* column = seen.data() + i * H.cols();
                const std::span h(column + projection, static_cast<std::size_t>(first + i + 1));
                const double whole = std::real(column[before(first + i)]), rest = std::real(column[after]);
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
        on_each_process<B>([&] {
            own_part(r) = matmul(vector<T, small>(reduced.solution()), own_V(slice(0, reduced.columns())));
        });
        detail::precondition(M, d, r);
        d *= unit;
        return found;
    }

private:
    template <class T, class B>
    struct workspace {
        matrix<T, B> padded_basis;
        matrix<T, B> H;
        vector<T, B> again;            ///< a second projection
        scalar<real_part<T>, B> unit;  ///< A is multiplied by it, so that the squares in H fit the type
    };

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
