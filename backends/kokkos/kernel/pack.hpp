#pragma once

#include <weft/detail/core/integer.hpp>
#include <weft/detail/core/numbers.hpp>
#include <weft/detail/core/portability.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

// A pack is N neighbouring elements, moved and computed together: the element itself where N is 1, a vector
// register where the compiler has one, and otherwise a plain struct. Bools in a register are a mask, with all
// bits set for true. N is a power of two, or three times one: such a triple is three packs, side by side.

namespace weft::detail::kokkos {

#if defined(__AVX512F__)
inline constexpr std::size_t register_bytes = 64;
#elif defined(__AVX__)
inline constexpr std::size_t register_bytes = 32;
#else
inline constexpr std::size_t register_bytes = 16;
#endif

/// nvcc rejects the host's vector types in any function that it could compile for the device.
#if defined(__CUDACC__)
inline constexpr bool has_registers = false;
#else
inline constexpr bool has_registers = true;
#endif

/// The integer that is as wide as the widest real of which N fit a register.
template <int N>
using mask_lane = std::conditional_t<sizeof(double) * N <= register_bytes, std::int64_t, std::int32_t>;

template <class T, int N>
using register_lane = std::conditional_t<std::is_same_v<T, bool>, mask_lane<N>, T>;

template <class T, int N>
inline constexpr bool fits_register =
    has_registers && (std::is_floating_point_v<T> || std::is_same_v<T, bool>) &&
    sizeof(register_lane<T, N>) * N >= 16 && sizeof(register_lane<T, N>) * N <= register_bytes;

template <class T, int N>
inline constexpr bool is_mask = std::is_same_v<T, bool> && fits_register<T, N>;

template <class T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) lanes {
    T values[N];
    WEFT_KERNEL_FUNCTION T& operator[](int lane) { return values[lane]; }
    WEFT_KERNEL_FUNCTION const T& operator[](int lane) const { return values[lane]; }
};

template <class T, int N>
struct vector_of {
    using type [[gnu::vector_size(sizeof(T) * N)]] = T;
};

template <class T, int N, bool = fits_register<T, N>>
struct pack_for {
    using type = std::conditional_t<N == 1, T, lanes<T, N>>;
};

template <class T, int N>
struct pack_for<T, N, true> : vector_of<register_lane<T, N>, N> {};

/// Integers take the compiler's vectors too. In a struct, they would pass through memory between operations.
template <class T, int N>
inline constexpr bool is_integer_vector = has_registers && integer<T> && N > 1 && N % 3 != 0 &&
                                          sizeof(T) * N <= register_bytes;

template <class T, int N>
    requires is_integer_vector<T, N>
struct pack_for<T, N, false> : vector_of<T, N> {};

/// So do the bits of 16-bit reals.
template <class T, int N>
inline constexpr bool is_half_vector = is_half<T> && is_integer_vector<std::uint16_t, N>;

template <class T, int N>
    requires is_half_vector<T, N>
struct pack_for<T, N, false> : vector_of<std::uint16_t, N> {};

/// A register whose lanes are elements as they lie in memory.
template <class T, int N>
inline constexpr bool is_plain_vector = (fits_register<T, N> && !is_mask<T, N>) || is_integer_vector<T, N>;

/// A pack of scaled totals that is a register for each of their parts.
template <class T, int N>
inline constexpr bool is_split = false;

template <class R, int Parts, int N>
inline constexpr bool is_split<scaled_total<R, Parts>, N> = fits_register<R, N>;

template <class R, int Parts, int N>
    requires fits_register<R, N>
struct pack_for<scaled_total<R, Parts>, N, false> {
    using type = scaled_total<typename vector_of<R, N>::type, Parts>;
};

/// Complex numbers in one register, with their parts in turn, as in memory.
template <class T, int N>
inline constexpr bool is_complex_vector = false;

template <class R, int N>
inline constexpr bool is_complex_vector<complex_number<R>, N> =
    N > 1 && N % 3 != 0 && fits_register<R, 2 * N>;

