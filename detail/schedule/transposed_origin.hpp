#pragma once

#include <weft/detail/core/long_sums.hpp>
#include <weft/detail/graph/pattern.hpp>
#include <weft/detail/schedule/kernel.hpp>

#include <concepts>

// A transposed matrix's row has its values all over the matrix, a cache line each. A product with a vector
// can read the matrix in its own order instead, and add each term to the sum of its column.

namespace weft::detail {

template <class Kernel>
using product_of_kernel = decltype(product_in(std::declval<const Kernel&>()));

template <class Kernel>
using matrix_of_kernel = child_type<0, product_of_kernel<Kernel>>;

/// Stored elements that are one array, read through another.
template <class Stored>
concept gathered_array = node_of<Stored, node_kind::load> && Stored::arity == 1 &&
                         node_of<child_type<0, child_type<0, Stored>>, node_kind::load>;

template <class Kernel>
concept may_read_transpose =
    Kernel::rank == 1 && gathered_array<child_type<2, matrix_of_kernel<Kernel>>> &&
    !has_shifted_rows<matrix_of_kernel<Kernel>> &&
    !requires { requires product_of_kernel<Kernel>::op_type::semiring::adds_pairwise; };

/// And its sums are of a kind that a GPU's memory adds in one step.
template <class Kernel>
concept may_add_by_columns =
    may_read_transpose<Kernel> && is_addition<typename product_of_kernel<Kernel>::op_type::semiring::add> &&
    std::floating_point<typename product_of_kernel<Kernel>::value_type>;

/// The kernel's pattern, if that is a cached transpose whose values are read in place and exceed the cache.
/// Each sum has one accumulator, so none may be long.
/// An offloaded kernel has mapped storage, and is not recognized: its origin is out of reach.
template <may_read_transpose Kernel>
auto transpose_read_by(const Kernel& work, std::size_t cache_bytes) {
    using index = typename child_type<0, matrix_of_kernel<Kernel>>::value_type;
    using stored_type = child_type<2, matrix_of_kernel<Kernel>>;
    const auto fused = product_in(work);
    const stored_type& stored = child<2>(matrix_of(fused));
    const auto* pattern = static_cast<const csr_pattern<index>*>(matrix_of(fused).op.facts);
    using T = typename product_of_kernel<Kernel>::value_type;
    using add = typename product_of_kernel<Kernel>::op_type::semiring::add;
    const bool suits = pattern->origin && !(rounds<add, T> && pattern->longest_row > longest_plain_sum<T>) &&
                       child<0>(child<0>(stored)).op.storage == pattern->origin->sources.op.storage.get() &&
                       stored.op.address.gather_strides[0] == 1 &&
                       byte_count(pattern->entries, sizeof(typename stored_type::value_type)) > cache_bytes;
    return suits ? pattern : nullptr;
}

}  // namespace weft::detail
