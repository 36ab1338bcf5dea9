#pragma once

#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/map.hpp>

#include <cstddef>

namespace weft::detail {

/// The `Finish` of a reduction that has none.
struct keep_total {
    static constexpr std::string_view name = "total";
    static constexpr int cost = 0;
    WEFT_FORM(anything, return a;)
};

/// `Combine` is an associative and commutative operation with an identity, and `Finish(total, count)` gives
/// the result. The reduction takes all elements if `Whole`, and otherwise those along `axis`.
template <class Combine, class Finish, bool Whole>
struct reduce {
    static constexpr node_kind kind = node_kind::reduce;
    static constexpr bool whole = Whole;
    using operation = Combine;
    using finish = Finish;

    int64_t count = 0;  ///< of the elements in each total
    std::size_t axis = 0;
    bool wanted = true;  ///< false while a shared kernel runs without this statement
};

/// Running totals along an axis. `Finish` takes no count.
template <class Combine, class Finish>
struct scan {
    static constexpr node_kind kind = node_kind::scan;
    using operation = Combine;
    using finish = Finish;
    std::size_t axis = 0;
};

/// The same, where the axis decides whether processes must communicate.
template <class Combine, class Finish, std::size_t Axis>
struct scan_along : scan<Combine, Finish> {
    static constexpr std::size_t along = Axis;
};

/// A reduction along an axis, which the optimizer is to know.
template <class Combine, class Finish, std::size_t Axis>
struct reduce_along : reduce<Combine, Finish, false> {
    static constexpr std::size_t along = Axis;
};

template <class Node>
concept whole_reduction = node_of<Node, node_kind::reduce> && Node::op_type::whole;

template <class Node>
concept axis_reduction = node_of<Node, node_kind::reduce> && !Node::op_type::whole;

template <class Combine, class Finish = keep_total, class Node>
auto make_reduce(Node operand) {
    const reduce<Combine, Finish, true> op{element_count(operand.shape)};
    return make_node<result_of<Finish, typename Node::value_type, int64_t>>(op, shape_of_rank<0>{},
                                                                            std::move(operand));
}

template <std::size_t Axis, class Combine, class Finish = keep_total, class Node>
auto make_axis_reduce(Node operand) {
    if constexpr (Node::rank == 1) {
        return detail::make_reduce<Combine, Finish>(std::move(operand));
    } else {
        shape_of_rank<Node::rank - 1> shape{};
        for (std::size_t kept = 0; kept != shape.size(); ++kept)
            shape[shape.size() - 1 - kept] = extent_of(operand.shape, kept + 1 > Axis ? kept + 1 : kept);
        const reduce_along<Combine, Finish, Axis> op{{extent_of(operand.shape, Axis), Axis}};
        return make_node<result_of<Finish, typename Node::value_type, int64_t>>(op, shape,
                                                                                std::move(operand));
    }
}

template <class Combine, class Finish = keep_total, class Node>
auto make_scan(Node operand, std::size_t axis) {
    const auto shape = operand.shape;
    return make_node<result_of<Finish, typename Node::value_type, int64_t>>(scan<Combine, Finish>{axis},
                                                                            shape, std::move(operand));
}

}  // namespace weft::detail
