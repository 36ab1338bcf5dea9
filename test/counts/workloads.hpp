#pragma once

#include "support/backend.hpp"

/// Runs work of each kind, and checks `stats` against `launches_seen`, which something other than weft
/// counts.
inline void check_launch_counts(int64_t& launches_seen,
                                bool in_teams = !std::is_same_v<B, weft::backend::cpu>) {
    const auto short_rows = upload<float>(reference::with_row_lengths(std::vector<int64_t>(3000, 9), 9000));
    const auto long_row = upload<float>(reference::with_row_lengths({9000, 1}, 9000));
    const vec<float> x(9000);
    const vec<int> ids(9000);
    const mat<float> X(9000, 8);

    const auto launches_of = [&](const auto& expression) {
        weft::reset_stats<B>();
        launches_seen = 0;
        eval(expression);
        weft::synchronize<B>();
        CHECK(weft::stats<B>().launches == launches_seen);
        CHECK(weft::stats<B>().kernels == weft::plan_of<std::remove_cvref_t<decltype(expression)>>::kernels);
        return launches_seen;
    };

    // A GPU also partitions a pattern once. OpenCL finishes split rows, and combines its teams' totals, in
    // launches of their own.
    const int64_t on_gpu = in_teams ? 1 : 0;
    constexpr bool is_opencl = std::is_same_v<B, weft::backend::opencl>;
    const auto layer = [&](const auto& A) { return relu(matmul(A, X(ids, weft::all)) + X(0)); };
    CHECK(launches_of(layer(short_rows)) == 1 + on_gpu);
    CHECK(launches_of(layer(short_rows)) == 1);
    CHECK(launches_of(layer(weft::csr<float, B>(short_rows))) == 1);
    CHECK(launches_of(layer(long_row)) == 1 + (is_opencl ? 2 : 1) * on_gpu);
    CHECK(launches_of(x + x) == 1);
    CHECK(launches_of(x(slice(0, 0)) + x(slice(0, 0))) == 0);
    CHECK(launches_of(X * sum(X)) == (is_opencl ? 3 : 2));
    CHECK(launches_of(sum<1>(X)) == 1);
    CHECK(launches_of(sum<0>(X)) == (is_opencl && !in_teams ? 3 : 2));
}
