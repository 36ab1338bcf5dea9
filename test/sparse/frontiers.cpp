#include <weft/detail/runtime/memory/pool.hpp>
#include <weft/solve.hpp>

#include <queue>

#include "support/sparse.hpp"

// Graph searches whose frontier is a sparse row or column.

namespace frontiers {

constexpr float unreached = std::numeric_limits<float>::infinity();

/// Dijkstra's distances from node 0, or the levels if every edge counts as 1.
floats distances_in(const table& graph, bool is_weighted) {
    floats found(static_cast<std::size_t>(graph.rows), unreached);
    std::priority_queue<std::pair<double, int64_t>> nearest;
    for (nearest.emplace(0, 0); !nearest.empty();) {
        const std::pair<double, int64_t> next = nearest.top();
        nearest.pop();
        float& own = found[static_cast<std::size_t>(next.second)];
        if (own != unreached) continue;
        own = static_cast<float>(-next.first);
        graph.for_row(next.second, [&](int64_t to, exact_value weight) {
            nearest.emplace(next.first - (is_weighted ? weight.real() : 1), to);
        });
    }
    return found;
}

/// Each is the next level of a search, and gives the size of the new frontier.
struct search {
    const csr_of<>& graph;
    int n = static_cast<int>(graph.rows());
    vec<float> levels = [&] {
        floats first(static_cast<std::size_t>(n), unreached);
        first[0] = 0;
        return vec<float>(first);
    }();
    float level = 0;
    csr_of<bool> row{1, n, {0, 1}, {0}, {true}};
    weft::csc<bool, B> column{n, 1, {0, 1}, {0}, {true}};
    csr_of<> nearer{1, n, {0, 1}, {0}, {0}};
    csr_of<bool> unvisited{1,
                           n,
                           {0, n - 1},
                           reference::tabulate<int>(n - 1, [](int64_t i) { return i + 1; }),
                           weft::ones<bool>(n - 1)};

    int64_t under_dense_mask() {
        row = prune(matmul(row, graph, weft::or_and) * (levels(newaxis, weft::all) > level));
        return visit(row.indices());
    }

    int64_t under_sparse_mask() {
        row = prune(unvisited * matmul(row, graph, weft::or_and));
        unvisited.values()(row.indices() - 1) = false;
        return visit(row.indices());
    }

    int64_t by_columns() {
        column = prune(matmul(transpose(graph), column, weft::or_and) * (levels(weft::all, newaxis) > level));
        return visit(column.indices());
    }

    /// Bellman-Ford. No weight is 0.
    int64_t relaxing() {
        nearer = matmul(nearer, graph, weft::min_plus);
        nearer.values() = nearer.values() * (nearer.values() < levels(nearer.indices()));
        nearer = prune(nearer);
        levels(nearer.indices()) = nearer.values();
        return nearer.nnz();
    }

