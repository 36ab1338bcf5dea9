#include "processes.hpp"

#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>
#include <sys/resource.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace bench::mpi {
namespace {

traffic seen;

std::int64_t bytes_of(int count, MPI_Datatype type) {
    int each = 0;
    PMPI_Type_size(type, &each);
    return std::int64_t{count} * each;
}

void note_collective(std::int64_t bytes) {
    ++seen.collectives;
    seen.collective_bytes += bytes;
}

int size_of(MPI_Comm group) {
    int size = 0;
    PMPI_Comm_size(group, &size);
    return size;
}

}  // namespace

traffic take_traffic() { return std::exchange(seen, {}); }

block own_block(int rows) {
    const int count = size_of(MPI_COMM_WORLD);
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const auto start_of = [&](int process) {
        return process * (rows / count) + std::min(process, rows % count);
    };
    return {start_of(rank), start_of(rank + 1)};
}

std::vector<double> from_each_process(double own) {
    std::vector<double> found(static_cast<std::size_t>(size_of(MPI_COMM_WORLD)));
    PMPI_Allgather(&own, 1, MPI_DOUBLE, found.data(), 1, MPI_DOUBLE, MPI_COMM_WORLD);
    return found;
}

double total_of(double own) {
    const std::vector<double> each = from_each_process(own);
    return std::accumulate(each.begin(), each.end(), 0.0);
}

double greatest_of(double own) { return std::ranges::max(from_each_process(own)); }

double median_seconds(const std::function<void()>& run) {
    constexpr std::size_t least_samples = 3, most_samples = 101;
    constexpr double budget = 1.5;
    std::vector<double> samples;
    for (double spent = 0;
         samples.size() < least_samples || (spent < budget && samples.size() < most_samples);) {
        PMPI_Barrier(MPI_COMM_WORLD);
        const double start = PMPI_Wtime();
        run();
        spent += samples.emplace_back(greatest_of(PMPI_Wtime() - start));
    }
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
}

double peak_megabytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

}  // namespace bench::mpi

// Every call by which weft communicates. A collective counts the bytes that this process gives it.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
int MPI_Isend(const void* from, int count, MPI_Datatype type, int peer, int tag, MPI_Comm group,
              MPI_Request* request) {
    ++bench::mpi::seen.messages;
    bench::mpi::seen.message_bytes += bench::mpi::bytes_of(count, type);
    return PMPI_Isend(from, count, type, peer, tag, group, request);
}

int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm group) {
    bench::mpi::note_collective(bench::mpi::bytes_of(count, type));
    return PMPI_Allreduce(from, to, count, type, op, group);
}

int MPI_Bcast(void* first, int count, MPI_Datatype type, int root, MPI_Comm group) {
    bench::mpi::note_collective(bench::mpi::bytes_of(count, type));
    return PMPI_Bcast(first, count, type, root, group);
}

int MPI_Allgather(const void* from, int sent, MPI_Datatype sent_type, void* to, int received,
                  MPI_Datatype received_type, MPI_Comm group) {
    bench::mpi::note_collective(bench::mpi::bytes_of(sent, sent_type));
    return PMPI_Allgather(from, sent, sent_type, to, received, received_type, group);
}

int MPI_Alltoall(const void* from, int sent, MPI_Datatype sent_type, void* to, int received,
                 MPI_Datatype received_type, MPI_Comm group) {
    bench::mpi::note_collective(bench::mpi::bytes_of(sent, sent_type) * bench::mpi::size_of(group));
    return PMPI_Alltoall(from, sent, sent_type, to, received, received_type, group);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
