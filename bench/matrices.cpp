#include "matrices.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace bench {
namespace {

/// SplitMix64's output function.
std::uint64_t random_bits(std::uint64_t seed, std::int64_t position) {
    std::uint64_t bits = (seed << 40U) + static_cast<std::uint64_t>(position + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
}

template <class T, class Make>
std::vector<T> tabulate(std::int64_t count, const Make& make) {
    std::vector<T> values(static_cast<std::size_t>(count));
#pragma omp parallel for
    for (std::int64_t i = 0; i < count; ++i) values[static_cast<std::size_t>(i)] = make(i);
    return values;
}

struct edge {
    int row;
    int column;
};

pattern from_edges(int rows, int cols, const std::vector<edge>& edges) {
    std::vector<std::vector<int>> lists(static_cast<std::size_t>(rows));
    for (const auto [row, column] : edges) lists[static_cast<std::size_t>(row)].push_back(column);
#pragma omp parallel for schedule(dynamic, 256)
    for (int row = 0; row < rows; ++row) {
        auto& list = lists[static_cast<std::size_t>(row)];
        std::sort(list.begin(), list.end());
        list.erase(std::unique(list.begin(), list.end()), list.end());
    }
    pattern result{rows, cols, {0}, {}};
    for (const auto& list : lists) {
        result.columns.insert(result.columns.end(), list.begin(), list.end());
        result.offsets.push_back(static_cast<int>(result.columns.size()));
    }
    return result;
}

}  // namespace

double random_fraction(std::uint64_t seed, std::int64_t position) {
    return static_cast<double>(random_bits(seed, position) >> 11U) * 0x1p-53;
}

int random_below(int bound, std::uint64_t seed, std::int64_t position) {
    return static_cast<int>(random_fraction(seed, position) * bound);
}

pattern stencil(int side, int points) { return stencil(side, points, 0, side * side * side); }

pattern stencil(int side, int points, int first, int last) {
    const int count = side * side * side;
    const auto inside = [&](int coordinate) { return coordinate >= 0 && coordinate < side; };
    pattern result{last - first, count, {0}, {}};
    for (int point = first; point < last; ++point) {
        for (int neighbour = 0; neighbour < 27; ++neighbour) {
            const int dx = neighbour % 3 - 1;
            const int dy = neighbour / 3 % 3 - 1;
            const int dz = neighbour / 9 - 1;
            if (points == 7 && std::abs(dx) + std::abs(dy) + std::abs(dz) > 1) continue;
            if (inside(point % side + dx) && inside(point / side % side + dy) &&
                inside(point / side / side + dz)) {
                result.columns.push_back(point + dx + side * (dy + side * dz));
            }
        }
        result.offsets.push_back(static_cast<int>(result.columns.size()));
    }
    return result;
}

pattern in_blocks(const pattern& nodes, int block) {
    pattern result{nodes.rows * block, nodes.cols * block, {0}, {}};
    for (int row = 0; row < result.rows; ++row) {
        const auto node = static_cast<std::size_t>(row / block);
        for (int i = nodes.offsets[node] * block; i < nodes.offsets[node + 1] * block; ++i)
            result.columns.push_back(nodes.columns[static_cast<std::size_t>(i / block)] * block + i % block);
        result.offsets.push_back(static_cast<int>(result.columns.size()));
    }
    return result;
}

pattern uniform_rows(int rows, int cols, int per_row, std::uint64_t seed, int first_row) {
    const std::int64_t skipped = std::int64_t{first_row} * per_row;
    return from_edges(rows, cols, tabulate<edge>(std::int64_t{rows} * per_row, [&](std::int64_t i) {
                          return edge{static_cast<int>(i / per_row), random_below(cols, seed, skipped + i)};
                      }));
}

pattern power_law(int log_nodes, int edges_per_node) {
    const int nodes = 1 << log_nodes;
    return from_edges(nodes, nodes, tabulate<edge>(std::int64_t{nodes} * edges_per_node, [&](std::int64_t i) {
                          edge chosen{0, 0};
                          for (int level = 0; level < log_nodes; ++level) {
                              const double draw = random_fraction(2, i * log_nodes + level);
                              const int quadrant = int{draw >= 0.57} + int{draw >= 0.76} + int{draw >= 0.95};
                              chosen = {2 * chosen.row + quadrant / 2, 2 * chosen.column + quadrant % 2};
                          }
                          return chosen;
                      }));
}

pattern one_heavy_row(int cols) {
    constexpr int per_row = 8;
    const int rows = (cols + per_row - 1) / per_row + 1;
    const int heavy = rows / 2;
    return from_edges(rows, cols, tabulate<edge>(2 * std::int64_t{cols}, [&](std::int64_t i) {
                          if (i >= cols) return edge{heavy, static_cast<int>(i - cols)};
                          const int row = static_cast<int>(i / per_row);
                          return edge{row < heavy ? row : row + 1, random_below(cols, 1, i)};
                      }));
}

pattern mostly_empty_rows(int side) {
    constexpr int per_row = 64;
    constexpr int spacing = 100;
    return from_edges(side, side, tabulate<edge>(std::int64_t{side / spacing} * per_row, [&](std::int64_t i) {
                          const int filled = static_cast<int>(i / per_row);
                          return edge{filled * spacing + random_below(spacing, 2, filled),
                                      random_below(side, 1, i)};
                      }));
}

coordinates shuffled(const pattern& shape) {
    coordinates result{{}, shape.columns};
    for (int row = 0; row < shape.rows; ++row)
        result.row_ids.resize(static_cast<std::size_t>(shape.offsets[static_cast<std::size_t>(row) + 1]),
                              row);
    for (std::size_t i = 1; i < result.row_ids.size(); ++i) {
        const std::size_t other = random_bits(8, static_cast<std::int64_t>(i)) % (i + 1);
        std::swap(result.row_ids[i], result.row_ids[other]);
        std::swap(result.column_ids[i], result.column_ids[other]);
    }
    return result;
}

template <class T>
std::vector<T> random_values(std::int64_t count, std::uint64_t seed) {
    return tabulate<T>(count,
                       [&](std::int64_t i) { return static_cast<T>(2 * random_fraction(seed, i) - 1); });
}

template std::vector<float> random_values(std::int64_t, std::uint64_t);
template std::vector<double> random_values(std::int64_t, std::uint64_t);

std::vector<int> random_indices(std::int64_t count, int bound, std::uint64_t seed) {
    return tabulate<int>(count, [&](std::int64_t i) { return random_below(bound, seed, i); });
}

}  // namespace bench
