#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>
#include <weft/backends/kokkos/cpu/sort_digits.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/runtime/memory/engine.hpp>

#include <vector>

namespace weft::detail::kokkos {

/// Runs blocks in one launch, or in turn if this thread is already one of a launch.
inline void run_sort_blocks(bool in_parallel, int64_t count, block_function run_block) {
    if (in_parallel) {
        run_blocks("weft::sort", count, run_block);
        ++counters<backend::cpu>().launches;
    } else {
        for (int64_t block = 0; block < count; ++block) run_block(block);
    }
}

/// Sorts a line of any length. One pass moves its words into buckets that fit the cache, each of which is
/// then sorted alone. Buckets are runs of the bins of a fine histogram, so they are even however the keys are
/// spread. A bin that is too full is a bucket that is divided again.
template <class B, class Word, int Skipped>
class bucket_sort {
public:
    using reader = function_ref<void(int64_t first, int64_t count, Word* words)>;
    using writer = function_ref<void(int64_t first, int64_t count, const Word* words)>;

    static void sort(int64_t length, reader read, writer write, bool in_parallel) {
        if (length > 4 * bucket_words) return bucket_sort(length, read, in_parallel).divide(write);
        const buffer room = allocate<B, Word>(2 * length);
        auto* const words = static_cast<Word*>(room.handle());
        read(0, length, words);
        sort_in_cache<Skipped>(words, words + length, length);
        write(0, length, words);
    }

private:
    static constexpr int64_t bucket_words = (int64_t{128} << 10) / int64_t{sizeof(Word)};
    static constexpr int64_t ample_buckets = 1024;  ///< the cache keeps a line of each
    static constexpr int64_t piece_words = 1024;
    static constexpr int64_t longest_part = int64_t{1} << 31;  ///< its counts have 32 bits

    bucket_sort(int64_t length, reader read, bool in_parallel)
        : length_(length),
          read_(read),
          in_parallel_(in_parallel),
          parts_(larger(divide_up(length, longest_part),
                        in_parallel ? smaller<int64_t>(worker_count(), length / bucket_words) : 1)) {}

    /// Each thread reads its own part, so equal keys keep their order.
    void for_each_piece(
        function_ref<void(int64_t part, int64_t first, int64_t count, const Word*)> use) const {
        const int64_t share = divide_up(length_, parts_);
        run_sort_blocks(in_parallel_, parts_, [&](int64_t part) {
            Word words[piece_words];
            const int64_t end = smaller(length_, (part + 1) * share);
            for (int64_t first = part * share; first < end; first += piece_words) {
                const int64_t count = smaller(piece_words, end - first);
                read_(first, count, words);
                use(part, first, count, words);
            }
        });
    }

    template <class T>
    static std::vector<T> zeros(int64_t count) {
        return zeros_on_host<T>(static_cast<std::size_t>(count));
    }

    [[nodiscard]] word_range<Word> whole_range() const {
        // A cache line apart, since each is written for every piece.
        constexpr int64_t apart = cache_line / int64_t{sizeof(word_range<Word>)};
        auto ranges = zeros<word_range<Word>>(parts_ * apart);
        for_each_piece([&](int64_t part, int64_t /*first*/, int64_t count, const Word* words) {
            ranges.data()[part * apart].add(words, count);
        });
        word_range<Word> whole;
        for (const auto& each : ranges)
            whole = {smaller(whole.least, each.least), larger(whole.most, each.most)};
        return whole;
    }

    void divide(writer write) {
        const word_range<Word> range = whole_range();
        const int bits = range.bits(Skipped);
        if (bits == 0) {
            return for_each_piece([&](int64_t /*part*/, int64_t first, int64_t count, const Word* words) {
                write(first, count, words);
            });
        }
        const int bin_bits =
            std::min({bits, 16, static_cast<int>(std::bit_width(std::uint64_t(length_))) - 6});
        base_ = range.base(Skipped);
        shift_ = Skipped + bits - bin_bits;
        bins_ = int64_t{1} << bin_bits;
        if constexpr (std::integral<Word> && Skipped == 0) {
            if (shift_ == 0) return write_counted(count_bins(), write);
        }
        plan_buckets(count_bins());
        const buffer room = allocate<B, Word>(length_);
        move_to_buckets(static_cast<Word*>(room.handle()));
        sort_buckets(static_cast<const Word*>(room.handle()), write);
    }

    /// For each part in turn.
    [[nodiscard]] std::vector<std::uint32_t> count_bins() const {
        auto counts = zeros<std::uint32_t>(parts_ * bins_);
        for_each_piece([&](int64_t part, int64_t /*first*/, int64_t count, const Word* words) {
            std::uint32_t* const own = counts.data() + part * bins_;
            const auto base = base_;
            const int shift = shift_;
            for (int64_t i = 0; i < count; ++i) ++own[(leading_part(words[i]) - base) >> shift];
        });
        return counts;
    }

