#pragma once

#include <weft/weft.hpp>

// Before the strict region, so that they keep the program's flags.
#include <weft/detail/mpi/communicator.hpp>

#include <list>

WEFT_BEGIN_STRICT_MATH

#include <weft/mpi/arrays.hpp>
#include <weft/mpi/processes.hpp>
#include <weft/mpi/refusals.hpp>
#include <weft/mpi/sparse.hpp>
#include <weft/mpi/sparse_builders.hpp>

// Whichever of this header and <weft/io.hpp> comes second brings in what needs both.
#define WEFT_MPI_INCLUDED
#if defined(WEFT_IO_INCLUDED)
#include <weft/mpi/io.hpp>
#endif

WEFT_END_STRICT_MATH
