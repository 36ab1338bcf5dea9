#pragma once

#include <weft/detail/frontend/sparse_storage.hpp>
#include <weft/detail/mpi/divided_pattern.hpp>

#include <algorithm>
#include <functional>
#include <numeric>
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

/// Sends each process its run of `own`, and joins those that arrive, in the processes' order.
template <class Element>
std::vector<Element> swap_runs(const std::vector<Element>& own, const std::vector<row_range>& runs) {
    communicator& processes = communicator::shared();
    std::vector<int64_t> counts(runs.size());
    std::transform(runs.begin(), runs.end(), counts.begin(), [](row_range run) { return run.size(); });
    counts = processes.swap_counts(counts);
    std::vector<Element> found;
    processes.on_all([&] {
        found = zeros_on_host<Element>(static_cast<std::size_t>(std::reduce(counts.begin(), counts.end())));
    });
    constexpr int64_t bytes = sizeof(Element);
    messages posted;
    Element* next = found.data();
    for (std::size_t peer = 0; peer != runs.size(); next += counts[peer++]) {
        posted.receive(static_cast<int>(peer), next, counts[peer] * bytes);
        posted.send(static_cast<int>(peer), own.data() + runs[peer].first, runs[peer].size() * bytes);
    }
    posted.wait();
    return found;
}

template <class T>
entry_lists<T> swap_runs(const entry_lists<T>& own, const std::vector<row_range>& runs) {
    return {mpi::swap_runs(own.rows, runs), mpi::swap_runs(own.columns, runs),
            mpi::swap_runs(own.values, runs)};
}

/// Sorts entries by their owners, and otherwise keeps their order. Returns the run of each owner.
template <class T>
std::vector<row_range> sort_by_owner(entry_lists<T>& entries, const division& holders) {
    const auto count = static_cast<std::size_t>(communicator::shared().size());
    std::vector<int64_t> ends(count);
    for (std::size_t each = 0; each != count; ++each)
        ends[each] = (each == 0 ? 0 : ends[each - 1]) + block_of(holders, static_cast<int>(each)).size();
    const auto owner_of = [&](int64_t row) {
        return static_cast<std::size_t>(std::upper_bound(ends.begin(), ends.end(), row) - ends.begin());
    };
    std::vector<row_range> runs(count);
    for (const int64_t row : entries.rows) ++runs[owner_of(row)].last;
    for (int64_t next = 0; row_range& run : runs) {
        const int64_t first = std::exchange(next, next + run.last);
        run = {first, first};
    }
    const std::size_t size = entries.rows.size();
    entry_lists<T> sorted{zeros_on_host<int64_t>(size), zeros_on_host<int64_t>(size),
                          zeros_on_host<host_element<T>>(size)};
    for (std::size_t i = 0; i != size; ++i) {
        const auto place = static_cast<std::size_t>(runs[owner_of(entries.rows[i])].last++);
        sorted.rows[place] = entries.rows[i];
        sorted.columns[place] = entries.columns[i];
        sorted.values[place] = entries.values[i];
    }
    entries = std::move(sorted);
    return runs;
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
    std::vector<row_range> runs;
    processes_on<B>().on_all([&] { runs = mpi::sort_by_owner(given, rows); });
    given = mpi::swap_runs(given, runs);
    return mpi::from_own_entries<B, Index>(std::move(given), rows, cols);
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
