#pragma once

#include <weft/array.hpp>
#include <weft/detail/frontend/sparse_part.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/sparse/host_csr.hpp>
#include <weft/host.hpp>
#include <weft/ops/arithmetic.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <utility>

namespace weft {

enum class index_base { zero, one };

template <class Index>
concept sparse_index = detail::one_of<Index, std::int32_t, std::int64_t>;

/// A sparse matrix in compressed rows, always canonical: sorted, with repeats summed and explicit zeros kept.
template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
class csr : public detail::shell::sparse_tag, public detail::shell::tied_to<B> {
    using graph = detail::csr_node<T, Index>;

public:
    using value_type = T;
    using index_type = Index;

    csr(detail::access /*key*/, detail::host_csr<detail::host_element<T>> parts)
        : graph_(upload(std::move(parts), index_base::zero)) {}

    /// No rows and no columns.
    csr() : csr(0, 0, {0}, {}, {}) {}

    /// Each part is a braced list, a host range or a rank-1 expression. It is checked, and never written to.
    csr(std::int64_t rows, std::int64_t cols, detail::sparse_part<std::int64_t> offsets,
        detail::sparse_part<std::int64_t> columns, detail::sparse_part<T> values,
        index_base base = index_base::zero)
        : graph_(upload({rows, cols, std::move(offsets.elements), std::move(columns.elements),
                         std::move(values.elements)},
                        base)) {}

    /// Copies the values, and shares the pattern.
    csr(const csr& other) : graph_(other.graph_) {
        boost::hana::at_c<2>(graph_.children) = detail::evaluate<B, T>(detail::values_of(other.graph_));
    }

    /// Leaves `other` with no rows and no columns.
    csr(csr&& other) noexcept : graph_(std::exchange(other.graph_, graph{})) {}

    /// Gives the matrix new storage. Views of the old keep it.
    csr& operator=(csr other) noexcept {
        std::swap(graph_, other.graph_);
        return *this;
    }

    ~csr() = default;

    [[nodiscard]] extents<2> shape() const { return {graph_.shape}; }
    [[nodiscard]] std::int64_t rows() const { return graph_.shape[0]; }
    [[nodiscard]] std::int64_t cols() const { return graph_.shape[1]; }
    [[nodiscard]] std::int64_t nnz() const { return detail::entries_of(graph_); }

    [[nodiscard]] view<const Index, 1, B> offsets() const {
        return {detail::access{}, detail::offsets_of(graph_)};
    }
    [[nodiscard]] view<const Index, 1, B> indices() const {
        return {detail::access{}, detail::columns_of(graph_)};
    }
    [[nodiscard]] view<const T, 1, B> values() const { return {detail::access{}, detail::values_of(graph_)}; }
    [[nodiscard]] view<T, 1, B> values() { return {detail::access{}, detail::values_of(graph_)}; }

private:
    template <class Element, class Range>
    static detail::leaf_node<Element, 1> upload_part(const Range& part) {
        return detail::with_span_of<Element>(part, [](auto span) {
            return detail::upload_leaf<B, Element>(detail::shape_of_rank<1>{std::ssize(span)}, span);
        });
    }

    static graph upload(detail::host_csr<detail::host_element<T>> parts, index_base base) {
        const detail::shape_of_rank<2> shape{parts.rows, parts.cols};
        detail::require_valid_shape("csr", shape);
        detail::require_index_room<Index>("csr", "rows", parts.rows);
        detail::require_index_room<Index>("csr", "columns", parts.cols);
        detail::check_and_rebase(parts, base == index_base::one ? 1 : 0);
        detail::make_canonical(parts, [](T a, T b) {
            if constexpr (detail::is_complex<T>) {
                return a + b;
            } else {
                return detail::add_operation::apply(a, b);
            }
        });
        detail::require_index_room<Index>("csr", "entries", std::ssize(parts.columns));

        auto facts = std::make_shared<const detail::pattern_facts>(detail::longest_row(parts.offsets));
        return detail::make_node<T>(detail::owned_sparse{std::move(facts)}, shape,
                                    upload_part<Index>(parts.offsets), upload_part<Index>(parts.columns),
                                    upload_part<T>(parts.values));
    }

    friend detail::access;
    graph graph_;
};

template <class T, class B, class Index>
void swap(csr<T, B, Index>& a, csr<T, B, Index>& b) noexcept {
    a = std::exchange(b, std::move(a));
}

/// A copy on back end B.
template <backend_tag B, class T, class From, class Index>
csr<T, B, Index> to(const csr<T, From, Index>& source) {
    if constexpr (std::same_as<B, From>) {
        return source;
    } else {
        if (source.offsets().size() == 0) return {};  // moved from
        return {source.rows(), source.cols(), source.offsets(), source.indices(), source.values()};
    }
}

}  // namespace weft
