#pragma once

#include <cstdint>

namespace weft {

/// What one thread has asked of one back end.
struct statistics {
    std::int64_t kernels = 0;          ///< fused passes over the data
    std::int64_t launches = 0;         ///< calls to the device, preparing and finishing steps included
    std::int64_t temporary_bytes = 0;  ///< arrays stored between kernels
    std::int64_t cuts = 0;             ///< departures from the compile-time plan
    std::int64_t compiles = 0;         ///< programs built at run time
    std::int64_t offloads = 0;         ///< stages that another back end ran
};

namespace detail {

template <class B>
statistics& counters() {
    thread_local statistics counts;
    return counts;
}

}  // namespace detail
}  // namespace weft