template <class R, int N>
struct complex_lanes {
    typename vector_of<R, 2 * N>::type parts;
    complex_number<R> operator[](int lane) const { return {parts[2 * lane], parts[2 * lane + 1]}; }
};

template <class R, int N>
    requires is_complex_vector<complex_number<R>, N>
struct pack_for<complex_number<R>, N, false> {
    using type = complex_lanes<R, N>;
};

template <int N>
inline constexpr bool is_triple = N % 3 == 0;

template <class T, int N>
    requires is_triple<N>
struct pack_for<T, N, false> {
    struct type {
        typename pack_for<T, N / 3>::type parts[3];
    };
};

template <class T, int N>
using pack = typename pack_for<T, N>::type;

template <class T, int N>
WEFT_KERNEL_FUNCTION T lane_of(const pack<T, N>& values, [[maybe_unused]] int lane) {
    if constexpr (N == 1) {
        return values;
    } else if constexpr (is_triple<N>) {
        return lane_of<T, N / 3>(values.parts[lane / (N / 3)], lane % (N / 3));
    } else if constexpr (is_split<T, N> && scaled_parts<T> == 2) {
        return {values.x[lane], values.y[lane]};
    } else if constexpr (is_split<T, N>) {
        return {values.x[lane], values.y[lane], values.z[lane], values.w[lane]};
    } else if constexpr (is_half_vector<T, N>) {
        return T::from_bits(values[lane]);
    } else {
        return static_cast<T>(values[lane]);
    }
}

template <class T, int N, class Part>
WEFT_KERNEL_FUNCTION pack<T, N> from_parts(const Part& part) {
    return {{part(0), part(1), part(2)}};
}

#if !defined(__CUDACC__)
/// GCC takes a register that is filled lane by lane for unset, so these two list the lanes.
template <class T, int N, int... Lane>
pack<T, N> split_lanes(const lanes<T, N>& values, std::integer_sequence<int, Lane...> /*lanes*/) {
    using part = pack<decltype(T::x), N>;
    if constexpr (scaled_parts<T> == 2) {
        return {part{values[Lane].x...}, part{values[Lane].y...}};
    } else {
        return {part{values[Lane].x...}, part{values[Lane].y...}, part{values[Lane].z...},
                part{values[Lane].w...}};
    }
}

template <class T, int N, int... Part>
pack<T, N> parts_in_turn(const lanes<T, N>& values, std::integer_sequence<int, Part...> /*parts*/) {
    return {pack<real_part<T>, 2 * N>{(Part % 2 == 0 ? values[Part / 2].x : values[Part / 2].y)...}};
}
#endif

WEFT_HOST_ARGUMENTS
template <class T, int N, class Lane>
WEFT_KERNEL_FUNCTION pack<T, N> make_pack(const Lane& value_of) {
    if constexpr (N == 1) {
        return value_of(0);
    } else if constexpr (is_triple<N>) {
        return from_parts<T, N>(
            [&](int i) { return make_pack<T, N / 3>([&](int lane) { return value_of(i * N / 3 + lane); }); });
#if !defined(__CUDACC__)
    } else if constexpr (is_split<T, N>) {
        lanes<T, N> values;
        WEFT_UNROLL
        for (int lane = 0; lane < N; ++lane) values[lane] = value_of(lane);
        return split_lanes(values, std::make_integer_sequence<int, N>{});
    } else if constexpr (is_complex_vector<T, N>) {
        lanes<T, N> values;
        for (int lane = 0; lane < N; ++lane) values[lane] = value_of(lane);
        return parts_in_turn(values, std::make_integer_sequence<int, 2 * N>{});
#endif
    } else if constexpr (is_half_vector<T, N>) {
        return make_pack<std::uint16_t, N>([&](int lane) { return value_of(lane).bits(); });
    } else if constexpr (has_registers && !fits_register<T, N>) {
        // The compiler unrolls or vectorizes this where that pays. Forcing it doubles the time to compile.
        lanes<T, N> result;
        for (int lane = 0; lane < N; ++lane) result[lane] = value_of(lane);
        if constexpr (is_integer_vector<T, N>) {
            pack<T, N> whole;
            std::memcpy(&whole, &result, sizeof whole);
            return whole;
        } else {
            return result;
        }
    } else {
        pack<T, N> result{};
        WEFT_UNROLL
        for (int lane = 0; lane < N; ++lane) {
            if constexpr (is_mask<T, N>) {
                result[lane] = value_of(lane) ? -1 : 0;
            } else {
                result[lane] = value_of(lane);
            }
        }
        return result;
    }
}