    int64_t visit(const weft::view<const int, 1, B>& nodes) {
        levels(nodes) = ++level;
        return nodes.size();
    }
};

constexpr std::array ways{&search::under_dense_mask, &search::under_sparse_mask, &search::by_columns,
                          &search::relaxing};

template <class Work>
std::size_t memory_for(const Work& work) {
    return weft::detail::engine<B>::memory().peak_during(work);
}

TEST_CASE("breadth-first search and Bellman-Ford, with frontiers from one node to most of a graph") {
    table graph = random_table(6000, 6000, 20'000, 1);
    graph.entries[{0, 1}] = 3;
    const csr_of<> A = from_table(graph);
    for (const auto way : ways) {
        search state{A};
        int64_t largest = 0;
        while (const int64_t size = (state.*way)()) largest = std::max(largest, size);
        CHECK(largest > 1000);
        CHECK(to_host(state.levels) == distances_in(graph, way == &search::relaxing));
    }
}

/// Node i leads to nodes 3 i + 1 and 1000 i + 7, round a circle. A bit for each node is more than `little`.
constexpr int many = 1 << 19;
constexpr std::size_t little = 30'000;

const csr_of<>& large_graph() {
    static const csr_of<> graph(
        many, many, reference::tabulate<int>(many + 1, [](int64_t i) { return 2 * i; }),
        reference::tabulate<int>(
            2 * many, [](int64_t i) { return (i % 2 == 0 ? i / 2 * 3 + 1 : i / 2 * 1000 + 7) % many; }),
        floats(2 * many, 2));
    return graph;
}

/// The product of a small table with that graph.
table times_large_graph(const table& a) {
    table touched{many, many};
    for (const auto& [place, value] : a.entries) {
        touched.entries[{place.second, (place.second * 3 + 1) % many}] += 2;
        touched.entries[{place.second, (place.second * 1000 + 7) % many}] += 2;
    }
    return product(a, touched);
}

TEST_CASE("a level takes memory by its frontier, and not by the graph") {
    for (const auto way : ways) {
        search state{large_graph()};
        for (int64_t expected = 2; expected <= 32; expected *= 2) {
            int64_t size = 0;
            CHECK(memory_for([&] { size = (state.*way)(); }) < little);
            CHECK(size == expected);
        }
    }
}

TEST_CASE("a large factor's values are computed only where a frontier touches them") {
    const csr_of<>& A = large_graph();
    const table few = random_table(3, many, 20, 2);
    const table expected = times_large_graph(few);
    const csr_of<> f = from_table(few);
    const weft::coo<float, B> g = transpose(f);
    const csr_of<float, int64_t> wide = from_table<float, int64_t>(few);
    const weft::csc<float, B> by_columns = A;
    const vec<float> d(reference::tabulate<float>(many, [](int64_t i) { return i % 3; }));
    const table from_scaled = times_large_graph(
        changed(few, [](int64_t, int64_t k, exact_value value) { return value * double(k % 3); }));

    const auto check_all = [&] {
        CHECK_MATRIX(matmul(f, pattern(A)), scaled(0.5, expected));
        CHECK_MATRIX(matmul(f, A * d(weft::all, newaxis)), from_scaled);
        CHECK_MATRIX(matmul(f, by_columns), expected);
        CHECK_MATRIX(matmul(wide, A), expected);
        CHECK_MATRIX(transpose(matmul(transpose(A * d(weft::all, newaxis)), g)), from_scaled);
    };
    check_all();  // caches the transposes, and the wider indices
    CHECK(memory_for(check_all) < little);
}

TEST_CASE("a long row that adds in double copies only the values that it touches") {
    const table few = random_table(1, many, 1100, 3);
    const csr_of<> f = from_table(few);
    const csr_of<>& A = large_graph();
    CHECK(memory_for([&] { CHECK_MATRIX(matmul(f, A), times_large_graph(few)); }) < many);
}

TEST_CASE("a frontier reads only its own rows of a hypersparse graph") {
    constexpr int64_t n = 1'000'000'000;
    const auto rows = reference::tabulate<int>(20'000, [](int64_t i) { return i * 50'000; });
    const auto columns = reference::tabulate<int>(20'000, [](int64_t i) { return n - 1 - i / 2; });
    const weft::coo<float, B> A(n, n, rows, columns, floats(20'000, 2));
    const csr_of<> f(1, n, {0, 4}, {0, 7, 50'000, 950'000}, {1, 2, 3, 4});
    CHECK(memory_for([&] { CHECK_MATRIX(matmul(f, A), table{1, n, {{{0, n - 10}, 8}, {{0, n - 1}, 8}}}); }) <
          little);
}

TEST_CASE("a plan of a frontier's product follows the graph's values, and refuses another pattern") {
    const table graph = random_table(3000, 3000, 9000, 4);
    const table few = random_table(2, 3000, 30, 5);
    const csr_of<> f = from_table(few);
    const auto plan = symbolic(matmul(f, pattern(from_table(graph))));
    csr_of<> result;
    plan.numeric(result, matmul(f, from_table(graph)));
    CHECK_MATRIX(result, product(few, graph));
    CHECK_REFUSED(weft::format_error, "an operand's pattern",
                  plan.numeric(result, matmul(f, pattern(from_table(transposed(graph))))));
}

TEST_CASE("a recording holds the numeric phase of a frontier's product") {
    const table graph = random_table(3000, 3000, 9000, 4);
    const table few = random_table(2, 3000, 30, 5);
    const csr_of<> f = from_table(few);
    csr_of<> A = from_table(graph);
    const vec<float> d = weft::full(2.0F, 3000);
    const auto lazy = matmul(f, A * d(weft::all, newaxis));
    const auto plan = symbolic(lazy);
    csr_of<> result = lazy;
    auto step = weft::record<B>([&] { plan.numeric(result, lazy); });
    A.values() *= 3;
    step();
    CHECK_MATRIX(result, scaled(6, product(few, graph)));
}

}  // namespace frontiers
