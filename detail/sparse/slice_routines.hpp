#pragma once

#include <weft/detail/sparse/arrays.hpp>
#include <weft/detail/sparse/row_slices.hpp>

// The routines that survey a matrix and lay it out in slices. They move values as unsigned words, `parts` to
// a value. Those that can take a sample visit `every` so many windows of rows.

namespace weft::detail {

static_assert(slice_window == 256 && tallest_slice == 32, "The routines' text has these numbers.");

inline constexpr int longest_block_run = 6;

// clang-format off
/// Sets mark 0 if a row is longer than `longest`, and mark b unless the other rows are made of runs of b
/// neighbouring columns.
template <class Index>
struct survey_rows : routine {
    static constexpr int64_t grain = 4;
    static_assert(longest_block_run == 6);

    WEFT_ROUTINE(survey_rows,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, int64_t longest,
                         WEFT_OUT(int) marks) {
        int found = 0;
        for (int64_t row = own.first; row < own.last; ++row) {
            const int64_t end = offsets[row + 1];
            if (end - offsets[row] > longest) { found |= 1; continue; }
            int length = 0;
            for (int64_t entry = offsets[row]; entry < end && found < 124; ++entry) {
                ++length;
                if (entry + 1 < end && columns[entry + 1] == columns[entry] + 1) continue;
                for (int b = 2; b <= 6; ++b) found |= length % b != 0 ? 1 << b : 0;
                length = 0;
            }
        }
        for (int b = 0; b <= 6; ++b) {
            if ((found >> b & 1) != 0) marks[b] = 1;
        }
    })
};

/// A stable counting sort of each window's rows, longest first. Those past `longest` count as empty.
template <class Index, class T = std::uint8_t>
struct sort_windows : routine {
    static constexpr int64_t grain = slice_window;

    WEFT_ROUTINE(sort_windows,
    WEFT_SHARED int kept_length(WEFT_IN(Index) offsets, int64_t rows, int64_t longest, int64_t row) {
        return row >= rows || offsets[row + 1] - offsets[row] > longest ? 0 : (int)(offsets[row + 1] - offsets[row]);
    }

    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, int64_t rows, int64_t every, int64_t longest,
                         WEFT_OUT(T) order) {
        for (int64_t first = own.first * every; first < own.last * every; first += 256 * every) {
            int next[257];
            for (int length = 0; length <= longest; ++length) next[length] = 0;
            for (int i = 0; i < 256; ++i) ++next[kept_length(offsets, rows, longest, first + i)];
            int place = 0;
            for (int length = (int)longest; length >= 0; --length) {
                const int count = next[length];
                next[length] = place;
                place += count;
            }
            for (int i = 0; i < 256; ++i) order[first + next[kept_length(offsets, rows, longest, first + i)]++] = (T)i;
        }
    })
};

/// Counts the entries of each 32 rows, without those of rows past `longest`.
template <class Index>
struct count_sliced_entries : routine {
    static constexpr int64_t grain = tallest_slice;

    WEFT_ROUTINE(count_sliced_entries,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, int64_t rows, int64_t every, int64_t longest,
                         WEFT_OUT(int64_t) counts) {
        for (int64_t first = own.first; first < own.last; first += 32) {
            const int64_t top = first / 256 * every * 256 + first % 256;
            int64_t count = 0;
            for (int64_t row = top; row < top + 32 && row < rows; ++row)
                count += offsets[row + 1] - offsets[row] > longest ? 0 : offsets[row + 1] - offsets[row];
            counts[first / 32] = count;
        }
    })
};

