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

/// The access of a load, or of a target.
template <class Load, axis_set Axes, class T, class... Indices>
auto access_of(const operand& slot, const Indices&... indices) {
    if constexpr (local_load<Load>) {
        return local_access<T*, Axes>{kokkos::access_from<Axes>(slot.first<T>(), slot),
                                      static_cast<int>(slot.offset)};
    } else {
        return kokkos::access_from<Axes>(slot.first<T>(), slot, indices...);
    }
}

template <int Name, class Definition, class Body>
let_reader<Name, Definition, Body> make_let_reader(const Definition& definition, const Body& body) {
    return {definition, body};
}

/// The reader of a node, given those of its children.
template <class Node, std::size_t Rank, class... Children>
auto reader_over([[maybe_unused]] slot_cursor at, const Children&... children) {
    using op = typename Node::op_type;
    [[maybe_unused]] constexpr axis_set axes = widened(strided_axes<op>, Rank);
    if constexpr (op::kind == node_kind::load) {
        return kokkos::access_of<Node, axes, const kernel_element<Node>>(*at.operands, children...);
    } else if constexpr (op::kind == node_kind::position) {
        return kokkos::access_from<axes>(at.operands->offset, *at.operands, children...);
    } else if constexpr (op::kind == node_kind::let) {
        return make_let_reader<op::name::value>(children...);
    } else {
        return bound_reader<typename op::rule, Children...>{children..., at.scalars[0]};
    }
}

template <class Node, std::size_t Rank, std::size_t... I>
auto reader_from([[maybe_unused]] slot_cursor at, std::index_sequence<I...> /*children*/) {
    using T = kernel_element<Node>;
    using op = typename Node::op_type;
    if constexpr (op::kind == node_kind::constant) {
        return uniform<T>{{}, at.scalar<T>()};
    } else if constexpr (op::kind == node_kind::product || op::kind == node_kind::opaque) {
        return variable_reader<product_name, T>{};
    } else if constexpr (op::kind == node_kind::entry) {
        return variable_reader<entry_name, T>{};
    } else if constexpr (op::kind == node_kind::variable) {
        return variable_reader<op::name::value, T>{};
    } else if constexpr (op::kind == node_kind::map) {
        return map_reader<typename op::operation, T,
                          decltype(reader_from<child_type<I, Node>, Rank>(at, numbers_under<I, Node>{}))...>{
            {{reader_from<child_type<I, Node>, Rank>(at + slots_in<Node, I>, numbers_under<I, Node>{})}...}};
    } else {
        return reader_over<Node, Rank>(
            at, reader_from<child_type<I, Node>, Rank>(at + slots_in<Node, I>, numbers_under<I, Node>{})...);
    }
}

template <class Node, std::size_t Rank>
auto reader_of(slots_of<Node, Rank> slots) {
    return kokkos::reader_from<Node, Rank>(slots, typename Node::child_numbers{});
}

