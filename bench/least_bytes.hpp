#pragma once

#include <cstdint>
#include <span>

#include "matrices.hpp"

// The least bytes that a case must move: each input read once, and each output written once. Of a dense
// operand, only the distinct rows that the work uses count. Nothing in between counts.

namespace bench {

inline constexpr std::int64_t index_bytes = sizeof(int);
inline constexpr std::int64_t float_bytes = sizeof(float);
inline constexpr std::int64_t double_bytes = sizeof(double);

std::int64_t csr_bytes(std::int64_t rows, std::int64_t entries, std::int64_t value_bytes);
std::int64_t csr_bytes(const pattern& a, std::int64_t value_bytes);

/// Of A * X. A vector has a width of 1.
std::int64_t product_bytes(const pattern& a, std::int64_t value_bytes, int width = 1);

/// Of A * X(ids, all).
std::int64_t gathered_product_bytes(const pattern& a, std::span<const int> ids, std::int64_t value_bytes,
                                    int width = 1);

/// Of relu(A * X(ids, all) + bias), where A and the bias are floats.
std::int64_t layer_bytes(const pattern& a, std::span<const int> ids, int width,
                         std::int64_t feature_bytes = float_bytes);

/// Of transpose(A) * x, in double.
std::int64_t transposed_product_bytes(const pattern& a);

}  // namespace bench