/// Merges each slice's rows. A slot starts at the least key among their next entries, and takes those within
/// `reach` of it. A key is a column, less the lane if `reach` is 0. If `parts` is not 0, values must be equal
/// too. It runs to count, and if `most` is negative to write. Once a slice has `most` slots, each further
/// entry counts as `weight`. Where all of a slice's columns are within reach, its longest row gives the count.
template <class Index, class T>
struct list_slots : routine {
    WEFT_ROUTINE(list_slots,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(T) words,
                         WEFT_IN(uint8_t) order, int64_t rows, int64_t every, int64_t longest, int64_t height,
                         int64_t block, int64_t reach, int64_t parts, int64_t most, int64_t weight,
                         WEFT_OUT(int64_t) starts, WEFT_OUT(int) slots, WEFT_OUT(T) values) {
        const int ended = 2147483647;
        const int slope = reach == 0 ? 1 : 0;
        for (int64_t first = own.first; first < own.last; first += height) {
            const int64_t window = first / 256 * every * 256;
            Index next[32];
            Index end[32];
            int key[32];
            int64_t left = ended;
            int64_t right = 0;
            int64_t length = 0;
            for (int lane = 0; lane < height; ++lane) {
                const int64_t place = first % 256 + lane;
                const int64_t row = window + (reach == 0 ? place : order[window + place]);
                const bool is_kept = row < rows && offsets[row + 1] - offsets[row] <= longest;
                next[lane] = is_kept ? offsets[row] : 0;
                end[lane] = is_kept ? offsets[row + 1] : 0;
                key[lane] = next[lane] < end[lane] ? (int)columns[next[lane]] - slope * lane : ended;
                if (reach == 0 || key[lane] == ended) continue;
                left = key[lane] < left ? key[lane] : left;
                right = columns[end[lane] - 1] > right ? columns[end[lane] - 1] : right;
                length = end[lane] - next[lane] > length ? end[lane] - next[lane] : length;
            }
            if (reach > 0 && right - left <= reach && length <= most) {
                starts[first / height] = length / block;
                continue;
            }
            int64_t slot = most < 0 ? starts[first / height] : 0;
            for (; slot != most; ++slot) {
                int least = ended;
                for (int lane = 0; lane < height; ++lane) least = key[lane] < least ? key[lane] : least;
                if (least == ended) break;
                const int64_t bound = least + reach < ended ? least + reach : ended - 1;
                unsigned lanes = 0;
                int64_t model = 0;
                for (int lane = 0; lane < height; ++lane) {
                    if (key[lane] > bound) continue;
                    const int64_t word = next[lane] * parts;
                    if (lanes == 0) model = word;
                    if (parts > 0 && (words[word] != words[model] || words[word + parts - 1] != words[model + parts - 1]))
                        continue;
                    lanes |= 1U << lane;
                    next[lane] += (Index)block;
                    key[lane] = next[lane] < end[lane] ? (int)columns[next[lane]] - slope * lane : ended;
                }
                if (most >= 0) continue;
                slots[2 * slot] = least;
                slots[2 * slot + 1] = (int)lanes;
                for (int64_t part = 0; part < parts; ++part) values[slot * parts + part] = words[model + part];
            }
            if (most < 0) continue;
            for (int lane = 0; lane < height; ++lane) slot += weight * (end[lane] - next[lane]);
            starts[first / height] = slot;
        }
    })
};

/// The same for slices of 32 rows: a team takes a window, and a thread a row.
template <class Index, class T>
struct list_slots_in_teams : routine {
    using word = int;
    static constexpr int shared_words = 2 * slice_window + 1;

