#pragma once

#include <weft/detail/mpi/matrix_storage.hpp>
#include <weft/frozen.hpp>
#include <weft/mpi/arrays.hpp>

#include <string>

// Sparse matrices whose rows are divided among the processes. They copy, move and take assignments as the
// ordinary ones do.

namespace weft {

template <array_element T, backend_tag B, sparse_index Index>
class coo<T, backend::distributed<B>, Index> : public detail::shell::divided_storage<T, B, Index> {
    using base = detail::shell::divided_storage<T, B, Index>;
    using index_part = detail::mpi::listed_part<std::int64_t, B>;

public:
    coo(detail::access /*key*/, typename base::graph made) : base(std::move(made)) {}

    coo() = default;

    /// Distributed parts hold each process's entries, which may lie in any rows. Other parts must be the same
    /// on all. Repeats are summed, and the rows are divided evenly.
    coo(std::int64_t rows, std::int64_t cols, index_part row_ids, index_part column_ids,
        detail::mpi::listed_part<T, B> values, index_base first = index_base::zero)
        : base(detail::mpi::from_listed_parts<B, Index>({rows, cols}, std::move(row_ids),
                                                        std::move(column_ids), std::move(values), first)) {}

    template <sparse_operand S>
    coo(const S& source) : base(detail::access{}, source) {}  // NOLINT(*-explicit-*)

    template <sparse_operand S>
    coo& operator=(const S& source) {
        this->assign(source);
        return *this;
    }

    /// Each call makes them anew.
    [[nodiscard]] typename base::ids row_ids() const {
        vector<Index, B> own;
        detail::mpi::processes_on<B>().on_all([&] {
            const auto first = static_cast<Index>(detail::mpi::own_block(this->pattern().rows).first);
            own = detail::mpi::shared_block<coo<T, B, Index>>(this->graph_).row_ids() + first;
        });
        return {detail::access{}, this->by_entry(detail::access::graph(own))};
    }

    [[nodiscard]] typename base::ids column_ids() const { return this->columns(); }
};

template <array_element T, backend_tag B, sparse_index Index>
class csr<T, backend::distributed<B>, Index> : public detail::shell::divided_storage<T, B, Index> {
    using base = detail::shell::divided_storage<T, B, Index>;
    using index_part = detail::mpi::whole_part<std::int64_t, B>;

public:
    csr(detail::access /*key*/, typename base::graph made) : base(std::move(made)) {}

    csr() = default;

    csr(std::int64_t rows, std::int64_t cols) : base(without_entries({rows, cols})) {}

    /// The parts must be the same on all processes, and each keeps its own rows.
    csr(std::int64_t rows, std::int64_t cols, const index_part& offsets, index_part columns,
        detail::mpi::whole_part<T, B> values, index_base first = index_base::zero)
        : base(detail::mpi::from_compressed_parts<B, Index>({rows, cols}, offsets, std::move(columns),
                                                            std::move(values), first)) {}

    template <sparse_operand S>
    csr(const S& source) : base(detail::access{}, source) {}  // NOLINT(*-explicit-*)

    template <sparse_operand S>
    csr& operator=(const S& source) {
        this->assign(source);
        return *this;
    }

    /// The column of each entry.
    [[nodiscard]] typename base::ids indices() const { return this->columns(); }

private:
    static typename base::graph without_entries(const detail::shape_of_rank<2>& shape) {
        detail::mpi::require_matrix_shape<Index>("csr", shape);
        return detail::mpi::from_replicated<B, Index, T>({}, shape);
    }
};

/// Each process freezes its rows in the parts that a product with a vector runs: one that is divided as the
/// rows are if the matrix is square, and otherwise evenly. Other products freeze theirs on first use.
template <array_element T, backend_tag B, sparse_index Index>
class frozen<T, backend::distributed<B>, Index> : public detail::shell::divided_matrix<T, B, Index, true> {
    using base = detail::shell::divided_matrix<T, B, Index, true>;

public:
    frozen() = default;

    template <sparse_operand S>
    explicit frozen(const S& source) : base(graph_from(csr<T, backend::distributed<B>, Index>(source))) {}

    frozen(const frozen&) = default;
    frozen(frozen&& other) noexcept : frozen() { std::swap(this->graph_, other.graph_); }
    ~frozen() = default;

