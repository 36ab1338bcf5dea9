#pragma once

#include <weft/backends/kokkos/kernel/pack.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

// Moves packs between memory and registers.

namespace weft::detail::kokkos {

/// On a GPU, `from` must be aligned to the whole pack.
template <int N, class T>
WEFT_KERNEL_FUNCTION pack<T, N> load_pack(const T* from) {
#if defined(__CUDA_ARCH__)
    if constexpr (N == 1 && is_complex<T>) {
        const auto aligned = *reinterpret_cast<const lanes<T, 1>*>(from);
        return aligned[0];
    } else {
        return *reinterpret_cast<const pack<T, N>*>(from);
    }
#else
    if constexpr (is_triple<N>) {
        return from_parts<T, N>([&](int i) { return load_pack<N / 3>(from + i * N / 3); });
    } else if constexpr (is_split<T, N>) {
        return make_pack<T, N>([&](int lane) { return from[lane]; });
    } else if constexpr (is_mask<T, N>) {
        typename vector_of<signed char, N>::type bytes;
        std::memcpy(&bytes, from, sizeof bytes);
        return -__builtin_convertvector(bytes, pack<T, N>);
    } else if constexpr (is_complex_vector<T, N>) {
        return {load_pack<2 * N>(reinterpret_cast<const real_part<T>*>(from))};
    } else if constexpr (N == 1 && !is_complex<T>) {
        return *from;
    } else {
        pack<T, N> result;
        std::memcpy(&result, from, sizeof result);
        return result;
    }
#endif
}

#if !defined(__CUDACC__)
/// The second load starts one early, so as to end on the last element that is wanted.
template <int N, class T, int... Lane>
pack<T, N> load_every_other(const T* from, std::integer_sequence<int, Lane...> /*lanes*/) {
    return shuffled<(2 * Lane + (2 * Lane >= N ? 1 : 0))...>(load_pack<N>(from), load_pack<N>(from + N - 1));
}
#endif

#if defined(__CUDA_ARCH__)
/// A pack of narrow elements, or the first of them `repeated`. Choosing between those lane by lane would
/// give each lane a register.
template <int N, class T>
__device__ __forceinline__ pack<T, N> load_in_words(const T* from, bool repeated) {
    constexpr int count = sizeof(T) * N / sizeof(unsigned);
    using bits = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;
    constexpr unsigned ones = sizeof(T) == 1 ? 0x0101'0101 : 0x0001'0001;
    const pack<unsigned, count> words = repeated ? splat<count>(*reinterpret_cast<const bits*>(from) * ones)
                                                 : load_pack<count>(reinterpret_cast<const unsigned*>(from));
    pack<T, N> values;
    memcpy(&values, &words, sizeof values);
    return values;
}
#endif

/// A load of what no thread will read again, which should not push the dense operand out of the cache.
template <class T>
WEFT_KERNEL_FUNCTION T load_once(const T* address) {
#if defined(__CUDA_ARCH__)
    if constexpr (is_half<T>) return T::from_bits(__ldcs(reinterpret_cast<const std::uint16_t*>(address)));
    if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) return __ldcs(address);
#endif
    return load_pack<1>(address);
}

/// Starts a GPU's load early, without holding a register for it.
WEFT_KERNEL_FUNCTION void load_soon([[maybe_unused]] const void* address) {
#if defined(__CUDA_ARCH__)
    asm volatile("prefetch.L1 [%0];" : : "l"(address));
#endif
}

template <int N, class T>
WEFT_KERNEL_FUNCTION void store_pack(T* to, const pack<T, N>& values) {
#if defined(__CUDA_ARCH__)
    if constexpr (N == 1 && is_complex<T>) {
        *reinterpret_cast<lanes<T, 1>*>(to) = {{values}};
    } else if constexpr (sizeof values == sizeof(uint4)) {
        // The compiler would split a plain store, to share its parts with a branch that stores lane by lane.
        // Unlike __stwb, this also reaches shared memory.
        uint4 words;
        memcpy(&words, &values, sizeof words);
        asm volatile("st.v4.b32 [%0], {%1, %2, %3, %4};"
                     :
                     : "l"(to), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w)
                     : "memory");
    } else {
        *reinterpret_cast<pack<T, N>*>(to) = values;
    }
#else
    if constexpr (is_triple<N>) {
        WEFT_UNROLL
        for (int i = 0; i < 3; ++i) store_pack<N / 3>(to + i * N / 3, values.parts[i]);
    } else if constexpr (is_split<T, N>) {
        for (int lane = 0; lane < N; ++lane) to[lane] = lane_of<T, N>(values, lane);
    } else if constexpr (is_mask<T, N>) {
        const auto bytes = __builtin_convertvector(-values, typename vector_of<signed char, N>::type);
        std::memcpy(to, &bytes, sizeof bytes);
    } else if constexpr (is_complex_vector<T, N>) {
        store_pack<2 * N>(reinterpret_cast<real_part<T>*>(to), values.parts);
    } else if constexpr (N == 1 && !is_complex<T>) {
        *to = values;
    } else {
        std::memcpy(static_cast<void*>(to), &values, sizeof values);
    }
#endif
}

}  // namespace weft::detail::kokkos
