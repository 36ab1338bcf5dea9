#pragma once

#include <weft/detail/frontend/sparse_storage.hpp>
#include <weft/detail/mpi/divided_pattern.hpp>
#include <weft/detail/mpi/routes.hpp>

#include <algorithm>
#include <functional>
#include <vector>

// A sparse matrix's entries travel as lists on the host. Each function here that communicates also throws on
// all processes if one has failed.

namespace weft::detail::mpi {

/// Rows and columns are global, and count from 0.
template <class T>
struct entry_lists {
    std::vector<int64_t> rows{};
    std::vector<int64_t> columns{};
    host_vector<T> values{};

    /// Drops the entries that `keep(row, column)` refuses. It may change both.
    template <class Keep>
    void filter(const Keep& keep) {
        std::size_t kept = 0;
        for (std::size_t i = 0; i != rows.size(); ++i) {
            if (!keep(rows[i], columns[i])) continue;
            rows[kept] = rows[i];
            columns[kept] = columns[i];
            values[kept++] = values[i];
        }
        rows.resize(kept);
        columns.resize(kept);
        values.resize(kept);
    }
};

/// The processes, once B is ready for distributed work.
template <class B>
communicator& processes_on() {
    return evaluation_on<B>().processes;
}

template <class T>
entry_lists<T> swap_runs(const entry_lists<T>& own, const std::vector<row_range>& runs) {
    return {mpi::swap_runs(own.rows, runs), mpi::swap_runs(own.columns, runs),
            mpi::swap_runs(own.values, runs)};
}

/// The entries of a matrix on the inner back end, whose rows start at `first_row`.
template <class B, class T, class Index>
entry_lists<T> entries_in(const stored_matrix<T, Index>& matrix, int64_t first_row = 0) {
    if (!matrix.pattern) return {};
    entry_lists<T> found{on_host<B>(entry_rows_of<B>(*matrix.pattern)), on_host<B>(matrix.pattern->columns),
                         download_contiguous<B>(matrix.values)};
    for (int64_t& row : found.rows) row += first_row;
    return found;
}

/// This process's entries, in row-major order.
template <class B, class T, class Index>
entry_lists<T> own_entries(const divided_matrix_node<T, Index>& matrix) {
    entry_lists<T> found;
    processes_on<B>().on_all([&] {
        found = mpi::entries_in<B, T, Index>({matrix.op.pattern->block, child<0>(matrix)},
                                             own_block(matrix.op.pattern->rows).first);
    });
    return found;
}

/// Gives each process the rows that it wants, from all of their `own_entries`.
template <class T>
entry_lists<T> wanted_rows(const entry_lists<T>& own, row_range wanted) {
    std::vector<row_range> runs = communicator::shared().from_each(wanted);
    for (row_range& run : runs) run = places_of(run, own.rows);
    return mpi::swap_runs(own, runs);
}

/// These rows as a matrix on the inner back end, with repeats summed. It may be hypersparse.
template <class B, class Index, class T>
stored_matrix<T, Index> block_of_entries(entry_lists<T> entries, row_range rows, int64_t cols) {
    for (int64_t& row : entries.rows) row -= rows.first;
    const shape_of_rank<1> count{std::ssize(entries.rows)};
    const auto row_ids = upload_leaf<B, int64_t>(count, entries.rows);
    const auto columns = upload_leaf<B, int64_t>(count, entries.columns);
    const auto values = upload_leaf<B, T>(count, entries.values);
    entries = {};
    return assembler_for<T, B, Index>({"coo", "rows", "columns", "column_ids"}, rows.size(), cols,
                                      index_base::zero)
        .from_entries(row_ids, columns, values);
}

/// As in any distributed array, each process's values have some storage, so that matrices differ by that.
template <class B, class T>
device_array<T> with_own_storage(device_array<T> values) {
    if (values.shape[0] == 0) values.op.storage = shared_storage<B, T>(1);
    return values;
}

/// The matrix of the blocks that `make()` gives on each process.
template <class B, class T, class Index>
divided_matrix_node<T, Index> from_blocks(const division& rows,
                                          function_ref<stored_matrix<T, Index>()> make) {
    stored_matrix<T, Index> own;
    processes_on<B>().on_all([&] {
        own = make();
        own.values = mpi::with_own_storage<B>(own.values);
    });
    return make_divided_matrix(
        share_value(divided_pattern<Index>(rows, own.pattern, division_of_blocks(own.values.shape[0]))),
        own.values);
}

/// The same from entries that all lie in this process's rows.
template <class B, class Index, class T>
divided_matrix_node<T, Index> from_own_entries(entry_lists<T> own, const division& rows, int64_t cols) {
    return mpi::from_blocks<B, T, Index>(
        rows, [&] { return mpi::block_of_entries<B, Index>(std::move(own), own_block(rows), cols); });
}

/// The matrix of all processes' entries, which lie inside the shape and may be in any process's rows. Repeats
/// are summed. The blocks of `rows` are in the processes' order.
template <class B, class Index, class T>
divided_matrix_node<T, Index> assemble(entry_lists<T> given, const division& rows, int64_t cols) {
    processes_on<B>();
    const block_finder owner_of(rows);
    const routes by_row([&](const auto& send) {
        for (std::size_t i = 0; i != given.rows.size(); ++i) send(i, owner_of(given.rows[i]));
    });
    entry_lists<T> own;
    by_row.deliver(given.values, own.values);
    by_row.deliver(given.columns, own.columns);
    by_row.deliver(given.rows, own.rows);  // last, since the routes follow it
    return mpi::from_own_entries<B, Index>(std::move(own), rows, cols);
}

/// The matrix itself, or a copy if its rows are divided in another way.
template <class B, class T, class Index>
divided_matrix_node<T, Index> divided_as(const divided_matrix_node<T, Index>& matrix, const division& rows) {
    if (have_same_blocks(matrix.op.pattern->rows, rows)) return matrix;
    entry_lists<T> own = mpi::wanted_rows(mpi::own_entries<B>(matrix), own_block(rows));
    return mpi::from_own_entries<B, Index>(std::move(own), rows, matrix.shape[1]);
}

/// This process's rows of a matrix that all have.
template <class B, class Index, class T>
divided_matrix_node<T, Index> from_replicated(entry_lists<T> whole, const shape_of_rank<2>& shape) {
    const division rows = even_division(shape[0]);
    const row_range own = own_block(rows);
    whole.filter([&](int64_t row, int64_t /*column*/) { return own.holds({row, row + 1}); });
    return mpi::from_own_entries<B, Index>(std::move(whole), rows, shape[1]);
}

/// Throws on all unless each process gives the same numbers.
inline void require_replicated(std::string_view operation, const std::array<int64_t, 3>& summary) {
    const auto given = communicator::shared().from_each(summary);
    const auto other = std::adjacent_find(given.begin(), given.end(), std::not_equal_to<>());
    if (other == given.end()) return;
    throw format_error(
        text(operation, ": process ", other + 1 - given.begin(),
             " gives another size or other elements than process 0, but what is not distributed must be the "
             "same on all. Use from_local for each process's own"));
}

}  // namespace weft::detail::mpi
