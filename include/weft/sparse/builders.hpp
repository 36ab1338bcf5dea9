#pragma once

#include <weft/coo.hpp>
#include <weft/csr.hpp>
#include <weft/ops/generators.hpp>
#include <weft/ops/rearrange.hpp>

#include <algorithm>
#include <initializer_list>
#include <limits>
#include <vector>

// Matrices that are built from diagonals or from other matrices. Each lists its entries on the back end, and
// is assembled into a `csr` at once.

namespace weft {
namespace detail {

/// Throws before any memory is taken if the indices could not count a matrix's rows, columns or entries.
template <class Index>
void require_countable(std::string_view operation, std::initializer_list<double> sizes) {
    if (std::max(sizes) >
        static_cast<double>(smaller<int64_t>(std::numeric_limits<Index>::max(), int64_t{1} << 62)))
        throw format_error(
            text(operation, ": the result is too large for ", 8 * sizeof(Index), "-bit indices"));
}

template <class T, class B, class Index>
class entry_list {
public:
    explicit entry_list(int64_t count) : rows_(count), columns_(count), values_(count) {}

    /// The three broadcast to `shape`, and are taken in row-major order.
    template <std::size_t Rank, class Rows, class Columns, class Values>
    void add(const extents<Rank>& shape, const Rows& rows, const Columns& columns, const Values& values) {
        const int64_t end = next_ + element_count(shape);
        const slice part(std::exchange(next_, end), end);
        const auto in_shape = [&](auto& list) {
            if constexpr (Rank == 1) {
                return list(part);
            } else {
                return weft::reshape(list(part), shape);
            }
        };
        in_shape(rows_) = rows;
        in_shape(columns_) = columns;
        in_shape(values_) = values;
    }

    /// Those of a Kronecker product of two `coo`s, whose rows are counted from `first_row`.
    template <class Listed>
    void add_blocks(const Listed& a, const Listed& b, int64_t first_row = 0) {
        add(extents<2>{{a.nnz(), b.nnz()}},
            a.row_ids()(weft::all, newaxis) * b.rows() - first_row + b.row_ids(),
            a.column_ids()(weft::all, newaxis) * b.cols() + b.column_ids(),
            a.values()(weft::all, newaxis) * b.values());
    }

