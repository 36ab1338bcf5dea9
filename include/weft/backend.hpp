#pragma once

#include <weft/backends/kokkos/cpu/engine.hpp>
#include <weft/backends/kokkos/cuda/engine.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/frontend/default_backend.hpp>
#include <weft/detail/schedule/evaluate.hpp>

namespace weft {

/// Waits for the back end, then throws one index_error for any bad indices that this thread's kernels have
/// met.
template <backend_tag B = default_backend>
void synchronize() {
    detail::wait_and_check<B>();
}

/// This thread's counts since it started, or since it last reset them.
template <backend_tag B = default_backend>
statistics stats() {
    return detail::counters<inner_backend<B>>();
}

template <backend_tag B = default_backend>
void reset_stats() {
    detail::counters<inner_backend<B>>() = {};
}

}  // namespace weft
