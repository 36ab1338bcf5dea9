#pragma once

#include <weft/backends/kokkos/kernel/access.hpp>
#include <weft/backends/kokkos/kernel/readers.hpp>
#include <weft/backends/kokkos/kernel/writers.hpp>
#include <weft/detail/kernel/slots.hpp>

// From a kernel's record to the trivially copyable structs that skeletons take.

namespace weft::detail::kokkos {

template <class Node>
using kernel_element = in_kernel<typename Node::value_type>;

template <class Load>
    requires node_of<Load, node_kind::load> || node_of<Load, node_kind::leaf>
kernel_element<Load>* first_element(const Load& source) {
    auto* base = static_cast<kernel_element<Load>*>(source.op.storage->handle());
    return base == nullptr ? base : base + source.op.address.offset;
}

template <class Node, std::size_t Rank, std::size_t... I>
auto reader_from(slots_of<Node, Rank> slots, std::index_sequence<I...> children);

template <class Node, std::size_t Rank>
auto reader_of(slots_of<Node, Rank> slots) {
    return kokkos::reader_from(slots, typename Node::child_numbers{});
}

template <std::size_t Count>
per_axis<Count> strides_of([[maybe_unused]] const dimension* dimensions) {
    per_axis<Count> strides{};
    for (std::size_t each = 0; each != Count; ++each) strides[each] = dimensions[each].stride;
    return strides;
}

template <axis_set Axes, class Cursor, class... Indices>
access<Cursor, Axes, Indices...> access_from(Cursor first, const operand& slot, const Indices&... indices) {
    return {first,
            strides_of<access<Cursor, Axes, Indices...>::rank>(slot.dimensions),
            strides_of<sizeof...(Indices)>(slot.gathers().data()),
            {{indices}...}};
}

template <int Name, class Definition, class Body>
let_reader<Name, Definition, Body> make_let_reader(const Definition& definition, const Body& body) {
    return {definition, body};
}

template <class Node, std::size_t Rank, std::size_t... I>
auto reader_from([[maybe_unused]] slots_of<Node, Rank> slots, std::index_sequence<I...> /*children*/) {
    using T = kernel_element<Node>;
    using op = typename Node::op_type;
    [[maybe_unused]] constexpr axis_set axes = widened(strided_axes<op>, Rank);
    if constexpr (op::kind == node_kind::constant) {
        return uniform<T>{{}, slots.template scalar<T>()};
    } else if constexpr (op::kind == node_kind::load) {
        return kokkos::access_from<axes>(slots.operands->template first<const T>(), *slots.operands,
                                         kokkos::reader_of(slots_under<I>(slots))...);
    } else if constexpr (op::kind == node_kind::position) {
        return kokkos::access_from<axes>(slots.operands->offset, *slots.operands,
                                         kokkos::reader_of(slots_under<I>(slots))...);
    } else if constexpr (op::kind == node_kind::product || op::kind == node_kind::opaque) {
        return variable_reader<product_name, T>{};
    } else if constexpr (op::kind == node_kind::entry) {
        return variable_reader<entry_name, T>{};
    } else if constexpr (op::kind == node_kind::variable) {
        return variable_reader<op::name::value, T>{};
    } else if constexpr (op::kind == node_kind::let) {
        return make_let_reader<op::name::value>(kokkos::reader_of(slots_under<I>(slots))...);
    } else if constexpr (op::kind == node_kind::bound) {
        const auto index = kokkos::reader_of(slots_under<0>(slots));
        return bound_reader<typename op::rule, std::remove_const_t<decltype(index)>>{index, slots.scalars[0]};
    } else {
        return map_reader<typename op::operation, T, decltype(kokkos::reader_of(slots_under<I>(slots)))...>{
            {{kokkos::reader_of(slots_under<I>(slots))}...}};
    }
}

template <class Target, std::size_t Rank, std::size_t... I>
auto target_access(slots_of<Target, Rank> slots, std::index_sequence<I...> /*indices*/) {
    return kokkos::access_from<widened(strided_axes<typename Target::op_type>, Rank)>(
        slots.operands->template first<kernel_element<Target>>(), *slots.operands,
        kokkos::reader_of(slots_under<I>(slots))...);
}

template <class Combine, class Value, class Target>
store_writer<Combine, Value, Target> make_store_writer(const Value& value, const Target& target) {
    return {value, target};
}

template <std::size_t Slot, node_of<node_kind::write> Write, std::size_t Rank>
auto part_of(slots_of<Write, Rank> slots) {
    if constexpr (writes_total<Write>) {
        const auto terms = kokkos::reader_of(slots_under<0>(slots_under<0>(slots)));
        return total_writer<Slot, std::remove_const_t<decltype(terms)>>{terms};
    } else {
        return make_store_writer<typename Write::op_type::operation>(
            kokkos::reader_of(slots_under<0>(slots)),
            kokkos::target_access(slots_under<1>(slots), numbers_under<1, Write>{}));
    }
}

template <class... Parts>
together_writer<Parts...> make_together_writer(const Parts&... parts) {
    return {make_bundle(parts...)};
}

template <class... Writers>
sequence_writer<Writers...> make_sequence_writer(const int64_t* range, const Writers&... writers) {
    return {make_bundle(writers...), static_cast<unsigned>(range[0]), static_cast<unsigned>(range[1])};
}

/// Its totals take the slots from `Slot` on.
template <std::size_t Slot, statement Statement, std::size_t Rank, std::size_t... I>
auto writer_of(slots_of<Statement, Rank> slots, std::index_sequence<I...> /*children*/) {
    if constexpr (node_of<Statement, node_kind::write>) {
        return kokkos::make_together_writer(part_of<Slot>(slots));
    } else if constexpr (node_of<Statement, node_kind::let>) {
        return make_let_reader<Statement::op_type::name::value>(
            kokkos::reader_of(slots_under<0>(slots)),
            writer_of<Slot>(slots_under<1>(slots), numbers_under<1, Statement>{}));
    } else if constexpr (node_of<Statement, node_kind::together>) {
        return kokkos::make_together_writer(
            part_of<Slot + slots_in<Statement, I>.reductions>(slots_under<I>(slots))...);
    } else {
        return kokkos::make_sequence_writer(slots.scalars,
                                            writer_of<Slot + slots_in<Statement, I>.reductions>(
                                                slots_under<I>(slots), numbers_under<I, Statement>{})...);
    }
}

/// How the total of a reduction or a scan becomes its result.
template <class Combine, class Finish, class T, class Out>
struct reduction {
    using operation = Combine;
    using value_type = T;
    using result_type = Out;
    int64_t count;