    [[nodiscard]] csr<T, B, Index> assembled(int64_t rows, int64_t cols) const {
        return coo<T, B, Index>(rows, cols, rows_, columns_, values_);
    }

private:
    vector<Index, B> rows_;
    vector<Index, B> columns_;
    vector<T, B> values_;
    int64_t next_ = 0;
};

/// `values_of(number, length, part)` gives part of one diagonal, on back end `Listing`. If that is the inner
/// one of B, each process lists its own rows.
template <class T, class B, class Index, class Listing = inner_backend<B>, class Values>
csr<T, B, Index> from_diagonals(std::string_view operation, int64_t given, std::vector<int64_t> offsets,
                                const shape_of_rank<2>& shape, const Values& values_of) {
    require_valid_shape(operation, shape);
    if (given != std::ssize(offsets))
        throw shape_error(text("diags: ", given, " diagonals do not fit ", offsets.size(), " offsets"));
    std::vector<diagonal_span> spans;
    for (const int64_t offset : offsets) {
        if (offset < -shape[0] || offset > shape[1])
            throw index_error(text("diags: offset ", offset, " is outside shape ", shape_text(shape)));
        spans.push_back(diagonal_of(shape, offset));
    }
    std::sort(offsets.begin(), offsets.end());
    if (const auto twice = std::adjacent_find(offsets.begin(), offsets.end()); twice != offsets.end())
        throw index_error(text("diags: offset ", *twice, " is given twice"));

    const auto make_rows = [&](int64_t first, int64_t last) {
        const auto places_before = [](const diagonal_span& span, int64_t row) {
            return std::clamp<int64_t>(row - span.top, 0, span.count);
        };
        double count = 0;
        for (const diagonal_span& each : spans)
            count += static_cast<double>(places_before(each, last) - places_before(each, first));
        require_countable<Index>(operation,
                                 {count, static_cast<double>(shape[0]), static_cast<double>(shape[1])});

        entry_list<T, Listing, Index> entries(static_cast<int64_t>(count));
        for (int64_t number = 0; const diagonal_span& each : spans) {
            const int64_t from = places_before(each, first), to = places_before(each, last);
            const auto steps = weft::iota<Index>(to - from);
            entries.add(steps.shape(), steps + (each.top + from - first), steps + (each.left + from),
                        values_of(number++, each.count, slice(from, to)));
        }
        return entries.assembled(last - first, shape[1]);
    };
    if constexpr (std::same_as<B, Listing>) {
        return make_rows(0, shape[0]);
    } else {
        return matrix_distribution<B>::template from_rows<T, Index>(operation, shape, make_rows);
    }
}

template <class First, class... Rest>
struct parts_of_matrix {
    using value_type = decltype(promoted_together<value_of<First>, value_of<Rest>...>());
    using backend_type = or_default<backend_of<First, Rest...>>;
    using index_type =
        std::conditional_t<(has_wide_indices<graph_of<First>> || ... || has_wide_indices<graph_of<Rest>>),
                           std::int64_t, std::int32_t>;
    using listed = coo<value_type, backend_type, index_type>;
    using entries = entry_list<value_type, backend_type, index_type>;
};

/// Each block starts where the one before it ends, along the axes on which they `advance`.
template <class Parts>
auto joined_blocks(std::string_view operation, std::span<const typename Parts::listed> blocks,
                   std::array<bool, 2> advance) {
    std::array<double, 3> sizes{};
    for (const auto& each : blocks) {
        for (std::size_t axis = 0; axis != 2; ++axis) {
            if (!advance[axis] && each.shape()[axis] != blocks[0].shape()[axis])
                throw shape_error(text(operation, ": shapes ", shape_text(blocks[0].shape()), " and ",
                                       shape_text(each.shape()), " differ along axis ", axis));
            sizes[axis] += advance[axis] ? static_cast<double>(each.shape()[axis]) : 0;
        }
        sizes[2] += static_cast<double>(each.nnz());
    }
    require_countable<typename Parts::index_type>(operation, {sizes[0], sizes[1], sizes[2]});

    typename Parts::entries entries(static_cast<int64_t>(sizes[2]));
    shape_of_rank<2> end{};
    for (const auto& each : blocks) {
        const shape_of_rank<2> corner{advance[0] ? end[0] : 0, advance[1] ? end[1] : 0};
        entries.add(each.values().shape(), each.row_ids() + corner[0], each.column_ids() + corner[1],
                    each.values());
        end = {corner[0] + each.rows(), corner[1] + each.cols()};
    }
    return entries.assembled(end[0], end[1]);
}

template <class... Matrices>
auto joined_matrices(std::string_view operation, std::array<bool, 2> advance, const Matrices&... matrices) {
    using parts = parts_of_matrix<Matrices...>;
    const std::array blocks{typename parts::listed(matrices)...};
    return joined_blocks<parts>(operation, blocks, advance);
}

}  // namespace detail

/// A constant along each diagonal that is `offsets[i]` places above the main one.
template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
csr<T, B, Index> diags(const std::vector<T>& constants, const std::vector<std::int64_t>& offsets,
                       std::int64_t rows, std::int64_t cols) {
    return detail::from_diagonals<T, B, Index>("diags", std::ssize(constants), offsets, {rows, cols},
                                               [&](std::int64_t number, auto... /*part*/) -> T {
                                                   return constants[static_cast<std::size_t>(number)];
                                               });
}

/// The same from a matrix whose rows each start with a diagonal's values.
template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t,
          dense_operand E>
csr<T, B, Index> diags(const E& diagonals, const std::vector<std::int64_t>& offsets, std::int64_t rows,
                       std::int64_t cols) {
    static_assert(detail::rank_of<E> == 2,
                  "diags() takes a matrix with a diagonal in each row: write x(newaxis) for one vector.");
    using listing = std::conditional_t<distributed_backend<B>, detail::backend_with<inner_backend<B>, E>, B>;
    const auto stored = [&] {
        if constexpr (distributed_backend<listing>) {
            return diagonals(weft::all, weft::all);
        } else {
            return matrix<T, listing>(diagonals);
        }
    }();
    return detail::from_diagonals<T, B, Index, listing>(
        "diags", stored.shape()[0], offsets, {rows, cols},
        [&](std::int64_t number, std::int64_t length, slice part) {
            if (stored.shape()[1] < length)
                throw shape_error(detail::text("diags: shape ", detail::shape_text(stored.shape()),
                                               " is too narrow for a diagonal of ", length));
            return stored(number, part);
        });
}

template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
csr<T, B, Index> speye(std::int64_t rows, std::int64_t cols) {
    return detail::from_diagonals<T, B, Index>("speye", 1, {0}, {rows, cols},
                                               [](auto... /*diagonal*/) { return T{1}; });
}

template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
csr<T, B, Index> speye(std::int64_t size) {
    return weft::speye<T, B, Index>(size, size);
}

/// The Kronecker product: each entry of `left` becomes a block, which is that entry times `right`.
template <sparse_operand S, sparse_operand T>
auto kron(const S& left, const T& right) {
    using parts = detail::parts_of_matrix<S, T>;
    const typename parts::listed a(left);
    const typename parts::listed b(right);
    const auto times = [](std::int64_t m, std::int64_t n) {
        return static_cast<double>(m) * static_cast<double>(n);
    };
    detail::require_countable<typename parts::index_type>(
        "kron", {times(a.nnz(), b.nnz()), times(a.rows(), b.rows()), times(a.cols(), b.cols())});

    typename parts::entries entries(a.nnz() * b.nnz());
    entries.add_blocks(a, b);
    return entries.assembled(a.rows() * b.rows(), a.cols() * b.cols());
}

/// Side by side.
template <sparse_operand First, sparse_operand... Rest>
auto hstack(const First& first, const Rest&... rest) {
    return detail::joined_matrices("hstack", {false, true}, first, rest...);
}

/// One below another.
template <sparse_operand First, sparse_operand... Rest>
auto vstack(const First& first, const Rest&... rest) {
    return detail::joined_matrices("vstack", {true, false}, first, rest...);
}

/// Corner to corner.
template <sparse_operand First, sparse_operand... Rest>
auto block_diag(const First& first, const Rest&... rest) {
    return detail::joined_matrices("block_diag", {true, true}, first, rest...);
}

}  // namespace weft
