#include <weft/solve.hpp>

#include <cmath>
#include <thread>

#include "support/laplacians.hpp"

namespace {

using amg_numbers = std::vector<std::complex<double>>;

amg_numbers amg_noise(int size, int64_t seed = 0) {
    return reference::tabulate<std::complex<double>>(
        size, [&](int64_t i) { return scattered_unit(i + seed * size); });
}

template <class T>
vec<T> amg_upload(const amg_numbers& given) {
    return vec<T>(reference::tabulate<T>(
        std::ssize(given), [&](int64_t i) { return reference::convert<T>(reference::at(given, i)); }));
}

template <class T>
amg_numbers amg_download(const vec<T>& given) {
    return reference::as<std::complex<double>>(to_host(given));
}

std::complex<double> amg_inner(const amg_numbers& a, const amg_numbers& b) {
    std::complex<double> total;
    for (std::size_t i = 0; i < a.size(); ++i) total += std::conj(a[i]) * b[i];
    return total;
}

double amg_distance(amg_numbers actual, const amg_numbers& expected) {
    for (std::size_t i = 0; i < actual.size(); ++i) actual[i] -= expected[i];
    return std::sqrt(amg_inner(actual, actual).real() / amg_inner(expected, expected).real());
}

struct amg_outcome {
    int64_t iterations;
    std::vector<weft::amg_level> levels;

    /// The entries of all levels, over the first's.
    [[nodiscard]] double complexity() const {
        int64_t entries = 0;
        for (const weft::amg_level& level : levels) entries += level.nnz;
        return static_cast<double>(entries) / static_cast<double>(levels[0].nnz);
    }
};

const auto amg_under_cg = [](auto&&... arguments) { return weft::cg(arguments...); };
const auto amg_under_gmres = [](auto&&... arguments) { return weft::gmres(arguments...); };

/// Solves a consistent system, and checks the residual on the host.
template <class T = double, class Solver = decltype(amg_under_cg)>
amg_outcome amg_solve(const diffusion& problem, const Solver& solver = amg_under_cg,
                      bool loads_evenly = false) {
    constexpr double rtol = std::same_as<T, double> ? 1e-8 : 1e-5;
    const auto A = problem.stored<T>();
    const auto M = weft::amg(A);
    const amg_numbers wanted = loads_evenly ? amg_numbers(static_cast<std::size_t>(problem.size), 1)
                                            : problem * amg_noise(problem.size);
    const vec<T> b = amg_upload<T>(wanted);
    vec<T> x(problem.size);
    const auto report = solver(A, b, x, weft::solver_options{.rtol = rtol, .max_iterations = 100}, M);
    INFO(report);
    CHECK(report.converged);
    CHECK(amg_distance(problem * amg_download(x), wanted) < 1.1 * rtol);
    return {report.iterations, M.levels()};
}

/// Checks that <u, M v> = <M u, v>, and that <v, M v> has this sign, as v turns towards M's largest
/// eigenvector.
template <class T>
void amg_check_definite(const diffusion& problem, double sign, double tolerance) {
    const auto M = weft::amg(problem.stored<T>());
    const auto applied = [&](const amg_numbers& r) { return amg_download<T>(M(amg_upload<T>(r))); };
    const amg_numbers u = amg_noise(problem.size, 1), Mu = applied(u);
    amg_numbers v = problem * amg_noise(problem.size, 2);
    for (int step = 0; step < 3; ++step) {
        const amg_numbers Mv = applied(v);
        const double energy = sign * amg_inner(v, Mv).real();
        CHECK(energy > 0);
        CHECK(std::abs(amg_inner(u, Mv) - amg_inner(Mu, v)) <
              tolerance * std::sqrt(energy * std::abs(amg_inner(u, Mu))));
        v = Mv;
    }
}

/// A connected graph whose first nodes have most of the edges.
diffusion amg_power_law(int nodes, int edges_per_node) {
    diffusion graph{nodes};
    for (int edge = edges_per_node; edge < nodes * edges_per_node; ++edge) {
        const int node = edge / edges_per_node;
        graph.connect(node, static_cast<int>(node * std::pow(scattered_unit(edge), 3)));
    }
    return graph;
}

/// Turning each unknown's phase keeps the eigenvalues.
diffusion amg_with_phases(const diffusion& problem) {
    return problem.with([](int row, int column, std::complex<double> value) {
        return value * std::polar(1.0, 6 * (scattered_unit(row) - scattered_unit(column)));
    });
}

}  // namespace

