#pragma once

#include <weft/detail/core/portability.hpp>

#include <cstddef>
#include <cstring>
#include <type_traits>

// A pack is N neighbouring elements, moved and computed together: the element itself where N is 1, a vector
// register where the compiler has one, and otherwise a plain struct.

namespace weft::detail::kokkos {

#if defined(__AVX512F__)
inline constexpr std::size_t register_bytes = 64;
#elif defined(__AVX__)
inline constexpr std::size_t register_bytes = 32;
#else
inline constexpr std::size_t register_bytes = 16;
#endif

/// nvcc rejects the host's vector types in any function that it could compile for the device.
template <class T, int N>
inline constexpr bool fits_register =
#if defined(__CUDACC__)
    false;
#else
    N > 1 && std::is_floating_point_v<T> && sizeof(T) * N <= register_bytes;
#endif

template <class T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) lanes {
    T values[N];
    WEFT_KERNEL_FUNCTION T& operator[](int lane) { return values[lane]; }
    WEFT_KERNEL_FUNCTION const T& operator[](int lane) const { return values[lane]; }
};

template <class T, int N, bool = fits_register<T, N>>
struct pack_for {
    using type = std::conditional_t<N == 1, T, lanes<T, N>>;
};

template <class T, int N>
struct pack_for<T, N, true> {
    using type [[gnu::vector_size(sizeof(T) * N)]] = T;
};

template <class T, int N>
using pack = typename pack_for<T, N>::type;

template <class T, int N, class Lane>
WEFT_KERNEL_FUNCTION pack<T, N> make_pack(const Lane& value_of) {
    if constexpr (N == 1) {
        return value_of(0);
    } else {
        pack<T, N> result{};
        WEFT_UNROLL
        for (int lane = 0; lane < N; ++lane) result[lane] = value_of(lane);
        return result;
    }
}

template <int N, class T>
WEFT_KERNEL_FUNCTION pack<T, N> splat(T value) {
    if constexpr (fits_register<T, N>) {
        return value - pack<T, N>{};  // one broadcast; subtracting 0 keeps the sign of -0.0
    } else {
        return make_pack<T, N>([&](int) { return value; });
    }
}

/// On a GPU, `from` must be aligned to the whole pack.
template <int N, class T>
WEFT_KERNEL_FUNCTION pack<T, N> load_pack(const T* from) {
#if defined(__CUDA_ARCH__)
    return *reinterpret_cast<const pack<T, N>*>(from);
#else
    pack<T, N> result;
    std::memcpy(&result, from, sizeof result);
    return result;
#endif
}

template <int N, class T>
WEFT_KERNEL_FUNCTION void store_pack(T* to, const pack<T, N>& values) {
#if defined(__CUDA_ARCH__)
    *reinterpret_cast<pack<T, N>*>(to) = values;
#else
    std::memcpy(to, &values, sizeof values);
#endif
}

template <class F>
concept takes_vectors = requires { requires F::takes_vectors; };

/// Applies an elementwise operation to packs of T, giving a pack of Result.
template <class F, class Result, class T, int N, class... Packs>
WEFT_KERNEL_FUNCTION pack<Result, N> apply_to_packs(const Packs&... operands) {
    if constexpr (N == 1 || (takes_vectors<F> && fits_register<T, N>)) {
        return F::apply(operands...);
    } else {
        return make_pack<Result, N>([&](int lane) { return F::apply(static_cast<T>(operands[lane])...); });
    }
}

template <class F, class T, int N>
WEFT_KERNEL_FUNCTION pack<T, N> combine(const pack<T, N>& a, const pack<T, N>& b) {
    return apply_to_packs<F, T, T, N>(a, b);
}

template <class F, class T, int N>
WEFT_KERNEL_FUNCTION T combine_lanes(const pack<T, N>& values) {
    if constexpr (N == 1) {
        return values;
    } else {
        return combine_lanes<F, T, N / 2>(make_pack<T, N / 2>([&](int lane) {
            return F::apply(static_cast<T>(values[lane]), static_cast<T>(values[lane + N / 2]));
        }));
    }
}

template <class F, class T, int N = 1>
WEFT_KERNEL_FUNCTION pack<T, N> identity_of() {
    constexpr T identity = F::template identity<T>;
    return splat<N>(T{identity});
}

}  // namespace weft::detail::kokkos
