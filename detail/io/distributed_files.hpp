#pragma once

#include <weft/detail/core/backend.hpp>

#include <cstdlib>

// What the readers and writers know of distributed back ends. All else is in detail/mpi/files/.

namespace weft::detail {

template <class B>
struct distributed_files {
    static_assert(!distributed_backend<B>, "Include <weft/mpi.hpp> to use backend::distributed.");
};

template <class B>
[[noreturn]] void refuse_distributed_stream() {
    static_assert(!distributed_backend<B>,
                  "A stream belongs to one process: give a path to read or write a distributed matrix.");
    std::abort();
}

template <class B>
[[noreturn]] void refuse_distributed_npz() {
    static_assert(!distributed_backend<B>,
                  "A .npz file is not distributed: use load_npy and save_npy, with a file for each array.");
    std::abort();
}

template <class B>
[[noreturn]] void refuse_distributed_sparse_npz() {
    static_assert(!distributed_backend<B>,
                  "A .npz file is not distributed: use read_matrix_market and write_matrix_market.");
    std::abort();
}

}  // namespace weft::detail
