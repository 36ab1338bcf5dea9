#pragma once

#include <weft/backends/kokkos/kernel/half_packs.hpp>
#include <weft/backends/kokkos/kernel/pack.hpp>
#include <weft/detail/core/convert.hpp>
#include <weft/detail/core/long_sums.hpp>
#include <weft/detail/graph/map.hpp>

#include <algorithm>

// Elementwise operations on packs.

namespace weft::detail::kokkos {

template <class F>
concept takes_vectors = requires { requires F::takes_vectors; };

template <class F>
concept takes_integer_vectors = requires { requires F::takes_integer_vectors; };

template <class F>
concept takes_masks = requires { requires F::takes_masks; };

/// On complex numbers, it does to each part what it does to a real.
template <class F>
concept takes_parts = requires { requires F::takes_parts; };

/// It takes a register of real parts and one of imaginary parts.
template <class F>
concept takes_complex_vectors = requires { requires F::takes_complex_vectors; };

/// It rescales, but not within a range: see detail/frontend/scaled_totals.hpp.
template <class F>
concept has_unscaled_range = requires { typename F::unscaled; };

template <class F>
concept multiplies = requires { requires F::is_multiplication; };

template <class F, int N, class... Ts>
inline constexpr bool applies_to_registers =
    (fits_register<Ts, N> && ...) && ((std::is_same_v<Ts, bool> && ...) ? takes_masks<F> : takes_vectors<F>);

template <class T, int N>
inline constexpr bool is_word_vector = is_integer_vector<T, N> && sizeof(T) >= sizeof(std::int32_t);

/// Comparing integers, or choosing between them. A mask has no lanes narrower than a float's.
template <class F, class Result, int N, class... Ts>
inline constexpr bool applies_to_words =
    takes_integer_vectors<F> && (is_word_vector<Ts, N> || ...) &&
    ((is_word_vector<Ts, N> || is_mask<Ts, N>) && ...) && (is_word_vector<Result, N> || is_mask<Result, N>);

#if !defined(__CUDACC__)
/// A mask takes the width of the reals that it chooses between, which is `Bytes`.
template <class T, int N, std::size_t Bytes>
auto as_operand(const pack<T, N>& values) {
    if constexpr (is_mask<T, N> && Bytes > 1) {
        using lane = std::conditional_t<Bytes == sizeof(double), std::int64_t, std::int32_t>;
        return __builtin_convertvector(values, typename vector_of<lane, N>::type);
    } else {
        return values;
    }
}

/// Of integers. Only those of 32 bits or more convert to reals in one instruction.
template <class To, int N, class From>
pack<To, N> converted_lanes(const pack<From, N>& values) {
    if constexpr (integer<To> && sizeof(To) > sizeof(From)) {
        return widened_lanes<To>(values, std::make_integer_sequence<int, N>{});
    } else if constexpr (!integer<To> && sizeof(From) < sizeof(std::int32_t)) {
        return converted_lanes<To, N, std::int32_t>(converted_lanes<std::int32_t, N, From>(values));
    } else {
        return __builtin_convertvector(values, pack<To, N>);
    }
}

template <class R, int N, int... Lane>
complex_number<pack<R, N>> parts_apart(const complex_lanes<R, N>& values,
                                       std::integer_sequence<int, Lane...> /*lanes*/) {
    const auto sorted = shuffled<(2 * Lane)..., (2 * Lane + 1)...>(values.parts, values.parts);
    return {pack<R, N>{sorted[Lane]...}, pack<R, N>{sorted[N + Lane]...}};
}

/// Of the parts of complex numbers, rounded as one at a time would be unless it is not finite.
template <class Parts, int... Part>
Parts product_parts(const Parts& a, const Parts& b, std::integer_sequence<int, Part...> /*parts*/) {
    const Parts straight = math::rounded(shuffled<(Part & ~1)...>(a, a) * b);
    const Parts across = math::rounded(shuffled<(Part | 1)...>(a, a) * shuffled<(Part ^ 1)...>(b, b));
    return shuffled<(Part + Part % 2 * int{sizeof...(Part)})...>(straight - across, straight + across);
}
#endif

template <class F, class... Ts>
WEFT_ONE_COPY auto apply_one_copy(Ts... operands) {
    return F::apply(operands...);
}

/// Applies an operation to packs of `Ts`, giving a pack of `Result`. A lane's result depends on its operands
/// alone: not on N, nor on the work around it.
template <class F, class Result, int N, class... Ts>
struct on_packs {
    WEFT_KERNEL_FUNCTION static pack<Result, N> apply(const pack<Ts, N>&... operands) {
        if constexpr (takes_whole_register && N < whole && !is_triple<N>) {
            const auto results = on_packs<F, Result, whole, Ts...>::apply(padded<Ts>(operands)...);
            return make_pack<Result, N>([&](int lane) { return lane_of<Result, whole>(results, lane); });
        } else if constexpr (N == 1 && (approximate<F, Ts> && ...) && (is_complex<Ts> && ...)) {
            return apply_one_copy<F>(operands...);
        } else if constexpr (N == 1 && (approximate<F, Ts> && ...)) {
            return math::rounded(F::apply(operands...));
        } else if constexpr (N == 1) {
            return F::apply(operands...);
#if !defined(__CUDACC__)
        } else if constexpr (is_triple<N>) {
            return from_parts<Result, N>(
                [&](int i) { return on_packs<F, Result, N / 3, Ts...>::apply(operands.parts[i]...); });
        } else if constexpr (has_unscaled_range<F> && is_split<Result, N> &&
                             (is_complex_vector<Ts, N> && ...)) {
            if (!any_lane<2 * N>(~F::unscaled::apply(operands.parts...))) [[likely]] {
                return F::quick::completed::apply(
                    F::quick::apply(parts_apart(operands, std::make_integer_sequence<int, N>{})...));
            }
            return make_pack<Result, N>([&](int lane) { return F::apply(operands[lane]...); });
        } else if constexpr (is_split<Result, N> && !(is_complex<Ts> || ...)) {
            if constexpr (has_unscaled_range<F>) {
                if (!any_lane<N>(~F::unscaled::apply(operands...))) [[likely]] {
                    return F::quick::completed::apply(F::quick::apply(operands...));
                }
            }
            return F::apply(operands...);
        } else if constexpr (takes_complex_vectors<F> && is_split<Result, N> &&
                             (is_complex_vector<Ts, N> && ...)) {
            return F::apply(parts_apart(operands, std::make_integer_sequence<int, N>{})...);
        } else if constexpr (takes_parts<F> && is_complex_vector<Result, N> &&
                             (std::is_same_v<Ts, Result> && ...)) {
            return {F::apply(operands.parts...)};
        } else if constexpr (multiplies<F> && is_complex_vector<Result, N> &&
                             (std::is_same_v<Ts, Result> && ...)) {
            const auto parts = product_parts(operands.parts..., std::make_integer_sequence<int, 2 * N>{});
            if (!any_lane<2 * N>(parts * 0 != 0)) [[likely]] {
                return {parts};
            }
            return make_pack<Result, N>([&](int lane) { return F::apply(operands[lane]...); });
        } else if constexpr (std::is_same_v<F, convert_to<float>> && fits_register<float, N> &&
                             ((std::is_same_v<Ts, double> && fits_register<Ts, N>) && ...)) {
            return math::rounded((__builtin_convertvector(operands, pack<float, N>), ...));
        } else if constexpr (takes_integer_vectors<F> && is_integer_vector<Result, N> &&
                             (is_integer_vector<Ts, N> && ...)) {
            return F::apply(operands...);
        } else if constexpr (applies_to_words<F, Result, N, Ts...>) {
            return __builtin_convertvector(
                F::apply(as_operand<Ts, N, std::max({sizeof(Ts)...})>(operands)...), pack<Result, N>);
        } else if constexpr (std::is_same_v<F, convert_to<Result>> && (is_integer_vector<Ts, N> && ...) &&
                             (is_integer_vector<Result, N> ||
                              (fits_register<Result, N> && !is_mask<Result, N>))) {
            return converted_lanes<Result, N, Ts...>(operands...);
        } else if constexpr (applies_to_registers<F, N, Ts...> && fits_register<Result, N>) {
            return __builtin_convertvector(
                F::apply(as_operand<Ts, N, std::max({sizeof(Ts)...})>(operands)...), pack<Result, N>);
#endif
        } else {
            return make_pack<Result, N>([&](int lane) {
                return on_packs<F, Result, 1, Ts...>::apply(lane_of<Ts, N>(operands, lane)...);
            });
        }
    }

private:
    static constexpr int whole = static_cast<int>(register_bytes / sizeof(Result));

