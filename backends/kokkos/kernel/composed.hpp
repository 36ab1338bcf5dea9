#pragma once

#include <weft/backends/kokkos/kernel/apply.hpp>
#include <weft/detail/graph/composed.hpp>

// A composed operation takes its steps a pack at a time, so it has the SIMD of the operations in it.

namespace weft::detail::kokkos {

/// The steps of an operation on packs of A and B.
template <int N, class A, class B>
struct steps_on_packs {
    const pack<A, N>& a;
    const pack<B, N>& b;

    template <std::size_t I, class T>
    [[nodiscard]] WEFT_KERNEL_FUNCTION pack<in_kernel<T>, N> of(argument_step<I, T> /*step*/) const {
        return argument_step<I, T>::of(a, b);
    }

    template <class T, uint64_t Real, uint64_t Imaginary>
    [[nodiscard]] WEFT_KERNEL_FUNCTION pack<in_kernel<T>, N> of(
        literal_step<T, Real, Imaginary> /*step*/) const {
        return splat<N>(literal_step<T, Real, Imaginary>::of(a, b));
    }

    template <class F, class T, class... Operands>
    [[nodiscard]] WEFT_KERNEL_FUNCTION pack<in_kernel<T>, N> of(call_step<F, T, Operands...> /*step*/) const {
        return on_packs<F, in_kernel<T>, N, in_kernel<typename Operands::type>...>::apply(of(Operands{})...);
    }

    template <class T, class Condition, class Then, class Else>
    [[nodiscard]] WEFT_KERNEL_FUNCTION pack<in_kernel<T>, N> of(
        branch_step<T, Condition, Then, Else> /*step*/) const {
        return make_pack<in_kernel<T>, N>([&](int lane) {
            return branch_step<T, Condition, Then, Else>::of(lane_of<A, N>(a, lane), lane_of<B, N>(b, lane));
        });
    }
};

template <composed_operation F, class Result, int N, class A, class B>
struct on_packs<F, Result, N, A, B> {
    WEFT_KERNEL_FUNCTION static pack<Result, N> apply(const pack<A, N>& a, const pack<B, N>& b) {
        return steps_on_packs<N, A, B>{a, b}.of(typename F::steps{});
    }
};

template <class To, int N, class From>
    requires(is_plain_vector<To, N> && is_plain_vector<From, N>)
struct on_packs<reinterpret_as<To>, To, N, From> {
    static pack<To, N> apply(const pack<From, N>& values) { return __builtin_bit_cast(pack<To, N>, values); }
};

}  // namespace weft::detail::kokkos
