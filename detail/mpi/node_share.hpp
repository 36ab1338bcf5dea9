#pragma once

#include <weft/detail/core/rank_on_node.hpp>

#if defined(_OPENMP)
#include <omp.h>
#endif

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <bitset>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <span>

// A process's share of its node: which device is its own, and how many threads it starts.

namespace weft::detail::mpi {

using core_set = std::bitset<1024>;

/// Those that the calling thread may run on; all, if the system does not say.
inline core_set own_cores() {
    core_set cores;
#if defined(__linux__)
    if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        for (std::size_t core = 0; core != cores.size(); ++core) cores[core] = CPU_ISSET(core, &allowed) != 0;
    }
#endif
    return cores.any() ? cores : ~cores;
}

/// Lowers OpenMP's count, which Kokkos and a BLAS follow too, to a share of so many cores, or else of the
/// process's own. It leaves a count that the user has set.
inline void share_threads([[maybe_unused]] long processes, [[maybe_unused]] std::optional<long> cores = {}) {
#if defined(_OPENMP)
    static int by_default = omp_get_num_procs();
    if (std::getenv("OMP_NUM_THREADS") != nullptr || omp_get_max_threads() != by_default) return;
    const long share = cores.value_or(omp_get_num_procs()) / std::max(processes, 1L);
    by_default = static_cast<int>(std::clamp<long>(share, 1, by_default));
    omp_set_num_threads(by_default);
#endif
}

/// The first of these variables that holds a count.
inline std::optional<int> count_in_environment(std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
        const char* const value = std::getenv(variable);
        int count = -1;
        if (value != nullptr) std::from_chars(value, value + std::strlen(value), count);
        if (count >= 0) return count;
    }
    return std::nullopt;
}

/// A back end may start before MPI does, and a communicator may hold only some of a node's processes, so the
/// launcher's word comes first. Slurm's is last, since other launchers inherit it.
inline const bool has_heard_launcher = [] {
    rank_on_node = count_in_environment({"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                                         "MPI_LOCALRANKID", "PMI_LOCAL_RANK", "SLURM_LOCALID"});
    const std::optional<int> processes = count_in_environment(
        {"OMPI_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "PMI_LOCAL_SIZE"});
    if (processes) share_threads(*processes, sysconf(_SC_NPROCESSORS_CONF));
    return rank_on_node.has_value();
}();

/// `cores` are those of each process on the node, and this one's are at `place`.
inline void share_node_with(std::span<const core_set> cores, int place) {
    if (!has_heard_launcher) rank_on_node = place;
    const core_set& own = cores[static_cast<std::size_t>(place)];
    share_threads(std::ranges::count_if(cores, [&](const core_set& other) { return (own & other).any(); }));
}

}  // namespace weft::detail::mpi
