#pragma once

#include <weft/detail/frontend/assign.hpp>
#include <weft/detail/frontend/semirings.hpp>
#include <weft/detail/frontend/sparse_expression.hpp>
#include <weft/detail/frontend/sparse_part.hpp>
#include <weft/detail/sparse/assemble.hpp>
#include <weft/view.hpp>

// What the three sparse formats share. Each is compressed rows: of the matrix, or if `Flipped` of its
// transpose.

namespace weft {

/// What the indices that a caller gives count from.
enum class index_base { zero, one };

/// The type of a sparse matrix's offsets and indices.
template <class Index>
concept sparse_index = detail::one_of<Index, std::int32_t, std::int64_t>;

namespace detail {

template <class B, class T, class Index, bool Flipped, class Graph>
stored_matrix<T, Index> evaluate_matrix(const Graph& graph) {
    using working = index_for<Graph, Index>;
    device_array<T> values{};
    const auto place = [&](const csr_pattern<working>& found) {
        return borrow(values = new_array<B, T>(found.entries));
    };
    const shared_pattern<working> pattern = with_executor<B, Graph>([&](auto& executor) {
        return run_matrix<working, Flipped>(executor, borrow_storage(graph), place).value;
    });
    return {owned<B>(*with_index_type<B, Index>(*pattern, "assignment")), values};
}

template <class T, class B, class Index>
assembler<B, T, Index, plus_times_semiring> assembler_for(const format_words& words, int64_t outer,
                                                          int64_t inner, index_base base) {
    return {words, {outer, inner}, base == index_base::one ? 1 : 0};
}

template <class Element, class B>
device_array<std::remove_const_t<Element>> borrowed_part(std::string_view format, std::string_view name,
                                                         const view<Element, 1, B>& part) {
    if (is_contiguous(access::graph(part))) return access::graph(part);
    throw format_error(text(format, ": ", name, " has stride ", part.strides()[0],
                            ". Wrap contiguous views, or construct the matrix"));
}

template <class T, class Index, bool Flipped>
using format_graph = std::conditional_t<Flipped, node<transposed_matrix, T, 2, matrix_leaf_node<T, Index>>,
                                        matrix_leaf_node<T, Index>>;

namespace shell {

template <class T, class B, class Index, bool Flipped>
class sparse_storage : public sparse_base<format_graph<T, Index, Flipped>, B> {
    using graph = format_graph<T, Index, Flipped>;
    using base = sparse_base<graph, B>;

public:
    using index_type = Index;

    [[nodiscard]] std::int64_t nnz() const { return stored_values().shape[0]; }
    [[nodiscard]] view<const T, 1, B> values() const { return {access{}, stored_values()}; }
    [[nodiscard]] view<T, 1, B> values() { return {access{}, stored_values()}; }

protected:
    using parts = stored_matrix<T, Index>;

    sparse_storage() noexcept : base(graph{}) {}
    explicit sparse_storage(const parts& made) : base(graph_from(made)) {}

    template <sparse_operand S>
    sparse_storage(access /*key*/, const S& source) : sparse_storage(evaluated(source)) {}

    sparse_storage(const sparse_storage& other)
        : sparse_storage(parts{owned<B>(*other.pattern()), copy_of<B>(other.stored_values())}) {}
    sparse_storage(sparse_storage&& other) noexcept : base(std::exchange(other.graph_, graph{})) {}

    sparse_storage& operator=(const sparse_storage& other) {
        if (this != &other) *this = sparse_storage(other);
        return *this;
    }

    sparse_storage& operator=(sparse_storage&& other) noexcept {
        this->graph_ = std::exchange(other.graph_, graph{});
        return *this;
    }

    ~sparse_storage() = default;

    /// A matrix that is new or moved from has no pattern of its own, since making one could fail.
    [[nodiscard]] shared_pattern<Index> pattern() const {
        return leaf().op.pattern ? leaf().op.pattern : empty_pattern<B, Index>();
    }

    [[nodiscard]] view<const Index, 1, B> outer_offsets() const { return {access{}, pattern()->offsets}; }
    [[nodiscard]] view<const Index, 1, B> inner_ids() const { return {access{}, pattern()->columns}; }

private:
    [[nodiscard]] const matrix_leaf_node<T, Index>& leaf() const {
        if constexpr (Flipped) {
            return child<0>(this->graph_);
        } else {
            return this->graph_;
        }
    }

    [[nodiscard]] const device_array<T>& stored_values() const { return child<0>(leaf()); }

    static graph graph_from(const parts& made) {
        auto rows = make_node<T>(matrix_leaf<Index>{{}, made.pattern}, made.pattern->shape(), made.values);
        if constexpr (Flipped) {
            return make_transposed(std::move(rows));
        } else {
            return rows;
        }
    }

    template <class S>
    static parts evaluated(const S& source) {
        require_backend<B, S>();
        require_silent_conversion<value_of<S>, T>();
        return evaluate_matrix<B, T, Index, Flipped>(access::graph(source));
    }
};

}  // namespace shell
}  // namespace detail
}  // namespace weft
