#pragma once

#include <weft/csr.hpp>
#include <weft/frozen.hpp>
#include <weft/mpi/arrays.hpp>

// Sparse matrices whose rows are divided among the processes.

namespace weft {

template <array_element T, backend_tag B, sparse_index Index>
class csr<T, backend::distributed<B>, Index>
    : public detail::shell::sparse_base<detail::mpi::divided_matrix_node<T, Index>, backend::distributed<B>> {
    using graph = detail::mpi::divided_matrix_node<T, Index>;
    using base = detail::shell::sparse_base<graph, backend::distributed<B>>;

public:
    using index_type = Index;

    csr(detail::access /*key*/, graph made) : base(std::move(made)) {}

    [[nodiscard]] std::int64_t nnz() const { return this->graph_.op.pattern->entries; }
};

/// A distributed matrix of each process's rows, which have global columns.
template <class T, class B, class Index>
csr<T, backend::distributed<B>, Index> from_local(const csr<T, B, Index>& block) {
    auto& processes = detail::mpi::communicator::shared();
    csr<T, B, Index> own;
    processes.on_all([&] { own = block; });
    const auto& rows = detail::access::graph(own);
    const detail::division divided = detail::mpi::division_of_blocks(own.rows());
    const auto pattern = detail::share_value(detail::mpi::divided_pattern<Index>(
        divided, rows.op.pattern, detail::mpi::division_of_blocks(own.nnz()).total));
    return {detail::access{}, detail::make_node<T>(detail::mpi::divided_matrix<Index, false>{{}, pattern},
                                                   detail::shape_of_rank<2>{divided.extent, own.cols()},
                                                   detail::child<0>(rows))};
}

}  // namespace weft
