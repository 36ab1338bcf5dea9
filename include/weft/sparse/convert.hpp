#pragma once

#include <weft/coo.hpp>
#include <weft/csc.hpp>
#include <weft/csr.hpp>
#include <weft/ops/cast.hpp>

// Between sparse and dense, and between back ends.

namespace weft {

/// It is evaluated at once.
template <sparse_operand S>
matrix<detail::value_of<S>, typename S::backend_type> to_dense(const S& source) {
    using T = detail::value_of<S>;
    using B = typename S::backend_type;
    const auto& graph = detail::access::graph(source);
    detail::require_closed<detail::graph_of<S>>();
    if constexpr (distributed_backend<B>) {
        return detail::make_expression<B>(detail::make_node<T>(detail::densified{}, graph.shape, graph));
    } else {
        const auto result = detail::allocate_leaf<B, T>(graph.shape);
        return detail::with_executor<B, detail::graph_of<S>>([&](auto& executor) {
            detail::workspace space(executor);
            detail::write_densely(space,
                                  detail::resolve_dense_values(space, detail::borrow_storage(graph)).value,
                                  detail::borrow(result), detail::reason::result);
            return detail::access::make<matrix<T, B>>(result);
        });
    }
}

/// The elements that are not 0. It is evaluated at once.
template <sparse_index Index = std::int32_t, dense_operand E>
csr<detail::value_of<E>, typename E::backend_type, Index> to_csr(const E& source) {
    static_assert(detail::rank_of<E> == 2,
                  "to_csr() takes a matrix: index or reshape the operand to rank 2.");
    using T = detail::value_of<E>;
    using B = typename E::backend_type;
    if constexpr (distributed_backend<B>) {
        const matrix<T, B> stored = source;
        return detail::matrix_distribution<B>::template from_dense<Index>(stored);
    } else if constexpr (detail::is_array<E>) {
        const matrix<bool, B> marks = weft::cast<bool>(source);
        const auto [pattern, places] =
            detail::pattern_of_marks<B, Index>(detail::access::graph(marks), {"to_csr", sizeof(T)});
        const auto elements = detail::make_leaf<T>(detail::access::graph(source).op.storage,
                                                   detail::shape_of_rank<1>{source.size()});
        return {detail::access{}, {pattern, detail::gathered_from<B>(elements, places)}};
    } else {
        return weft::to_csr<Index>(matrix<T, B>(source));
    }
}

/// A copy on back end B. A stored matrix keeps its format, and an expression gives a `csr`.
template <backend_tag B, class T, class From, class Index>
csr<T, B, Index> to(const csr<T, From, Index>& source) {
    if constexpr (std::same_as<B, From>) {
        return source;
    } else if constexpr (distributed_backend<From>) {
        return detail::matrix_distribution<From>::template copied<csr<T, B, Index>>(source);
    } else {
        return {source.rows(), source.cols(), source.offsets(), source.indices(), source.values()};
    }
}

template <backend_tag B, class T, class From, class Index>
csc<T, B, Index> to(const csc<T, From, Index>& source) {
    if constexpr (std::same_as<B, From>) {
        return source;
    } else {
        return {source.rows(), source.cols(), source.offsets(), source.indices(), source.values()};
    }
}

template <backend_tag B, class T, class From, class Index>
coo<T, B, Index> to(const coo<T, From, Index>& source) {
    if constexpr (std::same_as<B, From>) {
        return source;
    } else if constexpr (distributed_backend<From>) {
        return detail::matrix_distribution<From>::template copied<coo<T, B, Index>>(source);
    } else {
        return {source.rows(), source.cols(), source.row_ids(), source.column_ids(), source.values()};
    }
}

template <backend_tag B, class Sealed, class From>
auto to(const sparse_expression<Sealed, From>& source) {
    return weft::to<B>(weft::eval(source));
}

}  // namespace weft
