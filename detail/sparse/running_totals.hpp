#pragma once

#include <weft/detail/sparse/arrays.hpp>

// Exclusive prefix sums, which turn counts into offsets: sum each share, scan those sums, then scan each
// share.

namespace weft::detail {

// clang-format off
template <class Index>
struct add_shares : routine {
    static constexpr int64_t grain = 16;

    WEFT_ROUTINE(add_shares,
    WEFT_SHARED void run(share own, WEFT_IN(Index) counts, WEFT_OUT(Index) totals) {
        Index total = 0;
        for (int64_t i = own.first; i < own.last; ++i) total += counts[i];
        totals[own.number] = total;
    })
};

template <class Index>
struct scan_shares : routine {
    static constexpr int64_t grain = add_shares<Index>::grain;

    WEFT_ROUTINE(scan_shares,
    WEFT_SHARED void run(share own, WEFT_OUT(Index) counts, int64_t length, WEFT_IN(Index) share_starts) {
        Index total = own.number == 0 ? 0 : share_starts[own.number];
        for (int64_t i = own.first; i < own.last; ++i) {
            const Index count = counts[i];
            counts[i] = total;
            total += count;
        }
        if (own.last == length) counts[length] = total;
    })
};
// clang-format on

/// Counts are 64 bits wide, so that a total that overflows the index type can be detected.
using count_array = device_array<int64_t>;

/// Allocates one more place, for the total.
template <class B>
count_array new_counts(int64_t length) {
    return length == 0 ? zero_array<B, int64_t>(1) : new_array<B, int64_t>(length + 1);
}

/// Replaces each count with the total of those before it.
template <class B>
void accumulate(const count_array& counts) {
    const int64_t length = counts.shape[0] - 1;
    const int64_t shares = shares_of<B, add_shares<int64_t>>(length);
    count_array starts{};
    if (shares > 1) {
        starts = new_counts<B>(shares);
        run_routine<B, add_shares<int64_t>>(length, counts, starts);
        accumulate<B>(starts);
    }
    run_routine<B, scan_shares<int64_t>>(length, counts, length, starts);
}

/// The same, and waits for the total.
template <class B>
int64_t accumulate_and_count(const count_array& counts) {
    accumulate<B>(counts);
    int64_t total = 0;
    engine<B>::download(&total, *counts.op.storage,
                        byte_count(counts.op.address.offset + counts.shape[0] - 1, sizeof total),
                        sizeof total);
    return total;
}

}  // namespace weft::detail
