#include "mpi/support.hpp"

#if defined(_OPENMP)
#include <omp.h>
#endif

#include <algorithm>
#include <numeric>

namespace {

/// Flipping sends nearly every element to another process.
bool flips_across_processes(int count) {
    const divided_vec<int> rising = weft::iota<int>(count);
    const divided_vec<int> falling = flip<0>(rising);
    ints expected(static_cast<std::size_t>(count));
    std::iota(expected.rbegin(), expected.rend(), 0);
    return to_host(falling) == expected;
}

}  // namespace

TEST_CASE("messages of any size arrive, also in memory that earlier ones had") {
    for (const int count : {7, 3'000'001, 1, 3'000'002}) CHECK(flips_across_processes(count));
}

TEST_CASE("a process knows its rank on the node") {
    const int rank = weft::process_rank();  // the tests run on one node
    CHECK(weft::detail::rank_on_node == rank);
}

#if defined(WEFT_TEST_ON_cuda)
TEST_CASE("processes take the GPUs in turn") {
    weft::synchronize<D>();
    int gpus = 0;
    REQUIRE(cudaGetDeviceCount(&gpus) == cudaSuccess);
    CHECK(Kokkos::Cuda().cuda_device() == weft::process_rank() % gpus);
}
#endif

#if !defined(WEFT_TEST_ON_cpu)
TEST_CASE("pinned blocks are used again") {
    const auto staging = [] { return weft::detail::mpi::device_of<B>().new_memory(12'345).staging; };
    auto first = staging();
    CHECK((first == nullptr) ==
          (std::same_as<B, weft::backend::cuda> && weft::detail::mpi::mpi_takes_cuda_memory()));
    if (!first) return;
    const std::byte* const address = first.get();
    CHECK(staging().get() != address);
    first.reset();
    CHECK(staging().get() == address);
}
#endif

#if defined(WEFT_TEST_ON_opencl)
TEST_CASE("processes take a platform's like devices in turn") {
    const weft::opencl_device own = weft::current_opencl_device();
    std::vector<weft::opencl_device> alike = weft::opencl_devices();
    std::erase_if(alike, [&](const auto& each) {
        return each.platform != own.platform || each.kind != own.kind ||
               each.unified_memory != own.unified_memory;
    });
    if (std::getenv("WEFT_OPENCL_DEVICE") != nullptr) alike = {own};
    CHECK(own.id == alike.at(static_cast<std::size_t>(weft::process_rank()) % alike.size()).id);
}

TEST_CASE("messages go on after one process has changed its context") {
    CHECK(flips_across_processes(100));
    if (weft::process_rank() == 0) weft::release_opencl();
    CHECK(flips_across_processes(100));
}
#endif

// CTest runs these two in ways of their own.

TEST_CASE("processes share a node's cores", "[.][default_threads]") {
    const int processes = weft::process_count();
    CHECK(flips_across_processes(100));
#if defined(_OPENMP)
    CHECK(omp_get_max_threads() == std::max(1, omp_get_num_procs() / processes));
#endif
}

TEST_CASE("a failure on one process ends those that wait for it", "[.][lone_failure]") {
    CHECK(weft::process_rank() != 1);
    weft::synchronize<D>();
}
