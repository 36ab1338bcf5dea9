#pragma once

#include <weft/array.hpp>
#include <weft/detail/mpi/distribution.hpp>

// Between a distributed array and each process's block of it.

namespace weft {

/// An array or a view that is divided along axis 0.
template <class X>
concept distributed_array =
    dense_operand<X> && distributed_backend<detail::backend_of<X>> &&
    std::same_as<detail::graph_of<X>, detail::divided_node<detail::value_of<X>, detail::rank_of<X>>>;

/// This process's block, as a view on the inner back end. It sends nothing.
template <distributed_array X>
auto local(X&& whole) {
    using B = detail::backend_of<X>;
    using T = std::conditional_t<detail::is_writable<X>, detail::value_of<X>, const detail::value_of<X>>;
    return detail::access::make<view<T, detail::rank_of<X>, inner_backend<B>>>(
        detail::distribution<B>::local(detail::access::graph(whole)));
}

/// The global number of the block's first row, or 0 if the block is empty.
template <distributed_array X>
std::int64_t first_local_row(const X& whole) {
    return detail::mpi::own_block(detail::access::graph(whole).op.rows).first;
}

/// A distributed array of each process's block, in their order. The blocks may have any numbers of rows, and
/// are copied.
template <dense_operand E>
auto from_local(const E& block) {
    using B = inner_backend<typename E::backend_type>;
    using T = detail::value_of<E>;
    constexpr std::size_t rank = detail::rank_of<E>;
    static_assert(!distributed_backend<typename E::backend_type>,
                  "from_local() takes a block on the inner back end, such as local(x).");
    static_assert(rank > 0, "from_local() joins blocks along axis 0: give a scalar that axis with newaxis.");
    auto& processes = detail::mpi::communicator::shared();
    auto shape = detail::access::graph(block).shape;
    const auto shapes = processes.from_each(shape);
    for (std::size_t process = 0; process != shapes.size(); ++process) {
        if (std::equal(shapes[0].begin() + 1, shapes[0].end(), shapes[process].begin() + 1)) continue;
        throw shape_error(detail::text("from_local: process 0 gives shape ", detail::shape_text(shapes[0]),
                                       ", and process ", process, " gives ",
                                       detail::shape_text(shapes[process])));
    }
    const detail::division rows = detail::mpi::division_of_blocks(shape[0]);
    shape[0] = rows.extent;
    auto whole = detail::access::make<array<T, rank, backend::distributed<B>>>(
        detail::distribution<backend::distributed<B>>::template allocate<T>(shape, rows));
    processes.on_all([&] {
        if constexpr (std::same_as<B, typename E::backend_type>) weft::local(whole) = block;
        synchronize<B>();
    });
    return whole;
}

}  // namespace weft