template <class Target, std::size_t Rank, std::size_t... I>
auto target_access(slot_cursor at, std::index_sequence<I...> /*indices*/) {
    return kokkos::access_of<Target, widened(strided_axes<typename Target::op_type>, Rank),
                             kernel_element<Target>>(
        *at.operands,
        reader_from<child_type<I, Target>, Rank>(at + slots_in<Target, I>, numbers_under<I, Target>{})...);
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
template <statement Statement, std::size_t Rank, std::size_t Slot = 0, std::size_t... I>
auto writer_of([[maybe_unused]] slot_cursor at, std::index_sequence<I...> /*children*/) {
    if constexpr (writes_total<Statement>) {
        using terms = child_type<0, child_type<0, Statement>>;
        auto value = reader_from<terms, Rank>(at, typename terms::child_numbers{});
        return total_writer<Slot, decltype(value)>{value};
    } else if constexpr (node_of<Statement, node_kind::write>) {
        auto value = reader_from<child_type<0, Statement>, Rank>(at, numbers_under<0, Statement>{});
        auto target = target_access<child_type<1, Statement>, Rank>(at + slots_in<Statement, 1>,
                                                                    numbers_under<1, Statement>{});
        return store_writer<typename Statement::op_type::operation, decltype(value), decltype(target)>{
            value, target};
    } else if constexpr (node_of<Statement, node_kind::let>) {
        return make_let_reader<Statement::op_type::name::value>(
            reader_from<child_type<0, Statement>, Rank>(at, numbers_under<0, Statement>{}),
            writer_of<child_type<1, Statement>, Rank, Slot>(at + slots_in<Statement, 1>,
                                                            numbers_under<1, Statement>{}));
    } else if constexpr (node_of<Statement, node_kind::together>) {
        return kokkos::make_together_writer(
            writer_of<child_type<I, Statement>, Rank, Slot + slots_in<Statement, I>.reductions>(
                at + slots_in<Statement, I>, numbers_under<I, Statement>{})...);
    } else {
        return kokkos::make_sequence_writer(
            at.scalars, writer_of<child_type<I, Statement>, Rank, Slot + slots_in<Statement, I>.reductions>(
                            at + slots_in<Statement, I>, numbers_under<I, Statement>{})...);
    }
}

/// How the total of a reduction or a scan becomes its result.
template <class Combine, class Finish, class T, class Out>
struct reduction {
    using operation = Combine;
    using value_type = T;
    using result_type = Out;
    int64_t count;

    template <int N>
    WEFT_KERNEL_FUNCTION pack<Out, N> finished(const pack<T, N>& totals) const {
        if constexpr (std::is_same_v<Finish, keep_total>) {
            return convert_pack<Out, T, N>(totals);
        } else if constexpr (N == 1) {
            const auto result = Finish::apply(totals, count);
            return convert_pack<Out, std::remove_const_t<decltype(result)>, 1>(result);
        } else if constexpr (takes_vectors<Finish> && is_split<T, N> && scaled_parts<T> == 2) {
            return convert_pack<Out, decltype(T::x), N>(Finish::apply(totals, count));
        } else if constexpr (takes_vectors<Finish> && is_split<T, N> && is_complex_vector<Out, N>) {
            const auto parts = Finish::apply(totals, count);
            using number = complex_number<decltype(T::x)>;
            return convert_pack<Out, number, N>(
                make_pack<number, N>([&](int lane) { return number{parts.x[lane], parts.y[lane]}; }));
        } else {
            if constexpr (is_split<T, N> && scaled_parts<T> == 2 &&
                          requires { Finish::divides_ordinary_sums; }) {
                using R = decltype(T::x);
                if (!any_lane<N>(totals.y != 0))
                    return convert_pack<Out, R, N>(totals.x / static_cast<R>(count));
            }
            return make_pack<Out, N>([&](int lane) { return finished<1>(lane_of<T, N>(totals, lane)); });
        }
    }

    WEFT_KERNEL_FUNCTION void store(Out* address, T total) const {
        store_pack<1>(address, finished<1>(total));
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

template <class Statement, std::size_t Crossed = 0, class... Totals>
auto output_of(const kernel& work, index_fault* faults, type_list<Totals...> /*totals_of<Statement>*/) {
    auto writer = writer_of<Statement, ordered_rank<Statement> + Crossed>(
        first_slots(work), typename Statement::child_numbers{});
    [[maybe_unused]] const reduction_slot* next = work.reductions.data();
    return output<Statement::rank, decltype(writer), total_target<reduction_for<Totals>>...>{
        writer,
        extents_of<Statement::rank>(work),
        {{total_target<reduction_for<Totals>>::in(*next++)}...},
        faults};
}

template <class Statement>
auto output_of(const kernel& work, index_fault* faults) {
    return kokkos::output_of<Statement>(work, faults, totals_of<Statement>{});
}

template <class Statement>
using output_for = decltype(output_of<Statement>(std::declval<const kernel&>(), nullptr));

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

    template <std::size_t Places>
    WEFT_KERNEL_FUNCTION void store(const per_axis<Places>& position, int64_t j, value_type total) const {
        result.store(target.place_of(position).element(j), total);
    }
};

template <walks_axis Write, std::size_t Crossed = 0>
auto walk_of(const kernel& work, void* totals, bool stores, index_fault* faults) {
    using result = reduction_for<Write>;
    using terms = child_type<0, child_type<0, Write>>;
    const auto value =
        reader_from<terms, ordered_rank<Write> + Crossed>(first_slots(work), typename terms::child_numbers{});
    auto target =
        kokkos::access_of<child_type<1, Write>, all_axes(Write::rank), typename result::result_type>(
            work.operands.back());
    auto strands = extents_of<Write::rank>(work);
    strands[work.axis] = 1;
    return walk<Write::rank, result, std::remove_const_t<decltype(value)>, decltype(target)>{
        {scans<Write> ? 0 : work.reductions[0].count},     value,  target, strands,
        static_cast<typename result::value_type*>(totals), stores, faults};
}

}  // namespace weft::detail::kokkos
