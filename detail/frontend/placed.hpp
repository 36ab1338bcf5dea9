#pragma once

#include <weft/ops/gather.hpp>
#include <weft/ops/generators.hpp>
#include <weft/ops/staging.hpp>

// An operand that fills part of a longer axis. It is read at every position of that axis, through an index
// that a rule keeps inside it, and a `where` then chooses between the parts.

namespace weft::detail {

/// The numbers of the positions along one axis, for broadcasting against the others.
template <std::size_t Axis>
auto positions_along(int64_t extent, int64_t first = 0) {
    shape_of_rank<Axis + 1> shape{};
    shape.fill(1);
    shape[0] = extent;
    auto numbers = make_position(shape_of_rank<1>{extent});
    numbers.op.address.offset = first;
    return detail::generated(detail::laid_out<Axis>(numbers, shape));
}

/// Position `i` along the axis reads the source's `i - start`, as `Rule` brings that inside.
template <std::size_t Axis, class Rule, class Source>
auto shifted(const Source& source, int64_t start, int64_t length) {
    auto ids = make_position(shape_of_rank<1>{length});
    ids.op.address.offset = -start;
    return detail::subscript_along<Axis>(source, make_gather<Rule>(ids));
}

/// Whether a graph can be read anywhere, once its arrays are all one zero. An index that is checked must
/// then be 0 too.
template <class Node>
inline constexpr bool reads_zeros_safely = false;

template <class Op, class T, std::size_t Rank, class... Children>
    requires(Op::kind == node_kind::leaf || Op::kind == node_kind::position ||
             Op::kind == node_kind::constant || Op::kind == node_kind::map ||
             Op::kind == node_kind::reindex || Op::kind == node_kind::bound)
inline constexpr bool reads_zeros_safely<node<Op, T, Rank, Children...>> =
    (reads_zeros_safely<Children> && ...) &&
    !(std::same_as<Op, bound<check_index>> &&
      (has_any_kind<Children, node_kind::map, node_kind::position, node_kind::constant> || ...));

/// The operand from `start` on, with values that do not matter before and after it. One that is empty along
/// the axis has no element to read there: its arrays give way to a zero, or it is stored, which is never
/// nowhere.
template <std::size_t Axis, dense_operand E>
auto placed(const E& operand, int64_t start, int64_t length) {
    constexpr std::size_t outer = rank_of<E> - 1 - Axis;
    auto source = [&] {
        if constexpr (reads_zeros_safely<graph_of<E>>) {
            return access::graph(operand);
        } else {
            return access::graph(weft::staged(operand));
        }
    }();
    const bool is_empty = source.shape[outer] == 0;
    source.shape[outer] += is_empty ? 1 : 0;
    auto view = detail::shifted<Axis, clamp_index>(source, start, length);
    if (is_empty) {
        child<0>(view).shape[outer] = 0;
        view.op.slices.fill({0, 0});
        if constexpr (reads_zeros_safely<graph_of<E>> && has_kind<node_kind::leaf, graph_of<E>>) {
            const auto zero = zero_leaf<inner_backend<backend_of<E>>, int64_t>(shape_of_rank<1>{2});
            visit<node_kind::leaf>(view, [&](auto& each) {
                each.op.storage = zero.op.storage;
                each.op.address = {};
            });
        }
        if constexpr (reads_zeros_safely<graph_of<E>>)
            visit<node_kind::bound>(view,
                                    [](auto& each) { each.op.extent = larger<int64_t>(1, each.op.extent); });
    }
    return make_expression<backend_of<E>>(std::move(view));
}

}  // namespace weft::detail
