#pragma once

// What the benchmark itself does across processes. None of it goes through weft, or counts as its traffic.

#include <cstdint>
#include <functional>
#include <vector>

namespace bench::mpi {

/// What this process has asked of MPI, as its profiling interface sees it.
struct traffic {
    std::int64_t messages = 0;
    std::int64_t message_bytes = 0;
    std::int64_t collectives = 0;
    std::int64_t collective_bytes = 0;
};

/// Since the last call.
traffic take_traffic();

/// This process's share of some rows.
struct block {
    int first;
    int last;

    [[nodiscard]] int size() const { return last - first; }
};

block own_block(int rows);

std::vector<double> from_each_process(double own);
double total_of(double own);
double greatest_of(double own);

/// The median time of a call, from when all processes start it until the last ends it.
double median_seconds(const std::function<void()>& run);

/// The most memory that this process has had resident.
double peak_megabytes();

}  // namespace bench::mpi
