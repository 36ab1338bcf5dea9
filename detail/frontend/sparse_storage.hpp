#pragma once

#include <weft/detail/frontend/assign.hpp>
#include <weft/detail/frontend/semirings.hpp>
#include <weft/detail/frontend/sparse_assign.hpp>
#include <weft/detail/frontend/sparse_expression.hpp>
#include <weft/detail/frontend/sparse_part.hpp>
#include <weft/detail/sparse/assemble.hpp>
#include <weft/view.hpp>

// What the three sparse formats share. Each is a pattern of rows: a `csc` has that of its transpose, and only
// a `coo`'s may lack offsets.

namespace weft {

/// What the indices that a caller gives count from.
enum class index_base { zero, one };

/// The type of a sparse matrix's offsets and indices.
template <class Index>
concept sparse_index = detail::one_of<Index, std::int32_t, std::int64_t>;

namespace detail {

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

/// What the functions on any sparse matrix need of a distributed back end.
template <class B>
struct matrix_distribution {
    static_assert(!distributed_backend<B>, "Include <weft/mpi.hpp> to use backend::distributed.");
};

namespace shell {

enum class sparse_format { csr, csc, coo };

template <class T, class B, class Index, sparse_format Format>
class sparse_storage : public sparse_base<format_graph<T, Index, Format == sparse_format::csc>, B> {
    static constexpr bool flipped = Format == sparse_format::csc;
    using graph = format_graph<T, Index, flipped>;
    using base = sparse_base<graph, B>;

public:
    using index_type = Index;

    [[nodiscard]] std::int64_t nnz() const { return stored_values().shape[0]; }
    [[nodiscard]] view<const T, 1, B> values() const { return {access{}, stored_values()}; }
    [[nodiscard]] view<T, 1, B> values() { return {access{}, stored_values()}; }

    /// Reads one element on the host, which is 0 if it has no entry. It bisects the entry's row or column.
    template <integer Row, integer Column>
    [[nodiscard]] T at(Row row, Column column) const {
        shape_of_rank<2> place{checked_position(row, this->graph_.shape, 0),
                               checked_position(column, this->graph_.shape, 1)};
        if (flipped) std::swap(place[0], place[1]);
        const auto first_from = [](const view<const Index, 1, B>& ids, int64_t first, int64_t last,
                                   int64_t wanted) {
            while (first < last) {
                const int64_t middle = first + (last - first) / 2;
                const bool is_before = ids.at(middle) < wanted;
                first = is_before ? middle + 1 : first;
                last = is_before ? last : middle;
            }
            return first;
        };
        const auto start_of = [&](int64_t line) -> int64_t {
            if (!pattern()->is_hypersparse()) return outer_offsets().at(line);
            return first_from({access{}, pattern()->entry_rows}, 0, nnz(), line);
        };
        const int64_t end = start_of(place[0] + 1);
        const int64_t entry = first_from(inner_ids(), start_of(place[0]), end, place[1]);
        return entry != end && inner_ids().at(entry) == place[1] ? values().at(entry) : T{};
    }

    /// Exchanges storage. Views and expressions follow it.
    void swap(sparse_storage& other) noexcept {
        std::swap(this->graph_, other.graph_);
        std::swap(is_wrap_, other.is_wrap_);
    }

protected:
    using parts = stored_matrix<T, Index>;

    sparse_storage() noexcept : base(graph{}) {}
    explicit sparse_storage(const parts& made, bool is_wrap = false)
        : base(graph_from(made)), is_wrap_(is_wrap) {}

    template <sparse_operand S>
    sparse_storage(access /*key*/, const S& source) : sparse_storage() {
        if constexpr (std::same_as<graph_of<S>, matrix_leaf_node<T, Index>> && !flipped) {
            // A stored matrix in the same order has no expression to compile.
            require_backend<B, S>();
            const auto& rows = access::graph(source);
            if (rows.op.pattern) sparse_storage(copied(*rows.op.pattern, child<0>(rows))).swap(*this);
            ++counters<B>().kernels;
        } else {
            assign(source);
        }
    }

