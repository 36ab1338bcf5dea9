#pragma once

#include <weft/detail/sparse/sort.hpp>

// Renumbering keys from a range of any size into one as long as their list.

namespace weft::detail {

/// Up to here, comparing all pairs takes less time than the launches of a sort.
inline constexpr int64_t most_keys_to_compare = 256;

// clang-format off
template <class Index>
struct find_first_equal : routine {
    WEFT_ROUTINE(find_first_equal,
    WEFT_SHARED void run(share own, WEFT_IN(Index) keys, WEFT_OUT(Index) slots) {
        for (int64_t i = own.first; i < own.last; ++i) {
            Index first = 0;
            while (keys[first] != keys[i]) ++first;
            slots[i] = first;
        }
    })
};

template <class Index>
struct find_first_in_order : routine {
    WEFT_ROUTINE(find_first_in_order,
    WEFT_SHARED void run(share own, WEFT_IN(Index) keys, WEFT_IN(Index) order, WEFT_OUT(Index) slots) {
        int64_t first = first_from(keys, 0, own.first, keys[own.first]);
        for (int64_t i = own.first; i < own.last; ++i) {
            if (keys[i] != keys[first]) first = i;
            slots[order[i]] = (Index)first;
        }
    })
};
// clang-format on

/// For each key in [0, bound), a number below their count. Only equal keys share one.
template <class B, class Index>
device_array<Index> slots_for(const device_array<Index>& keys, int64_t bound) {
    const int64_t count = keys.shape[0];
    const auto slots = new_array<B, Index>(count);
    if (count <= most_keys_to_compare) {
        run_routine<B, find_first_equal<Index>>(count, keys, slots);
    } else {
        const sorted_keys<Index> by = sorted<B>(keys, bound);
        run_routine<B, find_first_in_order<Index>>(count, by.keys, by.order, slots);
    }
    return slots;
}

}  // namespace weft::detail
