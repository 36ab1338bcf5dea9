// A square plate cools at its edges. Its rows are divided among the processes: mpirun -np 4 distributed_heat
//
// Each step sends one row to each neighbour. It also shrinks a sine wave by one factor, which is the check.

#include <weft/mpi.hpp>

#include <cmath>
#include <exception>
#include <iostream>
#include <numbers>

using B = weft::backend::distributed<weft::default_backend>;

int main() try {
    constexpr int cells = 256, steps = 200;
    constexpr double rate = 0.2, angle = std::numbers::pi / cells;

    const auto wave = sin(angle * weft::iota<double>(cells + 1));
    weft::matrix<double, B> heat = wave(weft::all, weft::newaxis) * wave, next = heat;
    const double at_first = item(sum(heat));

    const weft::slice low(0, -2), mid(1, -1), high(2, weft::none);
    for (int step = 0; step != steps; ++step) {
        const auto neighbours = heat(low, mid) + heat(high, mid) + heat(mid, low) + heat(mid, high);
        next(mid, mid) = (1 - 4 * rate) * heat(mid, mid) + rate * neighbours;
        swap(heat, next);
    }

    // Every process runs every statement, and gets the same totals. Only the printing is left to one.
    const double left = item(sum(heat)) / at_first;
    const double expected = std::pow(1 - 4 * rate * (1 - std::cos(angle)), steps);
    if (weft::process_rank() == 0) {
        std::cout << "processes: " << weft::process_count() << "\nheat left: " << left << ", and " << expected
                  << " by the closed form\n";
    }
    return std::abs(left - expected) < 1e-10 ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 2;
}
