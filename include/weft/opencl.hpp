#pragma once

#include <weft/backends/opencl/opencl_engine.hpp>
#include <weft/weft.hpp>

#include <string>

namespace weft {

/// The device that backend::opencl runs on: the first GPU, or else the first device of any kind.
/// Throws backend_error if there is none.
inline std::string opencl_device_name() { return detail::opencl::device::current().name; }

}  // namespace weft