    WEFT_KERNEL_FUNCTION void store(Out* address, T total) const {
        const auto result = Finish::apply(total, count);
        store_pack<1>(address, convert_pack<Out, std::remove_const_t<decltype(result)>, 1>(result));
    }
};

template <class Write, class Op = typename child_type<0, Write>::op_type>
using reduction_for = reduction<typename Op::operation, typename Op::finish, in_kernel<term_type<Write>>,
                                kernel_element<child_type<1, Write>>>;

template <class Reduction>
struct total_target : Reduction {
    typename Reduction::result_type* address;  ///< null if the total is not wanted

    static total_target in(const reduction_slot& slot) {
        return {{slot.count},
                slot.wanted != 0 ? slot.target->first<typename Reduction::result_type>() : nullptr};
    }

    WEFT_KERNEL_FUNCTION void store_total(typename Reduction::value_type total) const {
        if (address != nullptr) this->store(address, total);
    }
};

template <std::size_t Rank>
per_axis<Rank> extents_of([[maybe_unused]] const kernel& work) {
    per_axis<Rank> extents{};
    for (std::size_t axis = 0; axis != Rank; ++axis) extents[axis] = work.domain[Rank - 1 - axis];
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

template <class Statement, class... Totals>
auto output_with(const kernel& work, index_fault* faults, type_list<Totals...> /*writes*/) {
    const auto writer = writer_of<0>(root_slots<Statement>(work), typename Statement::child_numbers{});
    [[maybe_unused]] const reduction_slot* next = work.reductions.data();
    return output<Statement::rank, std::remove_const_t<decltype(writer)>,
                  total_target<reduction_for<Totals>>...>{
        writer,
        extents_of<Statement::rank>(work),
        {{total_target<reduction_for<Totals>>::in(*next++)}...},
        faults};
}

template <class Statement>
auto output_of(const kernel& work, index_fault* faults) {
    return kokkos::output_with<Statement>(work, faults, totals_of<Statement>{});
}

template <class Statement>
using output_for = decltype(output_of<Statement>(std::declval<const kernel&>(), nullptr));

/// A reduction or a scan along an axis.
template <std::size_t Rank, class Reduction, class Value>
struct walk {
    using operation = typename Reduction::operation;
    using value_type = typename Reduction::value_type;
    static constexpr std::size_t rank = Rank;

    Reduction result;
    Value value;
    access<typename Reduction::result_type*, all_axes(Rank)> target;
    per_axis<Rank> strand_extents;
    value_type* totals;  ///< of the chunks
    bool stores;
    index_fault* faults;

    WEFT_KERNEL_FUNCTION void store(const per_axis<Rank>& position, int64_t j, value_type total) const {
        result.store(target.line_at(position) + j * target.strides[0], total);
    }
};

template <walks_axis Write>
auto walk_of(const kernel& work, void* totals, bool stores, index_fault* faults) {
    using result = reduction_for<Write>;
    const auto value = kokkos::reader_of(slots_under<0>(slots_under<0>(root_slots<Write>(work))));
    const operand& target = work.operands.back();
    auto strands = extents_of<Write::rank>(work);
    strands[work.axis] = 1;
    return walk<Write::rank, result, std::remove_const_t<decltype(value)>>{
        {scans<Write> ? 0 : work.reductions[0].count},
        value,
        kokkos::access_from<all_axes(Write::rank)>(target.first<typename result::result_type>(), target),
        strands,
        static_cast<typename result::value_type*>(totals),
        stores,
        faults};
}

}  // namespace weft::detail::kokkos
