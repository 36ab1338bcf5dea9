#include <numeric>
#include <stdexcept>

#include "mpi/support.hpp"
#include "support/krylov.hpp"

namespace krylov {
namespace {

/// The last leaves all but one process with nothing.
enum class blocks { even, growing, shrinking, all_on_last };

constexpr std::array all_blocks{blocks::even, blocks::growing, blocks::shrinking, blocks::all_on_last};

int64_t block_start(blocks kind, std::size_t size, int64_t process) {
    const int64_t rows = static_cast<int64_t>(size), count = weft::process_count();
    if (kind == blocks::even) return rows * process / count;
    if (kind == blocks::growing) return rows * process * process / (count * count);
    if (kind == blocks::shrinking)
        return rows - rows * (count - process) * (count - process) / (count * count);
    return process == count ? rows : 0;
}

slice own_slice(blocks kind, std::size_t size) {
    return {block_start(kind, size, weft::process_rank()), block_start(kind, size, weft::process_rank() + 1)};
}

template <class T>
divided_vec<T> divided(const numbers& whole, blocks kind) {
    return from_local(on_device<T>(whole)(own_slice(kind, whole.size())));
}

template <class T>
weft::csr<T, D> divided(const system& given, blocks kind) {
    const int64_t first = block_start(kind, given.size, weft::process_rank());
    const int64_t rows = block_start(kind, given.size, weft::process_rank() + 1) - first;
    std::vector<int64_t> offsets(static_cast<std::size_t>(rows) + 1), columns;
    std::vector<T> values;
    for (const auto& [place, value] : given.entries) {
        const int64_t row = static_cast<int64_t>(place.first) - first;
        if (row < 0 || row >= rows) continue;
        ++offsets[static_cast<std::size_t>(row) + 1];
        columns.push_back(static_cast<int64_t>(place.second));
        values.push_back(reference::convert<T>(value));
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    return from_local(weft::csr<T, B>(rows, std::ssize(given.b), offsets, columns, values));
}

system diagonal_blocks(system given, blocks kind) {
    const auto owner = [&](std::size_t row) {
        int process = 0;
        while (block_start(kind, given.size, process + 1) <= static_cast<int64_t>(row)) ++process;
        return process;
    };
    std::erase_if(given.entries,
                  [&](const auto& entry) { return owner(entry.first.first) != owner(entry.first.second); });
    return given;
}

system diagonal_of(system given) {
    std::erase_if(given.entries, [](const auto& entry) { return entry.first.first != entry.first.second; });
    return given;
}

using whole_function = std::function<vec<number>(const vec<number>&)>;

/// Compares a solve from zero with the same on the inner back end, whose sums round differently.
template <class T>
void check_against_one_process(method which, const system& given, const weft::solver_options& options,
                               const whole_function& M, const weft::solver_report& found,
                               const divided_vec<T>& x) {
    vec<number> whole(x.size());
    const whole_function A = [matrix = given.matrix<number>()](const vec<number>& v) {
        return matmul(matrix, v);
    };
    const auto wanted = solve(which, A, on_device<number>(given.b), whole, options, M);
    CHECK((found.converged && wanted.converged));
    CHECK(std::abs(found.iterations - wanted.iterations) <= (which == method::bicgstab ? 2 : 1));
    if (given.size == 0) return;
    CHECK(found.residual <= options.rtol);
    CHECK(std::abs(given.residual(reference::as<number>(to_host(x))) - found.residual) <=
          1e-3 * options.rtol);
}

system waves_for(method which, std::size_t side) {
    system waves = grid(side, 0.3, {which == method::cg ? 0 : 0.2, 0.3});
    for (std::size_t i = 0; i != waves.size; ++i) waves.b[i] *= std::polar(1.0, static_cast<double>(i * i));
    return waves;
}

/// A tridiagonal matrix that wraps round.
system ring(std::size_t size, double wind) {
    system made{size};
    for (std::size_t i = 0; i != size; ++i) {
        made.entries[{i, i}] += 2.5;
        made.entries[{i, (i + 1) % size}] += wind - 1;
        made.entries[{(i + 1) % size, i}] += -wind - 1;
    }
    return made;
}

/// The same without a matrix. It sends nothing until a solver evaluates its result.
struct ring_function {
    double wind;
    int calls_until_throw = -1;

    auto operator()(const divided_vec<double>& v) {
        if (calls_until_throw-- == 0) throw std::range_error("the function gives up");
        return 2.5 * v + (wind - 1) * weft::roll<0>(v, -1) - (wind + 1) * weft::roll<0>(v, 1);
    }
};

/// bicgstab treats a function as cg does, and each solver takes seconds to compile.
constexpr std::array methods_with_function{method::cg, method::gmres};

weft::solver_report solve_ring(method which, ring_function A, const numbers& b, divided_vec<double>& x,
                               const weft::solver_options& options) {
    const auto right_side = divided<double>(b, blocks::even);
    return which == method::cg ? cg(A, right_side, x, options) : gmres(A, right_side, x, options);
}

TEST_CASE("distributed solvers with ilu0 take the steps of one process with the same blocks") {
    for (const method which : all_methods) {
        for (const std::size_t side : {0U, 1U, 2U, 7U}) {
            for (std::size_t turn = 0; turn != all_blocks.size(); ++turn) {
                CAPTURE(which, side, turn);
                const auto kind = [&](std::size_t k) {
                    return all_blocks.at((turn + k) % all_blocks.size());
                };
                // Half of the time, even the preconditioner is divided in a way of its own.
                const blocks of_M = kind(turn % 2 * 3);
                const system given = waves_for(which, side);
                const weft::solver_options options{.rtol = 1e-9, .restart = 6};
                const auto A = divided<number>(given, kind(0));
                const auto M = ilu0(divided<number>(given, of_M));
                auto x = divided<number>(numbers(given.size), kind(1));
                const int64_t own_rows = local(x).size();
                const auto found = solve(which, A, divided<number>(given.b, kind(2)), x, options, M);
                check_against_one_process(which, given, options,
                                          ilu0(diagonal_blocks(given, of_M).matrix<number>()), found, x);
                CHECK(local(x).size() == own_rows);
            }
        }
    }
}

TEST_CASE("distributed cg takes a frozen matrix, jacobi, a replicated b and a view") {
    for (const blocks kind : all_blocks) {
        const system given = grid_for(method::cg, 9);
        const auto A = freeze(divided<double>(given, kind));
        divided_vec<double> both(2 * A.rows());
        const auto x = both(slice(none, none, -2));
        const auto found = cg(A, on_device<double>(given.b), x, {.rtol = 1e-9}, jacobi(A));
        const auto M = ilu0(diagonal_of(given).matrix<number>());
        check_against_one_process<double>(method::cg, given, {.rtol = 1e-9}, M, found, x);
        CHECK(item(norm(both(slice(0, none, 2)))) == 0);
        // From the solution, there is nothing to do.
        CHECK(cg(A, on_device<double>(given.b), x, {.rtol = 1e-9}, jacobi(A)).iterations == 0);
    }
}

TEST_CASE("distributed solvers take a function") {
    for (const method which : methods_with_function) {
        for (const std::size_t size : {1U, 3U, 60U}) {
            for (const blocks kind : all_blocks) {
                CAPTURE(which, size, kind);
                const ring_function A{which == method::cg ? 0 : 0.2};
                const system given = ring(size, A.wind);
                const weft::solver_options options{.rtol = 1e-9, .restart = 50};
                auto x = divided<double>(numbers(size), kind);
                const auto found = solve_ring(which, A, given.b, x, options);
                check_against_one_process(which, given, options, std::identity{}, found, x);
            }
        }
    }
}

/// The calls that `run` makes between the reports of its iterations 3 and 4.
mpi_calls calls_of_an_iteration(const std::function<weft::solver_report(const weft::solver_options&)>& run) {
    mpi_calls found;
    const auto count = [&](int64_t iteration, double /*residual*/) {
        if (iteration == 3) mpi_calls_so_far = {};
        if (iteration == 4) found = mpi_calls_so_far;
    };
    CHECK(run({.rtol = 0, .max_iterations = 5, .progress = count}).iterations == 5);
    return found;
}

TEST_CASE("a distributed iteration sends its halos, reduces its totals, and does nothing else") {
    const int neighbours =
        int{weft::process_rank() > 0} + int{weft::process_rank() + 1 < weft::process_count()};
    const auto check = [](mpi_calls found, int all_reduces, int sends) {
        CHECK(found.all_reduces == all_reduces);
        CHECK(found.sends == sends);
        CHECK(found.others == 0);
    };
    for (const method which : all_methods) {
        CAPTURE(which);
        const int products = which == method::bicgstab ? 2 : 1;
        const system given = waves_for(which, 20);
        const auto A = divided<number>(given, blocks::even);
        const auto M = ilu0(A);
        auto x = divided<number>(numbers(given.size), blocks::growing);
        check(calls_of_an_iteration([&](const weft::solver_options& options) {
                  return solve(which, A, divided<number>(given.b, blocks::shrinking), x, options, M);
              }),
              products + 1, products * neighbours);

        // The processes also agree that each call of a function has returned.
        if (which == method::bicgstab) continue;
        auto y = divided<double>(numbers(given.size), blocks::even);
        check(calls_of_an_iteration([&](const weft::solver_options& options) {
                  return solve_ring(which, {0}, given.b, y, options);
              }),
              3, weft::process_count() == 1 ? 0 : 2);
    }
    const system given = grid_for(method::cg, 20);
    const auto A = freeze(divided<double>(given, blocks::even));
    divided_vec<double> x(A.rows());
    check(calls_of_an_iteration([&](const weft::solver_options& options) {
              return cg(A, on_device<double>(given.b), x(weft::all), options, jacobi(A));
          }),
          2, neighbours);
}

TEST_CASE("an exception on one process ends a solver on all, and leaves x as it was") {
    const bool throws = weft::process_rank() + 1 == weft::process_count();
    const system given = ring(40, 0);
    for (const method which : methods_with_function) {
        auto x = divided<double>(numbers(given.size, 1), blocks::growing);
        const auto failure_of = [&](ring_function A, const weft::solver_options& options) {
            const auto run = [&] { (void)solve_ring(which, A, given.b, x, options); };
            return throws ? message_of<std::range_error>(run) : message_of<weft::error>(run);
        };
        for (const int when : {0, 1, 3}) {
            CAPTURE(which, when);
            CHECK(failure_of({0, throws ? when : -1}, {}) == "the function gives up");

            // The last of these is the solver's last iteration.
            weft::solver_options options{.max_iterations = 4};
            if (throws) {
                options.progress = [&](int64_t iteration, double /*residual*/) {
                    if (iteration > when) throw std::range_error("enough");
                };
            }
            CHECK(failure_of({0}, options) == "enough");
            CHECK(to_host(x) == doubles(given.size, 1));
        }
    }
}

TEST_CASE("distributed solvers and preconditioners refuse bad input on all processes") {
    for (const blocks kind : all_blocks) {
        system given = ring(12, 0);
        const auto A = divided<number>(given, kind);
        const auto M = ilu0(A);
        auto x = divided<number>(numbers(12), blocks::even), longer = divided<number>(numbers(13), kind);
        const auto b = divided<number>(given.b, kind);
        for (const method which : all_methods) {
            CHECK_REFUSED(weft::shape_error, "12 rows, for 13",
                          solve(which, A, b, longer, weft::solver_options{}, M));
            CHECK_REFUSED(weft::error, "rtol", solve(which, A, b, x, weft::solver_options{.rtol = -1}, M));
            numbers spoiled = given.b;
            spoiled.back() = nan_value;
            CHECK(solve(which, A, divided<number>(spoiled, kind), x, weft::solver_options{}, M).reason ==
                  stop_reason::not_finite);
        }
        CHECK_REFUSED(weft::shape_error, "ilu0", M(longer));
        CHECK_REFUSED(weft::shape_error, "not square", ilu0(from_local(weft::csr<number, B>(1, 12))));

        given.entries.erase({11, 11});
        CHECK_REFUSED(weft::error, "row 11 is missing", ilu0(divided<number>(given, kind)));
        CHECK_REFUSED(weft::error, "row 11 is zero or missing", jacobi(freeze(divided<double>(given, kind))));
        given.entries.erase({7, 6});
        given.entries[{7, 7}] = 0;
        given.entries[{11, 11}] = 1;
        CHECK_REFUSED(weft::error, "row 7 is zero", ilu0(divided<number>(given, kind)));
    }
}

}  // namespace
}  // namespace krylov
