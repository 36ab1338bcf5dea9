#pragma once

#include <weft/detail/core/backend.hpp>

#include <Kokkos_Macros.hpp>

#include <type_traits>

namespace weft {

#if defined(KOKKOS_ENABLE_CUDA)
using default_backend = backend::cuda;
#else
using default_backend = backend::cpu;
#endif

namespace detail {

namespace shell {

/// Of a generator: it takes the back end of whatever it meets.
struct any_backend : backend_base {};

}  // namespace shell

template <class B>
using or_default = std::conditional_t<std::is_same_v<B, shell::any_backend>, default_backend, B>;

}  // namespace detail
}  // namespace weft
