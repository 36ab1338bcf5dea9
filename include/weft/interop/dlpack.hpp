#pragma once

#include <weft/weft.hpp>

// After weft.hpp, which shields what it includes from -ffast-math.
#include <weft/detail/interop/dlpack_export.hpp>
#include <weft/detail/interop/dlpack_import.hpp>

#include <concepts>
#include <cstddef>
#include <utility>

// DLPack's tensors, versioned and legacy. Nothing is copied, and each side keeps the other's memory alive.

namespace weft {

/// Takes the tensor over. Its deleter is called once: when nothing uses the elements any more, or before this
/// throws. A read-only tensor needs a const `T`.
template <backend_tag B, view_element T, std::size_t Rank, detail::dlpack::managed_tensor Tensor>
view<T, Rank, B> wrap(Tensor* tensor) {
    auto owner = detail::dlpack::take_over<B>(tensor);
    detail::dlpack::require_usable_as<T>(*tensor);
    return detail::keeping(detail::dlpack::view_of<B, T, Rank>(tensor->dl_tensor), std::move(owner));
}

/// Only borrows: the memory must outlive the view.
template <backend_tag B, view_element T, std::size_t Rank>
view<T, Rank, B> wrap(const DLTensor& tensor) {
    return detail::dlpack::view_of<B, T, Rank>(tensor);
}

/// A tensor that keeps the operand's storage alive until its consumer calls the deleter.
template <detail::dlpack::managed_tensor Tensor = DLManagedTensorVersioned, dense_operand X>
[[nodiscard]] Tensor* as_dlpack(X&& source) {
    static_assert(detail::dlpack::has_versions || std::same_as<Tensor, DLManagedTensor>,
                  "This dlpack.h is older than 1.0: use a newer one, or as_dlpack<DLManagedTensor>(x).");
    const auto lent = detail::lend("as_dlpack", source);
    static_assert(detail::is_writable<X> || !std::same_as<Tensor, DLManagedTensor>,
                  "DLManagedTensor cannot say that it is read-only: export a versioned tensor, or a copy.");
    return detail::dlpack::new_tensor<Tensor>(lent, detail::dlpack::device_of<detail::backend_of<X>>());
}

}  // namespace weft
