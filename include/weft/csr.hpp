#pragma once

#include <weft/array.hpp>
#include <weft/coo.hpp>
#include <weft/detail/frontend/sparse_storage.hpp>
#include <weft/ops/gather.hpp>

namespace weft {

/// A sparse matrix in compressed rows, always canonical: sorted, with repeats summed and explicit zeros kept.
///
/// A copy has its own values and shares the pattern. An assignment that keeps the pattern writes the values
/// in place, and any other gives the matrix new storage. A matrix that is moved from has no rows and no
/// columns.
template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
class csr : public detail::shell::sparse_storage<T, B, Index, detail::shell::sparse_format::csr> {
    using base = detail::shell::sparse_storage<T, B, Index, detail::shell::sparse_format::csr>;
    using ids = view<const Index, 1, B>;

public:
    csr(detail::access /*key*/, const detail::stored_matrix<T, Index>& made, bool is_wrap = false)
        : base(made, is_wrap) {}

    /// No rows and no columns.
    csr() = default;

    /// No entries.
    csr(std::int64_t rows, std::int64_t cols) : csr(coo<T, B, Index>(rows, cols, {}, {}, {})) {}

    /// Each part is a braced list, a host range or a rank-1 expression. It is checked, and never written to.
    csr(std::int64_t rows, std::int64_t cols, const detail::index_part<B>& offsets,
        const detail::index_part<B>& columns, const detail::value_part<T, B>& values,
        index_base first = index_base::zero)
        : base(assembler(rows, cols, first).compressed(offsets.elements, columns.elements, values.elements)) {
    }

    /// Evaluates a sparse expression, or converts another format.
    template <sparse_operand S>
    csr(const S& source) : base(detail::access{}, source) {}  // NOLINT(*-explicit-*)

    template <sparse_operand S>
    csr& operator=(const S& source) {
        this->assign(source);
        return *this;
    }

    /// A matrix over contiguous views, which must be canonical. Its values may change, and its pattern may
    /// not. A matrix that it is assigned to refers to the same views.
    static csr wrap(std::int64_t rows, std::int64_t cols, const ids& offsets, const ids& columns,
                    const view<T, 1, B>& values, index_base first = index_base::zero) {
        return borrowed(assembler(rows, cols, first), offsets, columns, values, true);
    }

    /// The same, on the caller's word that the views are canonical. If they are not, even by one unsorted
    /// row, later operations may write out of bounds.
    static csr wrap(std::int64_t rows, std::int64_t cols, const ids& offsets, const ids& columns,
                    const view<T, 1, B>& values, index_base first, decltype(bounds::unchecked) /*rule*/) {
        return borrowed(assembler(rows, cols, first), offsets, columns, values, false);
    }

    static csr wrap(std::int64_t rows, std::int64_t cols, const ids& offsets, const ids& columns,
                    const view<T, 1, B>& values, decltype(bounds::unchecked) rule) {
        return wrap(rows, cols, offsets, columns, values, index_base::zero, rule);
    }

    [[nodiscard]] ids offsets() const { return this->outer_offsets(); }

    /// The column of each entry.
    [[nodiscard]] ids indices() const { return this->inner_ids(); }

private:
    static auto assembler(std::int64_t rows, std::int64_t cols, index_base first) {
        return detail::assembler_for<T, B, Index>({"csr", "rows", "columns", "columns"}, rows, cols, first);
    }

    template <class Assembler>
    static csr borrowed(const Assembler& maker, const ids& offsets, const ids& columns,
                        const view<T, 1, B>& values, bool checks) {
        return {detail::access{},
                maker.borrowed(detail::borrowed_part("csr", "offsets", offsets),
                               detail::borrowed_part("csr", "columns", columns),
                               detail::borrowed_part("csr", "values", values), checks),
                true};
    }
};

template <class T, class B, class Index>
void swap(csr<T, B, Index>& a, csr<T, B, Index>& b) noexcept {
    a.swap(b);
}

/// Evaluates a sparse expression.
template <sparse_operand S>
auto eval(const S& source) {
    return csr<detail::value_of<S>, typename S::backend_type, detail::index_for<detail::graph_of<S>>>(source);
}

}  // namespace weft
