#pragma once

#include <weft/backends/kokkos/kernel/access.hpp>
#include <weft/backends/kokkos/kernel/readers.hpp>
#include <weft/backends/kokkos/kernel/writers.hpp>
#include <weft/detail/schedule/kernel.hpp>

// From graphs to the trivially copyable structs that skeletons take.

namespace weft::detail::kokkos {

template <class Node>
using kernel_element = in_kernel<typename Node::value_type>;

template <class Load>
    requires node_of<Load, node_kind::load> || node_of<Load, node_kind::leaf>
kernel_element<Load>* first_element(const Load& source) {
    auto* base = static_cast<kernel_element<Load>*>(source.op.storage->handle());
    return base == nullptr ? base : base + source.op.address.offset;
}

template <class Node, std::size_t... I>
auto reader_from(const Node& source, std::index_sequence<I...> children);

template <class Node>
auto reader_of(const Node& source) {
    return kokkos::reader_from(source, typename Node::child_numbers{});
}

template <class Cursor, addressed Access, class... Indices>
access<Cursor, strided_axes<typename Access::op_type>, Indices...> access_from(Cursor first,
                                                                               const Access& source,
                                                                               const Indices&... indices) {
    return {first,
            to_per_axis(source.op.address.strides),
            to_per_axis(source.op.address.gather_strides),
            {{indices}...}};
}

template <int Name, class Definition, class Body>
let_reader<Name, Definition, Body> make_let_reader(const Definition& definition, const Body& body) {
    return {definition, body};
}

template <class Node, std::size_t... I>
auto reader_from(const Node& source, std::index_sequence<I...> /*children*/) {
    using T = kernel_element<Node>;
    using op = typename Node::op_type;
    if constexpr (node_of<Node, node_kind::constant>) {
        return uniform<T>{{}, to_kernel(source.op.value)};
    } else if constexpr (node_of<Node, node_kind::load>) {
        return access_from<const T*>(first_element(source), source, reader_of(child<I>(source))...);
    } else if constexpr (node_of<Node, node_kind::position>) {
        return kokkos::access_from(source.op.address.offset, source, reader_of(child<I>(source))...);
    } else if constexpr (node_of<Node, node_kind::product> || node_of<Node, node_kind::dense_product>) {
        return variable_reader<product_name, T>{};
    } else if constexpr (node_of<Node, node_kind::entry>) {
        return variable_reader<entry_name, T>{};
    } else if constexpr (node_of<Node, node_kind::variable>) {
        return variable_reader<op::name::value, T>{};
    } else if constexpr (node_of<Node, node_kind::let>) {
        return make_let_reader<op::name::value>(reader_of(child<0>(source)), reader_of(child<1>(source)));
    } else if constexpr (node_of<Node, node_kind::bound>) {
        return bound_reader<typename op::rule, decltype(reader_of(child<0>(source)))>{
            reader_of(child<0>(source)), source.op.extent};
    } else {
        return map_reader<typename op::operation, T, decltype(reader_of(child<I>(source)))...>{
            {{reader_of(child<I>(source))}...}};
    }
}

template <node_of<node_kind::write> Write>
auto target_access(const Write& store) {
    const auto& target = target_of(store);
    return hana::unpack(target.children, [&](const auto&... indices) {
        return kokkos::access_from(first_element(target), target, reader_of(indices)...);
    });
}

template <std::size_t Slot, node_of<node_kind::write> Write>
auto part_of(const Write& store) {
    if constexpr (writes_total<Write>) {
        const auto terms = reader_of(child<0>(source_of(store)));
        return total_writer<Slot, std::remove_const_t<decltype(terms)>>{terms};
    } else {
        return store_writer<typename Write::op_type::operation, decltype(reader_of(source_of(store))),
                            decltype(target_access(store))>{reader_of(source_of(store)),
                                                            target_access(store)};
    }
}

/// The number of totals in the first `Count` children of a statement.
template <class Statement, std::size_t Count>
inline constexpr std::size_t totals_before =
    totals_before<Statement, Count - 1> +
    static_cast<std::size_t>(total_count<child_type<Count - 1, Statement>>);

template <class Statement>
inline constexpr std::size_t totals_before<Statement, 0> = 0;

template <class... Parts>
together_writer<Parts...> make_together_writer(const Parts&... parts) {
    return {make_bundle(parts...)};
}

template <class... Writers>
sequence_writer<Writers...> make_sequence_writer(const sequence& range, const Writers&... writers) {
    return {make_bundle(writers...), static_cast<unsigned>(range.first), static_cast<unsigned>(range.last)};
}

/// Its totals take the slots from `Slot` on.
template <std::size_t Slot, statement Statement>
auto writer_of(const Statement& work) {
    if constexpr (node_of<Statement, node_kind::write>) {
        return kokkos::make_together_writer(part_of<Slot>(work));
    } else if constexpr (node_of<Statement, node_kind::let>) {
        return make_let_reader<Statement::op_type::name::value>(reader_of(child<0>(work)),
                                                                writer_of<Slot>(child<1>(work)));
    } else {
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            if constexpr (node_of<Statement, node_kind::together>) {
                return kokkos::make_together_writer(
                    part_of<Slot + totals_before<Statement, I>>(child<I>(work))...);
            } else {
                return kokkos::make_sequence_writer(
                    work.op, writer_of<Slot + totals_before<Statement, I>>(child<I>(work))...);
            }
        }(std::make_index_sequence<Statement::arity>{});
    }
}

