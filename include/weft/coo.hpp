#pragma once

#include <weft/detail/frontend/sparse_storage.hpp>

namespace weft {

/// A sparse matrix as a list of entries, in row-major order. It is canonical, and copies and moves as a `csr`
/// does.
template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
class coo : public detail::shell::sparse_storage<T, B, Index, detail::shell::sparse_format::coo> {
    using base = detail::shell::sparse_storage<T, B, Index, detail::shell::sparse_format::coo>;

public:
    coo(detail::access /*key*/, const detail::stored_matrix<T, Index>& made, bool is_wrap = false)
        : base(made, is_wrap) {}

    /// No rows and no columns.
    coo() = default;

    /// The entries may come in any order, and repeats are summed. The parts are given as a `csr`'s are.
    coo(std::int64_t rows, std::int64_t cols, const detail::index_part<B>& row_ids,
        const detail::index_part<B>& column_ids, const detail::value_part<T, B>& values,
        index_base first = index_base::zero)
        : base(detail::assembler_for<T, B, Index>({"coo", "rows", "columns", "column_ids"}, rows, cols, first)
                   .from_entries(row_ids.elements, column_ids.elements, values.elements)) {}

    /// Evaluates a sparse expression, or converts another format.
    template <sparse_operand S>
    coo(const S& source) : base(detail::access{}, source) {}  // NOLINT(*-explicit-*)

    template <sparse_operand S>
    coo& operator=(const S& source) {
        this->assign(source);
        return *this;
    }

    /// They are made on first use, and kept with the pattern.
    [[nodiscard]] view<const Index, 1, B> row_ids() const {
        const auto rows = this->pattern();
        return {detail::access{}, rows->row_ids([&] { return detail::entry_rows_of<B>(*rows); })};
    }

    [[nodiscard]] view<const Index, 1, B> column_ids() const { return this->inner_ids(); }
};

template <class T, class B, class Index>
void swap(coo<T, B, Index>& a, coo<T, B, Index>& b) noexcept {
    a.swap(b);
}

}  // namespace weft
