#pragma once

// Matrices of diffusion on grids and graphs, put together on the host.

#include <array>
#include <complex>
#include <vector>

#include "support/backend.hpp"

/// Entries, which may repeat.
struct diffusion {
    int size;
    std::vector<int> rows{};
    std::vector<int> columns{};
    std::vector<std::complex<double>> values{};

    void add(int row, int column, std::complex<double> value) {
        rows.push_back(row);
        columns.push_back(column);
        values.push_back(value);
    }

    /// An edge. An end at -1 is held at zero.
    void connect(int a, int b, double weight = 1) {
        if (a == b) return;
        for (const auto& [from, to] : {std::pair{a, b}, {b, a}}) {
            if (from >= 0) add(from, from, weight);
            if (from >= 0 && to >= 0) add(from, to, -weight);
        }
    }

    /// Each entry becomes `change(row, column, value)`.
    template <class Change>
    [[nodiscard]] diffusion with(const Change& change) const {
        diffusion changed = *this;
        for (std::size_t i = 0; i < values.size(); ++i)
            changed.values[i] = change(rows[i], columns[i], values[i]);
        return changed;
    }

    [[nodiscard]] diffusion times(std::complex<double> factor) const {
        return with([&](int, int, std::complex<double> value) { return factor * value; });
    }

    [[nodiscard]] std::vector<std::complex<double>> operator*(
        const std::vector<std::complex<double>>& x) const {
        std::vector<std::complex<double>> y(x.size());
        for (std::size_t i = 0; i < values.size(); ++i)
            y[static_cast<std::size_t>(rows[i])] += values[i] * x[static_cast<std::size_t>(columns[i])];
        return y;
    }

    template <class T>
    [[nodiscard]] weft::csr<T, B> stored() const {
        std::vector<T> converted(values.size());
        for (std::size_t i = 0; i < values.size(); ++i) converted[i] = reference::convert<T>(values[i]);
        return weft::coo<T, B>(size, size, rows, columns, converted);
    }
};

/// A number in [0, 1) for each key.
inline double scattered_unit(int64_t key) {
    auto bits = static_cast<std::uint64_t>(key + 1) * 0xD1342543DE82EF95;
    bits = (bits ^ bits >> 31) * 0xAF251AF3B0F025B5;
    return static_cast<double>(bits >> 11) / 0x1p53;
}

/// `weight(node, axis)` is that of the edge to the next node. An axis of one node has no edges.
template <class Weight>
diffusion diffusion_on_grid(const std::array<int, 3>& sides, bool is_held_at_edges, const Weight& weight) {
    diffusion grid{sides[0] * sides[1] * sides[2]};
    for (int node = 0; node < grid.size; ++node) {
        for (int axis = 0, stride = 1; const int side : sides) {
            const int place = node / stride % side;
            if (place + 1 < side) grid.connect(node, node + stride, weight(node, axis));
            if (is_held_at_edges && side > 1 && (place == 0 || place + 1 == side))
                grid.connect(node, -1, weight(node, axis));
            stride *= side;
            ++axis;
        }
    }
    return grid;
}

inline diffusion diffusion_on_grid(const std::array<int, 3>& sides, bool is_held_at_edges = true) {
    return diffusion_on_grid(sides, is_held_at_edges, [](int, int) { return 1.0; });
}