    frozen& operator=(frozen other) noexcept {
        std::swap(this->graph_, other.graph_);
        return *this;
    }

    [[nodiscard]] typename base::ids indices() const { return this->columns(); }

    /// The layout of the longest part of this process's rows, and the reason for it.
    [[nodiscard]] std::string layout() const { return freeze_parts(this->graph_); }

private:
    static typename base::graph graph_from(const csr<T, backend::distributed<B>, Index>& own) {
        const auto& rows = detail::access::graph(own);
        const auto& given = *rows.op.pattern;
        auto made = detail::mpi::make_divided_matrix<true>(
            detail::share_value(detail::mpi::divided_pattern<Index>(given.rows, given.block, given.entries)),
            detail::child<0>(rows));
        freeze_parts(made);
        return made;
    }

    static std::string freeze_parts(const typename base::graph& matrix) {
        auto& processes = detail::mpi::processes_on<B>();
        const auto halo = matrix.op.pattern->template halo_for<B>(matrix.op.pattern->column_division());
        std::string remark = "compressed rows";
        processes.on_all([&] {
            for (std::int64_t longest = 0; const auto rows : halo->rows.natural_parts()) {
                if (rows.is_empty()) continue;
                const auto part = halo->rows.template matrix<B, true>(rows, borrow(detail::child<0>(matrix)));
                if (rows.size() > longest) remark = part.op.pattern->slices->remark;
                longest = detail::larger(longest, rows.size());
            }
        });
        return remark;
    }
};

/// A distributed `csr`, `coo` or `frozen`.
template <class X>
concept distributed_matrix = sparse_operand<X> && detail::mpi::divided_sparse<detail::graph_of<X>>;

/// This process's rows, with global columns, over the same values. It sends nothing.
template <class T, class B, class Index>
csr<T, B, Index> local(const csr<T, backend::distributed<B>, Index>& whole) {
    return detail::mpi::shared_block<csr<T, B, Index>>(detail::access::graph(whole));
}

template <class T, class B, class Index>
coo<T, B, Index> local(const coo<T, backend::distributed<B>, Index>& whole) {
    return detail::mpi::shared_block<coo<T, B, Index>>(detail::access::graph(whole));
}

/// A copy, since a frozen matrix's values must not change.
template <class T, class B, class Index>
csr<T, B, Index> local(const frozen<T, backend::distributed<B>, Index>& whole) {
    const auto shared = detail::mpi::shared_block<csr<T, B, Index>>(detail::access::graph(whole));
    return csr<T, B, Index>(shared);
}

/// The global number of this process's first row, or 0 if it has none.
template <distributed_matrix S>
std::int64_t first_local_row(const S& whole) {
    return detail::mpi::own_block(detail::access::graph(whole).op.pattern->rows).first;
}

/// A distributed matrix of each process's rows, in their order. The blocks have global columns and any
/// numbers of rows, and are copied.
template <sparse_operand S>
auto from_local(const S& block) {
    using B = inner_backend<typename S::backend_type>;
    using T = detail::value_of<S>;
    using Index = detail::index_for<detail::graph_of<S>>;
    static_assert(std::same_as<B, typename S::backend_type>,
                  "from_local() takes a block on the inner back end, such as local(x).");
    const auto widths = detail::mpi::processes_on<B>().from_each(block.cols());
    for (std::size_t process = 0; process != widths.size(); ++process) {
        if (widths[process] == widths[0]) continue;
        throw shape_error(detail::text("from_local: process 0 gives ", widths[0], " columns, and process ",
                                       process, " gives ", widths[process]));
    }
    const detail::division rows = detail::mpi::division_of_blocks(block.rows());
    detail::require_index_room<Index>("from_local", "rows", rows.extent);
    return detail::access::make<csr<T, backend::distributed<B>, Index>>(
        detail::mpi::from_blocks<B, T, Index>(rows, [&] {
            coo<T, B, Index> own;
            if constexpr (std::same_as<B, typename S::backend_type>) own = coo<T, B, Index>(block);
            if constexpr (detail::has_check<detail::graph_of<S>>) synchronize<B>();
            return detail::mpi::parts_of<B>(detail::access::graph(own));
        }));
}

}  // namespace weft
