#pragma once

#include <weft/backends/gpu/grids.hpp>
#include <weft/detail/sparse/arrays.hpp>

#include <limits>
#include <vector>

// Column index compression for SpMV. A page is 8,192 consecutive columns, and in a banded matrix a merge path
// task touches only a few. Each index then fits in two bytes: which of the task's 8 pages, and the offset in
// it. With doubles and 32-bit indices, that is a sixth less of the matrix to read.

namespace weft::detail {

// clang-format off
/// A team lists a task's pages and encodes its columns. A task with too many gets -1 as its first page.
template <class Index, class T = column_code>
struct encode_columns : routine {
    using word = int;
    static constexpr int shared_words = pages_per_task + 1;
    static_assert(pages_per_task == 8 && page_bits == 13 && sizeof(task_start) == 2 * sizeof(int64_t));

    WEFT_ROUTINE(encode_columns,
    WEFT_SHARED void run(WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) shared,
                         WEFT_IN(int64_t) starts, WEFT_IN(Index) columns, WEFT_OUT(int) pages, WEFT_OUT(T) codes) {
        if (thread <= 8) shared[thread] = -1;
        barrier_of(team);

        const int64_t end = starts[2 * number + 3];
        for (int64_t entry = starts[2 * number + 1] + thread; entry < end; entry += team_size) {
            const int page = (int)(columns[entry] >> 13);
            int slot = 0;
            for (; slot <= 8; ++slot) {
                const int seen = claim(team, shared + slot, page);
                if (seen == -1 || seen == page) break;
            }
            if (slot >= 8) break;
            codes[entry] = (T)(slot << 13 | (int)(columns[entry] & 8191));
        }
        barrier_of(team);

        if (thread < 8) pages[8 * number + thread] = shared[8] == -1 ? shared[thread] : -1;
    })
};
// clang-format on

/// Adds the pages and codes to a table, if most of its tasks can use them. It waits for the back end.
template <class B, class Index>
void page_columns(task_table& table, const merge_path_grid& grid, int64_t cols,
                  const load_node<Index, 1>& columns) {
    if (grid.entries < least_paged_entries || cols >> page_bits > std::numeric_limits<int>::max()) return;
    try {
        const auto pages = new_array<B, int>(grid.tasks * pages_per_task);
        const auto codes = new_array<B, column_code>(grid.entries);
        run_routine<B, encode_columns<Index>>(
            grid.tasks, make_load<int64_t>(table.starts, shape_of_rank<1>{2 * grid.tasks + 2}), columns,
            pages, codes);
        const std::vector<int> found = read_back<B>(pages);
        int64_t encoded = 0;
        for (std::size_t first = 0; first < found.size(); first += pages_per_task)
            encoded += found[first] >= 0;
        if (2 * encoded < grid.tasks) return;
        table.pages = pages.op.storage;
        table.codes = codes.op.storage;
    } catch (const memory_error&) {  // NOLINT(bugprone-empty-catch): the product can do without them
    }
}

}  // namespace weft::detail
