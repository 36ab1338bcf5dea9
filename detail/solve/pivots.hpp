#pragma once

#include <weft/detail/sparse/rows.hpp>

#include <algorithm>

// Taking the pivots from a matrix's values, and refusing those that are zero or missing.

namespace weft::detail {

// clang-format off
template <class Index, class T>
struct gather_pivots : routine {
    WEFT_ROUTINE(gather_pivots,
    WEFT_SHARED void run(share own, WEFT_IN(Index) diagonal, WEFT_IN(T) values, T zero, WEFT_OUT(T) pivots) {
        for (int64_t row = own.first; row < own.last; ++row) {
            pivots[row] = zero;
            if (diagonal[row] >= 0) pivots[row] = values[diagonal[row]];
        }
    })
};

/// Each number is `parts` reals.
template <class Index, class T>
struct mark_zeros : routine {
    WEFT_ROUTINE(mark_zeros,
    WEFT_SHARED void run(share own, WEFT_IN(T) reals, int64_t parts, WEFT_OUT(int) mark) {
        for (int64_t i = own.first; i < own.last; ++i) {
            if (reals[i * parts] == 0 && reals[i * parts + parts - 1] == 0) *mark = 1;
        }
    })
};

/// For one thread. `fault` is an `index_fault`, which keeps an earlier error.
template <class Index, class T>
struct report_zero : routine {
    static_assert(sizeof(index_fault) == 3 * sizeof(int64_t));

    WEFT_ROUTINE(report_zero,
    WEFT_SHARED void run(share own, WEFT_IN(T) reals, int64_t parts, WEFT_IN(int) mark, int64_t extent, WEFT_OUT(int64_t) fault) {
        if (*mark == 0 || fault[0] != 0) return;
        int64_t i = own.first;
        while (reals[i * parts] != 0 || reals[i * parts + parts - 1] != 0) ++i;
        fault[0] = 1;
        fault[1] = i;
        fault[2] = extent;
    })
};
// clang-format on

[[noreturn]] inline void refuse_pivot(std::string_view operation, int64_t row,
                                      std::string_view fault = "zero or missing") {
    throw error(text(operation, ": the pivot in row ", row, " is ", fault));
}

/// The first row that holds `value`, for a message. It copies the whole array to the host.
template <class B, class T>
int64_t first_row_with(const device_array<T>& array, std::type_identity_t<T> value) {
    const std::vector<T> found = read_back<B>(array);
    return std::find(found.begin(), found.end(), value) - found.begin();
}

/// `diagonal` has the entry of each, or -1. It waits for the back end, except in a recording, whose
/// replays report a bad pivot as they do a bad index. The exception counts rows from `first_row`.
template <class B, class T, class Index, class Values>
device_array<T> checked_pivots(std::string_view operation, const device_array<Index>& diagonal,
                               const Values& values, int64_t first_row = 0) {
    const int64_t rows = diagonal.shape[0];
    const auto pivots = new_array<B, T>(rows);
    run_routine<B, gather_pivots<Index, in_kernel<T>>>(rows, diagonal, values,
                                                       scalar_argument<in_kernel<T>>{}, pivots);

    const auto mark = zero_array<B, int>(1);
    const auto reals = as_parts(pivots);
    run_routine<B, mark_zeros<std::int32_t, real_part<T>>>(rows, reals, parts_in<T>, mark);
    if (recorder* const taker = recorder_for<B>()) {
        engine<B>::template run<report_zero<std::int32_t, real_part<T>>>(
            1, reals, parts_in<T>, mark, extent_of_bad_pivot,
            make_load<int64_t>(taker->faults(), shape_of_rank<1>{3}));
        ++counters<B>().launches;
        return pivots;
    }
    if (read_back<B>(mark)[0] == 0) return pivots;

    const int64_t row = first_row_with<B>(pivots, {});
    refuse_pivot(operation, first_row + row, read_back<B>(diagonal, row, 1)[0] < 0 ? "missing" : "zero");
}

/// Throws for a pattern with fewer entries than rows, in time that follows the entries.
template <class B, class Index>
[[noreturn]] void refuse_missing_pivot(std::string_view operation, const csr_pattern<Index>& pattern,
                                       int64_t first_row) {
    const auto diagonal = diagonal_sources<B>(pattern, 0, 0, pattern.entries + 1);
    refuse_pivot(operation, first_row + first_row_with<B>(diagonal, -1), "missing");
}

}  // namespace weft::detail
