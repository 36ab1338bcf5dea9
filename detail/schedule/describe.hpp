#pragma once

#include <weft/detail/graph/axes.hpp>
#include <weft/detail/graph/walk.hpp>
#include <weft/detail/schedule/description.hpp>
#include <weft/detail/schedule/kernel.hpp>

#include <cstring>
#include <utility>

namespace weft::detail {

template <class T>
scalar_value describe_scalar(T value) {
    scalar_value result{.type = type_of<T>, .print = [](const scalar_value& stored) {
                            T typed{};
                            std::memcpy(&typed, stored.bytes.data(), sizeof typed);
                            return text(+typed);
                        }};
    std::memcpy(result.bytes.data(), &value, sizeof value);
    return result;
}

template <class F, class T>
operation_description describe_operation() {
    operation_description result;
    result.name = F::name;
    result.opencl = &F::template opencl<T>;
    if constexpr (requires { F::symbol; }) result.symbol = F::symbol;
    if constexpr (requires { F::template identity<T>; })
        result.identity = describe_scalar<T>(F::template identity<T>);
    return result;
}

template <class Node>
term describe_node(const Node& source) {
    using T = typename Node::value_type;
    using op = typename Node::op_type;
    term result;
    result.kind = Node::kind;
    result.type = type_of<T>;
    result.shape.assign(source.shape.begin(), source.shape.end());
    if constexpr (node_of<Node, node_kind::load>) {
        const auto& address = source.op.address;
        result.storage = source.op.storage;
        result.axes = strided_axes<op>;
        result.offset = address.offset;
        result.strides.assign(address.strides.begin(), address.strides.end());
        result.gather_strides.assign(address.gather_strides.begin(), address.gather_strides.end());
        result.gathers_elements = gathers_elements<Node>;
    } else if constexpr (node_of<Node, node_kind::constant>) {
        result.value = describe_scalar(source.op.value);
    } else if constexpr (node_of<Node, node_kind::bound>) {
        result.extent = source.op.extent;
    } else if constexpr (node_of<Node, node_kind::map>) {
        result.operation =
            describe_operation<typename op::operation, typename child_type<0, Node>::value_type>();
    } else if constexpr (node_of<Node, node_kind::product>) {
        result.operation = describe_operation<typename op::semiring::add, T>();
        result.multiply = describe_operation<typename op::semiring::multiply, T>();
        result.adaptive = op::adaptive;
    }
    return result;
}

template <class Graph>
term describe_graph(const Graph& graph) {
    return detail::fold(graph, [](const auto& visited, auto... children) {
        term result = detail::describe_node(visited);
        result.children.reserve(sizeof...(children));
        (result.children.push_back(std::move(children)), ...);
        return result;
    });
}

template <class Kernel>
kernel_description describe(const Kernel& work) {
    kernel_description result{describe_graph(work.value),
                              describe_graph(work.target),
                              {work.domain.begin(), work.domain.end()},
                              std::nullopt};
    if constexpr (Kernel::reduces) {
        result.reduction = describe_operation<typename Kernel::reduction, typename Kernel::value_type>();
    }
    return result;
}

}  // namespace weft::detail
