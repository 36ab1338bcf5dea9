#pragma once

#include <weft/backends/kokkos/kernel/apply.hpp>
#include <weft/detail/graph/composed.hpp>

// A composed operation takes its steps a pack at a time, so it has the SIMD of the operations in it.

namespace weft::detail::kokkos {

template <int N, std::size_t I, class T, class A, class B>
WEFT_KERNEL_FUNCTION pack<in_kernel<T>, N> step_on_packs(argument_step<I, T> /*step*/, const A& a,
                                                         const B& b) {
    return argument_step<I, T>::of(a, b);
}

template <int N, class T, uint64_t Real, uint64_t Imaginary, class A, class B>
WEFT_KERNEL_FUNCTION pack<in_kernel<T>, N> step_on_packs(literal_step<T, Real, Imaginary> /*step*/,
                                                         const A& a, const B& b) {
    return splat<N>(literal_step<T, Real, Imaginary>::of(a, b));
}

template <int N, class F, class T, class... Operands, class A, class B>
WEFT_KERNEL_FUNCTION pack<in_kernel<T>, N> step_on_packs(call_step<F, T, Operands...> /*step*/, const A& a,
                                                         const B& b) {
    return on_packs<F, in_kernel<T>, N, in_kernel<typename Operands::type>...>::apply(
        step_on_packs<N>(Operands{}, a, b)...);
}

template <composed_operation F, class Result, int N, class A, class B>
struct on_packs<F, Result, N, A, B> {
    WEFT_KERNEL_FUNCTION static pack<Result, N> apply(const pack<A, N>& a, const pack<B, N>& b) {
        return step_on_packs<N>(typename F::steps{}, a, b);
    }
};

template <class To, int N, class From>
    requires(is_plain_vector<To, N> && is_plain_vector<From, N>)
struct on_packs<reinterpret_as<To>, To, N, From> {
    static pack<To, N> apply(const pack<From, N>& values) { return __builtin_bit_cast(pack<To, N>, values); }
};

}  // namespace weft::detail::kokkos
