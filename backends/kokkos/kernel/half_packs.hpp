#pragma once

#include <weft/backends/kokkos/kernel/pack.hpp>

#include <utility>

// Between packs of 16-bit reals and packs of floats, in the CPU's registers. The instructions are written
// out, since <immintrin.h> takes long to compile and the compilers' builtins differ.

#if !defined(__CUDACC__)

namespace weft::detail::kokkos {

#if defined(__F16C__)
inline constexpr bool converts_float16 = true;
#else
inline constexpr bool converts_float16 = false;
#endif

/// Those instructions take a whole register, of which four elements fill half.
template <int N>
using half_register = typename vector_of<std::uint64_t, larger(N / 4, 2)>::type;

template <class T, int N>
    requires fits_register<float, N>
pack<float, N> widened_halves(const pack<T, N>& values) {
    using floats = pack<float, N>;
    if constexpr (converts_float16 && std::is_same_v<T, float16>) {
        floats result;
        if constexpr (N == 4) {
            asm("vcvtph2ps %1, %0"
                : "=x"(result)
                : "x"(half_register<N>{__builtin_bit_cast(std::uint64_t, values), 0}));
        } else {
            asm("vcvtph2ps %1, %0" : "=x"(result) : "x"(values));
        }
        return result;
    } else {
        const auto words = widened_lanes<std::uint32_t>(values, std::make_integer_sequence<int, N>{});
        return __builtin_bit_cast(floats, T::format::template widened<floats>(words));
    }
}

template <class T, int N>
    requires fits_register<float, N>
pack<T, N> narrowed_floats(const pack<float, N>& values) {
    using halves = pack<T, N>;
    if constexpr (converts_float16 && std::is_same_v<T, float16>) {
        half_register<N> result;
        asm("vcvtps2ph $0, %1, %0" : "=x"(result) : "x"(values));
        if constexpr (N == 4) {
            return __builtin_bit_cast(halves, std::uint64_t{result[0]});
        } else {
            return __builtin_bit_cast(halves, result);
        }
    } else {
        using words = pack<std::uint32_t, N>;
        return __builtin_convertvector(
            T::format::template narrowed<pack<float, N>>(__builtin_bit_cast(words, values)), halves);
    }
}

}  // namespace weft::detail::kokkos

#endif
