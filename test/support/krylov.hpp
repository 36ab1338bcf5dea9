#pragma once

// Linear systems for the solvers' tests, with a serial product to judge their results.

#include <weft/solve.hpp>

#include <complex>
#include <map>
#include <vector>

#include "support/backend.hpp"

namespace krylov {

using number = std::complex<double>;
using numbers = std::vector<number>;
using weft::stop_reason;

enum class method { cg, bicgstab, gmres };

inline constexpr std::array all_methods{method::cg, method::bicgstab, method::gmres};

template <class... Arguments>
weft::solver_report solve(method which, Arguments&&... arguments) {
    if (which == method::cg) return weft::cg(arguments...);
    return which == method::bicgstab ? weft::bicgstab(arguments...) : weft::gmres(arguments...);
}

inline double length(const numbers& v) {
    double total = 0;
    for (const number& each : v) total = std::hypot(total, std::abs(each));
    return total;
}

template <class T>
vec<T> on_device(const numbers& v) {
    return vec<T>(reference::tabulate<T>(std::ssize(v), [&](int64_t i) { return reference::at(v, i); }));
}

template <class T>
numbers on_host(const vec<T>& v) {
    return reference::as<number>(to_host(v));
}

struct system {
    std::size_t size;
    std::map<std::pair<std::size_t, std::size_t>, number> entries{};
    numbers b = reference::as<number>(reference::rounding_values<double>(static_cast<int64_t>(size)));

    [[nodiscard]] numbers times(const numbers& x) const {
        numbers y(size);
        for (const auto& [place, value] : entries) y[place.first] += value * x[place.second];
        return y;
    }

    [[nodiscard]] double residual(const numbers& x) const {
        numbers r = times(x);
        for (std::size_t i = 0; i != size; ++i) r[i] -= b[i];
        return length(r) / length(b);
    }

    [[nodiscard]] system scaled(double matrix_factor, double b_factor) const {
        system result = *this;
        for (auto& entry : result.entries) entry.second *= matrix_factor;
        for (number& each : result.b) each *= b_factor;
        return result;
    }

    template <class T = double>
    [[nodiscard]] weft::csr<T, B> matrix() const {
        std::vector<int64_t> offsets(size + 1), columns;
        std::vector<T> values;
        for (const auto& [place, value] : entries) {
            ++offsets[place.first + 1];
            columns.push_back(static_cast<int64_t>(place.second));
            values.push_back(reference::convert<T>(value));
        }
        for (std::size_t row = 0; row != size; ++row) offsets[row + 1] += offsets[row];
        return {static_cast<int64_t>(size), static_cast<int64_t>(size), offsets, columns, values};
    }
};

/// Diffusion on a square grid, with no flow through its edges. `leak` is added to the diagonal, unevenly. A
/// real `wind` makes the matrix unsymmetric, and an imaginary one leaves it Hermitian.
inline system grid(std::size_t side, double leak, number wind = 0) {
    system made{side * side};
    for (std::size_t cell = 0; cell != made.size; ++cell) {
        made.entries[{cell, cell}] += leak * static_cast<double>(1 + cell % 5);
        for (const std::size_t next : {(cell + 1) % side == 0 ? made.size : cell + 1, cell + side}) {
            if (next >= made.size) continue;
            made.entries[{cell, cell}] += 1;
            made.entries[{next, next}] += 1;
            made.entries[{cell, next}] = wind - 1.0;
            made.entries[{next, cell}] = -wind - 1.0;
        }
    }
    return made;
}

/// A grid that this method can solve.
inline system grid_for(method which, std::size_t side) {
    return grid(side, 0.05, which == method::cg ? 0 : 0.2);
}

inline system from_rows(const std::vector<doubles>& rows, const doubles& b) {
    system made{rows.size()};
    for (std::size_t i = 0; i != made.size * made.size; ++i) {
        if (const double value = rows[i / made.size][i % made.size]; value != 0)
            made.entries[{i / made.size, i % made.size}] = value;
    }
    made.b = reference::as<number>(b);
    return made;
}

struct outcome : weft::solver_report {
    numbers x;
};

/// From zero. Only `double` is also compiled without a preconditioner.
template <class T = double>
outcome run(method which, const system& given, const weft::solver_options& options,
            bool has_jacobi = !std::is_same_v<T, double>) {
    auto A = given.matrix<T>();
    auto b = on_device<T>(given.b);
    vec<T> x(b.size());
    weft::solver_report report;
    if (has_jacobi) {
        report = solve(which, A, b, x, options, weft::jacobi(A));
    } else if constexpr (std::is_same_v<T, double>) {
        report = solve(which, A, b, x, options);
    }
    return {report, on_host(x)};
}

/// One type for every matrix-free operator, so that each solver is compiled once for them.
using function = std::function<vec<double>(const vec<double>&)>;

}  // namespace krylov
