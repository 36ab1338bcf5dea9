#pragma once

#include <weft/detail/interop/dlpack_types.hpp>
#include <weft/detail/interop/lend.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::detail::dlpack {

/// A tensor with all that it points to. Its deleter destroys the whole.
template <class Tensor, class T, std::size_t Rank>
struct exported {
    lent_memory<T, Rank> lent;
    Tensor tensor{};  // NOLINT(*-enum-default-initialization): its device is set before use
};

template <class Tensor, class T, std::size_t Rank>
Tensor* new_tensor(const lent_memory<T, Rank>& lent, DLDevice device) {
    using element = std::remove_const_t<T>;
    using whole = exported<Tensor, T, Rank>;
    auto* const made = new whole{lent};
    Tensor& tensor = made->tensor;
    // byte_offset stays 0, as in NumPy's tensors, because some consumers ignore it. DLPack asks for
    // null data where there are no elements.
    tensor.dl_tensor = {element_count(lent.shape) == 0 ? nullptr : const_cast<element*>(lent.first),
                        device,
                        static_cast<std::int32_t>(Rank),
                        type_for<element>(),
                        made->lent.shape.data(),
                        made->lent.strides.data(),
                        0};
    tensor.manager_ctx = made;
    tensor.deleter = [](Tensor* self) { delete static_cast<whole*>(self->manager_ctx); };
#if defined(DLPACK_MAJOR_VERSION)
    if constexpr (std::same_as<Tensor, DLManagedTensorVersioned>) {
        tensor.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
        tensor.flags = std::is_const_v<T> ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
    }
#endif
    return &tensor;
}

}  // namespace weft::detail::dlpack
