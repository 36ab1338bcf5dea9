#pragma once

#include <weft/detail/mpi/communicator.hpp>

namespace weft {

/// Distributes over a duplicate of this communicator, and not of MPI_COMM_WORLD. Each of its processes calls
/// this once, before any other distributed work.
inline void use_communicator(MPI_Comm processes) { detail::mpi::communicator::start(processes); }

/// This process's number, from 0. Like any distributed work, the first call starts MPI.
inline int process_rank() { return detail::mpi::communicator::shared().rank(); }

inline int process_count() { return detail::mpi::communicator::shared().size(); }

}  // namespace weft
