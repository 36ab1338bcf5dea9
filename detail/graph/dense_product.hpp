#pragma once

#include <weft/detail/graph/map.hpp>

namespace weft::detail {

/// Children: two matrices of the product's own type.
template <class Semiring>
struct dense_product {
    static constexpr node_kind kind = node_kind::dense_product;
    using semiring = Semiring;
};

/// The one operation that a dense product applies to a factor as it reads it.
struct conjugate_operation {
    static constexpr std::string_view name = "conj";
    static constexpr int cost = 1;
    WEFT_FORM(complexes, return complex_of(a.x, -a.y);)
};

template <class Node>
concept is_conjugate = std::same_as<typename Node::op_type, map<conjugate_operation>>;

}  // namespace weft::detail
