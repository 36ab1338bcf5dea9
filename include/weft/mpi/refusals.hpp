#pragma once

#include <weft/csc.hpp>
#include <weft/detail/mpi/divided_axis.hpp>
#include <weft/mpi/sparse.hpp>
#include <weft/ops/multi_dot.hpp>
#include <weft/ops/unique.hpp>
#include <weft/sparse/symbolic.hpp>

// Functions that are evaluated at once, and are not distributed. Lazy work is refused when it is assigned:
// see detail/mpi/divided_axis.hpp.

namespace weft {

template <dense_operand E>
    requires distributed_backend<typename E::backend_type>
auto unique(const E& /*operand*/) -> vector<detail::value_of<E>, typename E::backend_type> {
    detail::mpi::require_distributable<detail::never<E> ? 0 : detail::mpi::global_order>();
    return {};
}

template <dense_operand E>
    requires distributed_backend<typename E::backend_type>
auto unique_all(const E& /*operand*/) {
    detail::mpi::require_distributable<detail::never<E> ? 0 : detail::mpi::global_order>();
    return unique_all_result<detail::value_of<E>, detail::rank_of<E>, typename E::backend_type>{};
}

template <array_operand First, array_operand... Rest>
    requires(sizeof...(Rest) > 0) && distributed_backend<detail::backend_of<First, Rest...>>
auto multi_dot(const First& first, const Rest&... /*rest*/) {
    static_assert(detail::never<First>, "multi_dot() is not distributed: write the products with matmul.");
    return first;
}

template <array_element T, backend_tag B, sparse_index Index>
class csc<T, backend::distributed<B>, Index> : public csr<T, backend::distributed<B>, Index> {
    static_assert(detail::never<T>, "A distributed matrix is divided by rows: use a csr, and transpose(S).");

public:
    using csr<T, backend::distributed<B>, Index>::csr;

    template <sparse_operand S>
    csc(const S& /*source*/) {}  // NOLINT(*-explicit-*)
};

template <sparse_index Index = std::int32_t, sparse_operand S>
    requires distributed_backend<typename S::backend_type>
auto symbolic(const S& /*source*/) {
    static_assert(detail::never<S>,
                  "symbolic() is not distributed: assign the expression, or plan it on local(S).");
    return weft::symbolic<Index>(csr<detail::value_of<S>, inner_backend<typename S::backend_type>>());
}

}  // namespace weft
