#pragma once

#include <weft/detail/frontend/operand.hpp>
#include <weft/detail/schedule/transfer.hpp>

namespace weft::detail {

/// As `to_host`, but with a byte for each bool.
template <dense_operand E>
host_vector<value_of<E>> host_elements(const E& source) {
    using B = typename E::backend_type;
    // An array is row-major, so reading one compiles no kernel.
    if constexpr (is_array<E> && !distributed_backend<B>) {
        return download_contiguous<B>(access::graph(source));
    } else {
        return download<B>(access::graph(source));
    }
}

}  // namespace weft::detail
