#pragma once

#include <weft/detail/sparse/rows.hpp>
#include <weft/detail/sparse/running_totals.hpp>

// Stream compaction: keeps the entries that are marked.

namespace weft::detail {

// clang-format off
/// It runs twice: to count each share's marks, and to list them.
template <class Index>
struct list_marks : routine {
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

/// On a GPU, each thread first makes 32 marks the bits of a word, and counts the marks before it in its team.
template <class Index>
struct pack_marks : routine {
    using word = int;
    static constexpr int shared_words = team_size + team_size / 16;

    WEFT_ROUTINE(pack_marks,
    WEFT_SHARED void run(WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) shared, WEFT_IN(byte_mark) marks, int64_t length,
                         int64_t is_aligned, WEFT_OUT(int64_t) starts, WEFT_OUT(int64_t) words) {
        const int64_t first = 32 * (number * team_size + thread);
        uint64_t bits = 0;
        if (is_aligned && first + 32 <= length) {
            // One product gathers the low bits of eight bytes in its top byte.
            for (int i = 0; i < 4; ++i) bits |= ((WEFT_IN(uint64_t))(marks + first))[i] * 0x0102040810204080 >> 56 << 8 * i;
        } else {
            for (int i = 0; i < 32 && first + i < length; ++i) bits |= (uint64_t)marks[first + i] << i;
        }
        const int own = count_bits(team, (unsigned)bits);
        shared[thread] = own;
        barrier_of(team);
        int before = 0;
        for (int back = 1; back < 16; ++back) before += back <= (thread & 15) ? shared[thread - back] : 0;
        if ((thread & 15) == 15) shared[team_size + thread / 16] = before + own;
        barrier_of(team);
        for (int group = 0; group < team_size / 16; ++group) before += group < thread / 16 ? shared[team_size + group] : 0;
        if (first < length) words[first / 32] = (int64_t)bits | (int64_t)before << 32;
        if (thread == team_size - 1) starts[number] = before + own;
    })
};

/// A team then lists its marks in shared memory, so that neighbours can store them together.
template <class Index>
struct place_marks : routine {
    using word = std::uint16_t;
    static constexpr int shared_words = 33 * team_size;  // padded against bank conflicts

    WEFT_ROUTINE(place_marks,
    WEFT_SHARED void run(WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) shared, WEFT_IN(int64_t) words, int64_t count,
                         WEFT_IN(int64_t) starts, WEFT_OUT(Index) places) {
        const int64_t first = number * team_size;
        const int64_t start = starts[number];
        const int found = (int)(starts[number + 1] - start);
        const int64_t own = first + thread < count ? words[first + thread] : 0;
        int next = (int)(own >> 32);
        for (int i = 0; i < 32; ++i) {
            if ((unsigned)own >> i & 1) shared[next + (next >> 6 << 1)] = (word)(32 * thread + i);
            next += (int)((unsigned)own >> i & 1);
        }
        barrier_of(team);
        for (int i = thread; i < found; i += team_size) places[start + i] = (Index)(32 * first + shared[i + (i >> 6 << 1)]);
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
    const int64_t count = element_count(marks.shape);
    const auto room_for = [&](const auto& starts) {
        const int64_t found = accumulate_and_count<B>(starts);
        require(found);
        return new_array<B, Index>(found);
    };
    if constexpr (requires { engine<B>::works_in_teams(); }) {
        if (prefers_teams_for<B, place_marks<Index>>()) {
            const int64_t length = divide_up(count, 32);
            const int64_t teams = divide_up(length, team_size);
            const auto starts = new_counts<B>(teams);
            const auto words = new_array<B, int64_t>(length);
            const bool is_aligned = (marks.op.address.offset + marks.op.storage->misalignment()) % 8 == 0;
            run_routine<B, pack_marks<Index>>(teams, marks, count, int64_t{is_aligned}, starts, words);
            const auto places = room_for(starts);
            run_routine<B, place_marks<Index>>(teams, words, length, starts, places);
            return places;
        }
    }
    using lister = list_marks<Index>;
    const auto starts = new_counts<B>(shares_of<B, lister>(count));
    run_routine<B, lister>(count, marks, starts, 0, device_array<Index>{});
    const auto places = room_for(starts);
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
