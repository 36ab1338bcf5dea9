#pragma once

// So that one source runs on `cpu`, with threads, and on processes.

#include <weft/mpi.hpp>

#include "../matrices.hpp"
#include "jobs.hpp"

namespace bench::mpi {

using threads = weft::backend::cpu;
using processes = weft::backend::distributed<threads>;

template <class X>
auto* own_elements(X& whole) {
    if constexpr (weft::distributed_backend<typename X::backend_type>) {
        return local(whole).data();
    } else {
        return whole.data();
    }
}

/// A vector or a matrix of which each process makes only its own elements, from their numbers.
template <class Array, class Make, class... Width>
Array tabulated(const Make& make, int rows, Width... width) {
    Array made(rows, width...);
    const block own = own_block(rows);
    const auto first = (std::int64_t{own.first} * ... * width);
    const auto count = (std::int64_t{own.size()} * ... * width);
    auto* const elements = own_elements(made);
#pragma omp parallel for
    for (std::int64_t i = 0; i < count; ++i) elements[i] = make(first + i);
    return made;
}

template <class B, class T>
weft::csr<T, B> from_own_rows(const pattern& own, const std::vector<T>& values) {
    weft::csr<T, threads> rows(own.rows, own.cols, own.offsets, own.columns, values);
    if constexpr (weft::distributed_backend<B>) {
        return from_local(rows);
    } else {
        return rows;
    }
}

/// Calls `visit(row, column)` for each entry. Rows count from the start of the pattern.
template <class Visit>
void for_each_entry(const pattern& shape, const Visit& visit) {
    for (std::size_t row = 0, entry = 0; row + 1 < shape.offsets.size(); ++row) {
        for (; entry < static_cast<std::size_t>(shape.offsets[row + 1]); ++entry)
            visit(static_cast<int>(row), shape.columns[entry]);
    }
}

}  // namespace bench::mpi
