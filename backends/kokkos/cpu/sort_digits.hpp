#pragma once

#include <weft/backends/kokkos/cpu/sort_words.hpp>

#include <algorithm>
#include <bit>
#include <utility>

// A radix sort of words that fit the cache. The lowest `Skipped` bits of their leading parts are in order
// wherever the others are equal.

namespace weft::detail::kokkos {

/// The least and the greatest leading part. Only the bits in which they differ need sorting.
template <class Word>
struct word_range {
    using part = decltype(leading_part(Word{}));

    part least = ~part{0};
    part most = 0;

    void add(const Word* words, int64_t count) {
        part low = least;
        part high = most;
        WEFT_SIMD(omp simd reduction(min : low) reduction(max : high))
        for (int64_t i = 0; i < count; ++i) {
            low = smaller(low, leading_part(words[i]));
            high = larger(high, leading_part(words[i]));
        }
        least = low;
        most = high;
    }

    /// What is taken from a leading part before its digits are read.
    [[nodiscard]] part base(int skipped) const { return least >> skipped << skipped; }

    [[nodiscard]] int bits(int skipped) const {
        return static_cast<int>(std::bit_width((most >> skipped) - (least >> skipped)));
    }
};

inline constexpr int widest_digit = 11;
inline constexpr int most_digits = 3;

/// Sorts by `Digits` digits of `width` bits, the lowest of which starts at bit `shift`.
template <int Digits, class Word, class Part>
[[gnu::noinline]] void sort_by_digits(Word* words, Word* spare, int64_t count, Part base, int shift,
                                      int width) {
    const auto mask = (Part{1} << width) - 1;
    std::uint32_t next[Digits][1 << widest_digit];
    for (auto& counts : next) std::fill_n(counts, mask + 1, 0);
    for (int64_t i = 0; i < count; ++i) {
        Part rest = (leading_part(words[i]) - base) >> shift;
        WEFT_UNROLL
        for (int digit = 0; digit < Digits; ++digit, rest >>= width) ++next[digit][rest & mask];
    }
    for (auto& places : next) {
        std::uint32_t total = 0;
        for (Part value = 0; value <= mask; ++value) total += std::exchange(places[value], total);
        for (int64_t i = 0; i < count; ++i) {
            const Word word = words[i];
            spare[places[((leading_part(word) - base) >> shift) & mask]++] = word;
        }
        std::swap(words, spare);
        shift += width;
    }
    if constexpr (Digits % 2 == 1) std::copy_n(words, count, spare);
}

template <class Word>
void sort_by_insertion(Word* words, int64_t count) {
    for (int64_t i = 1; i < count; ++i) {
        const Word word = words[i];
        int64_t place = i;
        for (; place > 0 && word < words[place - 1]; --place) words[place] = words[place - 1];
        words[place] = word;
    }
}

/// Calls `use(first, length)` for each run of several words that agree from bit `shift` up.
template <class Word, class Part, class Use>
void for_each_tie(Word* words, int64_t count, Part base, int shift, const Use& use) {
    const auto upper = [&](int64_t i) { return (leading_part(words[i]) - base) >> shift; };
    for (int64_t first = 0, last = 1; first < count; first = last++) {
        while (last < count && upper(last) == upper(first)) ++last;
        if (last - first > 1) use(words + first, last - first);
    }
}

/// Wide keys are sorted by their leading digits, which leave few ties, and then each run of those.
template <int Skipped, class Word>
void sort_in_cache(Word* words, Word* spare, int64_t count) {
    constexpr int64_t most_inserted = 24;
    if (count <= most_inserted) return sort_by_insertion(words, count);
    word_range<Word> range;
    range.add(words, count);
    const int bits = range.bits(Skipped);
    if (bits == 0) return;

    const int widest =
        smaller(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count))), widest_digit);
    const int sorted_bits = smaller(bits, most_digits * widest);
    const auto digits = static_cast<int>(divide_up(sorted_bits, widest));
    const auto width = static_cast<int>(divide_up(sorted_bits, digits));
    const int shift = Skipped + bits - sorted_bits;
    const auto base = range.base(Skipped);
    if (digits == 1) sort_by_digits<1>(words, spare, count, base, shift, width);
    if (digits == 2) sort_by_digits<2>(words, spare, count, base, shift, width);
    if (digits == 3) sort_by_digits<3>(words, spare, count, base, shift, width);
    if (sorted_bits == bits) return;

    for_each_tie(words, count, base, shift,
                 [&](Word* tied, int64_t length) { sort_in_cache<Skipped>(tied, spare, length); });
}

}  // namespace weft::detail::kokkos
