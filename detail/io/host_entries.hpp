#pragma once

#include <weft/csr.hpp>
#include <weft/detail/io/size_limit.hpp>

#include <algorithm>
#include <limits>
#include <string_view>
#include <vector>

namespace weft::detail {

/// The entries of a file, in its order.
template <class T, class Index>
struct host_entries {
    std::vector<Index> row_ids;
    std::vector<Index> columns;
    host_vector<T> values;

    [[gnu::always_inline]] void add(int64_t row, int64_t column, const host_element<T>& value) {
        if (values.size() == values.capacity()) make_room(1);
        row_ids.push_back(static_cast<Index>(row));
        columns.push_back(static_cast<Index>(column));
        values.push_back(value);
    }

    [[gnu::noinline]] void make_room(std::size_t more) {
        make_room_for_more(row_ids, more);
        make_room_for_more(columns, more);
        make_room_for_more(values, more);
    }

    /// An array file's entries are values alone.
    void append(const host_entries& more) {
        make_room_for_more(row_ids, more.row_ids.size());
        make_room_for_more(columns, more.columns.size());
        make_room_for_more(values, more.values.size());
        row_ids.insert(row_ids.end(), more.row_ids.begin(), more.row_ids.end());
        columns.insert(columns.end(), more.columns.begin(), more.columns.end());
        values.insert(values.end(), more.values.begin(), more.values.end());
    }

    /// It keeps the memory.
    void clear() {
        row_ids.clear();
        columns.clear();
        values.clear();
    }
};

template <class Index>
void require_file_fits(std::string_view origin, int64_t count) {
    if (count <= std::numeric_limits<Index>::max()) return;
    refuse_file(origin, "the matrix is too large for ", 8 * sizeof(Index),
                "-bit indices; use std::int64_t indices");
}

/// Moves elements to a back end, so that a large file is not held twice.
template <class B, class T>
device_array<T> hand_over(host_vector<T>& elements) {
    const host_vector<T> taken = std::move(elements);
    return upload_leaf<B, T>(shape_of_rank<1>{std::ssize(taken)}, taken);
}

/// The reader has checked each entry against the shape, since only it can say where a bad one is.
template <class B, class T, class Index>
csr<T, B, Index> assemble_entries(std::string_view origin, int64_t rows, int64_t cols,
                                  host_entries<T, Index> entries) {
    require_file_fits<Index>(origin, std::ssize(entries.values));
    const auto maker =
        assembler_for<T, B, Index>({origin, "rows", "columns", "columns"}, rows, cols, index_base::zero);
    const bool rows_fall = !std::is_sorted(entries.row_ids.begin(), entries.row_ids.end());
    return {access{},
            maker.from_own_entries(hand_over<B, Index>(entries.row_ids), hand_over<B, Index>(entries.columns),
                                   hand_over<B, T>(entries.values), rows_fall)};
}

}  // namespace weft::detail
