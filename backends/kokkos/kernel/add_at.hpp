#pragma once

#include <weft/backends/kokkos/kernel/pack.hpp>
#include <weft/detail/core/form.hpp>

#if defined(__CUDACC__)
#include <Kokkos_Core.hpp>
#endif

// Adding to an element that other threads of a GPU may add to. On the CPU no two threads add to one.

namespace weft::detail::kokkos {

#if defined(__CUDA_ARCH__)
/// The GPU's atomic addition of floats flushes subnormal operands and sums to zero. With an addend of 2^-100
/// or more that changes nothing: a subnormal is below its last bit, and it cancels to 0 or a normal number.
__device__ inline bool adds_unflushed(float value) {
    return (__float_as_uint(value) << 1) >= (127U - 100U) << 24;
}

__device__ inline bool is_subnormal(float value) {
    return (__float_as_uint(value) << 1) - 1 < (1U << 24) - 1;
}

__device__ inline void add_float_at(float* address, float value) {
    constexpr unsigned negative_zero = 0x8000'0000;
    unsigned carried = __float_as_uint(value);
    if (adds_unflushed(value)) return void(atomicAdd(address, value));

    auto* word = reinterpret_cast<unsigned*>(address);
    if (carried == 0) {
        if (*static_cast<volatile unsigned*>(word) == negative_zero) atomicCAS(word, negative_zero, 0);
        return;
    }
    // Takes the sum out, leaving the identity, and carries on whatever others left there meanwhile. Retrying
    // a compare-and-exchange would take time in the square of the threads that meet.
    while (carried != negative_zero) {
        const float sum = __uint_as_float(atomicExch(word, negative_zero)) + __uint_as_float(carried);
        carried = atomicExch(word, __float_as_uint(sum));
    }
}

/// False, with nothing done, unless one instruction can add them all.
__device__ inline bool added_pack_at([[maybe_unused]] float* address,
                                     [[maybe_unused]] const float (&values)[4]) {
#if __CUDA_ARCH__ >= 900 && \
    (__CUDACC_VER_MAJOR__ > 12 || __CUDACC_VER_MINOR__ >= 1 && __CUDACC_VER_MAJOR__ == 12)
    const auto place = __cvta_generic_to_global(address);
    bool are_large = true;
    bool are_large_or_zero = true;
    for (const float value : values) {
        are_large &= adds_unflushed(value);
        are_large_or_zero &= adds_unflushed(value) || __float_as_uint(value) << 1 == 0;
    }
    if (are_large) {
        asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};"
                     :
                     : "l"(place), "f"(values[0]), "f"(values[1]), "f"(values[2]), "f"(values[3])
                     : "memory");
    } else if (are_large_or_zero) {
        // Zeros are common, as after a relu. One that meets a subnormal wipes it out, so that is added again.
        float found[4];
        asm volatile("atom.global.add.v4.f32 {%0, %1, %2, %3}, [%4], {%5, %6, %7, %8};"
                     : "=f"(found[0]), "=f"(found[1]), "=f"(found[2]), "=f"(found[3])
                     : "l"(place), "f"(values[0]), "f"(values[1]), "f"(values[2]), "f"(values[3])
                     : "memory");
        for (int i = 0; i < 4; ++i) {
            if (is_subnormal(found[i]) && !adds_unflushed(values[i])) [[unlikely]] {
                add_float_at(address + i, found[i]);
            }
        }
    }
    return are_large_or_zero;
#else
    return false;
#endif
}
#endif

template <class T>
WEFT_KERNEL_FUNCTION void add_alone(T* address, T value) {
    *address = static_cast<T>(static_cast<wrapping<T>>(*address) + static_cast<wrapping<T>>(value));
}

template <class T>
WEFT_KERNEL_FUNCTION void add_at(T* address, T value) {
    static_assert(!is_half<T>, "16-bit reals are added to in an image: see `update_halves`.");
    if constexpr (is_complex<T>) {
        add_at(&address->x, value.x);
        add_at(&address->y, value.y);
    } else if constexpr (std::is_same_v<T, bool>) {
        if (value) *address = true;
    } else {
#if defined(__CUDA_ARCH__)
        if constexpr (std::is_same_v<T, float>) {
            add_float_at(address, value);
        } else {
            Kokkos::atomic_add(address, value);
        }
#else
        add_alone(address, value);
#endif
    }
}

}  // namespace weft::detail::kokkos
