#pragma once

#include <weft/detail/solve/monitor.hpp>
#include <weft/detail/solve/operators.hpp>
#include <weft/ops/reductions.hpp>

// What the solvers share. A method only solves `A d = r` from zero, for an `r` whose norm is near 1:
//
//     static constexpr std::string_view name;
//     static constexpr bool minimizes_error;   its iterates improve even where their residuals grow
//     verdict cycle(A, M, vector& r, vector& d, monitor&) const;
//
// It may overwrite `r`. The driver adds `d` to the solution, and judges that by its true residual.

namespace weft::detail {

/// The terms of an inner product that is known to be real.
template <class X, class Y>
auto real_terms(const X& a, const Y& b) {
    return real(conj(a) * b);
}

/// For a vector whose squares are known to fit the type. It costs less than `norm`.
template <class X>
auto squared_norm(const X& v) {
    return sum(detail::real_terms(v, v));
}

/// Improves `x` until its residual is small enough, or a cycle fails or gains nothing.
template <class Method, class Operator, class Preconditioner, class RightSide, class T, class B>
solver_report run_cycles(const Method& method, const Operator& A, const Preconditioner& M, const RightSide& b,
                         vector<T, B>& x, const solver_options& options) {
    using R = real_part<T>;
    constexpr double epsilon = std::numeric_limits<R>::epsilon();
    auto r = work_vector(x), d = work_vector(x);
    auto norms = made_on_each_process<B>([] { return uninitialized<R, inner_backend<B>>(2); });
    const auto find_residual = [&](const vector<T, B>& guess) {
        fuse(defer(r) = b - A(guess), defer(norms(0)) = norm(r));
        return to_host(norms);
    };
    const auto residual_of = [&](const vector<T, B>& guess) -> double { return find_residual(guess)[0]; };

    norms(1) = norm(b);  // read with the first residual's, which saves a wait
    const auto first_norms = find_residual(x);
    const double b_norm = first_norms[1];
    double size = first_norms[0];
    if (b_norm == 0) {
        x = 0;
        size = residual_of(x);
    }
    const double goal = larger(options.atol, options.rtol * b_norm);
    monitor watch(options, x.size(), b_norm, epsilon);
    const auto report = [&](stop_reason why) {
        return solver_report{why == stop_reason::converged, watch.iterations(), size == 0 ? 0 : size / b_norm,
                             why};
    };
    if (!is_finite_size(size) || !is_finite_size(b_norm)) return report(stop_reason::not_finite);

    verdict found;
    // Leaves the next iterate in `d`, and returns the size of its residual.
    const auto attempt = [&](monitor& follower) {
        const auto scale = static_cast<R>(follower.scale());
        r /= scale;
        const verdict why = method.cycle(A, M, r, d, follower);
        if (&follower == &watch) found = why;
        if (follower.has_overrun()) return std::numeric_limits<double>::infinity();
        d = x + scale * d;
        return residual_of(d);
    };
    while (size > goal) {
        if (watch.iterations_left() == 0) return report(stop_reason::iteration_limit);
        // A recurrence that has just been too hopeful gets a margin.
        watch.start_cycle<R>(size, smaller(goal, (found == stop_reason::converged ? 0.5 : 0.99) * size));
        const double before = size;
        double after = attempt(watch);
        const bool is_cut_short = found == stop_reason::iteration_limit;
        const double enough = before * (1 - std::sqrt(epsilon));
        bool gains = after < enough;
        if (!is_finite_size(after) && !watch.has_overrun()) found = stop_reason::not_finite;

        // Saving the best iterate would cost every solve a pass at each step, so a failure finds it again.
        if (auto rerun = watch.up_to_best_step();
            rerun && !is_cut_short && (!gains || (after > goal && watch.has_lost_ground(after)))) {
            residual_of(x);
            after = attempt(*rerun);
            gains = gains && after < enough;
        }
        if (after < before || (Method::minimizes_error && is_cut_short && is_finite_size(after))) {
            x.swap(d);
            size = after;
        }
        if (size <= goal) break;
        const stop_reason why = found.value_or(stop_reason::converged);
        if (why != stop_reason::converged && (why != stop_reason::breakdown || !gains)) return report(why);
        if (!gains) return report(stop_reason::stagnation);
    }
    return report(stop_reason::converged);
}

inline void require_outside_recording(std::string_view call) {
    if (active_recorder == nullptr) return;
    throw error(text("record: ", call,
                     " cannot be recorded, since its residuals decide how many iterations it runs. Call it "
                     "outside the recording"));
}

/// How the work vectors are divided. A sparse matrix's rows cannot move, so they decide.
template <class B, class Operator, class X>
division division_for([[maybe_unused]] const Operator& A, [[maybe_unused]] const X& x) {
    if constexpr (requires { access::graph(A.A).op.pattern->rows; }) {
        return access::graph(A.A).op.pattern->rows;
    } else if constexpr (requires { access::graph(x).op.rows; }) {
        return distribution<B>::for_new_array(access::graph(x).op.rows);
    } else {
        return {.total = x.size(), .extent = x.size()};
    }
}

/// The same options, but an exception from `progress` reaches all processes with their next total.
template <distributed_backend B>
solver_options for_all_processes(const solver_options& given) {
    solver_options options = given;
    if (!given.progress) return options;
    options.progress = [&given](int64_t iteration, double residual) {
        distribution<B>::processes().call_user([&] { given.progress(iteration, residual); });
    };
    return options;
}

/// Only its last statement writes `x`, so `b` may overlap that, and an exception leaves it as it was.
template <class Method, class Operator, class RightSide, class X, class Preconditioner>
solver_report solve_checked(const Method& method, Operator& A, const RightSide& b, X& x,
                            const solver_options& options, Preconditioner& M) {
    using T = value_of<X>;
    using B = backend_of<X, RightSide>;
    static_assert(rank_of<RightSide> == 1, "A solver's b is a vector: solve for each column in turn.");
    static_assert(is_complex<T> || !is_complex<value_of<RightSide>>, "A complex b needs a complex x.");
    require_outside_recording(Method::name);
    require_valid(Method::name, options);
    const auto product = detail::as_operator<T, B>(A, Method::name, "the matrix", x.size());
    const auto inverse = detail::as_operator<T, B>(M, Method::name, "the preconditioner", x.size());
    require_length(Method::name, "b", b.size(), x.size());

    if constexpr (distributed_backend<B>) {
        auto solution = uninitialized<T, B>(detail::division_for<B>(product, x));
        solution = x;
        const solver_report report = detail::run_cycles(method, product, inverse, detail::as_stored<B>(b),
                                                        solution, for_all_processes<B>(options));
        distribution<B>::processes().agree();
        x = solution;
        return report;
    } else {
        vector<T, B> solution = x;
        const solver_report report =
            detail::run_cycles(method, product, inverse, detail::as_stored<B>(b), solution, options);
        x = solution;
        return report;
    }
}

/// A function, or a matrix that multiplies vectors on B without gathering them.
template <class Operator, class B>
concept divides_as =
    !array_operand<Operator> || (distributed_backend<backend_of<Operator>> == distributed_backend<B> &&
                                 (sparse_operand<Operator> || !distributed_backend<B>));

/// It refuses what cannot be distributed, with one sentence.
template <class Method, class Operator, class RightSide, class X, class Preconditioner>
solver_report solve_with(const Method& method, Operator& A, const RightSide& b, X& x,
                         const solver_options& options, Preconditioner& M) {
    using B = backend_of<X>;
    constexpr bool fits = divides_as<Operator, B> && divides_as<Preconditioner, B> &&
                          (distributed_backend<B> || !distributed_backend<backend_of<RightSide>>);
    static_assert(fits || distributed_backend<B>, "A distributed matrix or b needs a distributed x.");
    static_assert(fits || !distributed_backend<B>,
                  "A distributed x needs a distributed sparse matrix, or a function: for a dense one, return "
                  "matmul(A, to<inner_backend<B>>(v)).");
    if constexpr (fits) {
        return detail::solve_checked(method, A, b, x, options, M);
    } else {
        return {};
    }
}

}  // namespace weft::detail