    /// The C library has a function for each width, and they differ in their last bits.
    static constexpr bool takes_whole_register =
        has_registers && takes_vectors<F> && ((approximate<F, Ts> && std::is_floating_point_v<Ts>) && ...);

    template <class T>
    static auto padded(const pack<T, N>& values) {
        if constexpr (N == 1) {
            return splat<whole>(values);
        } else {
            return make_pack<T, whole>([&](int lane) { return lane_of<T, N>(values, lane % N); });
        }
    }
};

#if !defined(__CUDACC__)
/// From 16-bit reals, by way of floats.
template <class To, class Result, int N, int Digits>
    requires fits_register<float, N>
struct on_packs<convert_to<To>, Result, N, shell::half_float<Digits>> {
    static pack<Result, N> apply(const pack<shell::half_float<Digits>, N>& values) {
        const auto floats = widened_halves<shell::half_float<Digits>, N>(values);
        if constexpr (std::is_same_v<To, float>) {
            return floats;
        } else {
            return on_packs<convert_to<To>, Result, N, float>::apply(floats);
        }
    }
};

template <class Half, int N>
    requires is_half<Half> && fits_register<float, N>
struct on_packs<convert_to<Half>, Half, N, float> {
    static pack<Half, N> apply(const pack<float, N>& values) { return narrowed_floats<Half, N>(values); }
};
#endif

template <class To, class From, int N>
WEFT_KERNEL_FUNCTION pack<To, N> convert_pack(const pack<From, N>& values) {
    if constexpr (std::is_same_v<From, To>) {
        return values;
    } else {
        return on_packs<convert_to<in_graph<To>>, To, N, From>::apply(values);
    }
}

template <class F, class T, int N>
WEFT_KERNEL_FUNCTION pack<T, N> combine(const pack<T, N>& a, const pack<T, N>& b) {
    return on_packs<F, T, N, T, T>::apply(a, b);
}

template <class F, class T, int N, int Distance = N / 2>
WEFT_KERNEL_FUNCTION T combine_lanes(const pack<T, N>& values) {
    if constexpr (Distance == 0) {
        return lane_of<T, N>(values, 0);
#if !defined(__CUDACC__)
    } else if constexpr (is_split<T, N> || (applies_to_registers<F, N, T> && !is_mask<T, N>) ||
                         (takes_integer_vectors<F> && is_integer_vector<T, N>)) {
        return combine_lanes<F, T, N, Distance / 2>(
            combine<F, T, N>(values, swapped_lanes<Distance>(values, std::make_integer_sequence<int, N>{})));
#endif
    } else {
        return combine_lanes<F, T, N / 2>(make_pack<T, N / 2>([&](int lane) {
            return F::apply(lane_of<T, N>(values, lane), lane_of<T, N>(values, lane + N / 2));
        }));
    }
}

/// See long_sums.hpp. A sum that does not round stays in its low part.
template <class Add, class T, int N>
WEFT_KERNEL_FUNCTION void carry([[maybe_unused]] pack<T, N>& high, [[maybe_unused]] pack<T, N>& low) {
    if constexpr (rounds<Add, T>) {
        const pack<T, N> sum = combine<Add, T, N>(high, low);
        low = combine<dropped_operation, T, N>(high, low);
        high = sum;
    }
}

template <class F, class T, int N = 1>
WEFT_KERNEL_FUNCTION pack<T, N> identity_of() {
    constexpr T identity = F::template identity<T>;
    return splat<N>(T{identity});
}

}  // namespace weft::detail::kokkos