template <int N, class T>
WEFT_KERNEL_FUNCTION pack<T, N> splat(T value) {
    if constexpr (is_triple<N>) {
        return from_parts<T, N>([&](int) { return splat<N / 3>(value); });
    } else if constexpr (is_split<T, N> && scaled_parts<T> == 2) {
        return {splat<N>(value.x), splat<N>(value.y)};
    } else if constexpr (is_split<T, N>) {
        return {splat<N>(value.x), splat<N>(value.y), splat<N>(value.z), splat<N>(value.w)};
    } else if constexpr (is_plain_vector<T, N>) {
        return value - pack<T, N>{};  // one broadcast; subtracting 0 keeps the sign of -0.0
    } else {
        return make_pack<T, N>([&](int) { return value; });
    }
}

#if !defined(__CUDACC__)
/// Selects lanes from the two rows, concatenated. GCC 11 has only its own builtin, which Clang lacks.
template <int... Lane, class Row>
Row shuffled(Row first, Row second) {
#if defined(__clang__)
    return __builtin_shufflevector(first, second, Lane...);
#else
    return __builtin_shuffle(first, second, decltype(first < second){Lane...});
#endif
}

/// GCC finds the one instruction for this only if the lanes are listed.
template <class To, class Vector, int... Lane>
pack<To, sizeof...(Lane)> widened_lanes(const Vector& values, std::integer_sequence<int, Lane...> /*lanes*/) {
    return pack<To, sizeof...(Lane)>{static_cast<To>(values[Lane])...};
}
#endif

/// Whether a pack is registers whose lanes can be shuffled.
template <class T, int N>
inline constexpr bool shuffles_lanes = is_plain_vector<T, N> || is_split<T, N>;

/// The same as `shuffled`, and alike in each part of split packs.
template <int... Lane, class Pack>
Pack selected_lanes(const Pack& a, [[maybe_unused]] const Pack& b) {
    if constexpr (scaled_parts<Pack> == 2) {
        return {selected_lanes<Lane...>(a.x, b.x), selected_lanes<Lane...>(a.y, b.y)};
    } else if constexpr (scaled_parts<Pack> == 4) {
        return {selected_lanes<Lane...>(a.x, b.x), selected_lanes<Lane...>(a.y, b.y),
                selected_lanes<Lane...>(a.z, b.z), selected_lanes<Lane...>(a.w, b.w)};
    } else {
#if defined(__CUDACC__)
        return a;  // never reached, since nvcc has no such registers
#else
        return shuffled<Lane...>(a, b);
#endif
    }
}

/// Swaps each lane with the one `Distance` away.
template <int Distance, class Pack, int... Lane>
Pack swapped_lanes(const Pack& values, std::integer_sequence<int, Lane...> /*lanes*/) {
    return selected_lanes<(Lane ^ Distance)...>(values, values);
}

/// Of the result of comparing two registers.
template <int N, class Mask>
bool any_lane([[maybe_unused]] const Mask& mask) {
    std::uint64_t found = 0;
#if defined(__AVX__) && !defined(__CUDACC__)
    if constexpr (sizeof mask == 32 && N <= 8)
        return __builtin_ia32_movmskps256(__builtin_bit_cast(vector_of<float, 8>::type, mask)) != 0;
#endif
#if !defined(__CUDACC__)
    const auto bytes = __builtin_convertvector(mask, typename vector_of<signed char, N>::type);
    std::uint64_t words[(N + 7) / 8] = {};
    std::memcpy(words, &bytes, sizeof bytes);
    for (const std::uint64_t word : words) found |= word;
#endif
    return found != 0;
}

}  // namespace weft::detail::kokkos
