#pragma once

#include <weft/csr.hpp>
#include <weft/detail/sparse/freeze.hpp>
#include <weft/sparse/convert.hpp>

#include <string>

namespace weft {

/// A read-only sparse matrix, in the layout that multiplies a vector fastest on its back end. Copies share
/// it.
template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
class frozen : public detail::shell::sparse_base<detail::frozen_leaf_node<T, Index>, B> {
    using graph = detail::frozen_leaf_node<T, Index>;
    using base = detail::shell::sparse_base<graph, B>;

public:
    using index_type = Index;

    /// No rows and no columns.
    frozen() : base(graph{}) {}

    /// Evaluates or copies a sparse operand. It waits for the back end.
    template <sparse_operand S>
    explicit frozen(const S& source) : base(graph_from(csr<T, B, Index>(source))) {}

    frozen(const frozen&) = default;
    frozen(frozen&& other) noexcept : frozen() { std::swap(this->graph_, other.graph_); }
    ~frozen() = default;

    frozen& operator=(frozen other) noexcept {
        std::swap(this->graph_, other.graph_);
        return *this;
    }

    [[nodiscard]] std::int64_t nnz() const { return detail::child<0>(this->graph_).shape[0]; }

    // The parts of its compressed rows.
    [[nodiscard]] view<const Index, 1, B> offsets() const { return as_rows().offsets(); }
    [[nodiscard]] view<const Index, 1, B> indices() const { return as_rows().indices(); }
    [[nodiscard]] view<const T, 1, B> values() const {
        return {detail::access{}, detail::child<0>(this->graph_)};
    }

    template <detail::integer Row, detail::integer Column>
    [[nodiscard]] T at(Row row, Column column) const {
        return as_rows().at(row, column);
    }

    /// The layout and the reason for it, as `explain` gives them.
    [[nodiscard]] std::string layout() const {
        return this->graph_.op.pattern ? this->graph_.op.pattern->slices->remark : "compressed rows";
    }

private:
    static graph graph_from(const csr<T, B, Index>& own) {
        const auto& rows = detail::access::graph(own);
        if (!rows.op.pattern) return {};
        const auto& elements = detail::child<0>(rows);
        detail::require_unspoiled<B>(elements);
        return detail::make_node<T>(
            detail::frozen_leaf<Index>{{}, detail::make_frozen<B>(rows.op.pattern, elements)}, rows.shape,
            elements);
    }

    /// Over the same storage.
    [[nodiscard]] csr<T, B, Index> as_rows() const {
        if (!this->graph_.op.pattern) return {};
        return {detail::access{}, {this->graph_.op.pattern->plain, detail::child<0>(this->graph_)}};
    }
};

/// A read-only copy of a sparse matrix or expression, for many products.
template <sparse_operand S>
[[nodiscard]] auto freeze(const S& source) {
    return frozen<detail::value_of<S>, typename S::backend_type, detail::index_for<detail::graph_of<S>>>(
        source);
}

/// It is frozen again, since back ends choose their own layouts.
template <backend_tag B, class T, class From, class Index>
frozen<T, B, Index> to(const frozen<T, From, Index>& source) {
    if constexpr (std::same_as<B, From>) {
        return source;
    } else if constexpr (distributed_backend<From>) {
        return frozen<T, B, Index>(weft::to<B>(csr<T, From, Index>(source)));
    } else {
        return frozen<T, B, Index>(csr<T, B, Index>(source.rows(), source.cols(), source.offsets(),
                                                    source.indices(), source.values()));
    }
}

}  // namespace weft
