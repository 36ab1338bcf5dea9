#pragma once

#include <weft/detail/core/function_ref.hpp>
#include <weft/detail/kernel/slots.hpp>

#include <array>

// The one walk from a statement to its kernel's record.

namespace weft::detail {

/// The roles that a node's place gives to the operands under one of its children.
template <class Node>
constexpr unsigned roles_under(unsigned roles, std::size_t child) {
    if (addressed<Node>)
        return (roles & role::target) != 0 ? role::index | role::target_index : roles | role::index;
    if constexpr (node_of<Node, node_kind::write>) {
        if (child == 1)
            return role::target | (writes_total<Node> ? role::total : 0) |
                   (Node::op_type::adds ? role::added_to : 0);
    }
    if (node_of<Node, node_kind::product>) roles |= child == 0 ? role::in_matrix : role::in_factor;
    const bool reads_elsewhere =
        node_of<Node, node_kind::product> || node_of<Node, node_kind::opaque> || axis_reduction<Node>;
    return reads_elsewhere ? roles | role::elsewhere : roles;
}

template <class Node, unsigned Roles, axis_set Axes>
inline constexpr operand_type operand_type_of{
    type_of<typename Node::value_type>,
    element_bytes<Node>,
    larger(Node::rank, static_cast<std::size_t>(std::bit_width(Axes))),
    Node::arity,
    Axes,
    Roles | (local_load<Node> ? role::local : 0),
    node_of<Node, node_kind::load>,
    gathers_elements<Node>,
    contains(loaded_axes<Node>, 0)};

/// A graph has just been built, a word at a time. If the compiler joined two loads from it, the processor
/// would wait for those stores to reach the cache, which takes longer than a small array's work.
template <class Word>
Word loaded_alone(Word word) {
    asm("" : "+r"(word));
    return word;
}

/// Fills an operand whose type and dimensions are set.
template <addressed Node, std::size_t... I>
void bind_operand(operand& slot, const Node& source, std::size_t rank,
                  std::index_sequence<I...> /*gathers*/) {
    const auto& address = source.op.address;
    if constexpr (node_of<Node, node_kind::load>) slot.storage = loaded_alone(source.op.storage);
    slot.offset = loaded_alone(address.offset);
    for (std::size_t axis = 0; axis != rank; ++axis)
        slot.dimensions[axis] = {loaded_alone(address.stride(axis)), extent_of(source.shape, axis)};
    ((slot.dimensions[rank + I] = {address.gather_strides[I], child<I>(source).op.extent}), ...);
}

/// The next free slots of a record.
struct binder {
    kernel& work;
    operand* operands;
    dimension* dimensions;
    int64_t* scalars;
    reduction_slot* reductions;
    reason why = reason::result;

    /// A write that a sequence skips is never a cut.
    void start_write(reason stored_for) {
        why = stored_for;
        work.cuts += is_run_time_cut(why) ? 1 : 0;
    }

    template <unsigned Roles, axis_set Axes, class Node>
    operand& add_operand(const Node& source) {
        constexpr operand_type type = operand_type_of<Node, Roles, Axes>;
        operand& slot = *operands++;
        slot = {&operand_type_of<Node, Roles, Axes>, nullptr, 0, dimensions, why};
        detail::bind_operand(slot, source, type.rank, typename Node::child_numbers{});
        dimensions += type.rank + type.gathers;
        return slot;
    }
};

/// Only vectors are so quick to work on that a call would show. Other operands share one copy of the code.
template <unsigned Roles, axis_set Axes, class Node>
[[gnu::flatten, gnu::noinline]] void add_shared_operand(binder& next, const Node& source) {
    next.add_operand<Roles, Axes>(source);
}

template <unsigned Roles, std::size_t Rank, class Node, std::size_t... I>
void bind_node(binder& next, const Node& source, std::index_sequence<I...> /*children*/) {
    using op = typename Node::op_type;
    if constexpr (addressed<Node> && (Node::rank > 1 || Rank > 1)) {
        add_shared_operand<Roles, widened(strided_axes<op>, Rank)>(next, source);
    } else if constexpr (addressed<Node>) {
        next.add_operand<Roles, strided_axes<op>>(source);
    } else if constexpr (op::kind == node_kind::constant) {
        *next.scalars = 0;  // records are compared by whole slots
        std::memcpy(next.scalars, &source.op.value, sizeof source.op.value);
        next.scalars += slots_in<Node>.scalars;
    } else if constexpr (op::kind == node_kind::bound) {
        *next.scalars++ = source.op.extent;
    } else if constexpr (op::kind == node_kind::reduce) {
        // Its target's slot follows those of its terms.
        *next.reductions++ = {next.operands + slots_in<Node>.operands, source.op.count, source.op.wanted};
    } else if constexpr (op::kind == node_kind::csr) {
        next.work.matrix = source.op.facts;
        next.work.product_operands = next.operands;
        next.work.product_scalars = next.scalars;
    } else if constexpr (op::kind == node_kind::write) {
        next.start_write(source.op.why);
    } else if constexpr (op::kind == node_kind::sequence) {
        *next.scalars++ = static_cast<int64_t>(source.op.first);
        *next.scalars++ = static_cast<int64_t>(source.op.last);
        constexpr std::array starts{slots_in<Node, I>.operands..., slots_in<Node>.operands};
        next.work.operands = {next.operands + starts[source.op.first],
                              next.operands + starts[source.op.last]};
    }
    (bind_node<roles_under<Node>(Roles, I), Rank>(next, hana::at_c<I>(source.children),
                                                  numbers_under<I, Node>{}),
     ...);
}

/// Enough for each operand to have a dimension on each axis of the domain.
template <class Node, std::size_t Rank>
inline constexpr std::size_t most_dimensions = 0;

template <class Op, class T, std::size_t Own, class... Children, std::size_t Rank>
inline constexpr std::size_t most_dimensions<node<Op, T, Own, Children...>, Rank> =
    ((Op::kind == node_kind::load || Op::kind == node_kind::position
          ? larger(larger(Own, Rank), static_cast<std::size_t>(std::bit_width(strided_axes<Op>))) +
                sizeof...(Children)
          : 0) +
     ... + most_dimensions<Children, Rank>);

/// A statement's record, and the room for it. The statement must outlive it.
template <statement Statement>
class bound_kernel : public kernel {  // NOLINT(*-member-init): the walk fills each slot
public:
    const Statement& statement;

