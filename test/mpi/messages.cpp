#include "mpi/support.hpp"

// MPI's profiling interface.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm group) {
    ++mpi_calls_so_far.all_reduces;
    return PMPI_Allreduce(from, to, count, type, op, group);
}

int MPI_Isend(const void* from, int count, MPI_Datatype type, int peer, int tag, MPI_Comm group,
              MPI_Request* request) {
    ++mpi_calls_so_far.sends;
    return PMPI_Isend(from, count, type, peer, tag, group, request);
}

int MPI_Bcast(void* first, int count, MPI_Datatype type, int root, MPI_Comm group) {
    ++mpi_calls_so_far.others;
    return PMPI_Bcast(first, count, type, root, group);
}

int MPI_Allgather(const void* from, int sent, MPI_Datatype sent_type, void* to, int received,
                  MPI_Datatype received_type, MPI_Comm group) {
    ++mpi_calls_so_far.others;
    return PMPI_Allgather(from, sent, sent_type, to, received, received_type, group);
}

int MPI_Alltoall(const void* from, int sent, MPI_Datatype sent_type, void* to, int received,
                 MPI_Datatype received_type, MPI_Comm group) {
    ++mpi_calls_so_far.others;
    return PMPI_Alltoall(from, sent, sent_type, to, received, received_type, group);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

namespace {

template <class Work>
mpi_calls calls_of(const Work& work) {
    work();  // plans are made once
    mpi_calls_so_far = {};
    work();
    return mpi_calls_so_far;
}

}  // namespace

TEST_CASE("local work sends nothing, and totals share an all-reduce") {
    divided_mat<double> X(40, 3);
    const vec<double> bias(3);
    weft::reset_stats<D>();
    CHECK(calls_of([&] { X = X - weft::max<1>(X, weft::keepdims) + bias; }) == mpi_calls{});
    CHECK(weft::stats<D>().kernels == 2);

    weft::scalar<double, D> total, most;
    CHECK(calls_of([&] { fuse(defer(total) = sum(X), defer(most) = max(X)); }) ==
          mpi_calls{.all_reduces = 1});
    CHECK(calls_of([&] { X = X - sum(X) + max(X); }) == mpi_calls{.all_reduces = 1});
}

TEST_CASE("a shift and a halo reach only the neighbours") {
    const int neighbours =
        (weft::process_rank() > 0 ? 1 : 0) + (weft::process_rank() + 1 < weft::process_count() ? 1 : 0);
    const auto A = weft::diags<double, D>({-1, 2, -1}, {-1, 0, 1}, 40, 40);
    divided_vec<double> x(40), y(40);
    CHECK(calls_of([&] { y(slice(1, -1)) = 2 * x(slice(0, -2)) - x(slice(2, none)); }) ==
          mpi_calls{.sends = neighbours});
    weft::reset_stats<D>();
    CHECK(calls_of([&] { y = matmul(A, x); }) == mpi_calls{.sends = neighbours});
    CHECK(weft::stats<D>().kernels == 2);
}
