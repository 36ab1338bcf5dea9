#include "support/krylov.hpp"

namespace krylov {
namespace {

/// A failure says so, tells the truth about x, and leaves that no worse than the first guess.
void check_failure(const system& given, const outcome& found, int64_t most_iterations) {
    INFO(static_cast<const weft::solver_report&>(found));
    CHECK((!found.converged && found.reason != stop_reason::converged));
    CHECK(found.reason != stop_reason::iteration_limit);
    CHECK(found.iterations <= most_iterations);
    CHECK((found.residual <= 1 + 1e-14 && given.residual(found.x) <= 1.001));
}

TEST_CASE("a wrong size or option throws before x changes") {
    for (const method which : all_methods) {
        CAPTURE(which);
        auto A = grid(2, 1).matrix();
        weft::csr<double, B> wide(4, 5);
        vec<double> b{1, 2, 3, 4}, x{5, 6, 7, 8}, three(3);
        const auto smaller = weft::jacobi(from_rows({{1}}, {1}).matrix());
        function same = [](const vec<double>& v) { return v; };
        function shorter = [](const vec<double>&) { return vec<double>(1); };
        using options = weft::solver_options;

        CHECK_REFUSED(weft::shape_error, "4 by 5, and not square", solve(which, wide, b, x));
        CHECK_REFUSED(weft::shape_error, "b has 3 rows", solve(which, A, three, x));
        CHECK_REFUSED(weft::shape_error, "the matrix has 4 rows", solve(which, A, b, three));
        CHECK_REFUSED(weft::shape_error, "the preconditioner has 1",
                      solve(which, A, b, x, options{}, smaller));
        CHECK_REFUSED(weft::shape_error, "the matrix has 1", solve(which, shorter, b, x, options{}, same));
        CHECK_REFUSED(weft::shape_error, "the preconditioner has 1",
                      solve(which, same, b, x, options{}, shorter));
        CHECK_REFUSED(weft::error, "rtol is -1", solve(which, A, b, x, options{.rtol = -1}));
        CHECK_REFUSED(weft::error, "atol is", solve(which, A, b, x, options{.atol = nan_value}));
        CHECK_REFUSED(weft::error, "max_iterations is -1",
                      solve(which, A, b, x, options{.max_iterations = -1}));
        CHECK_REFUSED(weft::error, "restart is 0", solve(which, A, b, x, options{.restart = 0}));
        const auto give_up = [](int64_t, double) { throw std::range_error("enough"); };
        CHECK_REFUSED(std::range_error, "enough", solve(which, A, b, x, options{.progress = give_up}));
        CHECK(solve(which, A, b, x, options{.max_iterations = 0}).reason == stop_reason::iteration_limit);
        CHECK(to_host(x) == doubles{5, 6, 7, 8});
    }
}

TEST_CASE("jacobi names the first row without a diagonal entry") {
    const weft::csr<double, B> missing(3, 3, {0, 1, 2, 3}, {0, 2, 1}, {1, 1, 1});
    const weft::csr<double, B> zero(3, 3, {0, 1, 2, 3}, {0, 1, 2}, {1, 1, 0});
    CHECK_REFUSED(weft::error, "row 1 is zero or missing", weft::jacobi(missing));
    CHECK_REFUSED(weft::error, "row 2 is zero or missing", weft::jacobi(zero));
    CHECK_REFUSED(weft::shape_error, "not square", weft::jacobi(weft::csr<double, B>(2, 3)));
    CHECK_REFUSED(weft::shape_error, "has 1 rows", weft::jacobi(grid(2, 1).matrix())(vec<double>(1)));
}

TEST_CASE("a zero b gives zero") {
    for (const method which : all_methods) {
        auto A = grid(2, 1).matrix();
        vec<double> b(4), x{1, nan_value, 3, 4};
        const auto report = solve(which, A, b, x);
        CHECK((report.converged && report.iterations == 0 && report.residual == 0));
        CHECK(to_host(x) == doubles(4));
    }
}

TEST_CASE("a system that one step solves exactly divides no zero by zero") {
    for (const method which : all_methods) {
        CAPTURE(which);
        const outcome found =
            run(which, from_rows({{2, 0, 0}, {0, 2, 0}, {0, 0, 5}}, {4, 0, 0}), {.rtol = 0});
        CHECK((found.converged && found.iterations == 1 && found.x == numbers{2, 0, 0}));
    }
}

TEST_CASE("the scale of a system does not change the outcome") {
    for (const method which : all_methods) {
        const system given = grid_for(which, 7);
        const outcome plain = run(which, given, {.rtol = 1e-9});
        for (const double matrix_factor : {1e-150, 1e-30, 1.0, 1e30}) {
            for (const double b_factor : {1e-170, 1e-30, 1e30}) {
                CAPTURE(which, matrix_factor, b_factor);
                const system scaled = given.scaled(matrix_factor, b_factor);
                const outcome found = run(which, scaled, {.rtol = 1e-9});
                CHECK((found.converged && scaled.residual(found.x) <= 1e-9));
                CHECK(std::abs(found.iterations - plain.iterations) <= (which == method::bicgstab ? 2 : 0));
            }
        }
        const system tiny = given.scaled(1e-10, 1e-25);
        CHECK(tiny.residual(run<float>(which, tiny, {.rtol = 1e-4}).x) <= 1.1e-4);
    }
}

TEST_CASE("NaN and infinity end a solve at once") {
    for (const method which : all_methods) {
        for (const double bad : {std::nan(""), std::numeric_limits<double>::infinity()}) {
            CAPTURE(which, bad);
            system in_b = grid(4, 1), in_matrix = in_b;
            in_b.b[3] = bad;
            in_matrix.entries[{2, 3}] = bad;
            for (const system& given : {in_b, in_matrix}) {
                const outcome found = run(which, given, {});
                CHECK((!found.converged && found.reason == stop_reason::not_finite && found.iterations == 0));
                CHECK(found.x == numbers(16));
            }
        }
    }
}

TEST_CASE("NaN from a preconditioner leaves what was gained before it") {
    for (const method which : all_methods) {
        for (const int bad_call : {0, 6, 7}) {
            CAPTURE(which, bad_call);
            const system given = grid(8, 0.5);
            int calls = 0;
            function product = [&](const vec<double>& v) {
                return on_device<double>(given.times(on_host(v)));
            };
            function failing = [&](const vec<double>& v) {
                return calls++ == bad_call ? vec<double>(doubles(given.size, std::nan(""))) : v;
            };
            auto b = on_device<double>(given.b);
            vec<double> x(b.size());
            const auto report = solve(which, product, b, x, weft::solver_options{.rtol = 1e-12}, failing);
            check_failure(given, {report, on_host(x)}, 8);
            CHECK(report.reason == stop_reason::not_finite);
            CHECK((bad_call == 0 || report.residual < 0.1));
        }
    }
}

TEST_CASE("cg refuses what is not positive definite") {
    const system zero_curvature = from_rows({{1, 0}, {0, -1}}, {1, 1});
    for (const system& given : {zero_curvature, grid(10, -0.1), grid(10, 1).scaled(-1, 1)}) {
        const outcome found = run(method::cg, given, {});
        check_failure(given, found, 20);
        CHECK(found.reason == stop_reason::not_positive_definite);
    }
    const system negative_diagonal = from_rows({{-1, 3}, {3, -1}}, {1, 1});
    CHECK(run(method::cg, negative_diagonal, {}, true).reason == stop_reason::not_positive_definite);
}

TEST_CASE("breakdown and stagnation end a solve") {
    const system turn = from_rows({{0, 1}, {-1, 0}}, {1, 0});
    const outcome broken = run(method::bicgstab, turn, {});
    check_failure(turn, broken, 0);
    CHECK(broken.reason == stop_reason::breakdown);

    const outcome stuck = run(method::gmres, turn, {.restart = 1});
    check_failure(turn, stuck, 1);
    CHECK(stuck.reason == stop_reason::stagnation);
    CHECK(run(method::gmres, turn, {}).converged);

    // The second residual is orthogonal to the first, so a new shadow is needed.
    const system chain = from_rows({{2, 0, 0}, {1, 3, 0}, {0, 1, 4}}, {1, 0, 0});
    CHECK(chain.residual(run(method::bicgstab, chain, {.rtol = 1e-12}).x) <= 1e-12);

    for (const method which : all_methods) {
        CAPTURE(which);
        const system given = grid_for(which, 8);
        const outcome found = run(which, given, {.rtol = 1e-20, .max_iterations = 1'000'000});
        check_failure(given, found, 1000);
        CHECK((found.reason == stop_reason::stagnation && given.residual(found.x) < 1e-14));
    }
}

TEST_CASE("a matrix that takes the residual to zero is reported as singular") {
    const system stored_zeros = grid(3, 1).scaled(0, 1);
    const system null_b = from_rows({{1, -1}, {-1, 1}}, {2, 2});
    for (const method which : all_methods) {
        for (const system& given : {system{3}, stored_zeros, null_b}) {
            CAPTURE(which, given.size);
            const outcome found = run(which, given, {});
            check_failure(given, found, 0);
            CHECK(found.reason ==
                  (which == method::cg ? stop_reason::not_positive_definite : stop_reason::singular));
        }
    }
}

TEST_CASE("a solver inside a recording is refused by its name, and changes nothing") {
    auto A = grid(2, 1).matrix();
    vec<double> b{1, 2, 3, 4}, x{5, 6, 7, 8};
    const auto recorded = [&](method which) {
        return weft::record<B>([&] { return solve(which, A, b, x); });
    };
    CHECK_REFUSED(weft::error, "record: cg cannot be recorded", recorded(method::cg));
    CHECK_REFUSED(weft::error, "record: bicgstab cannot be recorded", recorded(method::bicgstab));
    CHECK_REFUSED(weft::error, "record: gmres cannot be recorded", recorded(method::gmres));
    CHECK(to_host(x) == doubles{5, 6, 7, 8});
    CHECK(solve(method::cg, A, b, x).converged);
}

TEST_CASE("a singular system ends promptly, near the least residual that it has") {
    for (const method which : all_methods) {
        CAPTURE(which);
        const weft::solver_options patient{.rtol = 1e-10, .max_iterations = 1'000'000};
        check_failure(system{3}, run(which, system{3}, patient), 0);

        system floating = grid(12, 0);
        floating.b = floating.times(floating.b);
        CHECK(run(which, floating, patient).converged);
        for (const double excess : {1e-4, 1.0}) {
            for (number& each : floating.b) each += excess;
            const outcome found = run(which, floating, patient);
            check_failure(floating, found, 400);
            CHECK(found.residual <= 20 * excess);
        }
    }
}

}  // namespace
}  // namespace krylov
