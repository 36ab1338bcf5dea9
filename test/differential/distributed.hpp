#pragma once

// What the generated programs for several processes call. Every process reads the same trials.

#include <weft/mpi.hpp>

#include <cmath>
#include <cstring>
#include <random>

#include "differential/checks.hpp"

namespace differential {

template <class B>
using on_all = weft::backend::distributed<B>;

/// This process's share of `rows`. Layout 0 is even, and any other seeds the cuts, which often leave blocks
/// empty.
inline slice own_block(std::int64_t rows, std::int64_t layout) {
    const std::int64_t count = weft::process_count();
    std::mt19937_64 random(static_cast<std::uint64_t>(layout));
    std::vector<std::int64_t> cuts{0, rows};
    for (std::int64_t block = 1; block != count; ++block) {
        const auto anywhere = static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(rows + 1));
        const std::int64_t even = block * (rows / count) + std::min(block, rows % count);
        cuts.push_back(layout == 0 ? even : random() % 5 == 0 ? cuts[random() % cuts.size()] : anywhere);
    }
    std::ranges::sort(cuts);
    return {reference::at(cuts, weft::process_rank()), reference::at(cuts, weft::process_rank() + 1)};
}

template <class T, std::size_t Rank, class B>
weft::array<T, Rank, on_all<B>> divided(const weft::array<T, Rank, B>& whole, std::int64_t layout) {
    if (layout == 0) return {whole.shape(), to_host(whole)};
    return weft::from_local(whole(own_block(whole.shape()[0], layout)));
}

template <class Matrix>
auto divided_matrix(const Matrix& whole, std::int64_t layout) {
    return weft::from_local(Matrix(whole(own_block(whole.rows(), layout))));
}

/// A mismatch on one process is thrown on all, so that they go on together.
inline void require_on_all(weft::detail::function_ref<void()> check) {
    std::string found;
    try {
        check();
    } catch (const mismatch& failure) {
        found = failure.what();
    }
    int has_failed = found.empty() ? 0 : 1;
    MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (has_failed != 0) throw mismatch(found.empty() ? "another process has a wrong result" : found);
}

template <class B, class Array>
void check_on_all(trial<B>& t, const Array& actual) {
    require_on_all([&] { t.check_next("the result", actual); });
}

/// These totals are rounded, so they must have the first process's bits, and be near the exact ones.
template <class B, class E>
void check_sevenths(trial<B>& t, const E& totals) {
    const std::vector<double> own = to_host(totals);
    std::vector<double> first = own;
    MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_DOUBLE, 0, MPI_COMM_WORLD);
    const auto shape = totals.shape();
    record found{{shape.begin(), shape.end()}, {}};
    for (const double each : own) found.values.emplace_back(std::round(7e4 * each) / 1e4);
    require_on_all([&] {
        require_equal("the total", found, t.template next<double>());
        if (!own.empty() && std::memcmp(own.data(), first.data(), own.size() * sizeof(double)) != 0)
            throw mismatch("the total has other bits than on process 0");
    });
}

template <class Body>
bool add_distributed_program(int seed, int expressions, Body /*body*/) {
    using B = weft::default_backend;
    programs().push_back({seed, expressions, B::name, [](std::istream& file) {
                              trial<B> t(file, false);
                              weft::reset_stats<B>();
                              Body{}(t);
                              return weft::stats<B>().cuts == 0;
                          }});
    return true;
}

}  // namespace differential
