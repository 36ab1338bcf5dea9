#pragma once

// These tests run on any number of processes. B is the inner back end, and D the distributed one.

#include <weft/mpi.hpp>

#include "support/backend.hpp"

using D = weft::backend::distributed<B>;

template <class T>
using divided_vec = weft::vector<T, D>;

template <class T>
using divided_mat = weft::matrix<T, D>;

/// This process's share of `rows`, in blocks that grow with the process's number. The first may be empty.
inline slice uneven_block(int64_t rows) {
    const int64_t own = weft::process_rank(), count = weft::process_count();
    return {rows * own * own / (count * count), rows * (own + 1) * (own + 1) / (count * count)};
}

/// What this process has asked of MPI. messages.cpp counts them.
struct mpi_calls {
    int all_reduces = 0;
    int sends = 0;
    int others = 0;

    bool operator==(const mpi_calls&) const = default;
};

inline mpi_calls mpi_calls_so_far;