TEST_CASE("amg keeps the iterations of cg level as a Poisson grid grows") {
    using sides = std::array<int, 3>;
    for (const auto& [small, large] :
         {std::pair{sides{32, 32, 1}, sides{200, 200, 1}}, {{12, 12, 12}, {36, 36, 36}}}) {
        const amg_outcome few = amg_solve(diffusion_on_grid(small), amg_under_cg, true);
        const amg_outcome many = amg_solve(diffusion_on_grid(large), amg_under_cg, true);
        CHECK(few.iterations <= 11);
        CHECK(many.iterations <= few.iterations + 3);
        CHECK(many.levels.size() > few.levels.size());
        CHECK(many.levels.front().rows == large[0] * large[1] * large[2]);
        CHECK(many.levels.back().rows <= 128);
        CHECK(many.complexity() < 1.5);
    }
}

TEST_CASE("amg follows anisotropy and jumps") {
    const auto iterations = [](const auto& weight) {
        return amg_solve(diffusion_on_grid({64, 64, 1}, true, weight), amg_under_cg, true).iterations;
    };
    CHECK(iterations([](int, int axis) { return axis == 0 ? 1e-4 : 1; }) <= 16);
    CHECK(iterations([](int node, int) { return (node % 64 / 9 + node / 64 / 9) % 2 == 0 ? 1e5 : 1; }) <= 20);
    CHECK(iterations([](int node, int axis) { return std::pow(1e5, scattered_unit(2 * node + axis)); }) <=
          22);

    // Stretched bilinear elements have positive entries across the strong direction.
    diffusion elements{48 * 48};
    for (int node = 0; node < elements.size; ++node) {
        for (int k = 0; k < 9; ++k) {
            const int x = node % 48 + k % 3 - 1, y = node / 48 + k / 3 - 1;
            const bool same_x = k % 3 == 1, same_y = k / 3 == 1;
            if (x < 0 || x >= 48 || y < 0 || y >= 48) continue;
            elements.add(node, 48 * y + x,
                         (same_x ? 2 : -1) * (same_y ? 4 : 1) + 1e-3 * (same_x ? 4 : 1) * (same_y ? 2 : -1));
        }
    }
    CHECK(amg_solve(elements, amg_under_cg, true).iterations <= 20);
}

TEST_CASE("amg leaves rows of the identity, and diagonal matrices, to the smoother") {
    const auto is_held = [](int node) { return node < 40 || node % 97 == 0; };
    diffusion held =
        diffusion_on_grid({40, 40, 1}, false).with([&](int row, int column, std::complex<double> value) {
            return is_held(row) || is_held(column) ? 0 : 1e3 * value;
        });
    for (int node = 0; node < held.size; ++node) held.add(node, node, is_held(node) ? 1 : 0);
    CHECK(amg_solve(held).iterations <= 12);

    diffusion diagonal{500};
    for (int node = 0; node < diagonal.size; ++node)
        diagonal.add(node, node, std::pow(1e8, scattered_unit(node)));
    const amg_outcome outcome = amg_solve(diagonal);
    CHECK(outcome.iterations == 1);
    CHECK(outcome.levels == std::vector<weft::amg_level>{{500, 500}});
}

