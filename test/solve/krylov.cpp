#include "support/krylov.hpp"

#include <sstream>

namespace krylov {
namespace {

constexpr bool is_synchronous = std::is_same_v<B, weft::backend::cpu>;

number inner(const numbers& a, const numbers& b) {
    number total = 0;
    for (std::size_t i = 0; i != a.size(); ++i) total += std::conj(a[i]) * b[i];
    return total;
}

numbers plus(numbers a, number factor, const numbers& b) {
    for (std::size_t i = 0; i != a.size(); ++i) a[i] += factor * b[i];
    return a;
}

/// The iterate after some steps from zero, by the textbook. Conjugate residuals stand for GMRES.
numbers textbook_iterate(method which, const system& given, int steps, bool has_jacobi) {
    const auto M = [&](numbers v) {
        for (std::size_t i = 0; has_jacobi && i != v.size(); ++i) v[i] /= given.entries.at({i, i});
        return v;
    };
    numbers x(given.size), r = given.b, p = which == method::cg ? M(r) : r;
    std::vector<std::pair<numbers, numbers>> directions;
    for (int step = 0; step != steps; ++step) {
        if (which == method::cg) {
            const numbers q = given.times(p);
            const number rz = inner(r, M(r)), alpha = rz / inner(p, q);
            x = plus(x, alpha, p);
            r = plus(r, -alpha, q);
            p = plus(M(r), inner(r, M(r)) / rz, p);
        } else if (which == method::bicgstab) {
            const numbers v = given.times(M(p));
            const number rho = inner(given.b, r), alpha = rho / inner(given.b, v);
            const numbers s = plus(r, -alpha, v), t = given.times(M(s));
            const number omega = inner(t, s) / inner(t, t);
            x = plus(plus(x, alpha, M(p)), omega, M(s));
            r = plus(s, -omega, t);
            p = plus(r, inner(given.b, r) / rho * alpha / omega, plus(p, -omega, v));
        } else {
            numbers z = M(r), q = given.times(z);
            for (const auto& [old_z, old_q] : directions) {
                const number share = inner(old_q, q) / inner(old_q, old_q);
                z = plus(z, -share, old_z);
                q = plus(q, -share, old_q);
            }
            const number alpha = inner(q, r) / inner(q, q);
            x = plus(x, alpha, z);
            r = plus(r, -alpha, q);
            directions.emplace_back(z, q);
        }
    }
    return x;
}

template <class T>
void check_against_textbook(method which, const system& given, bool has_jacobi, double rtol) {
    for (const int steps : {1, 2, 9}) {
        const outcome found = run<T>(which, given, {.rtol = 0, .max_iterations = steps}, has_jacobi);
        const numbers wanted = textbook_iterate(which, given, steps, has_jacobi);
        CHECK(
            (found.iterations == steps && !found.converged && found.reason == stop_reason::iteration_limit));
        CHECK(length(plus(found.x, -1, wanted)) <= 10 * rtol * length(wanted));
    }
    const outcome found = run<T>(which, given, {.rtol = rtol}, has_jacobi);
    CHECK((found.converged && found.reason == stop_reason::converged && found.residual <= rtol));
    CHECK(std::abs(given.residual(found.x) - found.residual) <= 0.02 * rtol);
}

TEST_CASE("each solver takes the textbook's steps, and reports the true residual") {
    for (const method which : all_methods) {
        CAPTURE(which);
        for (const bool has_jacobi : {false, true})
            check_against_textbook<double>(which, grid_for(which, 13), has_jacobi, 1e-10);
        check_against_textbook<float>(which, grid_for(which, 13), true, 1e-4);

        system waves = grid(13, 0.2, {which == method::cg ? 0 : 0.2, 0.3});
        for (std::size_t i = 0; i != waves.size; ++i)
            waves.b[i] *= std::polar(1.0, static_cast<double>(i * i));
        check_against_textbook<number>(which, waves, true, 1e-10);
    }
}

TEST_CASE("solvers take systems of any size") {
    for (const method which : all_methods) {
        for (const std::size_t side : {1U, 2U, 3U, 131U}) {
            CAPTURE(which, side);
            const system given = grid(side, 2, which == method::cg ? 0 : 0.2);
            const outcome found =
                run(which, given, {.rtol = 1e-6, .restart = side < 10 ? 1'000'000'000'000 : 5});
            CHECK((found.converged && given.residual(found.x) <= 1e-6));
            CHECK(found.iterations <= std::min<int64_t>(std::ssize(given.b), 20));
        }
        const outcome empty = run(which, system{0}, {}, true);
        CHECK((empty.converged && empty.iterations == 0 && empty.residual == 0));
    }
}

TEST_CASE("the steps that are queued after a solver's last change nothing") {
    for (const method which : all_methods) {
        for (const double rtol : {0.3, 1e-2, 1e-4, 1e-7, 1e-12}) {
            CAPTURE(which, rtol);
            const system given = grid_for(which, 12);
            const outcome free = run(which, given, {.rtol = rtol}, rtol < 1e-5);
            const outcome held =
                run(which, given, {.rtol = rtol, .max_iterations = free.iterations}, rtol < 1e-5);
            CHECK((free.converged && held.converged && free.iterations == held.iterations));
            CHECK(free.x == held.x);
            CHECK(!run(which, given, {.rtol = rtol, .max_iterations = free.iterations - 1}, rtol < 1e-5)
                       .converged);
        }
    }
}

TEST_CASE("an iteration takes few kernels, and a device is seldom waited for") {
    for (const auto& [which, kernels] :
         {std::pair{method::cg, 2}, {method::bicgstab, 5}, {method::gmres, 5}}) {
        for (const bool has_jacobi : {false, true}) {
            CAPTURE(which, has_jacobi);
            const system given = grid(20, 1e-4);
            int64_t looks = 0, queued = -1;
            const auto count_looks = [&](int64_t, double) {
                const int64_t now = weft::stats<B>().kernels;
                looks += std::exchange(queued, now) != now ? 1 : 0;
            };
            const auto stats_of = [&, chosen = which](int64_t steps) {
                looks = 0;
                weft::reset_stats<B>();
                const weft::solver_options options{
                    .rtol = 0, .max_iterations = steps, .restart = 64, .progress = count_looks};
                CHECK(run(chosen, given, options, has_jacobi).iterations == steps);
                return weft::stats<B>();
            };
            const weft::statistics few = stats_of(8), many = stats_of(32);
            // Some more copy the totals of eight steps.
            CHECK(many.kernels - few.kernels <= 24 * kernels + (is_synchronous ? 0 : 3));
            CHECK((many.cuts == 0 && many.temporary_bytes == few.temporary_bytes));
            CHECK((is_synchronous || looks <= 6));
        }
    }
}

TEST_CASE("progress hears of each iteration once") {
    for (const method which : all_methods) {
        CAPTURE(which);
        doubles heard;
        const auto note = [&](int64_t iteration, double residual) {
            heard.push_back(residual);
            CHECK(iteration == std::ssize(heard));
        };
        const system given = grid(16, 1e-2).scaled(1, 1e5);
        const outcome found = run(which, given, {.rtol = 1e-8, .max_iterations = 500, .progress = note});
        REQUIRE((found.converged && std::ssize(heard) == found.iterations));
        CHECK(std::abs(heard.back() - found.residual) <= 1e-3 * found.residual);
    }
}

TEST_CASE("a solver starts from x, and takes an absolute tolerance") {
    for (const method which : all_methods) {
        CAPTURE(which);
        const system given = grid_for(which, 9).scaled(1, 100);
        auto A = given.matrix();
        auto b = on_device<double>(given.b);
        vec<double> x(b.size());
        const auto rough = solve(which, A, b, x, weft::solver_options{.rtol = 0, .atol = 1});
        const double left = given.residual(on_host(x)) * length(given.b);
        CHECK((rough.converged && 0.05 < left && left <= 1));

        const auto finer = solve(which, A, b, x);
        CHECK((finer.converged && finer.iterations < run(which, given, {}).iterations));
        const numbers solved = on_host(x);
        const auto again = solve(which, A, b, x);
        CHECK((again.converged && again.iterations == 0 && on_host(x) == solved));
    }
}

TEST_CASE("the matrix and the preconditioner may be functions") {
    for (const method which : all_methods) {
        CAPTURE(which);
        const system given = grid_for(which, 10);
        const auto A = given.matrix();
        const auto inverse = weft::jacobi(A);
        int64_t calls = 0;
        function product = [&](const vec<double>& v) { return on_device<double>(given.times(on_host(v))); };
        function scaling = [&](const vec<double>& v) -> vec<double> {
            ++calls;
            return inverse(v);
        };
        auto b = on_device<double>(given.b);
        vec<double> x(b.size());
        const auto report = solve(which, product, b, x, weft::solver_options{.rtol = 1e-9}, scaling);
        CHECK((report.converged && given.residual(on_host(x)) <= 1e-9));
        CHECK(std::abs(report.iterations - run(which, given, {.rtol = 1e-9}, true).iterations) <= 2);
        // Little is wasted on a preconditioner that may be costly.
        CHECK(calls <= (which == method::bicgstab ? 2 : 1) * (report.iterations + 5));
    }
}

TEST_CASE("cg takes any matrix, any b and any view") {
    const system given = grid_for(method::cg, 6);
    const auto A = given.matrix();
    const auto b = on_device<double>(given.b);
    const int64_t n = b.size();
    const weft::solver_options tight{.rtol = 1e-10, .max_iterations = 500};
    vec<double> x(n);
    const auto check = [&](const weft::solver_report& report) {
        CHECK((report.converged && given.residual(on_host(x)) <= 1e-10));
        x = 0;
    };
    check(cg(2 * A, 2 * b, x, tight));
    check(cg(transpose(A), b, x, tight));
    const auto frozen = freeze(A);
    check(cg(frozen, b, x, tight));
    check(cg(transpose(frozen), b, x, tight));
    check(cg(to_dense(A), b, x, tight));
    check(cg([&](const auto& v) { return matmul(A, v); }, b, x, tight));
    x = b;
    check(cg(A, x, x, tight));

    vec<double> both(2 * n);
    both(slice(0, n)) = b;
    const auto every_other = both(slice(none, none, -2));
    const auto report = cg(A, both(slice(0, n)), both(slice(none, none, -2)), tight);
    x = every_other;
    check(report);
    CHECK(both.at(2) == b.at(2));
}

TEST_CASE("gmres keeps its basis orthogonal on an ill-conditioned matrix") {
    system graded{60};
    for (std::size_t i = 0; i != graded.size; ++i) {
        graded.entries[{i, i}] = std::pow(1e-9, static_cast<double>(i) / 59);
        if (i > 0) graded.entries[{i - 1, i}] = 0.1 * graded.entries[{i, i}];
    }
    const outcome found = run(method::gmres, graded, {.rtol = 1e-6, .restart = 60});
    CHECK((found.converged && found.iterations <= 60 && graded.residual(found.x) <= 1e-6));
}

TEST_CASE("jacobi divides by the diagonal, and is a value") {
    const weft::csr<double, B> A(2, 2, {0, 2, 3}, {0, 1, 1}, {2, 7, -4});
    auto first = weft::jacobi(from_rows({{1}}, {1}).matrix());
    first = weft::jacobi(A);
    const auto copy = first;
    CHECK(copy.rows() == 2);
    CHECK(to_host(copy(vec<double>{1, 2})) == doubles{0.5, -0.5});
}

TEST_CASE("a report prints") {
    std::ostringstream out;
    out << weft::solver_report{true, 1, 0.5, stop_reason::converged} << '\n'
        << weft::solver_report{false, 3, 2, stop_reason::stagnation};
    CHECK(out.str() ==
          "converged in 1 iteration, with a residual of 0.5\n"
          "no convergence in 3 iterations, with a residual of 2: the residual stagnated");
}

}  // namespace
}  // namespace krylov
