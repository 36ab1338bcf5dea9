#pragma once

#include <weft/detail/interop/borrow.hpp>
#include <weft/detail/interop/dlpack_types.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

// Checking a tensor that another library made, and giving it back.

namespace weft::detail::dlpack {

/// A larger one is a negative offset, or no offset at all.
inline constexpr std::uint64_t largest_offset = std::uint64_t{1} << 58;

/// The producer may reuse the memory at once, so kernels that are queued on it finish first.
template <class B, class Tensor>
void give_back(Tensor* tensor) noexcept {
    if (tensor->deleter == nullptr) return;
    try {
        engine<B>::wait();
    } catch (const error&) {  // NOLINT(bugprone-empty-catch)
        // A failed or finalized device runs nothing.
    }
    tensor->deleter(tensor);
}

template <class B, class Tensor>
std::shared_ptr<const void> take_over(Tensor* tensor) {
    if (tensor == nullptr) throw error("wrap: the DLPack tensor is null");
    return std::shared_ptr<Tensor>(tensor, give_back<B, Tensor>);
}

/// The legacy struct has no version and no flags.
template <class T>
void require_usable_as(const DLManagedTensor& /*tensor*/) {}

#if defined(DLPACK_MAJOR_VERSION)
template <class T>
void require_usable_as(const DLManagedTensorVersioned& tensor) {
    if (tensor.version.major != DLPACK_MAJOR_VERSION) {
        throw error(text("wrap: the tensor has DLPack version ", tensor.version.major, ".",
                         tensor.version.minor, ", and this program reads version ", DLPACK_MAJOR_VERSION));
    }
    if (!std::is_const_v<T> && (tensor.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0)
        throw error("wrap: the DLPack tensor is read-only, so the elements must be const");
}
#endif

inline void require_type(DLDataType found, DLDataType wanted) {
    if (found.code != wanted.code || found.bits != wanted.bits || found.lanes != wanted.lanes)
        throw error(text("wrap: the DLPack tensor holds ", name_of(found), ", not ", name_of(wanted)));
}

template <std::size_t Rank>
borrowed_layout<Rank> layout_of(const DLTensor& tensor) {
    if (tensor.ndim != static_cast<int>(Rank))
        throw shape_error(text("wrap: the DLPack tensor has rank ", tensor.ndim, ", not ", Rank));
    if (Rank > 0 && tensor.shape == nullptr) throw shape_error("wrap: the DLPack tensor's shape is null");
    const auto sizes_at = [](const int64_t* first) {
        shape_of_rank<Rank> sizes{};
        for (std::size_t axis = 0; axis != Rank; ++axis) sizes[axis] = first[axis];
        return sizes;
    };
    const auto shape = sizes_at(tensor.shape);
    if (tensor.strides != nullptr) return {shape, sizes_at(tensor.strides)};

    // Only a layout that is given strides checks how far they reach.
    const borrowed_layout<Rank> packed(shape);
    shape_of_rank<Rank> strides{};
    for (std::size_t axis = 0; axis != Rank; ++axis) strides[Rank - 1 - axis] = packed.address.strides[axis];
    return {shape, strides};
}

template <class B, class T, std::size_t Rank>
view<T, Rank, B> view_of(const DLTensor& tensor) {
    if (!reaches<B>(tensor.device)) {
        throw backend_error(text("wrap: the DLPack tensor is on ", name_of(tensor.device),
                                 ", and backend::", B::name, " runs on ", name_of(device_of<B>())));
    }
    require_type(tensor.dtype, type_for<std::remove_const_t<T>>());
    const auto layout = layout_of<Rank>(tensor);
    if (tensor.byte_offset > largest_offset)
        throw shape_error(
            text("wrap: the DLPack tensor's byte offset ", tensor.byte_offset, " lies beyond any memory"));
    void* const first =
        tensor.data == nullptr ? nullptr : static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
    if (element_count(layout.shape) != 0 && !is_aligned_for<T>(first))
        throw backend_error(
            text("wrap: the DLPack tensor's elements are not aligned to ", alignof(T), " bytes"));
    return detail::wrap_address<B>(static_cast<T*>(first), layout);
}

}  // namespace weft::detail::dlpack