TEST_CASE("amg takes singular matrices, of any number of components") {
    const auto tenth = [](int, int) { return 0.1; };
    CHECK(amg_solve(diffusion_on_grid({7, 7, 1}, false, tenth)).iterations <= 2);
    CHECK(amg_solve(diffusion_on_grid({40, 40, 1}, false, tenth)).iterations <= 12);

    // Paths of 2 to 60 nodes, which shrink to one row each at different levels.
    diffusion paths{0};
    for (int path = 0; path < 150; ++path, ++paths.size) {
        for (int edge = 0; edge <= path % 59; ++edge, ++paths.size)
            paths.connect(paths.size, paths.size + 1, 0.5 + scattered_unit(paths.size));
    }
    CHECK(amg_solve(paths).iterations <= 16);
    amg_check_definite<double>(paths, 1, 1e-10);
}

TEST_CASE("amg does not fill in around hubs") {
    diffusion star{3000};
    for (int leaf = 1; leaf < star.size; ++leaf) star.connect(0, leaf, 0.1);
    diffusion wheel = diffusion_on_grid({50, 50, 1});
    for (int node = 1; node < wheel.size; ++node) wheel.connect(0, node, 0.01);
    for (const diffusion& graph : {star, wheel, amg_power_law(3000, 1), amg_power_law(3000, 4)}) {
        const amg_outcome outcome = amg_solve(graph);
        CHECK(outcome.iterations <= 25);
        CHECK(outcome.complexity() < 3);
    }
}

TEST_CASE("amg stops where coarsening stalls") {
    // All rows follow the first two, and none is followed.
    diffusion followers{400};
    followers.connect(0, 1);
    followers.connect(0, -1);
    for (int node = 2; node < followers.size; ++node) {
        followers.add(node, node, 2);
        followers.add(node, node % 2, -1);
    }
    CHECK(amg_solve(followers, amg_under_gmres).iterations <= 6);

    // Rows that are dominant enough make no aggregates.
    diffusion dominant = diffusion_on_grid({30, 30, 1});
    for (int node = 0; node < dominant.size; ++node) dominant.connect(node, -1, 30);
    const amg_outcome outcome = amg_solve(dominant);
    CHECK(outcome.levels.size() == 1);
    CHECK(outcome.iterations <= 10);
}

TEST_CASE("amg is Hermitian, and as definite as its matrix") {
    const diffusion grid =
        diffusion_on_grid({30, 30, 1}, true, [](int node, int) { return 1 + 9 * scattered_unit(node); });
    amg_check_definite<double>(grid, 1, 1e-12);
    amg_check_definite<double>(grid.times(-1), -1, 1e-12);
    amg_check_definite<double>(amg_power_law(1000, 3), 1, 1e-10);
    amg_check_definite<std::complex<float>>(amg_with_phases(grid), 1, 1e-4);
}

TEST_CASE("amg does not depend on the matrix's scale, sign or phases") {
    const diffusion grid = diffusion_on_grid({40, 40, 1});
    const amg_outcome plain = amg_solve(grid);
    for (const double scale : {1e-30, 1e30}) {
        const amg_outcome scaled = amg_solve(grid.times(scale));
        CHECK(scaled.iterations == plain.iterations);
        CHECK(scaled.levels == plain.levels);
        CHECK(weft::amg(grid.times(scale).stored<std::complex<float>>()).levels() == plain.levels);
    }
    const amg_outcome negated = amg_solve(grid.times(-1), amg_under_gmres);
    CHECK(negated.iterations <= plain.iterations + 1);
    CHECK(negated.levels == plain.levels);
    CHECK(amg_solve<std::complex<float>>(amg_with_phases(grid)).iterations <= 7);
}

TEST_CASE("amg serves gmres where there is convection") {
    for (const auto& [speed, most] : {std::pair{0.3, 20}, {3.0, 30}}) {
        diffusion flow = diffusion_on_grid({48, 48, 1});
        for (int node = 0; node < flow.size; ++node) {
            flow.add(node, node, 1.5 * speed);
            if (node % 48 != 0) flow.add(node, node - 1, -speed);
            if (node >= 48) flow.add(node, node - 48, -speed / 2);
        }
        CHECK(amg_solve(flow, amg_under_gmres, true).iterations <= most);
    }
}

