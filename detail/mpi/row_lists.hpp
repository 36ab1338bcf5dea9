#pragma once

#include <weft/detail/mpi/blocks.hpp>
#include <weft/detail/order/stable_order.hpp>
#include <weft/detail/runtime/memory/host_room.hpp>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

// From a process's indices to a sorted list of rows, in which each owner's rows lie together.

namespace weft::detail::mpi {

using row_list = scratch_vector<int64_t>;

/// Lists the distinct rows, and replaces each index with its place in that list.
template <class Index>
row_list list_distinct(std::span<Index> indices) {
    row_list rows;
    if (indices.empty()) return rows;
    const auto [least, greatest] = std::minmax_element(indices.begin(), indices.end());
    const int64_t first = *least, words = (*greatest - first) / 64 + 1;
    if (words > 4 * std::ssize(indices)) {
        rows.assign(indices.begin(), indices.end());
        std::sort(rows.begin(), rows.end());
        rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
        for (Index& each : indices)
            each = static_cast<Index>(std::lower_bound(rows.begin(), rows.end(), each) - rows.begin());
        return rows;
    }

    // Indices that are not far apart are marked in a bitmap, which costs no sort.
    struct word {
        std::uint64_t marks = 0;
        int64_t marks_before = 0;
    };
    scratch_vector<word> bitmap(static_cast<std::size_t>(words));
    const auto word_of = [&](int64_t row) -> word& {
        return bitmap[static_cast<std::size_t>(row - first) / 64];
    };
    const auto bit_of = [&](int64_t row) {
        return std::uint64_t{1} << static_cast<std::uint64_t>(row - first) % 64;
    };
    for (const Index each : indices) word_of(each).marks |= bit_of(each);
    int64_t count = 0;
    for (word& each : bitmap) each.marks_before = std::exchange(count, count + std::popcount(each.marks));
    rows.resize(static_cast<std::size_t>(count));
    for (Index& each : indices) {
        const word& found = word_of(each);
        const int64_t place = found.marks_before + std::popcount(found.marks & (bit_of(each) - 1));
        rows[static_cast<std::size_t>(place)] = std::exchange(each, static_cast<Index>(place));
    }
    return rows;
}

/// The same with a place for each repeat, in the order of the indices.
inline row_list list_with_repeats(std::span<int64_t> indices) {
    const auto order = stable_order(indices.size(), [&](std::size_t i) { return indices[i]; });
    row_list rows(indices.size());
    for (std::size_t place = 0; place != order.size(); ++place)
        rows[place] = std::exchange(indices[order[place]], static_cast<int64_t>(place));
    return rows;
}

/// The places of a block's rows in a sorted list.
inline row_range places_of(row_range block, std::span<const int64_t> rows) {
    const auto place = [&](int64_t row) {
        return std::lower_bound(rows.begin(), rows.end(), row) - rows.begin();
    };
    return {place(block.first), place(block.last)};
}

}  // namespace weft::detail::mpi
