#pragma once

#include <weft/detail/sparse/routine.hpp>

// The GPU kernels of SpGEMM's symbolic phase. They find a row's columns with a hash table, or with a bitmap
// if it is long. Those two run twice: to count the columns, and to write them in order. A term is one product
// a(i, k) * b(k, j).

namespace weft::detail {

/// Hash table slots for each thread. A row fits a table if its terms would fill at most three quarters.
inline constexpr int slots_per_lane = 16;
/// A table is shared by 2, 4, ... `team_size` threads.
inline constexpr int table_sizes = 8;
/// The most 32-bit words in a team's bitmap, which covers one window of columns at a time.
inline constexpr int window_words = 4096;

// clang-format off
/// Bins rows by their number of terms. A row's bin is the smallest table that it fits, or `table_sizes` if it
/// is long (over `most` terms), or `table_sizes + 1` if it is huge (over `huge` entries of a).
template <class Index>
struct choose_tables : routine {
    static_assert(slots_per_lane == 16 && table_sizes == 8);

    WEFT_ROUTINE(choose_tables,
    WEFT_SHARED void run(share own, WEFT_IN(Index) a_offsets, WEFT_IN(Index) a_columns, WEFT_IN(Index) b_offsets,
                         int64_t most, int64_t huge, WEFT_OUT(Index) tables) {
        for (int64_t row = own.first; row < own.last; ++row) {
            const int64_t end = a_offsets[row + 1];
            int64_t terms = end - a_offsets[row] > most ? most + 1 : 0;
            for (int64_t entry = a_offsets[row]; entry < end && terms <= most; ++entry)
                terms += b_offsets[a_columns[entry] + 1] - b_offsets[a_columns[entry]];
            int table = 0;
            while (table < 8 && (terms > most || terms > (24 << table))) ++table;
            tables[row] = table + (end - a_offsets[row] > huge);
        }
    })
};

/// A group of `lanes` threads takes a row, with a linear-probing hash table in shared memory. `across` of
/// them read each row of b. The columns are then sorted by counting the smaller ones.
template <class Index>
struct hash_rows : routine {
    using word = Index;
    static constexpr int shared_words = team_size * slots_per_lane + team_size / 2;

    WEFT_ROUTINE(hash_rows,
    WEFT_SHARED void run(WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) shared,
                         WEFT_IN(Index) a_offsets, WEFT_IN(Index) a_columns, WEFT_IN(Index) b_offsets,
                         WEFT_IN(Index) b_columns, WEFT_IN(Index) rows, int64_t first, int64_t last,
                         int64_t group_lanes, int64_t across, WEFT_OUT(int64_t) starts, int64_t writes,
                         WEFT_OUT(Index) columns) {
        const int lanes = (int)group_lanes;
        const int lane = thread % lanes;
        const int slots = lanes * slots_per_lane;
        const int64_t place = first + number * (team_size / lanes) + thread / lanes;
        const bool active = place < last;
        const int64_t row = active ? rows[place] : 0;
        const int64_t start = active && writes ? starts[row] : 0;

        // The counter after each table also pads it against bank conflicts.
        WEFT_LOCAL(word) table = shared + thread / lanes * (slots + 1);
        for (int slot = lane; slot < slots; slot += lanes) table[slot] = -1;
        if (lane == 0) table[slots] = 0;
        barrier_of(team);

        const int step = (int)across;
        const int64_t end = active ? a_offsets[row + 1] : 0;
        for (int64_t entry = a_offsets[row] + lane / step; entry < end; entry += lanes / step) {
            const int64_t inner = a_columns[entry];
            const int64_t inner_end = b_offsets[inner + 1];
            for (int64_t term = b_offsets[inner] + lane % step; term < inner_end; term += step) {
                const Index column = b_columns[term];
                int slot = (int)((unsigned)((uint64_t)column ^ (uint64_t)column >> 32) * 2654435761U >> 20) * slots >> 12;
                for (;; slot = (slot + 1) & (slots - 1)) {
                    const Index seen = claim(team, table + slot, column);
                    if (seen == -1) {
                        const Index found = count_in(team, table + slots);
                        if (writes) columns[start + found] = column;
                    }
                    if (seen == -1 || seen == column) break;
                }
            }
        }
        barrier_of(team);

        const int count = writes ? (int)table[slots] : 0;
        if (active && !writes && lane == 0) starts[row] = table[slots];
        for (int i = lane; i < count; i += lanes) table[i] = columns[start + i];
        barrier_of(team);

        for (int i = lane; i < count; i += lanes) {
            const Index column = table[i];
            int rank = 0;
            for (int other = 0; other < count; ++other) rank += table[other] < column;
            columns[start + rank] = column;
        }
    })
};

/// `threads` threads, from many teams, take a huge row together, and flag its columns in a dense row of
/// `marks`. A launch reads only the rows of b whose length is in (shortest, longest].
template <class Index>
struct mark_huge_rows : routine {
    WEFT_ROUTINE(mark_huge_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) a_offsets, WEFT_IN(Index) a_columns, WEFT_IN(Index) b_offsets,
                         WEFT_IN(Index) b_columns, WEFT_IN(Index) rows, int64_t first, int64_t threads,
                         int64_t across, int64_t shortest, int64_t longest, int64_t cols, WEFT_OUT(byte_mark) marks) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t row = rows[first + i / threads];
            const int64_t end = a_offsets[row + 1];
            for (int64_t entry = a_offsets[row] + i % threads / across; entry < end; entry += threads / across) {
                const int64_t inner = a_columns[entry];
                const int64_t inner_end = b_offsets[inner + 1];
                if (inner_end - b_offsets[inner] <= shortest || inner_end - b_offsets[inner] > longest) continue;
                for (int64_t term = b_offsets[inner] + i % across; term < inner_end; term += across)
                    marks[i / threads * cols + b_columns[term]] = 1;
            }
        }
    })
};

