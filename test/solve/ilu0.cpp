#include <weft/solve.hpp>

#include "support/triangles.hpp"

namespace ilu0_test {

using namespace triangles;

template <class T, class Index>
void check_structures() {
    for (const square& structure : structures()) {
        CAPTURE(structure.name);
        const square matrix = rounded_to<T>(structure);
        const square factors = factored(matrix);
        const auto r = reference::complex_values<T>(matrix.size(), 3);
        const auto preconditioner = ilu0(on_device<T, Index>(matrix));
        CHECK(preconditioner.rows() == matrix.size());
        const auto z = to_host(preconditioner(vec<T>(r)));
        CHECK(first_wrong(z, substituted(factors, substituted(factors, as_numbers(r), false, true), true,
                                         false)) == -1);
        CHECK((to_host(ilu0(on_device<T, Index>(matrix))(vec<T>(r))) == z));
    }
}

TEST_CASE("ilu0 factors any structure, and repeats its bits") {
    check_structures<double, std::int32_t>();
    check_structures<std::complex<float>, std::int64_t>();
}

/// Its factors have no fill, and are exact. It takes (1, 2, 3) to (4, 13, 17).
weft::csr<double, B> tridiagonal() {
    return {3, 3, {0, 2, 5, 7}, {0, 1, 0, 1, 2, 1, 2}, {2, 1, 4, 3, 1, 1, 5}};
}

TEST_CASE("ilu0 owns its factors, and takes views, matrices and complex vectors") {
    auto matrix = tridiagonal();
    auto preconditioner = ilu0(weft::csr<double, B>());
    {
        const auto original = ilu0(matrix);
        preconditioner = original;
    }
    CHECK(to_host(matrix.values()) == to_host(tridiagonal().values()));
    matrix.values() *= 2;

    vec<double> r{4, 13, 17};
    CHECK(to_host(ilu0(weft::csc<double, B>(matrix))(r)) == doubles{0.5, 1, 1.5});
    r = preconditioner(r);
    CHECK(to_host(r) == doubles{1, 2, 3});

    const mat<double> both{{4, 2}, {13, 4}, {17, 0}};
    CHECK(to_host(preconditioner(both)) == doubles{1, 1, 2, 0, 3, 0});
    CHECK(to_host(preconditioner(both(weft::all, 1))) == doubles{1, 0, 0});
    CHECK(to_host(preconditioner(vec<number>(numbers{{4, 2}, {13, 4}, {17, 0}}))) ==
          numbers{{1, 1}, {2, 0}, {3, 0}});
}

TEST_CASE("ilu0 refuses bad shapes, and names the first bad pivot") {
    CHECK_REFUSED(weft::shape_error, "ilu0: the matrix is 2 by 3, and not square",
                  ilu0(weft::csr<double, B>(2, 3)));
    CHECK_REFUSED(weft::shape_error, "the right-hand side has 2 rows, for 3 unknowns",
                  ilu0(tridiagonal())(vec<double>(2)));
    CHECK_REFUSED(weft::error, "ilu0: the pivot in row 0 is missing", ilu0(weft::csr<double, B>(2, 2)));
    CHECK_REFUSED(weft::error, "row 1 is missing",
                  ilu0(weft::coo<double, B>(2'000'000'000, 2'000'000'000, {0, 5}, {0, 5}, {1, 1})));

    square matrix = chain(300);
    matrix[280].erase(280);
    CHECK_REFUSED(weft::error, "row 280 is missing", ilu0(on_device<double>(matrix)));
    matrix[40] = {{40, 2}, {41, 3}};
    matrix[41] = {{40, 4}, {41, 6}, {42, 1}};
    CHECK_REFUSED(weft::error, "row 41 is zero", ilu0(on_device<double>(matrix)));

    // Elimination fills a zero that is given.
    const weft::csr<double, B> saddle(2, 2, {0, 2, 4}, {0, 1, 0, 1}, {1, 1, 1, 0});
    CHECK(to_host(ilu0(saddle)(vec<double>{3, 1})) == doubles{1, 2});
}

TEST_CASE("ilu0 replays, after the object has gone") {
    const square matrix = B::name == "simulated_gpu" ? chain(300) : grid();
    const auto stored = on_device<double>(matrix);
    vec<double> r(matrix.size());
    vec<double> z(matrix.size());
    const auto step = [&] {
        const auto preconditioner = ilu0(on_device<double>(matrix));
        static_assert(decltype(preconditioner)::replays);
        return weft::record<B>([&] { z = preconditioner(r); });
    }();
    const auto again = ilu0(stored);
    for (const unsigned seed : {1U, 2U}) {
        r = vec<double>(reference::small_values<double>(matrix.size(), seed));
        step();
        CHECK((to_host(z) == to_host(again(r))));
    }
    CHECK_REFUSED(weft::error, "cannot be recorded", weft::record<B>([&] { ilu0(stored); }));
}

TEST_CASE("ilu0 preconditions a solver, in one iteration where nothing is dropped") {
    const auto matrix = on_device<double>(chain(100));
    const vec<double> b(reference::small_values<double>(100, 4));
    vec<double> x(100);
    const auto report = bicgstab(matrix, b, x, {.rtol = 1e-12}, ilu0(matrix));
    CHECK(report.converged);
    CHECK(report.iterations == 1);
}

}  // namespace ilu0_test
