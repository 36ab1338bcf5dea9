#pragma once

#include <weft/backend.hpp>
#include <weft/detail/core/element.hpp>

#include <dlpack/dlpack.h>

#include <array>
#include <concepts>
#include <cstdint>
#include <string>

// Headers before 1.0 lack it. Declaring it keeps as_dlpack's default the same with every header.
struct DLManagedTensorVersioned;

// DLPack's words for element types and devices.

namespace weft::detail::dlpack {

template <class Tensor>
concept managed_tensor = one_of<Tensor, DLManagedTensor, DLManagedTensorVersioned>;

#if defined(DLPACK_MAJOR_VERSION)
inline constexpr bool has_versions = true;
#else
inline constexpr bool has_versions = false;
#endif

/// kDLBool, which headers before 0.8 lack.
inline constexpr int bool_code = 6;

template <class T>
constexpr DLDataType type_for() {
    constexpr int code = std::same_as<T, bool>              ? bool_code
                         : is_complex<T>                    ? int{kDLComplex}
                         : std::same_as<T, bfloat16>        ? int{kDLBfloat}
                         : kind_of<T> == element_kind::real ? int{kDLFloat}
                         : std::is_signed_v<T>              ? int{kDLInt}
                                                            : int{kDLUInt};
    return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * sizeof(T)), 1};
}

/// As NumPy spells it.
inline std::string name_of(DLDataType type) {
    static constexpr std::array kinds{"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
    const int bits = type.bits;
    const std::string lane = type.code == bool_code && bits == 8 ? "bool"
                             : type.code < kinds.size()
                                 ? text(kinds[type.code], bits)
                                 : text("type ", int{type.code}, " of ", bits, " bits");
    return type.lanes == 1 ? lane : text(lane, "x", type.lanes);
}

inline std::string name_of(DLDevice device) {
    if (device.device_type == kDLCPU) return "the host";
    if (device.device_type == kDLCUDA) return text("CUDA device ", device.device_id);
    return text("device ", device.device_id, " of DLPack type ", static_cast<int>(device.device_type));
}

template <class B>
DLDevice device_of() {
#if defined(KOKKOS_ENABLE_CUDA)
    if constexpr (std::same_as<B, backend::cuda>) {
        kokkos::require_running();
        return {kDLCUDA, Kokkos::Cuda().cuda_device()};
    }
#endif
    return {kDLCPU, 0};
}

template <class B>
bool reaches(DLDevice device) {
    if (device.device_type == kDLCUDAHost || device.device_type == kDLCUDAManaged) return true;
    if constexpr (std::same_as<B, backend::cuda>) {
        return device.device_type == kDLCUDA && device.device_id == device_of<B>().device_id;
    } else {
        return device.device_type == kDLCPU || device.device_type == kDLROCMHost;
    }
}

}  // namespace weft::detail::dlpack
