#pragma once

#include <weft/detail/order/sort_job.hpp>

#include <utility>

// A merge sort of lines, in routines. Short runs are sorted first, and each further pass merges pairs of
// them. Every routine writes the first `kept` places of a line, which is all of them until the last pass.

namespace weft::detail {

// clang-format off
// NOLINTBEGIN(modernize-use-auto): OpenCL C has no auto
/// A team sorts a tile in shared memory with a bitonic network. The tile is one run of a long line, or
/// several short lines that are padded to a power of two. Ties go to the earlier place, so padding stays
/// last.
template <class Index>
struct sort_tiles : keyed_routine {
    using word = unsigned;

    WEFT_ROUTINE(sort_tiles,
    enum { tile = 1024 };

    /// Shared memory has a plane of places, and one for each half of the keys.
    WEFT_SHARED Index key_at(WEFT_LOCAL(word) shared, int slot) {
        const uint64_t high = sizeof(Index) == 8 ? shared[2 * tile + slot] : 0;
        return (Index)(high << 32 | shared[tile + slot]);
    }

    WEFT_SHARED void put_at(WEFT_LOCAL(word) shared, int slot, uint64_t key, word place) {
        shared[slot] = place;
        shared[tile + slot] = (word)key;
        if (sizeof(Index) == 8) shared[2 * tile + slot] = (word)(key >> 32);
    }

    WEFT_SHARED void order_pair(WEFT_LOCAL(word) shared, int low, int high) {
        const Index low_key = key_at(shared, low);
        const Index high_key = key_at(shared, high);
        const word low_place = shared[low];
        const word high_place = shared[high];
        if (high_key < low_key || (high_key == low_key && high_place < low_place)) {
            put_at(shared, low, high_key, high_place);
            put_at(shared, high, low_key, low_place);
        }
    }

    WEFT_SHARED void run(WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) shared,
                         WEFT_IN(Index) given, int64_t flipped, int64_t infinity, int64_t lines,
                         int64_t length, int64_t width_bits, int64_t kept, int64_t writes,
                         WEFT_OUT(Index) values, WEFT_OUT(int64_t) positions) {
        const int bits = (int)width_bits;
        const int width = 1 << bits;
        const int64_t tiles_in_line = (length + tile - 1) / tile;
        const int64_t first_line = number / tiles_in_line * (tile >> bits);
        const int64_t start = number % tiles_in_line * tile;
        for (int slot = thread; slot < tile; slot += team_size) {
            const int64_t line = first_line + (slot >> bits);
            const int place = slot & (width - 1);
            Index key = (Index)~(Index)0;
            if (line < lines && start + place < length)
                key = key_of(given[line * length + start + place], flipped, infinity);
            put_at(shared, slot, key, (word)place);
        }
        barrier_of(team);
        // Runs of `merged` are joined by comparing mirrored places, and then ever nearer ones.
        int merged = 1;
        int gap = 1;
        while (merged < width) {
            for (int pair = thread; pair < tile / 2; pair += team_size) {
                const int low = 2 * pair - (pair & (gap - 1));
                order_pair(shared, low, gap == merged ? low ^ (2 * gap - 1) : low + gap);
            }
            merged = gap == 1 ? 2 * merged : merged;
            gap = gap == 1 ? merged : gap / 2;
            barrier_of(team);
        }
        for (int slot = thread; slot < tile; slot += team_size) {
            const int64_t line = first_line + (slot >> bits);
            const int64_t rank = start + (slot & (width - 1));
            if (line < lines && rank < kept) {
                const int64_t position = start + shared[slot];
                if (writes & writes_values) values[line * kept + rank] = given[line * length + position];
                if (writes & writes_positions) positions[line * kept + rank] = position;
            }
        }
    })

    static constexpr int shared_words = (sizeof(Index) == 8 ? 3 : 2) * tile;
};

/// Without teams, each element counts those of its run that go before it.
template <class Index>
struct rank_in_runs : keyed_routine {
    WEFT_ROUTINE(rank_in_runs,
    enum { width = 16 };

    WEFT_SHARED void run(share own, WEFT_IN(Index) given, int64_t flipped, int64_t infinity, int64_t length,
                         int64_t kept, int64_t writes, WEFT_OUT(Index) values, WEFT_OUT(int64_t) positions) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t line = i / length;
            const int64_t position = i - line * length;
            const int64_t start = position - position % width;
            const Index key = key_of(given[i], flipped, infinity);
            int64_t rank = start;
            for (int64_t other = start; other < start + width && other < length; ++other) {
                const Index rival = key_of(given[line * length + other], flipped, infinity);
                rank += other < position ? rival <= key : rival < key;
            }
            if (rank >= kept) continue;
            if (writes & writes_values) values[line * kept + rank] = given[i];
            if (writes & writes_positions) positions[line * kept + rank] = position;
        }
    })
};

