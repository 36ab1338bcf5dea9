#pragma once

#include <weft/detail/core/convert.hpp>
#include <weft/detail/sparse/sort.hpp>

// A segmented fold over sorted keys, which applies a scatter's duplicate updates in their original order. See
// backends/gpu/ordered_scatter.hpp.

namespace weft::detail {

/// Takes a semiring's place in a routine: `Combine`, with each result converted to `Stored` and back.
template <class Combine, class Stored>
struct stored_steps {
    using add = Combine;
    using stored = Stored;
};

// clang-format off
/// On entry, `values` has each item's target element. The first item in each run of equal keys folds the
/// run's operands into that, in order, and writes the result for every item of the run.
template <class Index, class T, class Steps>
struct fold_repeats : routine {
    WEFT_SHARED T plus(T a, T b) { return Steps::add::apply(a, b); }
    WEFT_SHARED T as_stored(T a) {
        return convert_to<in_graph<T>>::apply(convert_to<typename Steps::stored>::apply(a));
    }

    WEFT_ROUTINE(fold_repeats,
    WEFT_SHARED void run(share own, WEFT_IN(Index) keys, WEFT_IN(Index) order, int64_t count, WEFT_IN(T) operands,
                         WEFT_OUT(T) values) {
        for (int64_t first = own.first; first < own.last; ++first) {
            if (first > 0 && keys[first - 1] == keys[first]) continue;
            const int64_t end = next_from(keys, first + 1, count, keys[first] + 1);
            T value = values[order[first]];
            for (int64_t i = first; i < end; ++i) value = as_stored(plus(value, operands[order[i]]));
            for (int64_t i = first; i < end; ++i) values[order[i]] = value;
        }
    })
};
// clang-format on

}  // namespace weft::detail
