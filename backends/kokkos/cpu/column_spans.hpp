#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>
#include <weft/backends/kokkos/kernel/lower.hpp>
#include <weft/backends/kokkos/kernel/row_search.hpp>
#include <weft/detail/core/backend.hpp>
#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/statistics.hpp>

#include <vector>

// Partitions a matrix's rows for the transposed SpMV in spmv_transposed.hpp. Each thread has private sums for
// only the span of columns that its rows touch, which is narrow in a banded matrix.

namespace weft::detail::kokkos {

inline row_span united(const row_span& a, const row_span& b) {
    return {a.first_row, b.last_row, smaller(a.left, b.left), larger(a.right, b.right)};
}

/// Cuts the merge path into blocks of rows with about equal work, and finds each one's span of columns.
template <class Index>
std::vector<row_span> measure_spans(const transposed_from<Index>& origin, int64_t cols) {
    constexpr int64_t count = 256;
    const Index* offsets = first_element(origin.offsets);
    const Index* columns = first_element(origin.columns);
    const int64_t rows = origin.offsets.shape[0] - 1;
    const int64_t steps = divide_up(rows + origin.columns.shape[0], count);
    std::vector<row_span> spans(count);
    run_blocks("weft::measure_spans", count, block_function([&](int64_t number) {
                   row_span span{place_after(number * steps, offsets, 0, rows).row,
                                 place_after((number + 1) * steps, offsets, 0, rows).row, cols, 0};
                   for (int64_t entry = offsets[span.first_row]; entry < offsets[span.last_row]; ++entry) {
                       span.left = smaller<int64_t>(span.left, columns[entry]);
                       span.right = larger(span.right, int64_t{columns[entry]} + 1);
                   }
                   spans[static_cast<std::size_t>(number)] = span;
               }));
    ++counters<backend::cpu>().launches;
    return spans;
}

/// Merges the spans into a part for each worker, or into fewer if the parts' private sums would number more
/// than `most_sums`. Returns none if that would leave most workers idle.
std::vector<row_span> join_spans(const std::vector<row_span>& spans, int workers, int64_t most_sums);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE std::vector<row_span> join_spans(const std::vector<row_span>& spans, int workers,
                                                  int64_t most_sums) {
    const auto wanted = static_cast<std::size_t>(workers);
    for (std::size_t count = smaller(wanted, spans.size()); 4 * count >= wanted; count /= 2) {
        std::vector<row_span> parts;
        for (std::size_t i = 0; i < spans.size(); ++i) {
            if (i * count / spans.size() == parts.size()) parts.push_back(spans[i]);
            parts.back() = united(parts.back(), spans[i]);
        }
        int64_t sums = 0;
        for (const row_span& part : parts) sums += part.width();
        if (sums <= most_sums) return parts;
    }
    return {};
}

#endif

}  // namespace weft::detail::kokkos
