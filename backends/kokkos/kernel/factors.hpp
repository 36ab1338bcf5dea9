#pragma once

#include <weft/backends/gpu/merge_path_grid.hpp>
#include <weft/backends/kokkos/kernel/lower.hpp>
#include <weft/detail/sparse/routine.hpp>

// The operands of products, lowered.

namespace weft::detail::kokkos {

template <class Semiring, class T>
struct semiring_on {
    using value_type = T;
    using add = typename Semiring::add;
    using multiply = typename Semiring::multiply;
    using semiring = Semiring;
    static constexpr bool weighs_by_softmax = takes_softmax<Semiring>;
    static constexpr bool adds_pairwise = requires { requires Semiring::adds_pairwise; };

    template <int N>
    WEFT_KERNEL_FUNCTION static pack<T, N> zero() {
        return identity_of<add, T, N>();
    }

    template <int N>
    WEFT_KERNEL_FUNCTION static pack<T, N> plus(const pack<T, N>& a, const pack<T, N>& b) {
        return combine<add, T, N>(a, b);
    }

    template <int N>
    WEFT_KERNEL_FUNCTION static pack<T, N> times(T value, const pack<T, N>& dense) {
        return combine<multiply, T, N>(splat<N>(value), dense);
    }

    template <int N>
    WEFT_KERNEL_FUNCTION static pack<T, N> add_term(const pack<T, N>& sum, T value, const pack<T, N>& dense) {
        return plus<N>(sum, times<N>(value, dense));
    }

    template <int N>
    WEFT_KERNEL_FUNCTION static pack<T, N> add_terms(const pack<T, N>& sum, const pack<T, N>& values,
                                                     const pack<T, N>& dense) {
        return plus<N>(sum, combine<multiply, T, N>(values, dense));
    }
};

/// A sparse matrix and the fused operand that it multiplies. `Stored` is a pointer or a reader. Unless the
/// values are `ByRow`, any row will do for them.
template <class Semiring, class Index, class Stored, class Values, class Operand, bool Shifted, bool ByRow>
struct factors : semiring_on<Semiring, typename Operand::value_type> {
    using value_type = typename Operand::value_type;
    using index_type = Index;
    using stored_type =
        typename std::conditional_t<std::is_pointer_v<Stored>, access<Stored, 1>, Stored>::value_type;
    static constexpr bool shifted = Shifted;
    static constexpr bool gathers_values = !std::is_pointer_v<Stored>;

    const Index* offsets;
    const Index* columns;
    const Index* shifts;
    Stored stored;
    Values values;
    Operand operand;

    WEFT_KERNEL_FUNCTION int64_t shift_of([[maybe_unused]] int64_t row) const {
        if constexpr (Shifted) {
            return shifts[row];
        } else {
            return 0;
        }
    }

    /// The row of an entry, which is in [low, high], and where its column and value are.
    WEFT_KERNEL_FUNCTION task_start locate(int64_t entry, [[maybe_unused]] int64_t low,
                                           [[maybe_unused]] int64_t high) const {
        if constexpr (Shifted || ByRow) {
            const int64_t row = routine::first_from(offsets, low + 1, high + 1, entry + 1) - 1;
            return {row, entry + shift_of(row)};
        } else {
            return {0, entry};
        }
    }

    WEFT_KERNEL_FUNCTION value_type value_at(const task_start& place, int64_t column,
                                             fault_note& fault) const {
        return value_from(stored_at<false>(place.entry, fault), place.row, column, fault);
    }

    WEFT_KERNEL_FUNCTION value_type value_from(stored_type element, int64_t row, int64_t column,
                                               fault_note& fault) const {
        const unit_strides outer;
        const binding<entry_name, stored_type, unit_strides> scope{element, outer};
        return open_line(values, start_of_row(row), fault).template read<1>(column, fault, scope);
    }

    template <bool Once>
    WEFT_KERNEL_FUNCTION stored_type stored_at(int64_t entry, [[maybe_unused]] fault_note& fault) const {
        if constexpr (!std::is_pointer_v<Stored>) {
            return open_line(stored, per_axis<1>{}, fault).template read<1>(entry, fault, unit_strides{});
        } else if constexpr (Once) {
            return load_once(stored + entry);
        } else {
            return load_pack<1>(stored + entry);
        }
    }
};

/// A plain array of entries is always contiguous.
template <class Stored>
auto stored_reader_of(slots_of<Stored, 0> stored) {
    if constexpr (std::same_as<Stored, load_node<typename Stored::value_type, 1>>) {
        return stored.operands->template first<const kernel_element<Stored>>();
    } else {
        return kokkos::reader_of(stored);
    }
}

template <node_of<node_kind::product> Product>
auto factors_of(const kernel& work) {
    using matrix_type = child_type<0, Product>;
    using index = typename child_type<csr_part::offsets, matrix_type>::value_type;
    constexpr bool shifted = has_shifted_rows<matrix_type>;
    const auto matrix = slots_under<0>(product_slots<Product>(work));
    const index* shifts = nullptr;
    if constexpr (shifted) shifts = slots_under<csr_part::shifts>(matrix).operands->template first<index>();

    auto stored = kokkos::stored_reader_of(slots_under<csr_part::stored>(matrix));
    auto values = kokkos::reader_of(slots_under<csr_part::values>(matrix));
    auto dense = kokkos::reader_of(slots_under<1>(product_slots<Product>(work)));
    return factors<typename Product::op_type::semiring, index, decltype(stored), decltype(values),
                   decltype(dense), shifted,
                   contains(loaded_axes<child_type<csr_part::values, matrix_type>>, 1)>{
        {},
        work.product_operands[csr_part::offsets].first<index>(),
        work.product_operands[csr_part::columns].first<index>(),
        shifts,
        stored,
        values,
        dense};
}

template <class Product>
using factors_for = decltype(factors_of<Product>(std::declval<const kernel&>()));

template <class Semiring, class Left, class Right>
struct dense_factors : semiring_on<Semiring, typename Left::value_type> {
    Left left;
    Right right;
};

template <class Factor>
auto factor_reader_of(slots_of<Factor, 0> slots) {
    auto reader = kokkos::reader_of(slots);
    if constexpr (is_half<typename Factor::value_type>) {
        return map_reader<convert_to<float>, float, decltype(reader)>{{{reader}}};
    } else {
        return reader;
    }
}

/// A dense product is its statement's whole value, so its slots come first.
template <node_of<node_kind::opaque> Product>
auto dense_factors_of(const kernel& work) {
    const slots_of<Product, 0> slots{first_slots(work)};
    auto left = kokkos::factor_reader_of(slots_under<0>(slots));
    auto right = kokkos::factor_reader_of(slots_under<1>(slots));
    return dense_factors<typename Product::op_type::semiring, decltype(left), decltype(right)>{
        {}, left, right};
}

}  // namespace weft::detail::kokkos
