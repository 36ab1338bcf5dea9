#pragma once

#include <weft/backends/kokkos/kernel/lower.hpp>

// The operands of products, lowered.

namespace weft::detail::kokkos {

template <class Semiring, class T>
struct semiring_on {
    using value_type = T;
    using add = typename Semiring::add;

    template <int N>
    WEFT_KERNEL_FUNCTION static pack<T, N> zero() {
        return identity_of<add, T, N>();
    }

    template <int N>
    WEFT_KERNEL_FUNCTION static pack<T, N> plus(const pack<T, N>& a, const pack<T, N>& b) {
        return combine<add, T, N>(a, b);
    }

    template <int N, class Stored>
    WEFT_KERNEL_FUNCTION static pack<T, N> times(Stored value, const pack<T, N>& dense) {
        return combine<typename Semiring::multiply, T, N>(splat<N>(convert_pack<T, Stored, 1>(value)), dense);
    }
};

/// A sparse matrix and the fused operand that it multiplies.
template <class Semiring, class Index, class Stored, class Operand>
struct factors : semiring_on<Semiring, typename Operand::value_type> {
    using value_type = typename Operand::value_type;
    using index_type = Index;
    using stored_type = Stored;

    const Index* offsets;
    const Index* columns;
    const Stored* values;
    Operand operand;

    template <int N>
    WEFT_KERNEL_FUNCTION pack<value_type, N> add_term(const pack<value_type, N>& sum, int64_t entry,
                                                      const pack<value_type, N>& dense) const {
        return factors::template plus<N>(sum, factors::template times<N>(values[entry], dense));
    }
};

template <node_of<node_kind::product> Product>
auto factors_of(const Product& fused) {
    const auto& matrix = matrix_of(fused);
    using index = typename child_type<0, child_type<0, Product>>::value_type;
    return factors<typename Product::op_type::semiring, index, kernel_element<child_type<0, Product>>,
                   decltype(reader_of(operand_of(fused)))>{{},
                                                           first_element(offsets_of(matrix)),
                                                           first_element(columns_of(matrix)),
                                                           first_element(values_of(matrix)),
                                                           reader_of(operand_of(fused))};
}

template <class Semiring, class Left, class Right>
struct dense_factors : semiring_on<Semiring, typename Left::value_type> {
    Left left;
    Right right;
};

template <node_of<node_kind::dense_product> Product>
auto factors_of(const Product& fused) {
    return dense_factors<typename Product::op_type::semiring, decltype(reader_of(child<0>(fused))),
                         decltype(reader_of(child<1>(fused)))>{
        {}, reader_of(child<0>(fused)), reader_of(child<1>(fused))};
}

}  // namespace weft::detail::kokkos
