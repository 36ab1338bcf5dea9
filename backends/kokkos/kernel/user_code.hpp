#pragma once

#include <weft/backends/kokkos/kernel/readers.hpp>
#include <weft/detail/core/c_function.hpp>
#include <weft/detail/graph/callable.hpp>
#include <weft/detail/kernel/traits.hpp>

// Users' C and C++ code on packs. It takes one element at a time, in a loop that the compiler can vectorize.

namespace weft::detail {

/// It is never spread over a pack, so it does not shorten them.
template <class F>
inline constexpr std::size_t lane_bytes<callable_bytes<F>> = 1;

namespace kokkos {

/// Results are rounded, so that a product at the end of the code is not contracted with what follows.
template <class Result, int N, class... Ts>
struct lane_by_lane {
    template <class F, class... Leading>
    WEFT_KERNEL_FUNCTION static pack<Result, N> apply(const pack<Ts, N>&... operands,
                                                      const Leading&... leading) {
        if constexpr (N == 1) {
            return rounded_element(F::apply(leading..., operands...));
#if !defined(__CUDACC__)
        } else if constexpr (is_triple<N>) {
            return from_parts<Result, N>([&](int i) {
                return lane_by_lane<Result, N / 3, Ts...>::template apply<F>(operands.parts[i]...,
                                                                             leading...);
            });
        } else if constexpr (is_plain_vector<Result, N>) {
            const auto in_a_loop = [&](const lanes<Ts, N>&... arrays) {
                lanes<Result, N> results;
                // Once the loop is unrolled, GCC no longer turns its branches into selections.
                _Pragma("GCC unroll 1") for (int lane = 0; lane < N; ++lane) results[lane] =
                    F::apply(leading..., arrays[lane]...);
                return __builtin_bit_cast(pack<Result, N>, results);
            };
            const pack<Result, N> results = in_a_loop(as_array<Ts>(operands)...);
            if constexpr (integer<Result>) {
                return results;
            } else {
                return math::rounded(results);
            }
#endif
        } else {
            return make_pack<Result, N>([&](int lane) {
                return rounded_element(F::apply(leading..., lane_of<Ts, N>(operands, lane)...));
            });
        }
    }

private:
    WEFT_KERNEL_FUNCTION static Result rounded_element(Result value) {
        if constexpr (is_complex<Result>) {
            return {math::rounded(value.x), math::rounded(value.y)};
        } else if constexpr (std::is_floating_point_v<Result>) {
            return math::rounded(value);
        } else {
            return value;
        }
    }

    template <class T>
    static lanes<T, N> as_array(const pack<T, N>& values) {
        lanes<T, N> array;
        if constexpr (is_mask<T, N>) {
            for (int lane = 0; lane < N; ++lane) array[lane] = lane_of<T, N>(values, lane);
        } else {
            std::memcpy(&array, &values, sizeof array);
        }
        return array;
    }
};

template <class Definition, class Result, int N, class... Ts>
struct on_packs<c_function<Definition>, Result, N, Ts...> {
    WEFT_KERNEL_FUNCTION static pack<Result, N> apply(const pack<Ts, N>&... operands) {
        return lane_by_lane<Result, N, Ts...>::template apply<c_function<Definition>>(operands...);
    }
};

template <class F, class Result, class Callable, class... Ts, std::size_t... I, class First, class... Lines>
struct map_line<F, Result, types<callable_bytes<Callable>, Ts...>,
                bundle_of<std::index_sequence<0, I...>, First, Lines...>> {
    static constexpr bool varies = (Lines::varies || ...);
    bundle<First, Lines...> operands;

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION pack<Result, N> read(int64_t j, fault_note& fault, const Scope& scope) const {
        return lane_by_lane<Result, N, Ts...>::template apply<F>(
            item_of<I>(operands).template read<N>(j, fault, scope)..., item_of<0>(operands).value);
    }

    void prefetch(int64_t j, int64_t count) const { (item_of<I>(operands).prefetch(j, count), ...); }
};

}  // namespace kokkos
}  // namespace weft::detail
