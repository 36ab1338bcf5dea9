#pragma once

#include <weft/csr.hpp>
#include <weft/detail/mpi/matrix_parts.hpp>

// What the distributed sparse formats share.

namespace weft::detail {
namespace mpi {

/// Evaluates a sparse graph. The result may share an operand's values.
template <class B, class T, class Index, class Graph>
divided_matrix_node<T, Index> evaluated_matrix(const Graph& graph) {
    constexpr int refusal = refusal_of<Graph>;
    require_distributable<refusal>();
    if constexpr (is_refusal(refusal)) {
        return no_matrix<B, T, Index>();
    } else {
        evaluation_on<B> run;
        const auto matrix = mpi::with_known_lets(detail::borrow_storage(convert_matrix<T>(graph)));
        auto made = mpi::stored_by_rows(run, early_work(run).value(matrix));
        run.settle();
        if constexpr (std::same_as<index_for<Graph>, Index>) {
            return made;
        } else {
            require_index_room<Index>("assignment", made.shape);
            return mpi::from_blocks<B, T, Index>(made.op.pattern->rows, [&] {
                return stored_matrix<T, Index>{
                    with_index_type<B, Index>(*made.op.pattern->template own_block_on<B>(), "assignment"),
                    child<0>(made)};
            });
        }
    }
}

/// The same matrix, whose values nothing else refers to.
template <class B, class T, class Index>
divided_matrix_node<T, Index> unshared(divided_matrix_node<T, Index> matrix) {
    device_array<T>& values = child<0>(matrix);
    processes_on<B>().on_all([&] {
        if (values.op.storage.has_other_owners()) values = mpi::with_own_storage<B>(copy_of<B>(values));
    });
    return matrix;
}

/// Copies the values if the patterns are equal, however they are divided, and says whether they are.
template <class B, class T, class Index>
bool copied_values(const divided_matrix_node<T, Index>& from, const divided_matrix_node<T, Index>& to) {
    const divided_pattern<Index>& held = *to.op.pattern;
    if (from.shape != to.shape || from.op.pattern->entries.extent != held.entries.extent) return false;
    if (held.entries.extent == 0) return true;
    communicator& processes = processes_on<B>();
    const auto beside = mpi::divided_as<B>(from, held.rows);
    bool differs = false;
    processes.attempt([&] { differs = !same_pattern<B>(*beside.op.pattern->block, *held.block); });
    if (processes.greatest(differs ? 1 : 0) != 0) return false;
    processes.on_all([&] {
        run_routine<B, copy_array<std::int32_t, in_kernel<T>>>(child<0>(to).shape[0], child<0>(beside),
                                                               child<0>(to));
    });
    return true;
}

/// This process's rows as an ordinary `csr` or `coo`, over the same values.
template <class Matrix, class Graph>
Matrix shared_block(const Graph& matrix) {
    using B = typename Matrix::backend_type;
    auto block = matrix.op.pattern->template own_block_on<B>();
    if constexpr (requires(const Matrix& rows) { rows.offsets(); }) block = with_offsets<B>(*block);
    return {access{}, {block, child<0>(matrix)}, true};
}

/// Those of an ordinary matrix.
template <class B, class T, class Index>
stored_matrix<T, Index> parts_of(const matrix_leaf_node<T, Index>& rows) {
    return {rows.op.pattern ? rows.op.pattern : empty_pattern<B, Index>(), child<0>(rows)};
}

}  // namespace mpi

namespace shell {

template <class T, class B, class Index, bool Frozen>
class divided_matrix
    : public sparse_base<mpi::divided_matrix_node<T, Index, Frozen>, backend::distributed<B>> {
public:
    using index_type = Index;

    [[nodiscard]] std::int64_t nnz() const { return pattern().entries.extent; }
    [[nodiscard]] view<const T, 1, backend::distributed<B>> values() const {
        return {access{}, by_entry(child<0>(this->graph_))};
    }

    /// Gives every process one element, which is 0 if it has no entry.
    template <integer Row, integer Column>
    [[nodiscard]] T at(Row row, Column column) const {
        const int64_t i = checked_position(row, this->graph_.shape, 0);
        const int64_t j = checked_position(column, this->graph_.shape, 1);
        mpi::communicator& processes = mpi::processes_on<B>();
        int owner = 0;
        while (!mpi::block_of(pattern().rows, owner).holds({i, i + 1})) ++owner;
        T found{};
        processes.on_all([&] {
            if (owner != processes.rank()) return;
            found = mpi::shared_block<coo<T, B, Index>>(this->graph_)
                        .at(i - mpi::own_block(pattern().rows).first, j);
        });
        processes.broadcast(&found, sizeof(T), owner);
        return found;
    }

    template <class Never = void>
    [[nodiscard]] auto offsets() const {
        static_assert(never<Never>,
                      "A distributed matrix has no offsets of its own: take local(S).offsets().");
        return columns();
    }

protected:
    using graph = mpi::divided_matrix_node<T, Index, Frozen>;
    using ids = view<const Index, 1, backend::distributed<B>>;

    divided_matrix() noexcept : divided_matrix(mpi::no_matrix<B, T, Index, Frozen>()) {}
    explicit divided_matrix(graph made) : sparse_base<graph, backend::distributed<B>>(std::move(made)) {}

    [[nodiscard]] const mpi::divided_pattern<Index>& pattern() const { return *this->graph_.op.pattern; }

    [[nodiscard]] ids columns() const {
        return {access{}, by_entry(pattern().block ? pattern().block->columns : device_array<Index>{})};
    }

    /// A distributed vector over each process's element for each of its entries.
    template <class Element>
    [[nodiscard]] divided_node<Element, 1> by_entry(const device_array<Element>& own) const {
        auto whole =
            mpi::make_divided<Element, 0>(own.op.storage, shape_of_rank<1>{nnz()}, pattern().entries);
        whole.op.address.offset += own.op.address.offset;
        return whole;
    }
};

template <class T, class B, class Index>
class divided_storage : public divided_matrix<T, B, Index, false> {
    using base = divided_matrix<T, B, Index, false>;

public:
    using base::values;
    [[nodiscard]] view<T, 1, backend::distributed<B>> values() {
        return {access{}, this->by_entry(child<0>(this->graph_))};
    }

