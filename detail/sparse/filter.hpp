#pragma once

#include <weft/detail/sparse/rows.hpp>
#include <weft/detail/sparse/running_totals.hpp>

// Stream compaction: keeps the entries that are marked.

namespace weft::detail {

// clang-format off
/// It runs twice: to count each share's marks, and to list them.
template <class Index>
struct list_marks : routine {
    static constexpr int64_t grain = 16;

    WEFT_ROUTINE(list_marks,
    WEFT_SHARED void run(share own, WEFT_IN(byte_mark) marks, WEFT_OUT(int64_t) starts, int64_t lists,
                         WEFT_OUT(Index) places) {
        if (!lists) {
            int count = 0;
            for (int64_t i = own.first; i < own.last; ++i) count += marks[i];
            starts[own.number] = count;
            return;
        }
        // Each place is written until a mark keeps it, since a branch on the marks would be mispredicted.
        const int64_t end = starts[own.number + 1];
        for (int64_t i = own.first, next = starts[own.number]; next < end; ++i) {
            places[next] = (Index)i;
            next += marks[i];
        }
    })
};

/// The listing for a GPU, where a thread takes one mark, so that neighbours store together.
template <class Index>
struct place_marks : routine {
    WEFT_ROUTINE(place_marks,
    WEFT_SHARED void run(share own, WEFT_IN(byte_mark) marks, WEFT_IN(int64_t) starts, WEFT_OUT(Index) places) {
        for (int64_t i = own.first; i < own.last; ++i) {
            if (!marks[i]) continue;
            const int before = (int)(i & 15);
            int rank = 0;
            for (int k = 0; k < 15; ++k) rank += k < before ? marks[i - before + k] : 0;
            places[starts[i >> 4] + rank] = (Index)i;
        }
    })
};

template <class Index>
struct columns_of_places : routine {
    WEFT_ROUTINE(columns_of_places,
    WEFT_SHARED void run(share own, WEFT_IN(int64_t) places, int64_t cols, WEFT_OUT(Index) columns) {
        for (int64_t i = own.first; i < own.last; ++i) columns[i] = (Index)(places[i] % cols);
    })
};
// clang-format on

/// The positions of the set marks. `require(count)` may throw, before the list is allocated.
template <class B, class Index, class Marks, class Require>
device_array<Index> marked_places(const Marks& marks, const Require& require) {
    using lister = list_marks<Index>;
    const int64_t count = element_count(marks.shape);
    const auto starts = new_counts<B>(shares_of<B, lister>(count));
    run_routine<B, lister>(count, marks, starts, 0, device_array<Index>{});
    const int64_t found = accumulate_and_count<B>(starts);
    require(found);
    const auto places = new_array<B, Index>(found);
    if constexpr (requires { engine<B>::works_in_teams(); }) {
        static_assert(engine<B>::template grain<lister> == 16, "place_marks counts in such shares.");
        if (engine<B>::works_in_teams()) {
            run_routine<B, place_marks<Index>>(count, marks, starts, places);
            return places;
        }
    }
    run_routine<B, lister>(count, marks, starts, 1, places);
    return places;
}

/// `keep` has a bool for each entry.
template <class B, class Index, class Marks>
derived_pattern<Index> filter_pattern(const csr_pattern<Index>& given, const Marks& keep) {
    const auto sources = marked_places<B, Index>(keep, [](int64_t /*fewer_than_given*/) {});
    const auto columns = gathered_from<B>(given.columns, sources);
    if (given.is_hypersparse())
        return {make_hypersparse(given.shape(), gathered_from<B>(given.entry_rows, sources), columns),
                sources};
    const auto offsets = new_array<B, Index>(given.rows + 1);
    run_routine<B, count_keys_below<Index>>(given.rows + 1, sources, sources.shape[0], given.offsets, -1,
                                            offsets);
    return {make_pattern(given.shape(), given.longest_row, offsets, columns), sources};
}

/// The pattern of the true elements in a row-major matrix of bools, and each one's flat position there.
template <class B, class Index>
std::pair<shared_pattern<Index>, device_array<int64_t>> pattern_of_marks(const leaf_node<bool, 2>& marks,
                                                                         const purpose& result) {
    require_index_room<Index>(result.operation, marks.shape);
    const auto [rows, cols] = marks.shape;
    const auto places =
        marked_places<B, int64_t>(marks, [&](int64_t count) { require_room<B, Index>(result, count); });
    const auto columns = new_array<B, Index>(places.shape[0]);
    run_routine<B, columns_of_places<Index>>(places.shape[0], places, cols, columns);
    return {measured_pattern<B>(marks.shape, converted_to<B, Index>(offsets_from<B>(places, rows, cols)),
                                columns),
            places};
}

}  // namespace weft::detail