    [[gnu::flatten, gnu::noinline]] explicit bound_kernel(const Statement& work)  // NOLINT(*-member-init)
        : statement(work), domain_(work.shape) {
        // One by one: GCC clears a braced record with `rep stos`, which takes longer than a small array's
        // work.
        type = &kernel_type_of<Statement>;
        cuts = 0;
        axis = 0;
        matrix = nullptr;
        product_operands = nullptr;
        product_scalars = nullptr;
        record_bytes = sizeof(bound_kernel);
        domain = domain_;
        all_operands = operands_;
        operands = operands_;
        reductions = reductions_;
        scalars = scalars_.data();
        binder next{*this, operands_.data(), dimensions_.data(), scalars_.data(), reductions_.data()};
        if constexpr (detail::walks_axis<Statement>) axis = source_of(work).op.axis;
        if constexpr (reduces_axis<Statement>) {
            next.start_write(work.op.why);
            detail::bind_node<0, ordered_rank<Statement>>(next, source_of(work),
                                                          numbers_under<0, Statement>{});
            // The target is addressed by the domain's positions, so it gains an axis of extent 1.
            dimension* kept =
                next.add_operand<role::target, all_axes(Statement::rank)>(target_of(work)).dimensions;
            for (std::size_t each = Statement::rank - 1; each != axis; --each) kept[each] = kept[each - 1];
            kept[axis] = {0, 1};
        } else {
            detail::bind_node<0, ordered_rank<Statement>>(next, work, typename Statement::child_numbers{});
        }
    }

    bound_kernel(const bound_kernel&) = delete;
    bound_kernel& operator=(const bound_kernel&) = delete;

private:
    static constexpr slot_counts counts = slots_in<Statement>;

    shape_of_rank<Statement::rank> domain_;
    std::array<operand, counts.operands> operands_;
    std::array<dimension, most_dimensions<Statement, Statement::rank>> dimensions_;
    std::array<int64_t, counts.scalars> scalars_;
    std::array<reduction_slot, counts.reductions> reductions_;
};

/// One load as an operand, for comparing it with others outside any kernel.
template <node_of<node_kind::load> Load>
class bound_load : public operand {
public:
    explicit bound_load(const Load& source) : operand{&own_type, nullptr, 0, nullptr, reason::result} {
        dimensions = dimensions_.data();
        detail::bind_operand(*this, source, own_type.rank, typename Load::child_numbers{});
    }

    bound_load(const bound_load&) = delete;
    bound_load& operator=(const bound_load&) = delete;

private:
    static constexpr operand_type own_type = operand_type_of<Load, 0, strided_axes<typename Load::op_type>>;
    std::array<dimension, own_type.rank + own_type.gathers> dimensions_{};
};

template <class Engine, statement Statement>
void launch_on(const Statement& work) {
    bound_kernel<Statement> record(work);
    Engine::launch(record);
}

/// Launches a kernel that a back end adds to the plan's. `fill` sets the blank record that it is given.
using follow_up = void (*)(function_ref<void(kernel&)> fill);

template <class Engine, statement Statement>
void launch_filled(function_ref<void(kernel&)> fill) {
    const Statement blank{};
    bound_kernel<Statement> record(blank);
    fill(record);
    Engine::launch(record);
}

}  // namespace weft::detail