/// How a reduction's total becomes its result.
template <class Combine, class Finish, class T, class Out>
struct reduction {
    using operation = Combine;
    using value_type = T;
    int64_t count;

    WEFT_KERNEL_FUNCTION void store(Out* address, T total) const {
        const auto result = Finish::apply(total, count);
        store_pack<1>(address, convert_pack<Out, std::remove_const_t<decltype(result)>, 1>(result));
    }
};

template <node_of<node_kind::write> Write>
auto reduction_of(const Write& store) {
    using source = child_type<0, Write>;
    using combine = typename source::op_type::operation;
    using T = kernel_element<child_type<0, source>>;
    using out = kernel_element<child_type<1, Write>>;
    reduction<combine, typename source::op_type::finish, T, out> result{0};
    if constexpr (node_of<source, node_kind::reduce>) result.count = source_of(store).op.count;
    return result;
}

template <class Reduction, class Out>
struct total_target : Reduction {
    Out* address;  ///< null if the total is not wanted

    WEFT_KERNEL_FUNCTION void store_total(typename Reduction::value_type total) const {
        if (address != nullptr) this->store(address, total);
    }
};

template <writes_total Write>
auto total_target_of(const Write& store) {
    return total_target<decltype(reduction_of(store)), kernel_element<child_type<1, Write>>>{
        reduction_of(store), source_of(store).op.wanted ? first_element(target_of(store)) : nullptr};
}

template <class Kernel>
per_axis<Kernel::rank> extents_of(const Kernel& work) {
    per_axis<Kernel::rank> extents{};
    for (std::size_t axis = 0; axis != Kernel::rank; ++axis) extents[axis] = extent_of(work.shape, axis);
    return extents;
}

/// What a kernel does at each position, and where its totals go.
template <std::size_t Rank, class Writer, class... Totals>
struct output {
    static constexpr std::size_t rank = Rank;

    template <template <class...> class Holder>
    using with_totals = Holder<Totals...>;

    Writer writer;
    per_axis<Rank> extents;
    bundle<Totals...> totals;
    index_fault* faults;
};

template <class Kernel>
auto output_of(const Kernel& work, void* faults) {
    return hana::unpack(totals_of(work), [&](const auto&... totals) {
        return output<Kernel::rank, decltype(writer_of<0>(work)), decltype(total_target_of(totals))...>{
            writer_of<0>(work), extents_of(work), make_bundle(total_target_of(totals)...),
            static_cast<index_fault*>(faults)};
    });
}

/// A reduction or a scan along an axis.
template <std::size_t Rank, class Reduction, class Value, class Target>
struct walk {
    using operation = typename Reduction::operation;
    using value_type = typename Reduction::value_type;
    static constexpr std::size_t rank = Rank;

    Reduction result;
    Value value;
    Target target;
    per_axis<Rank> strand_extents;
    value_type* totals;  ///< of the chunks
    bool stores;
    index_fault* faults;

    WEFT_KERNEL_FUNCTION void store(const per_axis<Rank>& position, int64_t j, value_type total) const {
        result.store(target.line_at(position) + j * target.strides[0], total);
    }
};

/// `strands` is the kernel as `over_strands` gives it.
template <walks_axis Kernel>
auto walk_of(const Kernel& strands, void* totals, bool stores, void* faults) {
    const auto value = reader_of(child<0>(source_of(strands)));
    using type = walk<Kernel::rank, decltype(reduction_of(strands)), std::remove_const_t<decltype(value)>,
                      decltype(target_access(strands))>;
    return type{reduction_of(strands),
                value,
                target_access(strands),
                extents_of(strands),
                static_cast<typename type::value_type*>(totals),
                stores,
                static_cast<index_fault*>(faults)};
}

}  // namespace weft::detail::kokkos
