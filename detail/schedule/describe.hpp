#pragma once

#include <weft/detail/graph/axes.hpp>
#include <weft/detail/graph/walk.hpp>
#include <weft/detail/schedule/description.hpp>
#include <weft/detail/schedule/kernel.hpp>

#include <cstring>
#include <utility>

namespace weft::detail {

template <class T>
std::string print_scalar(const scalar_value& stored) {
    T typed{};
    std::memcpy(&typed, stored.bytes.data(), sizeof typed);
    if constexpr (is_complex<T>) {
        return text("(", typed.x, ",", typed.y, ")");
    } else if constexpr (is_scaled<T>) {
        return text(typed.x);
    } else if constexpr (is_ranked<T>) {
        return text(+typed.value, " at ", typed.index);
    } else {
        return text(+typed);
    }
}

/// `T` is a type that kernels compute with.
template <class T>
scalar_value describe_scalar(T value) {
    scalar_value result{type_of<T>, sizeof(T), {}, print_scalar<T>};
    std::memcpy(result.bytes.data(), &value, sizeof value);
    return result;
}

template <class F, class T>
operation_description describe_operation() {
    operation_description result;
    result.name = F::name;
    result.is_approximate = approximate<F, T>;
    if constexpr (elementwise_operation<F, T>) result.opencl = [] { return F::template opencl<T>(); };
    if constexpr (requires { F::symbol; }) result.symbol = F::symbol;
    return result;
}

template <class F, class T>
operation_description describe_combination() {
    operation_description result = describe_operation<F, T>();
    result.identity = describe_scalar<in_kernel<T>>(F::template identity<in_kernel<T>>);
    return result;
}

[[gnu::noinline]] inline void start_term(term& result, node_kind kind, element_type type, any_shape shape,
                                         std::size_t arity) {
    result.kind = kind;
    result.type = type;
    result.shape.assign(shape.begin(), shape.end());
    result.origins.shape = shape.data();
    result.children.resize(arity);
}

template <addressed Access>
void describe_address(const Access& source, term& result) {
    const auto& address = source.op.address;
    if constexpr (node_of<Access, node_kind::load>) {
        result.storage = source.op.storage;
        result.origins.storage = &source.op.storage;
    }
    result.axes = strided_axes<typename Access::op_type>;
    result.offset = address.offset;
    result.strides.assign(address.strides.begin(), address.strides.end());
    result.gather_strides.assign(address.gather_strides.begin(), address.gather_strides.end());
    result.gathers_elements = gathers_elements<Access>;
    result.origins.offset = &address.offset;
    result.origins.strides = address.strides.data();
    result.origins.gather_strides = address.gather_strides.data();
}

/// What the operation of a node with children adds. `First` is its first child's element type.
template <class First, class T, class Op>
void describe_work(const Op& op, term& result) {
    if constexpr (Op::kind == node_kind::map) {
        result.operation = describe_operation<typename Op::operation, First>();
    } else if constexpr (Op::kind == node_kind::bound) {
        result.operation = describe_operation<typename Op::rule, First>();
        result.extent = op.extent;
        result.origins.extent = &op.extent;
    } else if constexpr (Op::kind == node_kind::product || Op::kind == node_kind::dense_product) {
        result.operation = describe_combination<typename Op::semiring::add, T>();
        result.second = describe_operation<typename Op::semiring::multiply, T>();
        if constexpr (Op::kind == node_kind::product) result.adaptive = Op::adaptive;
    } else if constexpr (Op::kind == node_kind::reduce || Op::kind == node_kind::scan) {
        result.operation = describe_combination<typename Op::operation, First>();
        result.axis = op.axis;
        result.second = describe_operation<typename Op::finish, First>();
        if constexpr (Op::kind == node_kind::reduce) {
            result.whole = Op::whole;
            result.extent = op.count;
            result.runs = op.wanted;
            result.origins.extent = &op.count;
            result.origins.wanted = &op.wanted;
        }
    } else if constexpr (Op::kind == node_kind::sparse) {
        result.extent = op.facts->entries;
    } else if constexpr (Op::kind == node_kind::write) {
        result.why = op.why;
        result.adds = Op::adds;
        if constexpr (!std::is_void_v<typename Op::operation>)
            result.operation.symbol = Op::operation::symbol;
    } else if constexpr (Op::kind == node_kind::sequence) {
        for (std::size_t i = 0; i != result.children.size(); ++i) result.children[i].runs = op.runs(i);
        result.origins.range = &op;
    }
}

/// `result` starts empty.
template <class Node, std::size_t... I>
void describe_node(const Node& source, term& result, std::index_sequence<I...> /*children*/) {
    using T = typename Node::value_type;
    start_term(result, Node::kind, type_of<T>, source.shape, Node::arity);
    (detail::describe_node(child<I>(source), result.children[I], numbers_under<I, Node>{}), ...);

    if constexpr (addressed<Node>) {
        detail::describe_address(source, result);
    } else if constexpr (node_of<Node, node_kind::constant>) {
        static_assert(sizeof(in_kernel<T>) == sizeof source.op.value,
                      "A kernel takes its bytes as they are.");
        result.value = describe_scalar(to_kernel(source.op.value));
        result.origins.value = &source.op.value;
    } else if constexpr (node_of<Node, node_kind::let> || node_of<Node, node_kind::variable>) {
        result.name = Node::op_type::name::value;
    } else if constexpr (Node::arity > 0) {
        describe_work<typename child_type<0, Node>::value_type, T>(source.op, result);
    }
}

template <class Node>
term describe(const Node& source) {
    term result;
    detail::describe_node(source, result, typename Node::child_numbers{});
    return result;
}

}  // namespace weft::detail
