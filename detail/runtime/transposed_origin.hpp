#pragma once

#include <weft/detail/core/long_sums.hpp>
#include <weft/detail/kernel/slots.hpp>
#include <weft/detail/sparse/pattern.hpp>

#include <concepts>

// A transposed matrix's row has its values all over the matrix, a cache line each. A product with a vector
// can read the matrix in its own order instead, and add each term to the sum of its column.

namespace weft::detail {

/// And its sums are of a kind that a GPU's memory adds in one step.
template <class Product>
concept may_add_by_columns =
    may_read_transpose<Product> && is_addition<typename Product::op_type::semiring::add> &&
    std::floating_point<typename Product::value_type>;

/// Such a product gives each sum one accumulator, so it takes no row that is longer.
template <class Product, class T = typename Product::value_type>
inline constexpr int64_t longest_row_by_columns =
    rounds<typename Product::op_type::semiring::add, T> ? longest_plain_sum<T>
                                                        : std::numeric_limits<int64_t>::max();

/// Whether an SpMV's matrix is a cached transpose, whose values are read in place and exceed the cache. An
/// offloaded kernel has mapped storage, and is not recognized: its origin is out of reach.
inline bool reads_large_transpose(const kernel& work, std::size_t cache_bytes) {
    if (!work.type->may_read_transpose) return false;
    const operand& stored = work.product_operands[csr_part::stored];
    const operand& sources = work.product_operands[csr_part::stored + 1];
    return sources.storage == work.matrix->sources_in_origin && stored.gathers()[0].stride == 1 &&
           byte_count(work.matrix->entries, stored.type->element.bytes) > cache_bytes;
}

}  // namespace weft::detail