    WEFT_ROUTINE(list_slots_in_teams,
    WEFT_SHARED void run(WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) shared, WEFT_IN(Index) offsets,
                         WEFT_IN(Index) columns, WEFT_IN(T) words, WEFT_IN(uint8_t) order, int64_t rows,
                         int64_t every, int64_t longest, int64_t height, int64_t block, int64_t reach, int64_t parts,
                         int64_t most, int64_t weight, WEFT_OUT(int64_t) starts, WEFT_OUT(int) slots,
                         WEFT_OUT(T) values) {
        const int ended = 2147483647;
        const int lane = thread % 32;
        const int64_t slice = number * 8 + thread / height;
        const int64_t window = number * every * 256;
        const int64_t row = window + (reach == 0 ? thread : order[window + thread]);
        const int64_t base = offsets[window];
        const bool is_kept = row < rows && offsets[row + 1] - offsets[row] <= longest;
        int64_t next = is_kept ? offsets[row] : base;
        const int64_t end = is_kept ? offsets[row + 1] : base;
        int64_t slot = most < 0 ? starts[slice] : 0;
        WEFT_LOCAL(word) keys = shared + (thread - lane);
        WEFT_LOCAL(word) places = keys + 256;
        if (thread == 0) shared[512] = -1;
        barrier_of(team);
        for (int round = 0;; ++round) {
            const int key = next < end && slot != most ? (int)columns[next] - (reach == 0 ? lane : 0) : ended;
            keys[lane] = key;
            places[lane] = (int)(next - base);
            if (key != ended) shared[512] = round;
            barrier_of(team);

            const bool goes_on = shared[512] == round;
            int least = ended;
            int leader = 0;
            for (int other = 0; other < 32; ++other) {
                leader = keys[other] < least ? other : leader;
                least = keys[other] < least ? keys[other] : least;
            }
            const int64_t model = (base + places[leader]) * parts;
            const bool takes = key != ended && key <= least + reach &&
                (parts == 0 || (words[next * parts] == words[model] &&
                                words[next * parts + parts - 1] == words[model + parts - 1]));
            barrier_of(team);
            if (!goes_on) break;

            keys[lane] = takes ? (int)(1U << lane) : 0;
            barrier_of(team);
            if (most < 0 && takes && lane == leader) {
                int lanes = 0;
                for (int other = 0; other < 32; ++other) lanes |= keys[other];
                slots[2 * slot] = least;
                slots[2 * slot + 1] = lanes;
                for (int64_t part = 0; part < parts; ++part) values[slot * parts + part] = words[model + part];
            }
            next += takes ? block : 0;
            slot += least != ended ? 1 : 0;
            barrier_of(team);
        }
        keys[lane] = (int)(end - next);
        barrier_of(team);
        if (most >= 0 && lane == 0) {
            for (int other = 0; other < 32; ++other) slot += weight * keys[other];
            starts[slice] = slot;
        }
    })
};

/// Fills one lane of a slice's slots with values, and with codes of `halves` 16-bit halves.
template <class Index, class T>
struct fill_slots : routine {
    WEFT_ROUTINE(fill_slots,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(T) words,
                         WEFT_IN(uint8_t) order, int64_t rows, int64_t height, int64_t block, int64_t halves,
                         int64_t parts, WEFT_IN(int) starts, WEFT_IN(int) slots, WEFT_OUT(uint16_t) narrow,
                         WEFT_OUT(unsigned) wide, WEFT_OUT(T) values) {
        const int bits = exponent_from(height);
        for (int64_t place = own.first; place < own.last; ++place) {
            const int64_t lane = place & (height - 1);
            const int64_t row = halves == 0 ? place : place / 256 * 256 + order[place];
            int64_t entry = row < rows ? offsets[row] : 0;
            const int64_t end = starts[(place >> bits) + 1];
            for (int64_t slot = starts[place >> bits]; slot < end; ++slot) {
                const bool has_entry = ((unsigned)slots[2 * slot + 1] >> lane & 1) != 0;
                const unsigned code = has_entry && halves > 0 ? (unsigned)(columns[entry] - slots[2 * slot]) : 0;
                if (halves == 1) narrow[slot * height + lane] = (uint16_t)code;
                if (halves == 2) wide[slot * height + lane] = code;
                for (int64_t k = 0; k < block; ++k) {
                    const int64_t from = has_entry ? (entry + k) * parts : 0;
                    const int64_t to = ((slot * block + k) * height + lane) * parts;
                    values[to] = words[from];
                    if (parts == 2) values[to + 1] = words[from + 1];
                }
                entry += has_entry ? block : 0;
            }
        }
    })
};
// clang-format on

}  // namespace weft::detail
