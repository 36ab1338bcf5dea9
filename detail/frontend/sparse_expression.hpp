#pragma once

#include <weft/detail/frontend/extents.hpp>
#include <weft/detail/frontend/select.hpp>
#include <weft/detail/graph/matrix.hpp>
#include <weft/detail/passes/sparse/traits.hpp>

namespace weft {

template <class Sealed, backend_tag B>
class sparse_expression;

namespace detail {

template <class B, class Graph>
auto make_sparse_expression(Graph graph) {
    return access::make<sparse_expression<seal<Graph>, B>>(std::move(graph));
}

/// Takes rows of `matrix`, which are axis `Axis` of `shape`.
template <class B, std::size_t Axis, class Matrix, class Selector>
auto with_rows(Matrix matrix, [[maybe_unused]] const Selector& chosen,
               [[maybe_unused]] const shape_of_rank<2>& shape) {
    static_assert(
        !integer<Selector> && !std::same_as<Selector, newaxis_selector>,
        "A sparse matrix keeps both axes: index it with slices, as in slice(i, i + 1), or index arrays.");
    if constexpr (std::same_as<Selector, all_selector>) {
        return matrix;
    } else {
        const auto ids = detail::subscript(make_position(shape_of_rank<1>{shape[Axis]}),
                                           graph_selector<B, Axis>(chosen, shape));
        static_assert(decltype(ids)::rank == 1, "An index array of a sparse matrix has rank 1.");
        return detail::make_selected(std::move(matrix), ids);
    }
}

namespace shell {

/// What sparse matrices and expressions have in common.
template <class Graph, class B>
class sparse_base : public sparse_tag, public tied_to<B> {
public:
    using value_type = typename Graph::value_type;

    [[nodiscard]] extents<Graph::rank> shape() const { return {graph_.shape}; }
    [[nodiscard]] std::int64_t rows() const { return graph_.shape[0]; }
    [[nodiscard]] std::int64_t cols() const { return graph_.shape[1]; }

    /// The chosen rows and columns, in their order and with their repeats.
    template <selector Rows, selector Columns = all_selector>
    auto operator()(const Rows& chosen_rows, const Columns& chosen_columns = {}) const {
        require_backend<B, Rows, Columns>();
        const auto in_rows = [&](const auto& matrix) {
            return with_rows<B, 0>(matrix, chosen_rows, graph_.shape);
        };
        const auto in_columns = [&](const auto& matrix) {
            return make_transposed(with_rows<B, 1>(make_transposed(matrix), chosen_columns, graph_.shape));
        };
        // The compressed axis goes first, so that only what it leaves is transposed.
        if constexpr (is_column_major<Graph>()) {
            return make_sparse_expression<B>(in_rows(in_columns(graph_)));
        } else {
            return make_sparse_expression<B>(in_columns(in_rows(graph_)));
        }
    }

protected:
    explicit sparse_base(Graph graph) : graph_(std::move(graph)) {}

    friend access;
    Graph graph_;  // NOLINT(*-non-private-member-variables-in-classes)
};

}  // namespace shell
}  // namespace detail

/// A sparse matrix that has not been computed. Hold one with `auto`, and assign it to a `csr`, `csc` or
/// `coo`.
template <class Sealed, backend_tag B>
class [[nodiscard]] sparse_expression : public detail::shell::sparse_base<typename Sealed::graph, B> {
    using graph = typename Sealed::graph;

public:
    sparse_expression(detail::access /*key*/, graph root)
        : detail::shell::sparse_base<graph, B>(std::move(root)) {}

    sparse_expression(const sparse_expression&) = default;
    sparse_expression(sparse_expression&&) noexcept = default;
    ~sparse_expression() = default;

    // NOLINTBEGIN(*-unconventional-assign-operator, cert-oop54-cpp)
    void operator=(const sparse_expression& /*other*/) const { refuse<Sealed>(); }

    template <class X>
    void operator=(const X& /*other*/) const {
        refuse<X>();
    }
    // NOLINTEND(*-unconventional-assign-operator, cert-oop54-cpp)

private:
    template <class X>
    static void refuse() {
        static_assert(detail::never<X>,
                      "A sparse expression cannot be written to: assign to a matrix, or to its values().");
    }
};

}  // namespace weft
