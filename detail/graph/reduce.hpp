#pragma once

#include <weft/detail/graph/node.hpp>

namespace weft::detail {

/// `Combine` is an associative elementwise operation with an identity.
template <class Combine>
struct reduce {
    static constexpr node_kind kind = node_kind::reduce;
    using operation = Combine;
};

template <class Combine, class Node>
auto make_reduce(Node operand) {
    return make_node<typename Node::value_type>(reduce<Combine>{}, shape_of_rank<0>{}, std::move(operand));
}

}  // namespace weft::detail
