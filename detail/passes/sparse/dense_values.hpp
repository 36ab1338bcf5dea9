#pragma once

#include <weft/detail/passes/select_product_rows.hpp>
#include <weft/detail/passes/sparse/resolver.hpp>
#include <weft/detail/passes/unshare_early_values.hpp>
#include <weft/detail/sparse/gaps.hpp>

// Where a dense graph reads a sparse expression, this puts work that the dense planner knows.

namespace weft::detail {

template <class Matrix, class Executor>
auto found_entries(workspace<Executor>& space, const Matrix& matrix) {
    return resolver<Executor, index_for<Matrix>>(space).template as_found<use::entries>(matrix);
}

/// Writes a whole matrix, zeros and all, to row-major storage.
template <class Executor, class Matrix, class T>
auto write_densely(workspace<Executor>& space, const Matrix& matrix, const load_node<T, 2>& target,
                   reason why) {
    const auto found = found_entries(space, matrix);
    const auto values = entries_of(space, found);
    const auto outer = space.row_ids_of(*found.pattern);
    const auto inner = borrow(found.pattern->columns);
    constexpr bool flipped = is_column_major<Matrix>();
    const auto entries = sampling_view<index_for<Matrix>>{flipped ? inner : outer, flipped ? outer : inner,
                                                          matrix.shape}(target);

    if constexpr (Executor::launches) {
        const std::size_t bytes = byte_count(element_count(target.shape), sizeof(T));
        if (bytes > 0) engine<typename Executor::backend>::clear(*target.op.storage, bytes);
    }
    space.assign(values, entries, why);
    return after<decltype(found)::work + work_to_assign<std::remove_const_t<decltype(values)>,
                                                        std::remove_const_t<decltype(entries)>>>(target);
}

struct row_length_operation {
    static constexpr std::string_view name = "row_length";
    static constexpr int cost = 1;
    WEFT_FORM(integers, return (T)(b - a);)
};

/// The number of entries in each row, laid along the outermost axis of a product.
template <std::size_t Rank, class Index>
auto row_lengths(const csr_pattern<Index>& pattern) {
    shape_of_rank<Rank> shape{};
    shape.fill(1);
    shape[0] = pattern.rows;
    auto starts = make_node<Index>(load<(1U << (Rank - 1))>{pattern.offsets.op.storage.get(), {}}, shape);
    starts.op.address.offset = pattern.offsets.op.address.offset;
    starts.op.address.strides[Rank - 1] = pattern.rows == 1 ? 0 : 1;
    auto ends = starts;
    ++ends.op.address.offset;
    return make_map<row_length_operation>(starts, ends);
}

/// `Below` is the work that its matrix and its operand took.
template <work_counts Below, class Executor, class Product, class Matrix, class Operand>
auto resolved_product(workspace<Executor>& space, const Product& whole, const Matrix& matrix,
                      const Operand& dense) {
    const auto found =
        resolver<Executor, index_for<Matrix>>(space).template resolve<use::fused, false>(matrix);
    return after_building<Below + decltype(found)::work>([&] {
        constexpr bool may_be_sliced = is_frozen_view<Matrix>() && suits_slices<Product>;
        const auto factor = as_factor<typename Product::value_type, may_be_sliced>(found);
        if constexpr (empty_is_zero<typename Product::op_type::semiring>) {
            return make_map<unless_empty_operation>(with_children(whole, factor, dense),
                                                    row_lengths<Product::rank>(*found.pattern));
        } else if constexpr (requires { typename Product::op_type::semiring::with_gaps; }) {
            return make_map<typename Product::op_type::semiring::with_gaps>(
                with_children(whole, factor, dense), row_lengths<Product::rank>(*found.pattern),
                make_constant(found.pattern->cols));
        } else {
            return with_children(whole, factor, dense);
        }
    });
}

template <class Executor, class Node>
auto dense_value(workspace<Executor>& space, densified /*op*/, const Node& whole) {
    const auto written =
        write_densely(space, child<0>(whole),
                      space.template temporary<typename Node::value_type>(whole.shape), reason::densified);
    return after<decltype(written)::work + one_temporary>(written.value);
}

/// The number of entries was not known when the statement took its shape, so the total has a kernel of its
/// own.
template <class Executor, class Combine, class Finish, class Node>
auto dense_value(workspace<Executor>& space, [[maybe_unused]] entry_total<Combine, Finish> op,
                 const Node& whole) {
    const auto found = found_entries(space, child<0>(whole));
    auto total = make_reduce<Combine, Finish>(
        convert_node<computed_by<child_type<0, Node>>>(entries_of(space, found)));
    if constexpr (requires { Finish::count_of; })
        total.op.count = Finish::count_of(total.op.count, op.places);
    return after<decltype(found)::work>(store<reason::reduction>(total));
}

template <class Executor, class Node>
auto dense_value(workspace<Executor>& space, first_gaps /*op*/, const Node& whole) {
    const auto found =
        resolver<Executor, index_for<child_type<0, Node>>>(space).template resolve<use::factor, false>(
            child<0>(whole));
    const auto& gaps =
        space.keep(space.on_backend([&]<class B>(B /*backend*/) { return first_gaps_of<B>(*found.pattern); },
                                    [&] { return imagined_array<int64_t>(whole.shape[0]); }));
    return after<decltype(found)::work>(borrow(gaps));
}

template <class Executor, class Node>
auto dense_value(workspace<Executor>& space, matrix_diagonal op, const Node& whole) {
    using matrix = child_type<0, Node>;
    const auto found = found_entries(space, child<0>(whole));
    if (is_column_major<matrix>()) std::swap(op.top, op.left);
    const auto& sources = space.keep(space.on_backend(
        [&]<class B>(B /*backend*/) {
            return diagonal_sources<B>(*found.pattern, op.top, op.left, whole.shape[0]);
        },
        [&] { return imagined_array<index_for<matrix>>(whole.shape[0]); }));
    return after<decltype(found)::work>(
        entries_or_zeros(space.with_first_entry(entries_of(space, found)), borrow(sources)));
}

template <class Executor, class Node, class... Parts>
auto rebuilt_from([[maybe_unused]] workspace<Executor>& space, const Node& root, const Parts&... parts) {
    constexpr work_counts below = (no_work + ... + Parts::work);
    if constexpr (node_of<Node, node_kind::product>) {
        return detail::resolved_product<below>(space, root, parts.value...);
    } else if constexpr (node_of<Node, node_kind::from_sparse>) {
        const auto result = detail::dense_value(space, root.op, detail::with_children(root, parts.value...));
        return after<below + decltype(result)::work>(result.value);
    } else {
        return after_building<below>([&] { return detail::with_children(root, parts.value...); });
    }
}

/// Whether a graph has a sparse matrix that a dense node reads.
template <class Node>
concept reads_sparse =
    has_any_kind<Node, node_kind::product, node_kind::from_sparse> && has_kind<node_kind::sparse, Node>;

template <class Executor, class Node, std::size_t... I>
auto resolve_under([[maybe_unused]] workspace<Executor>& space, const Node& root,
                   std::index_sequence<I...> /*children*/) {
    if constexpr (reads_sparse<Node>) {
        return detail::rebuilt_from(
            space, root, detail::resolve_under(space, child<I>(root), numbers_under<I, Node>{})...);
    } else {
        return after_work<const Node&, no_work>{root};
    }
}

template <bool GathersRows, class Graph>
decltype(auto) rewrite_matrices(const Graph& graph) {
    if constexpr (has_kind<node_kind::sparse, Graph> &&
                  has_any_kind<Graph, node_kind::reindex, node_kind::let>) {
        return unshare_early_values(select_product_rows<GathersRows>(graph));
    } else {
        return graph;
    }
}

/// Rewrites a graph that borrows its storage, and resolves each sparse expression that a dense node reads. If
/// it `GathersRows` of products, the workspace may decline them.
template <bool GathersRows = false, class Executor, class Graph>
auto resolve_dense_values(workspace<Executor>& space, const Graph& graph) {
    const auto& rewritten = rewrite_matrices<GathersRows>(graph);
    using type = std::remove_cvref_t<decltype(rewritten)>;
    if constexpr (reads_sparse<type>) {
        return detail::resolve_under(space, rewritten, typename type::child_numbers{});
    } else {
        return after<no_work>(rewritten);
    }
}

}  // namespace weft::detail
