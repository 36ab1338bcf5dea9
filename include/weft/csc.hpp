#pragma once

#include <weft/detail/frontend/sparse_storage.hpp>

namespace weft {

/// A sparse matrix in compressed columns. It is canonical, and copies and moves as a `csr` does.
template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
class csc : public detail::shell::sparse_storage<T, B, Index, detail::shell::sparse_format::csc> {
    using base = detail::shell::sparse_storage<T, B, Index, detail::shell::sparse_format::csc>;

public:
    /// No rows and no columns.
    csc() = default;

    /// `offsets` has the start of each column. The parts are given as a `csr`'s are.
    csc(std::int64_t rows, std::int64_t cols, const detail::index_part<B>& offsets,
        const detail::index_part<B>& row_ids, const detail::value_part<T, B>& values,
        index_base first = index_base::zero)
        : base(assembler(rows, cols, first).compressed(offsets.elements, row_ids.elements, values.elements)) {
    }

    /// Evaluates a sparse expression, or converts another format.
    template <sparse_operand S>
    csc(const S& source) : base(detail::access{}, source) {}  // NOLINT(*-explicit-*)

    template <sparse_operand S>
    csc& operator=(const S& source) {
        this->assign(source);
        return *this;
    }

    [[nodiscard]] view<const Index, 1, B> offsets() const { return this->outer_offsets(); }

    /// The row of each entry.
    [[nodiscard]] view<const Index, 1, B> indices() const { return this->inner_ids(); }

private:
    static auto assembler(std::int64_t rows, std::int64_t cols, index_base first) {
        detail::require_valid_shape("csc", detail::shape_of_rank<2>{rows, cols});
        return detail::assembler_for<T, B, Index>({"csc", "columns", "rows", "row_ids"}, cols, rows, first);
    }
};

template <class T, class B, class Index>
void swap(csc<T, B, Index>& a, csc<T, B, Index>& b) noexcept {
    a.swap(b);
}

}  // namespace weft