/// An item is a piece of the merged runs, whose start is found by bisection along the merge path.
template <class Index>
struct merge_runs : keyed_routine {
    WEFT_ROUTINE(merge_runs,
    enum { piece = 16 };

    WEFT_SHARED void run(share own, WEFT_IN(Index) given, WEFT_IN(int64_t) origins, int64_t flipped,
                         int64_t infinity, int64_t length, int64_t width, int64_t kept, int64_t writes,
                         WEFT_OUT(Index) values, WEFT_OUT(int64_t) positions) {
        const int64_t pieces = (kept + piece - 1) / piece;
        for (int64_t item = own.first; item < own.last; ++item) {
            const int64_t line = item / pieces;
            const int64_t first = (item - line * pieces) * piece;
            const int64_t done = first & (2 * width - 1);
            const int64_t start = line * length + first - done;
            const int64_t line_end = (line + 1) * length;
            const int64_t middle = start + width < line_end ? start + width : line_end;
            const int64_t end = middle + width < line_end ? middle + width : line_end;
            int64_t left = done > end - middle ? start + done - (end - middle) : start;
            for (int64_t limit = start + done < middle ? start + done : middle; left < limit;) {
                const int64_t tried = left + (limit - left) / 2;
                const Index rival = key_of(given[middle + done - (tried - start) - 1], flipped, infinity);
                if (key_of(given[tried], flipped, infinity) <= rival) left = tried + 1; else limit = tried;
            }
            int64_t right = middle + done - (left - start);
            for (int64_t rank = first; rank < first + piece && rank < kept; ++rank) {
                bool takes_left = left < middle;
                if (takes_left && right < end)
                    takes_left = key_of(given[left], flipped, infinity) <=
                                 key_of(given[right], flipped, infinity);
                const int64_t from = takes_left ? left++ : right++;
                if (writes & writes_values) values[line * kept + rank] = given[from];
                if (writes & writes_positions) positions[line * kept + rank] = origins[from];
            }
        }
    })
};
// NOLINTEND(modernize-use-auto)
// clang-format on

/// Where a pass puts the first `kept` places of each line.
template <class Bits>
struct pass_results {
    int64_t kept;
    int64_t writes;
    flat_load<Bits> values;
    flat_load<int64_t> positions;
};

template <class Bits, class Result>
pass_results<Bits> last_pass_of(const sort_job<Bits, Result>& job) {
    return {job.kept, job.writes, job.template results_of<Bits>(), job.template results_of<int64_t>()};
}

template <class B, class Bits, class Result>
void sort_in_tiles(const sort_job<Bits, Result>& job, const pass_results<Bits>& to) {
    constexpr int64_t tile = sort_tiles<Bits>::tile;
    const int width_bits = routine::exponent_from(smaller(job.length, tile));
    const int64_t teams = divide_up(job.lines, tile >> width_bits) * divide_up(job.length, tile);
    run_routine<B, sort_tiles<Bits>>(teams, job.given, job.code.flipped, job.code.infinity, job.lines,
                                     job.length, width_bits, to.kept, to.writes, to.values, to.positions);
}

template <class B, class Bits, class Result>
void merge_sort(const sort_job<Bits, Result>& job) {
    const bool has_teams = prefers_teams_for<B, sort_tiles<Bits>>();
    const int64_t count = job.lines * job.length;
    int64_t width = has_teams ? int64_t{sort_tiles<Bits>::tile} : int64_t{rank_in_runs<Bits>::width};

    // Passes before the last write to these in turn.
    device_array<Bits> values[2]{};
    device_array<int64_t> positions[2]{};
    const auto results_in = [&](int turn) -> pass_results<Bits> {
        if (width >= job.length) return last_pass_of(job);
        if (values[turn].shape[0] == 0) {
            values[turn] = new_array<B, Bits>(count);
            positions[turn] = new_array<B, int64_t>(job.gives_values ? 0 : count);
        }
        return {job.length, job.writes | keyed_routine::writes_values, borrow(values[turn]),
                borrow(positions[turn])};
    };

    pass_results<Bits> to = results_in(0);
    if (has_teams) {
        sort_in_tiles<B>(job, to);
    } else {
        run_routine<B, rank_in_runs<Bits>>(count, job.given, job.code.flipped, job.code.infinity, job.length,
                                           to.kept, to.writes, to.values, to.positions);
    }
    for (int turn = 1; width < job.length; turn = 1 - turn) {
        const int64_t merged = std::exchange(width, 2 * width);
        const pass_results<Bits> from = std::exchange(to, results_in(turn));
        run_routine<B, merge_runs<Bits>>(job.lines * divide_up(to.kept, merge_runs<Bits>::piece), from.values,
                                         from.positions, job.code.flipped, job.code.infinity, job.length,
                                         merged, to.kept, to.writes, to.values, to.positions);
    }
}

/// By the back end's own sort, if it has one.
template <class B, class Bits, class Result>
void sort_lines(const sort_job<Bits, Result>& job) {
    if constexpr (requires { engine<B>::sort_lines(job); }) {
        engine<B>::sort_lines(job);
    } else {
        merge_sort<B>(job);
    }
}

}  // namespace weft::detail
