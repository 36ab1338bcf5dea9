#pragma once

#include <weft/backends/gpu/tuning.hpp>

// The sizes from which `opencl` on a CPU device gives sparse products to `cpu`: see offload/policy.hpp. Its
// kernels take the sizes that they share with `cuda`.

namespace weft::detail::offload {

/// In both factors.
inline constexpr int64_t least_entries_to_offload_spgemm = 256;

/// From the dense operand, by the generated kernel.
inline constexpr int64_t least_loads_to_offload_spmv = 1 << 19;
inline constexpr int64_t least_loads_to_offload_spmm = 320 << 10;

}  // namespace weft::detail::offload
