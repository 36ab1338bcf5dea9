#pragma once

#include <weft/backends/gpu/tuning.hpp>
#include <weft/detail/sparse/sort.hpp>

#include <numeric>

// In a skewed matrix, such as a power-law graph's, a few hot columns have much of the entries. An SpMV's time
// goes to gathering its operand through the second-level cache, so those elements are better kept in shared
// memory. This finds whether a pattern is skewed, and which columns are hot.

namespace weft::detail {

// clang-format off
struct sampling_routine : routine {
    WEFT_ROUTINE(sampling,
    /// A place in the i-th of `count` equal parts of the entries. An even step could fall in with the rows.
    WEFT_SHARED int64_t sampled_place(int64_t i, int64_t count, int64_t entries) {
        const int64_t step = entries / count;
        const uint64_t within = (uint64_t)((unsigned)i * 2654435761U) * (unsigned)step >> 32;
        return i * step + i * (entries % count) / count + (int64_t)within;
    })
    static constexpr std::string_view helpers = source;
};

/// One team samples each half of the entries, and counts the columns that it meets in both. A band's columns
/// are busy only for a while, which the caches already serve, and so do not count.
template <class Index>
struct count_shared_columns : sampling_routine {
    using word = int;
    static constexpr int shared_words = 8192 + team_size;
    static_assert(skew_samples == 16 * team_size && team_size == 256);

    WEFT_ROUTINE(count_shared_columns,
    WEFT_SHARED void run(WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) table,
                         WEFT_IN(Index) columns, int64_t entries, WEFT_OUT(int) counts) {
        int sampled[32];
        for (int i = 0; i < 32; ++i) {
            sampled[i] = (int)columns[sampled_place(i * team_size + thread, 8192, entries)];
            table[i * team_size + thread] = -1;
        }
        table[8192 + thread] = 0;
        for (int i = 0; i < 32; ++i) {
            if (i % 16 == 0) barrier_of(team);
            for (int slot = (int)((unsigned)sampled[i] * 2654435761U >> 19);; slot = (slot + 1) & 8191) {
                const int seen = i < 16 ? claim(team, table + slot, sampled[i]) : table[slot];
                if (i >= 16 && seen == sampled[i]) set_bits(team, table + 8192 + slot / 32, (int)(1U << slot % 32));
                if (seen == -1 || seen == sampled[i]) break;
            }
        }
        barrier_of(team);
        counts[number + thread] = count_bits(team, (unsigned)table[8192 + thread]);
    })
};

template <class Index>
struct sample_columns : sampling_routine {
    WEFT_ROUTINE(sample_columns,
    WEFT_SHARED void run(share own, WEFT_IN(Index) columns, int64_t entries, int64_t count, WEFT_OUT(int) sample) {
        for (int64_t i = own.first; i < own.last; ++i) sample[i] = (int)columns[sampled_place(i, count, entries)];
    })
};

/// The first of each run in a sorted sample gets a key that falls with the run's length. The others get `most`.
template <class Index>
struct weigh_runs : routine {
    WEFT_ROUTINE(weigh_runs,
    WEFT_SHARED void run(share own, WEFT_IN(Index) sample, int64_t count, int64_t most, WEFT_OUT(Index) keys) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t length =
                i > 0 && sample[i - 1] == sample[i] ? 0 : next_from(sample, i, count, (int64_t)sample[i] + 1) - i;
            keys[i] = (Index)(length < most ? most - length : 0);
        }
    })
};

/// Lists the columns in the order of those keys, and gives each its rank, from 1.
template <class Index>
struct rank_columns : routine {
    WEFT_ROUTINE(rank_columns,
    WEFT_SHARED void run(share own, WEFT_IN(Index) sample, WEFT_IN(Index) keys, WEFT_IN(Index) order, int64_t most,
                         WEFT_OUT(Index) hot, WEFT_OUT(Index) ranks) {
        for (int64_t i = own.first; i < own.last; ++i) {
            hot[i] = sample[order[i]];
            if (keys[i] < most) ranks[hot[i]] = (Index)(i + 1);
        }
    })
};

template <class Index>
struct encode_hot_columns : routine {
    WEFT_ROUTINE(encode_hot_columns,
    WEFT_SHARED void run(share own, WEFT_IN(Index) columns, WEFT_IN(int) ranks, WEFT_OUT(Index) codes) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const int rank = ranks[columns[i]];
            codes[i] = rank > 0 ? (Index)-rank : columns[i];
        }
    })
};
// clang-format on

/// It waits for the back end.
template <class B, class Index>
bool is_skewed(const csr_pattern<Index>& pattern) {
    const auto counts = new_array<B, int>(team_size);
    run_routine<B, count_shared_columns<Index>>(1, pattern.columns, pattern.entries, counts);
    const std::vector<int> found = read_back<B>(counts);
    return std::accumulate(found.begin(), found.end(), 0) >= least_shared_columns;
}

/// The `wanted` columns that a sample meets most often. All have entries, so a product reads no element of
/// its operand that it otherwise would not.
template <class B, class Index>
hot_column_table find_hot_columns(const csr_pattern<Index>& pattern, int64_t wanted) {
    constexpr int64_t longest_run_told = 255;  // one pass of a radix sort
    const int64_t count = smaller(pattern.entries, samples_for_hot_column * wanted);
    const auto drawn = new_array<B, int>(count);
    run_routine<B, sample_columns<Index>>(count, pattern.columns, pattern.entries, count, drawn);
    const device_array<int> sample = sorted<B>(drawn, pattern.cols).keys;
    run_routine<B, weigh_runs<int>>(count, sample, count, longest_run_told, drawn);
    const sorted_keys<int> by_use = sorted<B>(drawn, longest_run_told + 1);

    const auto hot = new_array<B, int>(smaller(wanted, count));
    const auto ranks = zero_array<B, int>(pattern.cols);
    run_routine<B, rank_columns<int>>(hot.shape[0], sample, by_use.keys, by_use.order, longest_run_told, hot,
                                      ranks);
    const auto codes = new_array<B, Index>(pattern.entries);
    run_routine<B, encode_hot_columns<Index>>(pattern.entries, pattern.columns, ranks, codes);
    return {hot.shape[0], hot.op.storage, codes.op.storage};
}

}  // namespace weft::detail