/// A long row is divided among `parts` teams, each with `span` windows of columns. A bitmap gives the columns
/// already sorted. If `marked_cols` is not 0, `mark_huge_rows` has flagged them in a row of `marks` that
/// long.
template <class Index>
struct mark_rows : routine {
    using word = int;
    static constexpr int shared_words = window_words + team_size + 16 + 1;
    static_assert(team_size == 16 * 16);

    WEFT_ROUTINE(mark_rows,
    WEFT_SHARED void run(WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) shared,
                         WEFT_IN(Index) a_offsets, WEFT_IN(Index) a_columns, WEFT_IN(Index) b_offsets,
                         WEFT_IN(Index) b_columns, WEFT_IN(Index) rows, int64_t first, int64_t parts, int64_t span,
                         int64_t words, int64_t across, WEFT_IN(byte_mark) marks, int64_t marked_cols,
                         WEFT_OUT(int64_t) part_starts, int64_t first_part, WEFT_IN(int64_t) starts, int64_t writes,
                         WEFT_OUT(Index) columns) {
        WEFT_LOCAL(word) counts = shared + window_words;
        WEFT_LOCAL(word) group_counts = counts + team_size;
        WEFT_LOCAL(word) nearest = group_counts + 16;
        const int64_t row = rows[first + number / parts];
        const int64_t width = 32 * words;
        const int own_words = (int)words / team_size;
        const int64_t length = marked_cols > 0 ? 0 : a_offsets[row + 1] - a_offsets[row];
        // Threads for each row of b. With several windows and a very long row of a, one: each window goes
        // through all of a's row, and finds only a part of each row of b.
        int step = parts * span > 1 && length > 16 * team_size ? 1 : (int)across;
        while (step < team_size && 2 * step * length <= team_size) step *= 2;
        int64_t next = writes ? starts[row] + part_starts[first_part + number] : 0;

        for (int64_t window = 0; window < span;) {
            const int64_t left = (number % parts * span + window) * width;
            for (int i = thread; i < words; i += team_size) {
                unsigned bits = 0;
                for (int bit = 0; bit < 32 && left + 32 * i + bit < marked_cols; ++bit)
                    bits |= (unsigned)marks[number / parts * marked_cols + left + 32 * i + bit] << bit;
                shared[i] = (int)bits;
            }
            if (thread == 0) *nearest = marked_cols > 0 ? 1 : 0x7FFFFFFF;
            barrier_of(team);

            // Windows with no column are skipped.
            int64_t beyond = 0x7FFFFFFF * width;
            const int64_t end = a_offsets[row] + length;
            for (int64_t entry = a_offsets[row] + thread / step; entry < end; entry += team_size / step) {
                const int64_t inner = a_columns[entry];
                const int64_t inner_end = b_offsets[inner + 1];
                int64_t term = left == 0 ? b_offsets[inner] : first_from(b_columns, b_offsets[inner], inner_end, left);
                for (term += thread % step; term < inner_end; term += step) {
                    const int64_t bit = b_columns[term] - left;
                    if (bit >= width) {
                        if (bit < beyond) beyond = bit;
                        break;
                    }
                    set_bits(team, shared + (bit >> 5), (int)(1U << (bit & 31)));
                }
            }
            if (span > 1) lower_to(team, nearest, (int)(beyond / width));
            barrier_of(team);

            int count = 0;
            for (int i = 0; i < own_words; ++i) count += count_bits(team, (unsigned)shared[thread * own_words + i]);
            counts[thread] = count;
            barrier_of(team);

            if (thread < 16) {
                count = 0;
                for (int i = 0; i < 16; ++i) count += counts[thread * 16 + i];
                group_counts[thread] = count;
            }
            barrier_of(team);

            int64_t place = next;
            for (int i = 0; i < 16; ++i) {
                next += group_counts[i];
                place += (i < thread / 16 ? group_counts[i] : 0) + (i < thread % 16 ? counts[thread / 16 * 16 + i] : 0);
            }
            for (int i = thread * own_words; writes && i < (thread + 1) * own_words; ++i) {
                for (unsigned bits = (unsigned)shared[i]; bits != 0; bits &= bits - 1)  // NOLINT(*-use-auto)
                    columns[place++] = (Index)(left + 32 * i + count_bits(team, ~bits & (bits - 1)));
            }
            window += *nearest;
            barrier_of(team);
        }
        if (!writes && thread == 0) part_starts[first_part + number] = next;
    })
};

/// Turns the counts of a row's parts into their starts within it.
template <class Index>
struct join_parts : routine {
    WEFT_ROUTINE(join_parts,
    WEFT_SHARED void run(share own, WEFT_IN(Index) rows, int64_t first, int64_t parts, WEFT_OUT(int64_t) part_starts,
                         WEFT_OUT(int64_t) lengths) {
        for (int64_t i = own.first; i < own.last; ++i) {
            int64_t length = 0;
            for (int64_t part = i * parts; part < (i + 1) * parts; ++part) {
                const int64_t count = part_starts[part];
                part_starts[part] = length;
                length += count;
            }
            lengths[rows[first + i]] = length;
        }
    })
};
// clang-format on

}  // namespace weft::detail
