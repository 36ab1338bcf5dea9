#pragma once

#include <concepts>
#include <string_view>
#include <type_traits>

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

/// A `backend::distributed`.
template <class B>
concept distributed_backend = backend_tag<B> && requires { typename B::inner; };

namespace backend {

/// Arrays that are divided among MPI processes, each of which computes on `Inner`. It needs <weft/mpi.hpp>.
template <backend_tag Inner>
    requires(!distributed_backend<Inner>)
struct distributed : detail::shell::backend_base {
    using inner = Inner;
    static constexpr std::string_view name = Inner::name;
};

}  // namespace backend

namespace detail {

template <class B>
struct inner_of : std::type_identity<B> {};

template <distributed_backend B>
struct inner_of<B> : std::type_identity<typename B::inner> {};

}  // namespace detail

/// The back end that each process computes on. It is B itself unless that is distributed.
template <backend_tag B>
using inner_backend = typename detail::inner_of<B>::type;

}  // namespace weft
