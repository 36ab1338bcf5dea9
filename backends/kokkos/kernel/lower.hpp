#pragma once

#include <weft/backends/kokkos/kernel/readers.hpp>
#include <weft/detail/graph/axes.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/reindex.hpp>
#include <weft/detail/schedule/kernel.hpp>

// From graphs to the trivially copyable structs that skeletons take.

namespace weft::detail::kokkos {

/// `T` is the element type, const for an operand.
template <class T, node_of<node_kind::load> Load>
strided_memory<T, strided_axes<typename Load::op_type>> memory_of(const Load& source) {
    T* base = static_cast<T*>(source.op.storage->handle());
    return {base == nullptr ? base : base + source.op.address.offset, to_per_axis(source.op.address.strides)};
}

template <class Node>
auto reader_of(const Node& source) {
    using T = typename Node::value_type;
    if constexpr (node_of<Node, node_kind::constant>) {
        return constant_reader<T>{source.op.value};
    } else if constexpr (node_of<Node, node_kind::product>) {
        return product_reader<T>{};
    } else if constexpr (node_of<Node, node_kind::bound>) {
        return bound_reader<decltype(reader_of(child<0>(source)))>{reader_of(child<0>(source)),
                                                                   source.op.extent};
    } else if constexpr (node_of<Node, node_kind::load>) {
        return hana::unpack(source.children, [&](const auto&... indices) {
            return load_reader<T, strided_axes<typename Node::op_type>, decltype(reader_of(indices))...>{
                memory_of<const T>(source), to_per_axis(source.op.address.gather_strides),
                make_bundle(reader_of(indices)...)};
        });
    } else {
        return hana::unpack(source.children, [&](const auto&... operands) {
            return map_reader<typename Node::op_type::operation, T, typename child_type<0, Node>::value_type,
                              decltype(reader_of(operands))...>{make_bundle(reader_of(operands)...)};
        });
    }
}

/// What a kernel computes at each position, and where that goes.
template <class Reduction, class Value, std::size_t Rank, class Out, axis_set TargetAxes>
struct output {
    using reduction = Reduction;
    using value_type = typename Value::value_type;
    static constexpr std::size_t rank = Rank;
    static constexpr bool reduces = !std::is_void_v<Reduction>;

    Value value;
    per_axis<Rank> extents;
    strided_memory<Out, TargetAxes> target;
    index_fault* faults;

    /// A wider pack needs a contiguous target, which the schedule has seen to.
    template <int N, std::size_t PositionRank>
    WEFT_KERNEL_FUNCTION void store(const per_axis<PositionRank>& line, int64_t j,
                                    const pack<value_type, N>& values) const {
        Out* address = target.line_at(line) + (N == 1 ? j * target.strides[0] : j);
        if constexpr (std::is_same_v<value_type, Out>) {
            store_pack<N>(address, values);
        } else {
            store_pack<N>(address, apply_to_packs<convert_to<Out>, Out, value_type, N>(values));
        }
    }

    WEFT_KERNEL_FUNCTION void store_total(value_type total) const { store<1>(per_axis<0>{}, 0, total); }
};

template <class Reduction, class Value, std::size_t Rank, class Target>
auto output_of(const kernel<Reduction, Value, Rank, Target>& work, void* faults) {
    using out = typename Target::value_type;
    per_axis<Rank> extents{};
    for (std::size_t axis = 0; axis != Rank; ++axis) extents[axis] = extent_of(work.domain, axis);
    return output<Reduction, decltype(reader_of(work.value)), Rank, out, all_axes(Target::rank)>{
        reader_of(work.value), extents, memory_of<out>(work.target), static_cast<index_fault*>(faults)};
}

/// A sparse matrix and the fused operand that it multiplies.
template <class Semiring, class Index, class Stored, class Operand>
struct factors {
    using value_type = typename Operand::value_type;
    using index_type = Index;
    using stored_type = Stored;
    using add = typename Semiring::add;

    const Index* offsets;
    const Index* columns;
    const Stored* values;
    Operand operand;

    template <int N>
    WEFT_KERNEL_FUNCTION static pack<value_type, N> zero() {
        return identity_of<add, value_type, N>();
    }

    template <int N>
    WEFT_KERNEL_FUNCTION static pack<value_type, N> plus(const pack<value_type, N>& a,
                                                         const pack<value_type, N>& b) {
        return combine<add, value_type, N>(a, b);
    }

    template <int N>
    WEFT_KERNEL_FUNCTION static pack<value_type, N> times(Stored value, const pack<value_type, N>& dense) {
        return combine<typename Semiring::multiply, value_type, N>(splat<N>(static_cast<value_type>(value)),
                                                                   dense);
    }

    template <int N>
    WEFT_KERNEL_FUNCTION pack<value_type, N> add_term(const pack<value_type, N>& sum, int64_t entry,
                                                      const pack<value_type, N>& dense) const {
        return plus<N>(sum, times<N>(values[entry], dense));
    }
};

template <node_of<node_kind::product> Product>
auto factors_of(const Product& fused) {
    const auto& matrix = matrix_of(fused);
    using index = typename child_type<0, child_type<0, Product>>::value_type;
    using stored_value = typename child_type<0, Product>::value_type;
    return factors<typename Product::op_type::semiring, index, stored_value,
                   decltype(reader_of(operand_of(fused)))>{
        memory_of<const index>(offsets_of(matrix)).first, memory_of<const index>(columns_of(matrix)).first,
        memory_of<const stored_value>(values_of(matrix)).first, reader_of(operand_of(fused))};
}

}  // namespace weft::detail::kokkos