    sparse_storage(const sparse_storage& other)
        : sparse_storage(parts{owned<B>(*other.pattern()), copy_of<B>(other.stored_values())}) {}
    sparse_storage(sparse_storage&& other) noexcept : sparse_storage() { swap(other); }

    sparse_storage& operator=(const sparse_storage& other) {
        if (this == &other) return *this;
        if (has_pattern_of(other)) {
            assign_elements<B>(stored_values(), other.values());
        } else {
            require_replaceable(*stored_values().op.storage);
            sparse_storage(other).swap(*this);
        }
        return *this;
    }

    /// It takes `other`'s storage instead of copying where nothing would see the difference, or if that is a
    /// `wrap`.
    sparse_storage& operator=(sparse_storage&& other) {  // NOLINT(*-noexcept-move-*,*-exception-escape)
        if (this == &other) return *this;
        const bool is_shared =
            is_wrap_ || stored_values().op.storage.has_other_owners() || active_recorder != nullptr;
        if (is_shared) require_unspoiled<B>(other.stored_values());
        if (is_shared && !other.is_wrap_ && has_pattern_of(other)) {
            assign_elements<B>(stored_values(), std::as_const(other).values());
        } else {
            require_replaceable(*stored_values().op.storage);
            swap(other);
        }
        sparse_storage().swap(other);
        return *this;
    }

    ~sparse_storage() = default;

    template <class S>
        requires distributed_backend<backend_of<S>>
    void assign(const S& /*source*/) {
        static_assert(never<S>,
                      "This would give every process a whole distributed matrix: ask for that with "
                      "to<inner_backend<B>>(S), or assign to a distributed matrix.");
    }

    template <class S>
    void assign(const S& source) {
        require_backend<B, S>();
        require_silent_conversion<value_of<S>, T>();
        using working = index_for<graph_of<S>, Index>;
        const parts made = assign_matrix<B, flipped, working>(
            parts{leaf().op.pattern, stored_values()}, access::graph(source),
            [](const csr_pattern<working>& found) { return with_index_type<B, Index>(found, "assignment"); });
        if (made.pattern == leaf().op.pattern) return;
        require_replaceable(*stored_values().op.storage);
        const auto kept = Format == sparse_format::coo ? made.pattern : with_offsets<B>(*made.pattern);
        sparse_storage(parts{owned<B>(*kept), made.values}).swap(*this);
    }

    /// A matrix that is new or moved from has no pattern of its own, since making one could fail.
    [[nodiscard]] shared_pattern<Index> pattern() const {
        return leaf().op.pattern ? leaf().op.pattern : empty_pattern<B, Index>();
    }

    [[nodiscard]] view<const Index, 1, B> outer_offsets() const { return {access{}, pattern()->offsets}; }
    [[nodiscard]] view<const Index, 1, B> inner_ids() const { return {access{}, pattern()->columns}; }

private:
    [[nodiscard]] const matrix_leaf_node<T, Index>& leaf() const {
        if constexpr (flipped) {
            return child<0>(this->graph_);
        } else {
            return this->graph_;
        }
    }

    [[nodiscard]] const device_array<T>& stored_values() const { return child<0>(leaf()); }

    static parts copied(const csr_pattern<Index>& rows, const device_array<T>& elements) {
        const auto kept = Format == sparse_format::coo ? rows.shared_from_this() : with_offsets<B>(rows);
        return {owned<B>(*kept), copy_of<B>(elements)};
    }

    static graph graph_from(const parts& made) {
        auto rows = make_node<T>(matrix_leaf<Index>{{}, made.pattern}, made.pattern->shape(), made.values);
        if constexpr (flipped) {
            return make_transposed(std::move(rows));
        } else {
            return rows;
        }
    }

    [[nodiscard]] bool has_pattern_of(const sparse_storage& other) const {
        return leaf().op.pattern && other.leaf().op.pattern &&
               same_pattern<B>(*leaf().op.pattern, *other.leaf().op.pattern);
    }

    bool is_wrap_ = false;  ///< the values are the caller's
};

}  // namespace shell
}  // namespace detail
}  // namespace weft
