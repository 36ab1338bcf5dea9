#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/error.hpp>

#include <cstdint>
#include <string>

namespace weft::detail {

/// A bad index that a kernel met. The OpenCL skeletons declare the same layout.
struct index_fault {
    std::int32_t found = 0;
    std::int32_t is_unsigned = 0;
    std::int64_t index = 0;
    std::int64_t extent = 0;
};

/// The extent of a fault that is a bad pivot in row `index`, which a replayed triangular solve met.
inline constexpr std::int64_t extent_of_bad_pivot = -1;

std::string message_for(const index_fault& fault);

/// Where the kernels of one evaluation leave its first bad index.
struct fault_record {
    void* page = nullptr;  ///< the handle of an array of them
    std::int64_t slot = 0;
    bool guards = false;  ///< whether a kernel that finds one there must do nothing

    /// For back ends whose handles are addresses.
    [[nodiscard]] index_fault* address() const { return static_cast<index_fault*>(page) + slot; }
};

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE std::string message_for(const index_fault& fault) {
    if (fault.extent == extent_of_bad_pivot)
        return text("solve_triangular: the pivot in row ", fault.index, " is zero or missing");
    const std::string index =
        fault.is_unsigned != 0 ? text(static_cast<std::uint64_t>(fault.index)) : text(fault.index);
    return text("index ", index, " is outside [0, ", fault.extent, ")");
}

#endif

}  // namespace weft::detail