    /// Where a bin holds only one word, the counts are all that the result needs, and nothing is moved.
    void write_counted(const std::vector<std::uint32_t>& counts, writer write) const {
        auto ends = zeros<int64_t>(bins_);
        for (int64_t bin = 0, total = 0; bin < bins_; ++bin) {
            for (int64_t part = 0; part < parts_; ++part) total += counts.data()[part * bins_ + bin];
            ends.data()[bin] = total;
        }
        const int64_t share = divide_up(length_, parts_);
        run_sort_blocks(in_parallel_, parts_, [&](int64_t part) {
            Word words[piece_words];
            const int64_t end = smaller(length_, (part + 1) * share);
            int64_t bin = std::upper_bound(ends.begin(), ends.end(), part * share) - ends.begin();
            for (int64_t first = part * share; first < end; first += piece_words) {
                const int64_t count = smaller(piece_words, end - first);
                for (int64_t filled = 0; filled < count;) {
                    while (ends.data()[bin] <= first + filled) ++bin;
                    const int64_t last = smaller(count, ends.data()[bin] - first);
                    const auto word = static_cast<Word>(base_ + static_cast<Word>(bin));
                    WEFT_SIMD(omp simd)
                    for (int64_t i = filled; i < last; ++i) words[i] = word;
                    filled = last;
                }
                write(first, count, words);
            }
        });
    }

    void plan_buckets(const std::vector<std::uint32_t>& counts) {
        const int64_t wanted = larger(bucket_words, divide_up(length_, ample_buckets));
        most_buckets_ = 2 * (length_ / wanted) + 2;  // any two neighbours hold more than is wanted
        bucket_of_ = zeros<std::uint16_t>(bins_);
        starts_ = zeros<int64_t>(most_buckets_ + 1);
        next_ = zeros<int64_t>(parts_ * most_buckets_);
        int64_t bucket = 0;
        int64_t held = 0;
        for (int64_t bin = 0; bin < bins_; ++bin) {
            int64_t in_bin = 0;
            for (int64_t part = 0; part < parts_; ++part) in_bin += counts.data()[part * bins_ + bin];
            if (in_bin == 0) continue;
            if (held > 0 && held + in_bin > wanted) {
                ++bucket;
                held = 0;
            }
            held += in_bin;
            bucket_of_.data()[bin] = static_cast<std::uint16_t>(bucket);
            for (int64_t part = 0; part < parts_; ++part)
                next_.data()[part * most_buckets_ + bucket] += counts.data()[part * bins_ + bin];
        }
        buckets_ = bucket + 1;
        int64_t total = 0;
        for (bucket = 0; bucket < buckets_; ++bucket) {
            for (int64_t part = 0; part < parts_; ++part)
                total += std::exchange(next_.data()[part * most_buckets_ + bucket], total);
            starts_.data()[bucket + 1] = total;
        }
    }

    void move_to_buckets(Word* moved) {
        for_each_piece([&](int64_t part, int64_t /*first*/, int64_t count, const Word* words) {
            int64_t* const next = next_.data() + part * most_buckets_;
            const std::uint16_t* const bucket_of = bucket_of_.data();
            const auto base = base_;
            const int shift = shift_;
            Word* const to = moved;
            for (int64_t i = 0; i < count; ++i) {
                Word* const place = to + next[bucket_of[(leading_part(words[i]) - base) >> shift]]++;
                *place = words[i];
                prefetch_cache_line(place, cache_line);  // too many streams for the hardware to follow
            }
        });
    }

    /// A bucket with more than a thread's share waits for all the threads.
    void sort_buckets(const Word* moved, writer write) const {
        const auto sort_if = [&](int64_t bucket, bool is_large) {
            const int64_t start = starts_.data()[bucket];
            const int64_t size = starts_.data()[bucket + 1] - start;
            if ((in_parallel_ && size > larger(4 * bucket_words, length_ / parts_ / 2)) != is_large) return;
            sort(
                size,
                [&](int64_t first, int64_t count, Word* to) {
                    std::copy_n(moved + start + first, count, to);
                },
                [&](int64_t first, int64_t count, const Word* words) { write(start + first, count, words); },
                is_large);
        };
        run_sort_blocks(in_parallel_, buckets_, [&](int64_t bucket) { sort_if(bucket, false); });
        for (int64_t bucket = 0; bucket < buckets_; ++bucket) sort_if(bucket, true);
    }

    int64_t length_;
    reader read_;
    bool in_parallel_;
    int64_t parts_;
    typename word_range<Word>::part base_ = 0;
    int shift_ = 0;
    int64_t bins_ = 0;
    int64_t most_buckets_ = 0;
    int64_t buckets_ = 0;
    std::vector<std::uint16_t> bucket_of_;  ///< each bin
    std::vector<int64_t> starts_;           ///< of each bucket, and the end of the last
    std::vector<int64_t> next_;             ///< for each part, where its next word of each bucket goes
};

}  // namespace weft::detail::kokkos
