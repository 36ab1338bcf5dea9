#pragma once

#include <weft/detail/graph/addressing.hpp>
#include <weft/detail/graph/node.hpp>
#include <weft/detail/runtime/memory/buffer.hpp>

namespace weft::detail {

template <std::size_t Rank>
struct leaf {
    static constexpr node_kind kind = node_kind::leaf;
    shared_buffer storage = no_storage();
    strided_addressing<Rank> address;
};

/// Its children are the indices of its gathers, in the order of `address.gather_strides`. A `Local` one is of
/// a temporary that may exist only a slab at a time: see passes/keep_local.hpp.
template <axis_set Axes, std::size_t Gathers = 0, bool Local = false>
struct load {
    static constexpr node_kind kind = node_kind::load;
    static constexpr bool is_local = Local;
    using address_type = addressing<Axes, Gathers>;
    const buffer* storage = nullptr;
    address_type address;
};

template <axis_set Axes, std::size_t Gathers = 0>
struct position {
    static constexpr node_kind kind = node_kind::position;
    using address_type = addressing<Axes, Gathers>;
    address_type address;
};

/// The nodes that views are composed into.
template <class Node>
concept addressed = node_of<Node, node_kind::load> || node_of<Node, node_kind::position>;

template <class Node>
concept local_load = node_of<Node, node_kind::load> && Node::op_type::is_local;

/// The same load or position, at another address.
template <class Op, axis_set Axes, std::size_t Gathers>
auto with_address(const Op& original, const addressing<Axes, Gathers>& address) {
    if constexpr (Op::kind == node_kind::load) {
        return load<Axes, Gathers, Op::is_local>{original.storage, address};
    } else {
        return position<Axes, Gathers>{address};
    }
}

template <class T>
struct constant {
    static constexpr node_kind kind = node_kind::constant;
    T value;
};

/// A constant while the user's expression is built. A trivial copy would load it with its padding just after
/// it was stored, which stalls the processor for longer than a small array's work.
template <class T>
struct given_scalar : constant<T> {
    constexpr explicit given_scalar(T given = {}) : constant<T>{given} {}
    constexpr given_scalar(const given_scalar& other) : constant<T>{other.value} {}
    constexpr given_scalar& operator=(const given_scalar&) = default;
    ~given_scalar() = default;
};

template <class T, std::size_t Rank>
using leaf_node = node<leaf<Rank>, T, Rank>;

/// A plain strided array during evaluation: an operand, a temporary or a destination.
template <class T, std::size_t Rank>
using load_node = node<load<all_axes(Rank)>, T, Rank>;

template <class T>
using constant_node = node<constant<T>, T, 0>;

template <class T, std::size_t Rank>
leaf_node<T, Rank> make_leaf(shared_buffer storage, const shape_of_rank<Rank>& shape) {
    return make_node<T>(leaf<Rank>{std::move(storage), row_major(shape)}, shape);
}

template <class T, std::size_t Rank>
load_node<T, Rank> make_load(const buffer& storage, const shape_of_rank<Rank>& shape) {
    return make_node<T>(load<all_axes(Rank)>{&storage, row_major(shape)}, shape);
}

template <class T, std::size_t Rank>
load_node<T, Rank> borrow(const leaf_node<T, Rank>& owner) {
    return {{owner.op.storage.get(), owner.op.address}, owner.shape, {}};
}

/// The number of each element in row-major order.
template <std::size_t Rank>
node<position<all_axes(Rank)>, int64_t, Rank> make_position(const shape_of_rank<Rank>& shape) {
    return make_node<int64_t>(position<all_axes(Rank)>{row_major(shape)}, shape);
}

/// Where in its buffer each element of a load lies.
template <axis_set Axes, std::size_t Gathers, class T, std::size_t Rank, class... Indices>
node<position<Axes, Gathers>, int64_t, Rank, Indices...> addresses_of(
    const node<load<Axes, Gathers>, T, Rank, Indices...>& source) {
    return {{source.op.address}, source.shape, source.children};
}

template <class T>
constexpr constant_node<T> make_constant(T value) {
    return make_node<T>(constant<T>{value}, shape_of_rank<0>{});
}

}  // namespace weft::detail
