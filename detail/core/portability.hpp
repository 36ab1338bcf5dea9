#pragma once

// WEFT_KERNEL_FUNCTION marks code that runs inside kernels, on the host or on a CUDA device.
#if defined(__CUDACC__)
#define WEFT_KERNEL_FUNCTION __host__ __device__ __forceinline__
#else
#define WEFT_KERNEL_FUNCTION inline
#endif

// WEFT_ONE_COPY marks a kernel function whose multiply-adds the compiler chooses. Inlined, it might choose
// differently in each place, and so give one argument two results.
#if defined(__CUDACC__)
#define WEFT_ONE_COPY __host__ __device__ __attribute__((noinline))
#elif defined(__clang__)
#define WEFT_ONE_COPY __attribute__((noinline))
#else
#define WEFT_ONE_COPY __attribute__((noinline, noclone))
#endif

// WEFT_HOST_ARGUMENTS goes before such a template if the CPU gives it arguments that only the host can use.
#if defined(__NVCC__)
#define WEFT_HOST_ARGUMENTS _Pragma("nv_exec_check_disable")
#else
#define WEFT_HOST_ARGUMENTS
#endif

// WEFT_UNROLL goes before a loop of constant length, so that the arrays it indexes stay in registers.
#if defined(__CUDA_ARCH__)
#define WEFT_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define WEFT_UNROLL
#else
#define WEFT_UNROLL _Pragma("GCC unroll 16")
#endif

// WEFT_NO_UNROLL goes before a loop that seldom runs, and that would otherwise multiply a kernel's size.
#if defined(__CUDA_ARCH__)
#define WEFT_NO_UNROLL _Pragma("unroll 1")
#else
#define WEFT_NO_UNROLL
#endif

namespace weft::detail {

#if defined(__SANITIZE_ADDRESS__)
inline constexpr bool address_sanitizer = true;
#elif defined(__has_feature)
inline constexpr bool address_sanitizer = __has_feature(address_sanitizer);
#else
inline constexpr bool address_sanitizer = false;
#endif

/// std::bit_cast, for kernels too.
template <class To, class From>
WEFT_KERNEL_FUNCTION constexpr To same_bits(const From& value) {
    return __builtin_bit_cast(To, value);
}

/// Delays a static_assert until its template is used.
template <class...>
inline constexpr bool never = false;

}  // namespace weft::detail
