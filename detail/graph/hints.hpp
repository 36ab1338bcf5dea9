#pragma once

#include <weft/detail/graph/map.hpp>
#include <weft/detail/graph/walk.hpp>
#include <weft/detail/runtime/memory/buffer.hpp>

#include <concepts>
#include <string>
#include <string_view>

namespace weft::detail {

/// Why a kernel's result is written to memory.
enum class reason {
    result,
    // Cuts that the types show.
    requested,
    reduction,
    opaque_result,
    opaque_operand,
    shared_value,
    product_along_axis,
    product_of_product,
    view_of_product,
    second_product,
    costly_operand,
    sparse_factor,
    kept_entries,
    densified,
    long_chain,
    // Cuts that only sizes, storage and the destination show.
    reused_gather,
    reused_product,
    repeated_rows,
    no_slabs,
    broadcast_result,
    indirect_result,
    overlap,
    // Why statements that were planned as one kernel run as two.
    other_shape,
    dependence,
};

constexpr bool is_run_time_cut(reason why) { return why >= reason::reused_gather; }

template <reason Why, bool Local = false>
struct stored {
    static constexpr node_kind kind = node_kind::stored;
    static constexpr reason why = Why;
    static constexpr bool is_local = Local;
    buffer* temporary = nullptr;  ///< set by the planner
};

template <reason Why, class Node>
auto store(Node operand) {
    if constexpr (node_of<Node, node_kind::stored>) {
        return operand;
    } else {
        const auto shape = operand.shape;
        return make_node<typename Node::value_type>(stored<Why>{}, shape, std::move(operand));
    }
}

/// The mark that `inlined` leaves. As an elementwise identity it needs no support from passes or back ends.
struct keep_inline {
    static constexpr std::string_view name = "inlined";
    static constexpr int cost = 0;
    static constexpr bool takes_vectors = true;

    WEFT_FORM(anything, return a;)
};

template <class Node>
concept is_inlined = std::same_as<typename Node::op_type, map<keep_inline>>;

struct count_of_inlined {
    template <class Node>
    static constexpr int of = is_inlined<Node> ? 1 : 0;
};

/// Storing such a graph would store what the user asked to have inlined.
template <class Node>
concept has_inlined_part = kernel_total<count_of_inlined, Node> > 0;

}  // namespace weft::detail
