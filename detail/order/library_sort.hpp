#pragma once

#include <weft/detail/order/merge_sort.hpp>

// The routines before and after a library's radix sort.

namespace weft::detail {

// clang-format off
template <class Index>
struct pair_with_positions : keyed_routine {
    WEFT_ROUTINE(pair_with_positions,
    WEFT_SHARED void run(share own, WEFT_IN(Index) given, int64_t flipped, int64_t infinity, int64_t length,
                         WEFT_OUT(Index) keys, WEFT_OUT(unsigned) order) {
        for (int64_t i = own.first; i < own.last; ++i) {
            keys[i] = key_of(given[i], flipped, infinity);
            order[i] = (unsigned)(i < length ? i : i % length);
        }
    })
};

template <class Index>
struct follow_order : keyed_routine {
    WEFT_ROUTINE(follow_order,
    WEFT_SHARED void run(share own, WEFT_IN(Index) given, WEFT_IN(unsigned) order, int64_t length,
                         int64_t kept, int64_t writes, WEFT_OUT(Index) values, WEFT_OUT(int64_t) positions) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t line = i < kept ? 0 : i / kept;
            const int64_t position = order[line * length + i - line * kept];
            if (writes & writes_values) values[i] = given[line * length + position];
            if (writes & writes_positions) positions[i] = position;
        }
    })
};

/// A radix sort of reals puts the NaNs of one sign first. This moves them last. It runs twice, to rotate the
/// line into `spare` and to copy that back, and its few workers leave at once if there are none.
template <class Index>
struct move_nans_last : routine {
    WEFT_ROUTINE(move_nans_last,
    WEFT_SHARED void run(share own, int64_t workers, WEFT_OUT(Index) sorted, int64_t length, int64_t flipped,
                         int64_t infinity, int64_t copies_back, WEFT_OUT(int64_t) moved,
                         WEFT_OUT(Index) spare) {
        const Index first_infinity = (Index)((Index)1 << (8 * sizeof(Index) - 1) | (Index)infinity);
        int64_t count = copies_back ? moved[0] : 0;
        if (!copies_back && (sorted[0] ^ (Index)flipped) > first_infinity) {
            for (int64_t limit = length; count < limit;) {
                const int64_t tried = count + (limit - count) / 2;
                if ((sorted[tried] ^ (Index)flipped) > first_infinity) count = tried + 1; else limit = tried;
            }
        }
        if (!copies_back && own.first == 0) moved[0] = count;
        for (int64_t worker = own.first; worker < own.last && count > 0; ++worker) {
            for (int64_t i = worker; i < length; i += workers) {
                const int64_t rotated = i < count ? i + length - count : i - count;
                if (copies_back) sorted[i] = spare[i]; else spare[rotated] = sorted[i];
            }
        }
    })
};
// clang-format on

/// `sort_pairs(keys, order)` sorts each line of the keys stably, and `order` with them. It may replace both.
template <class B, class Bits, class Result, class SortPairs>
void sort_as_pairs(const sort_job<Bits, Result>& job, const SortPairs& sort_pairs) {
    const int64_t count = job.lines * job.length;
    auto keys = new_array<B, Bits>(count);
    auto order = new_array<B, unsigned>(count);
    run_routine<B, pair_with_positions<Bits>>(count, job.given, job.code.flipped, job.code.infinity,
                                              job.length, keys, order);
    sort_pairs(keys, order);
    const pass_results<Bits> to = last_pass_of(job);
    run_routine<B, follow_order<Bits>>(job.lines * job.kept, job.given, order, job.length, to.kept, to.writes,
                                       to.values, to.positions);
}

/// For results that a radix sort of the reals themselves has written.
template <class B, class Bits>
void put_nans_last(const sort_job<Bits, Bits>& job) {
    const int64_t workers = smaller(job.length, int64_t{1} << 17);
    const auto moved = new_array<B, int64_t>(1);
    const auto spare = new_array<B, Bits>(job.length);
    flat_load<Bits> line = job.results;
    for (int64_t done = 0; done < job.lines; ++done, line.op.address.offset += job.length) {
        for (const int64_t copies_back : {0, 1}) {
            run_routine<B, move_nans_last<Bits>>(workers, workers, line, job.length, job.code.flipped,
                                                 job.code.infinity, copies_back, moved, spare);
        }
    }
}

}  // namespace weft::detail
