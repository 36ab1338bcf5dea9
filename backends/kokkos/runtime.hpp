#pragma once

#include <weft/detail/core/error.hpp>

#include <Kokkos_Core.hpp>

#include <cstdlib>
#include <type_traits>

// Starting and stopping Kokkos. Every difference between its versions belongs in this file.

namespace weft::detail::kokkos {

inline void start() {
#if KOKKOS_VERSION >= 30700
    if (Kokkos::is_finalized()) return;
    Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
#else
    Kokkos::initialize();
#endif
    std::atexit([] {
        if (Kokkos::is_initialized()) Kokkos::finalize();
    });
}

/// Starts Kokkos on first use, unless the program has. Only a Kokkos started here is finalized at exit.
inline void require_running() {
    [[maybe_unused]] static const bool started = Kokkos::is_initialized() || (start(), true);
    if (!Kokkos::is_initialized())
        throw backend_error("Kokkos has been finalized, so nothing more can be evaluated");
}

inline bool tools_are_listening() { return Kokkos::Tools::profileLibraryLoaded(); }

/// The space for work that is too small to be worth waking other threads.
#if defined(KOKKOS_ENABLE_SERIAL)
using one_thread = Kokkos::Serial;
inline constexpr bool host_is_serial = std::is_same_v<Kokkos::DefaultHostExecutionSpace, Kokkos::Serial>;
#else
using one_thread = Kokkos::DefaultHostExecutionSpace;
inline constexpr bool host_is_serial = false;
#endif

}  // namespace weft::detail::kokkos
