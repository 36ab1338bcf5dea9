#pragma once

#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/map.hpp>
#include <weft/detail/graph/walk.hpp>

namespace weft::detail {

/// About as much arithmetic as hides behind one scattered load.
inline constexpr int most_fused_cost = 8;

template <class Op>
inline constexpr int cost_of = 0;

template <class F>
inline constexpr int cost_of<map<F>> = F::cost;

struct arithmetic_cost {
    template <class Node>
    static constexpr int of = cost_of<typename Node::op_type>;
};

template <class Operand>
concept costly = !has_inlined_part<Operand> && (kernel_total<arithmetic_cost, Operand> > most_fused_cost);

/// An operand that a product reads many times, stored if that is cheaper.
template <class Operand>
auto worth_rereading(Operand operand) {
    if constexpr (costly<Operand>) {
        return detail::store<reason::costly_operand>(std::move(operand));
    } else {
        return operand;
    }
}

}  // namespace weft::detail