    /// Exchanges storage. Views and expressions follow it.
    void swap(divided_storage& other) noexcept { std::swap(this->graph_, other.graph_); }

protected:
    using typename base::graph;

    divided_storage() = default;
    explicit divided_storage(graph made) : base(std::move(made)) {}

    template <sparse_operand S>
    divided_storage(access /*key*/, const S& source) : base(mpi::unshared<B>(evaluated(source))) {}

    divided_storage(const divided_storage& other) : base(mpi::unshared<B>(other.graph_)) {}
    divided_storage(divided_storage&& other) noexcept : divided_storage() { swap(other); }

    divided_storage& operator=(const divided_storage& other) {
        if (this != &other) take(other.graph_);
        return *this;
    }

    /// It takes `other`'s storage instead of copying where no process would see the difference.
    divided_storage& operator=(divided_storage&& other) {  // NOLINT(*-noexcept-move-*,*-exception-escape)
        if (this == &other) return *this;
        const bool is_shared = this->nnz() > 0 && this->graph_.shape == other.graph_.shape &&
                               distribution<backend::distributed<B>>::on_any(
                                   child<0>(this->graph_).op.storage.has_other_owners());
        if (!is_shared || !mpi::copied_values<B>(other.graph_, this->graph_)) swap(other);
        divided_storage().swap(other);
        return *this;
    }

    ~divided_storage() = default;

    template <class S>
    void assign(const S& source) {
        take(evaluated(source));
    }

private:
    template <class S>
    static graph evaluated(const S& source) {
        require_backend<backend::distributed<B>, S>();
        require_silent_conversion<value_of<S>, T>();
        return mpi::evaluated_matrix<B, T, Index>(access::graph(source));
    }

    void take(graph made) {
        if (!mpi::copied_values<B>(made, this->graph_)) this->graph_ = mpi::unshared<B>(std::move(made));
    }
};

}  // namespace shell
}  // namespace weft::detail
