#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/error.hpp>
#include <weft/detail/core/fork.hpp>

#include <Kokkos_Core_fwd.hpp>

#if WEFT_DEFINITIONS || defined(KOKKOS_ENABLE_CUDA)
#include <Kokkos_Core.hpp>
#endif

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#if WEFT_DEFINITIONS && defined(KOKKOS_ENABLE_OPENMP)
#include <omp.h>

#include <thread>
#endif

#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_VERSION < 40000
#error "weft needs Kokkos 4.0 or later for CUDA."
#endif

// Starting and stopping Kokkos. Every difference between its versions belongs in this file.

namespace weft::detail::kokkos {

/// In a forked child, Kokkos's threads, locks and GPU are still the parent's.
inline constinit starting_process kokkos_owner;

/// Starts Kokkos on first use, unless the program has. Only a Kokkos started here is finalized at exit.
bool is_running();

void require_running();

template <class Space>
inline thread_local const Space* chosen_instance = nullptr;

/// Holds the calling thread's chosen instance while it lives.
template <class Space>
class instance_scope {
public:
    explicit instance_scope(Space instance)
        : instance_(std::move(instance)), outer_(std::exchange(chosen_instance<Space>, &instance_)) {}
    instance_scope(const instance_scope&) = delete;
    instance_scope& operator=(const instance_scope&) = delete;
    ~instance_scope() { chosen_instance<Space> = outer_; }

    [[nodiscard]] const Space& instance() const { return instance_; }

private:
    Space instance_;
    const Space* outer_;
};

template <class Space>
Space instance_of_this_thread() {
    return chosen_instance<Space> != nullptr ? *chosen_instance<Space> : Space();
}

#if defined(KOKKOS_ENABLE_SERIAL)
inline constexpr bool host_is_serial = std::is_same_v<Kokkos::DefaultHostExecutionSpace, Kokkos::Serial>;
#else
inline constexpr bool host_is_serial = false;
#endif

#if WEFT_DEFINITIONS

inline void start() {
#if defined(KOKKOS_ENABLE_OPENMP)
    // Kokkos refuses to start inside a parallel region. A new thread is in none.
    if (omp_get_level() > 0) return std::thread(start).join();
#endif
#if KOKKOS_VERSION >= 30700
    if (Kokkos::is_finalized()) return;
    Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
#else
    Kokkos::initialize();
#endif
    std::atexit([] {
        if (Kokkos::is_initialized() && !kokkos_owner.is_an_ancestor()) Kokkos::finalize();
    });
}

WEFT_OUT_OF_LINE bool is_running() {
    [[maybe_unused]] static const bool started =
        (kokkos_owner.note(), Kokkos::is_initialized() || (start(), true));
    return Kokkos::is_initialized();
}

WEFT_OUT_OF_LINE void require_running() {
    if (!is_running()) throw backend_error("Kokkos has been finalized, so nothing more can be evaluated");
}

#endif

#if WEFT_DEFINITIONS || defined(KOKKOS_ENABLE_CUDA)

/// Shows the calling thread's work in its lifetime to Kokkos Tools, as a launch.
class shown_to_tools {
public:
    [[gnu::always_inline]] explicit shown_to_tools(std::string_view name) {
        if (is_shown_) Kokkos::Tools::beginParallelFor(std::string(name), 0, &id_);
    }
    shown_to_tools(const shown_to_tools&) = delete;
    shown_to_tools& operator=(const shown_to_tools&) = delete;
    ~shown_to_tools() {
        if (is_shown_) Kokkos::Tools::endParallelFor(id_);
    }

private:
    // Before 3.7, asking whether a tool listens takes far longer than telling it.
    bool is_shown_ = KOKKOS_VERSION < 30700 || Kokkos::Tools::profileLibraryLoaded();
    std::uint64_t id_ = 0;
};

#endif

}  // namespace weft::detail::kokkos