TEST_CASE("amg inverts a small matrix, and takes an empty one") {
    for (const int side : {2, 3, 10}) CHECK(amg_solve(diffusion_on_grid({side, side, 1})).iterations == 1);
    diffusion single{1};
    single.add(0, 0, 3);
    CHECK(amg_solve(single).iterations == 1);

    // Its second pivot is 0.
    diffusion ones{3};
    for (const int entry : {0, 1, 3, 4, 5, 7, 8}) ones.add(entry / 3, entry % 3, 1);
    CHECK(amg_solve(ones, amg_under_gmres).iterations <= 3);

    for (const auto& empty : {weft::csr<double, B>(), weft::csr<double, B>(0, 0)}) {
        const auto M = weft::amg(empty);
        CHECK(M.rows() == 0);
        CHECK(vec<double>(M(vec<double>())).size() == 0);
    }
}

TEST_CASE("amg keeps its own matrix, takes views, is recorded, and is shared by threads") {
    const diffusion grid = diffusion_on_grid({30, 30, 1});
    auto A = grid.stored<double>();
    const auto M = weft::amg(A);
    const vec<double> r = amg_upload<double>(amg_noise(2 * grid.size));
    const auto half = [&](int first) { return r(slice(first, none, 2)); };
    const auto apply = [](const auto& preconditioner, const weft::view<const double, 1, B>& given) {
        return amg_download<double>(preconditioner(given));
    };
    const std::array expected{apply(M, vec<double>(half(0))), apply(M, vec<double>(half(1)))};
    CHECK(amg_distance(apply(weft::amg(transpose(A)), half(0)), expected[0]) < 1e-12);
    CHECK(amg_distance(apply(weft::amg(weft::freeze(A)), half(0)), expected[0]) < 1e-12);
    A.values() = 0;

    vec<double> given = half(0), z(grid.size);
    const auto step = weft::record<B>([&] { z = M(given); });
    given = half(1);
    step();
    CHECK(amg_distance(amg_download(z), expected[1]) < 1e-12);

    std::array<double, 2> worst{};
    const auto repeat = [&, copy = M](std::size_t own) {
        for (int turn = 0; turn < 10; ++turn)
            worst[own] += amg_distance(apply(copy, half(static_cast<int>(own))), expected[own]);
    };
    std::thread other(repeat, 1);
    repeat(0);
    other.join();
    CHECK(worst[0] + worst[1] < 1e-12);
}

TEST_CASE("amg refuses what it cannot take") {
    CHECK_REFUSED(weft::shape_error, "amg: the matrix is 2 by 3", weft::amg(weft::csr<double, B>(2, 3)));
    CHECK_REFUSED(weft::error, "row 0 is zero or missing", weft::amg(weft::csr<double, B>(2, 2)));
    diffusion grid = diffusion_on_grid({20, 20, 1});
    CHECK_REFUSED(weft::shape_error, "3 rows", weft::amg(grid.stored<double>())(vec<double>(3)));

    const diffusion spoiled = grid.with([](int row, int column, std::complex<double> value) {
        return row == 7 && column == 8 ? std::nan("") : value;
    });
    const auto A = spoiled.stored<double>();
    const vec<double> b = amg_upload<double>(amg_noise(grid.size));
    CHECK(std::isnan(amg_download<double>(weft::amg(A)(b))[7].real()));

    ++grid.size;
    grid.add(400, 3, 1);
    CHECK_REFUSED(weft::error, "row 400 is zero or missing", weft::amg(grid.stored<double>()));
    for (const int row : {250, 123}) grid.add(row, row, -4);
    CHECK_REFUSED(weft::error, "row 123 is zero or missing", weft::amg(grid.stored<double>()));
}
