#pragma once

#include <concepts>
#include <string_view>

namespace weft {
namespace detail {
struct backend_base {};
}  // namespace detail

namespace backend {

struct cpu : detail::backend_base {
    static constexpr std::string_view name = "cpu";
};

struct cuda : detail::backend_base {
    static constexpr std::string_view name = "cuda";
};

struct opencl : detail::backend_base {
    static constexpr std::string_view name = "opencl";
};

}  // namespace backend

/// One of the types in weft::backend.
template <class B>
concept backend_tag = std::derived_from<B, detail::backend_base>;

}  // namespace weft
