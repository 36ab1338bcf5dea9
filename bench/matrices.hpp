#pragma once

#include <cstdint>
#include <vector>

namespace bench {

/// Sorted rows without repeats.
struct pattern {
    int rows = 0;
    int cols = 0;
    std::vector<int> offsets;
    std::vector<int> columns;
};

/// A cube of `side`^3 points, each joined to its 6 or 26 neighbours.
pattern stencil(int side, int points);

/// Its rows from `first` to before `last`.
pattern stencil(int side, int points, int first, int last);

/// Each entry becomes a full square block.
pattern in_blocks(const pattern& nodes, int block);

/// They start at `first_row` of an endless matrix.
pattern uniform_rows(int rows, int cols, int per_row, std::uint64_t seed = 1, int first_row = 0);

/// R-MAT (0.57, 0.19, 0.19) on 2^`log_nodes` nodes. Repeated edges are merged.
pattern power_law(int log_nodes, int edges_per_node);

/// A full row in the middle, and as many entries again in rows of 8 random columns.
pattern one_heavy_row(int cols);

/// Square. One row at random in each hundred has 64 random columns, and the rest have none.
pattern mostly_empty_rows(int side);

struct coordinates {
    std::vector<int> row_ids;
    std::vector<int> column_ids;
};

/// Each entry once, in random order.
coordinates shuffled(const pattern& shape);

/// In [0, 1), from a seed and a position, so that threads and processes need no state.
double random_fraction(std::uint64_t seed, std::int64_t position);

int random_below(int bound, std::uint64_t seed, std::int64_t position);

/// In [-1, 1).
template <class T>
std::vector<T> random_values(std::int64_t count, std::uint64_t seed);

/// A value for each entry.
template <class T>
std::vector<T> random_entries(const pattern& shape) {
    return random_values<T>(std::ssize(shape.columns), 3);
}

std::vector<int> random_indices(std::int64_t count, int bound, std::uint64_t seed);

}  // namespace bench
