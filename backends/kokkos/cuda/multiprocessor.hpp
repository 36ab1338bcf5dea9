#pragma once

#include <weft/detail/core/team.hpp>

#include <Kokkos_Macros.hpp>

#include <algorithm>
#include <cstddef>

// Occupancy limits: how many teams fit on one streaming multiprocessor. CUDA takes the resident teams in a
// kernel's launch bounds as a hint, but Kokkos refuses a launch that cannot have them all.

namespace weft::detail::kokkos {

/// The shared memory that Kokkos and the driver add to each team's own.
inline constexpr std::size_t reserved_shared_bytes = sizeof(double) * (team_size + 4) + 1024;

struct multiprocessor {
    int threads;
    std::size_t shared_kilobytes;
    bool adds_packs = false;  ///< one atomic addition takes four floats

    /// As many of the `wanted` teams as there is room for.
    [[nodiscard]] constexpr int resident_teams(int wanted, std::size_t shared_bytes) const {
        const auto by_memory = (shared_kilobytes << 10) / (shared_bytes + reserved_shared_bytes);
        return std::min({wanted, threads / team_size, static_cast<int>(by_memory)});
    }
};

/// Of the GPU that Kokkos was built for, or the smallest if that is not listed.
#if defined(KOKKOS_ARCH_HOPPER90) || defined(KOKKOS_ARCH_BLACKWELL100)
inline constexpr multiprocessor target_multiprocessor{2048, 228, true};
#elif defined(KOKKOS_ARCH_AMPERE80)
inline constexpr multiprocessor target_multiprocessor{2048, 164};
#elif defined(KOKKOS_ARCH_AMPERE86) || defined(KOKKOS_ARCH_ADA89) || defined(KOKKOS_ARCH_BLACKWELL120)
inline constexpr multiprocessor target_multiprocessor{1536, 100};
#elif defined(KOKKOS_ARCH_VOLTA70)
inline constexpr multiprocessor target_multiprocessor{2048, 96};
#else
inline constexpr multiprocessor target_multiprocessor{1024, 64};
#endif

}  // namespace weft::detail::kokkos
