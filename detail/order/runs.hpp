#pragma once

#include <weft/detail/order/keys.hpp>
#include <weft/detail/sparse/filter.hpp>

// The runs of equal elements in a sorted vector.

namespace weft::detail {

// clang-format off
// NOLINTBEGIN(modernize-use-auto): OpenCL C has no auto
template <class Index>
struct mark_runs : routine {
    WEFT_ROUTINE(mark_runs,
    WEFT_SHARED void run(share own, WEFT_IN(Index) sorted, int64_t infinity, int64_t parts_nans,
                         WEFT_OUT(byte_mark) starts) {
        // Quicker than keys: reals with different bits are one value only if both are zeros or both NaN.
        const Index magnitude = (Index)((Index)~(Index)0 >> (infinity != 0));
        const Index largest = infinity != 0 ? (Index)infinity : magnitude;
        for (int64_t i = own.first == 0 ? 1 : own.first; i < own.last; ++i) {
            const Index before = sorted[i - 1];
            const Index bits = sorted[i];
            const bool differs = (bits != before) & (((bits | before) & magnitude) != 0);
            const bool follows_nan = (before & magnitude) > largest;
            starts[i] = (follows_nan & (parts_nans != 0)) | (differs & !follows_nan);
        }
        if (own.first == 0) starts[0] = 1;
    })
};

/// An item is a sorted element. Each gives its run's number to its origin, and a run's first describes it.
template <class Index>
struct describe_runs : routine {
    static constexpr int64_t grain = 4;

    WEFT_ROUTINE(describe_runs,
    WEFT_SHARED void run(share own, WEFT_IN(Index) origins, int64_t length, WEFT_IN(Index) starts,
                         int64_t runs, WEFT_OUT(Index) first, WEFT_OUT(Index) inverse,
                         WEFT_OUT(Index) counts) {
        int64_t number = row_holding(starts, runs, own.first);
        for (int64_t i = own.first; i < own.last; ++i) {
            if (number + 1 < runs && starts[number + 1] == i) ++number;
            inverse[origins[i]] = number;
            if (starts[number] != i) continue;
            first[number] = origins[i];
            counts[number] = (number + 1 < runs ? starts[number + 1] : length) - i;
        }
    })
};
// NOLINTEND(modernize-use-auto)
// clang-format on

/// The bits of a vector's elements, in its own storage.
template <class T>
device_array<unsigned_like<T>> bits_in(const device_array<T>& elements) {
    return make_node<unsigned_like<T>>(elements.op, elements.shape);
}

/// Where each run starts. `sorted` is not empty. Waits for the back end.
template <class B, class Bits>
device_array<int64_t> starts_of_runs(const device_array<Bits>& sorted, key_code code, bool parts_nans) {
    const auto marks = new_array<B, bool>(sorted.shape[0]);
    run_routine<B, mark_runs<Bits>>(sorted.shape[0], sorted, code.infinity, int64_t{parts_nans}, marks);
    return marked_places<B, int64_t>(marks, [](int64_t /*count*/) {});
}

/// The first element of each run, where all NaNs are one.
template <class B, class Bits>
device_array<Bits> heads_of_runs(const device_array<Bits>& sorted, key_code code) {
    if constexpr (requires { engine<B>::heads_of_runs(sorted, code); }) {
        require_unspoiled<B>(sorted);
        return engine<B>::heads_of_runs(sorted, code);
    } else {
        return gathered_from<B>(sorted, starts_of_runs<B>(sorted, code, false));
    }
}

}  // namespace weft::detail
