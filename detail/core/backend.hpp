#pragma once

#include <concepts>
#include <string_view>

namespace weft {

// The public types are built from this namespace, which has no functions. Argument-dependent lookup on them
// then never offers weft::detail's functions as rivals to a user's own.
namespace detail::shell {
struct backend_base {};
}  // namespace detail::shell

namespace backend {

struct cpu : detail::shell::backend_base {
    static constexpr std::string_view name = "cpu";
};

struct cuda : detail::shell::backend_base {
    static constexpr std::string_view name = "cuda";
};

struct opencl : detail::shell::backend_base {
    static constexpr std::string_view name = "opencl";
};

}  // namespace backend

/// One of the types in weft::backend.
template <class B>
concept backend_tag = std::derived_from<B, detail::shell::backend_base>;

}  // namespace weft
