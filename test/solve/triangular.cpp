#include <weft/solve.hpp>

#include "support/triangles.hpp"

namespace triangular_test {

using namespace triangles;
using weft::triangle;

template <class T, class Index>
void check_structures() {
    for (const square& structure : structures()) {
        const square matrix = rounded_to<T>(structure);
        const auto stored = on_device<T, Index>(matrix);
        const auto b = reference::complex_values<T>(matrix.size(), 1);
        for (const bool is_upper : {false, true}) {
            for (const bool is_unit : {false, true}) {
                CAPTURE(matrix.name, is_upper, is_unit);
                const auto x =
                    solve_triangular(stored, vec<T>(b), is_upper ? triangle::upper : triangle::lower,
                                     is_unit ? weft::unit_diagonal : weft::diagonal_kind::stored);
                const auto found = to_host(x);
                CHECK(first_wrong(found, substituted(matrix, as_numbers(b), is_upper, is_unit)) == -1);
                if (is_unit) CHECK((to_host(x) == found));
            }
        }
    }
}

TEST_CASE("solve_triangular solves either triangle of any structure, and repeats its bits") {
    check_structures<double, std::int32_t>();
    check_structures<std::complex<float>, std::int64_t>();
}

TEST_CASE("solve_triangular takes a system in each column, in any layout") {
    for (const square& structure : structures()) {
        const square matrix = rounded_to<double>(structure);
        const auto stored = on_device<double>(matrix);
        const int64_t size = matrix.size();
        for (const int64_t width : {0, 1, size > 5000 || B::name == "simulated_gpu" ? 5 : 37}) {
            CAPTURE(matrix.name, width);
            const bool is_upper = width != 1;
            const doubles b = reference::small_values<double>(size * width, 2);
            const mat<double> given = reshape(vec<double>(b), size, width);
            mat<double> by_columns(width, size);
            transpose(by_columns) =
                solve_triangular(stored, given, is_upper ? triangle::upper : triangle::lower);
            CHECK(first_wrong(to_host(transpose(by_columns)),
                              substituted(matrix, as_numbers(b), is_upper, false)) == -1);
        }
    }
}

/// 2 7 0
/// 1 4 5
/// 3 0 8
weft::csr<double, B> three_rows() {
    return {3, 3, {0, 2, 5, 7}, {0, 1, 0, 1, 2, 0, 2}, {2, 7, 1, 4, 5, 3, 8}};
}

TEST_CASE("solve_triangular takes any format, expression and view") {
    auto matrix = three_rows();
    vec<double> b{2, 9, 27};
    CHECK(to_host(solve_triangular(weft::csc<double, B>(matrix), b, triangle::lower)) == doubles{1, 2, 3});
    CHECK(to_host(solve_triangular(transpose(matrix), vec<double>{13, 8, 24}, triangle::upper)) ==
          doubles{1, 2, 3});
    CHECK(to_host(solve_triangular(2 * matrix, 4 * b, triangle::lower)) == doubles{2, 4, 6});

    const weft::csr<int, B> whole(2, 2, {0, 1, 3}, {0, 0, 1}, {2, 1, 4});
    CHECK(to_host(solve_triangular(whole, vec<int>{1, 1}, triangle::lower)) == doubles{0.5, 0.125});

    vec<double> spaced{27, 0, 9, 0, 2, 0};
    spaced(slice(1, 6, 2)) = solve_triangular(matrix, spaced(slice(4, none, -2)), triangle::lower);
    CHECK(to_host(spaced) == doubles{27, 1, 9, 2, 2, 3});

    const auto x = solve_triangular(matrix, b, triangle::lower);
    CHECK_CONTAINS(explain(x), "triangular solve over (3,), double");
    CHECK(to_host(x) == doubles{1, 2, 3});
    matrix.values() *= 2;
    b = x;
    CHECK(to_host(b) == doubles{0.5, 1, 1.5});
}

TEST_CASE("solve_triangular passes on NaN, and divides by a pivot that has no inverse") {
    const auto all_ones = std::bit_cast<double>(~std::uint64_t{0});
    const doubles x = to_host(solve_triangular(three_rows(), vec<double>{2, 9, all_ones}, triangle::upper));
    CHECK(std::all_of(x.begin(), x.end(), [](double each) { return std::isnan(each); }));

    const weft::csr<double, B> tiny(1, 1, {0, 1}, {0}, {0x1p-1060});
    CHECK(to_host(solve_triangular(tiny, vec<double>{0x1p-1059}, triangle::lower)) == doubles{2});
}

TEST_CASE("solve_triangular refuses bad shapes and pivots, and writes nothing") {
    const vec<double> b{1, 2, 3, 4};
    CHECK_REFUSED(weft::shape_error, "solve_triangular: the matrix is 4 by 3, and not square",
                  solve_triangular(weft::csr<double, B>(4, 3), b, triangle::lower));
    CHECK_REFUSED(weft::shape_error, "the right-hand side has 4 rows, for 3 unknowns",
                  solve_triangular(three_rows(), b, triangle::lower));

    weft::csr<double, B> matrix(4, 4, {0, 1, 2, 3, 4}, {0, 1, 0, 3}, {1, 0, 1, 0});
    vec<double> x{7, 7, 7, 7};
    CHECK_REFUSED(weft::error, "solve_triangular: the pivot in row 1 is zero",
                  x = solve_triangular(matrix, b, triangle::upper));
    matrix.values() += 1;
    CHECK_REFUSED(weft::error, "the pivot in row 2 is missing",
                  x = solve_triangular(matrix, b, triangle::lower));
    CHECK(to_host(x) == doubles{7, 7, 7, 7});

    CHECK(to_host(solve_triangular(matrix, b, triangle::lower, weft::unit_diagonal)) == doubles{1, 2, 1, 4});
    CHECK(to_host(solve_triangular(weft::csr<double, B>(4, 4), b, triangle::upper, weft::unit_diagonal)) ==
          to_host(b));
    CHECK(to_host(solve_triangular(weft::csr<double, B>(), vec<double>(), triangle::upper)).empty());
}

TEST_CASE("solve_triangular keeps its analysis, and needs no launch for each narrow level") {
    const auto matrix = on_device<double>(chain(600));
    const vec<double> b(600);
    vec<double> x(600);
    const auto launches = [&] {
        const int64_t before = weft::stats<B>().launches;
        x = solve_triangular(matrix, b, triangle::lower);
        return weft::stats<B>().launches - before;
    };
    const int64_t first = launches();
    CHECK(first < 60);
    CHECK(launches() <= std::min<int64_t>(first - 1, 4));
}

TEST_CASE("a replay of solve_triangular reads the matrix's values, and reports a bad pivot") {
    auto matrix = three_rows();
    const vec<double> b{2, 9, 27};
    vec<double> x(3);
    const auto step = weft::record<B>([&] { x = solve_triangular(matrix, b, triangle::lower); });
    step();
    CHECK(to_host(x) == doubles{1, 2, 3});
    matrix.values() -= 4;
    CHECK_REFUSED(weft::error, "solve_triangular: the pivot in row 1 is zero", (step(), to_host(x)));
    matrix.values() = 2 * (matrix.values() + 4);
    step();
    CHECK(to_host(x) == doubles{0.5, 1, 1.5});
}

}  // namespace triangular_test
