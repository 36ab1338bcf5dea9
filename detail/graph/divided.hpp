#pragma once

#include <weft/detail/core/backend.hpp>
#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/reindex.hpp>

#include <type_traits>
#include <vector>

// What the public types know of arrays that are divided among processes. All else is in detail/mpi/.

namespace weft::detail {

/// Which process holds each position of an axis. Position `i` is row `start + step * i` of `total`, and those
/// lie in one block for each process.
struct division {
    counted_ptr<std::vector<int64_t>> starts{};  ///< of each block, and the end; null if the blocks are even
    int64_t total = 0;
    int64_t start = 0;
    int64_t step = 1;
    int64_t extent = 0;

    [[nodiscard]] division sliced(int64_t first, int64_t by, int64_t count) const {
        return {starts, total, start + step * first, step * by, count};
    }
};

/// Its shape and addressing are global, and only the addresses of this process's rows lie in its storage.
/// Where `Axis` is `Rank`, an index has taken that axis away, and one process holds all the elements.
template <std::size_t Rank, std::size_t Axis>
struct divided_leaf : leaf<Rank> {
    static constexpr std::size_t divided_axis = Axis;
    division rows{};
};

template <class T, std::size_t Rank, std::size_t Axis = Rank - 1>
using divided_node = node<divided_leaf<Rank, Axis>, T, Rank>;

template <class Node>
concept divided_array = node_of<Node, node_kind::leaf> && requires { Node::op_type::divided_axis; };

/// The graph of an array or a view. Every process holds a scalar.
template <class T, std::size_t Rank, class B>
using leaf_on =
    node<std::conditional_t<distributed_backend<B> && (Rank > 0), divided_leaf<Rank, Rank - 1>, leaf<Rank>>,
         T, Rank>;

/// A view without gathers, which does not spread the divided axis over several.
template <class View>
concept strided_view_of_divided =
    View::arity == 1 && divided_array<child_type<0, View>> && View::op_type::spread_rank == 0;

template <strided_view_of_divided View>
auto as_divided_leaf(const View& view) {
    using source_type = child_type<0, View>;
    constexpr std::size_t axis = source_type::op_type::divided_axis;
    const auto& source = child<0>(view).op;
    const leaf<View::rank> elements{source.storage, compose<all_axes(View::rank)>(source.address, view.op)};
    if constexpr (axis == source_type::rank) {
        return divided_node<typename View::value_type, View::rank, View::rank>{
            {elements, source.rows}, view.shape, {}};
    } else {
        constexpr route way = View::op_type::route_of(axis);
        constexpr std::size_t seen = way.is_strided() ? way.from : View::rank;
        const auto [start, step] = view.op.slice_of(axis);
        return divided_node<typename View::value_type, View::rank, seen>{
            {elements,
             source.rows.sliced(start, source.rows.extent == 1 ? 0 : step, extent_of(view.shape, seen))},
            view.shape,
            {}};
    }
}

/// The work of a distributed back end.
template <class B>
struct distribution {
    static_assert(!distributed_backend<B>, "Include <weft/mpi.hpp> to use backend::distributed.");

    // Without these, other errors would follow that sentence.
    template <class Graph>
    static constexpr bool is_replicated = false;
    template <class T, std::size_t Rank>
    static divided_node<T, Rank> allocate(const shape_of_rank<Rank>& shape);
    template <class T, std::size_t Rank>
    static leaf_node<T, Rank> local(const divided_node<T, Rank>& whole);
    template <class Leaf, class Graph>
    static Leaf evaluate(const Graph& graph);
    template <class... Statements>
    static void execute(const Statements&... statements);
    template <class Graph>
    static std::vector<typename Graph::value_type> download(const Graph& graph);
    static bool on_any(bool own);
};

}  // namespace weft::detail
