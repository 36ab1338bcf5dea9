#pragma once

#include <weft/detail/core/long_sums.hpp>
#include <weft/detail/kernel/slots.hpp>
#include <weft/detail/sparse/pattern.hpp>

#include <concepts>

// A transposed matrix's row has its values all over the matrix, a cache line each. A product with a vector
// can read the matrix in its own order instead, and add each term to the sum of its column.

namespace weft::detail {

/// Stored elements that are one array, read through another.
template <class Stored>
concept gathered_array = node_of<Stored, node_kind::load> && Stored::arity == 1 &&
                         node_of<child_type<0, child_type<0, Stored>>, node_kind::load>;

template <class Product>
concept may_read_transpose =
    Product::rank == 1 && gathered_array<child_type<csr_part::stored, child_type<0, Product>>> &&
    !has_shifted_rows<child_type<0, Product>> &&
    !requires { requires Product::op_type::semiring::adds_pairwise; };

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

/// The pattern of a product that `may_read_transpose`, if that is a cached transpose whose values are read in
/// place and exceed the cache. An offloaded kernel has mapped storage, and is not recognized: its origin is
/// out of reach.
template <class Index>
const csr_pattern<Index>* transpose_read_by(const kernel& work, std::size_t cache_bytes,
                                            int64_t longest_row) {
    const operand& stored = work.product_operands[csr_part::stored];
    const operand& sources = work.product_operands[csr_part::stored + 1];
    const auto* pattern = static_cast<const csr_pattern<Index>*>(work.matrix);
    const bool suits = pattern->origin && pattern->longest_row <= longest_row &&
                       sources.storage == pattern->origin->sources.op.storage.get() &&
                       stored.gathers()[0].stride == 1 &&
                       byte_count(pattern->entries, stored.type->element.bytes) > cache_bytes;
    return suits ? pattern : nullptr;
}

}  // namespace weft::detail
