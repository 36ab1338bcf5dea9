#pragma once

#include <weft/backends/kokkos/cpu/sort_buckets.hpp>
#include <weft/backends/kokkos/cpu/sort_network.hpp>
#include <weft/backends/kokkos/kernel/routine_arguments.hpp>
#include <weft/detail/order/sort_job.hpp>

#include <atomic>

namespace weft::detail::kokkos {

/// Turns a job's elements into words, has those sorted in the way that suits its lines, and turns them into
/// its results.
template <class Bits, class Result, class B = backend::cpu>
class cpu_line_sort {
public:
    explicit cpu_line_sort(const sort_job<Bits, Result>& job)
        : job_(job), given_(lowered(job.given)), results_(lowered(job.results)) {}

    void run() {
        const int64_t lines = job_.lines;
        if (job_.length <= network::longest && 2 * lines > network::lines) {
            for_each_share(network::lines,
                           [&](int64_t first, int64_t last) { sort_side_by_side(first, last); });
        } else if (job_.length <= 8 * block_size || lines >= 4 * int64_t{worker_count()}) {
            for_each_share(1, [&](int64_t first, int64_t last) { sort_in_turn(first, last, false); });
        } else {
            sort_in_turn(0, lines, true);
        }
        if constexpr (gives_values) {
            if (has_lost_bits_) for_each_share(1, [&](int64_t first, int64_t last) { restore(first, last); });
        }
    }

private:
    static constexpr bool gives_values = sort_job<Bits, Result>::gives_values;
    static constexpr bool is_wide = sizeof(Bits) == 8;
    static constexpr int position_bits = gives_values || is_wide ? 0 : 32;
    static constexpr Bits sign = sign_bit<Bits>;

    using word = std::conditional_t<gives_values, std::conditional_t<is_wide, std::uint64_t, std::uint32_t>,
                                    std::conditional_t<is_wide, key_and_position, std::uint64_t>>;
    using network = sorting_network<B, decltype(leading_part(word{}))>;

    [[nodiscard]] Bits key_of(Bits bits) const {
        return keyed_routine::key_of(bits, job_.code.flipped, job_.code.infinity);
    }

    /// Divides the lines among the threads, in multiples of `unit`.
    void for_each_share(int64_t unit, function_ref<void(int64_t first, int64_t last)> work) const {
        const int64_t units = divide_up(job_.lines, unit);
        const int64_t ample = 4 * ample_blocks * worker_count();
        const int64_t share = unit * larger(divide_up(block_size, unit * job_.length), units / ample);
        run_sort_blocks(true, divide_up(job_.lines, share), [&](int64_t block) {
            work(block * share, smaller(job_.lines, (block + 1) * share));
        });
    }

    void sort_side_by_side(int64_t first, int64_t last) {
        const network sorter(job_.length);
        for (; first < last; first += network::lines) {
            const auto lines = smaller<int64_t>(network::lines, last - first);
            if constexpr (std::same_as<word, key_and_position>) {
                rank_by_leading_bits(sorter, first, lines);
            } else {
                sort_whole_words(sorter, first, lines);
            }
        }
    }

    void sort_whole_words(const network& sorter, int64_t first, int64_t lines) {
        const int64_t length = job_.length;
        word* const words = sorter.words();
        if constexpr (gives_values) {
            encode(first, 0, lines * length, words);
        } else {
            for (int64_t i = 0; i < lines; ++i) encode(first + i, 0, length, words + i * length);
        }
        sorter.sort();
        if (job_.kept == length) return decode(first, 0, lines * length, words);
        for (int64_t i = 0; i < lines; ++i) decode(first + i, 0, job_.kept, words + i * length);
    }

    /// A lane has no room for a wide key and a position, so keys may give up their last bits. The few that
    /// then tie are sorted again.
    void rank_by_leading_bits(const network& sorter, int64_t first, int64_t lines) const {
        const int64_t length = job_.length;
        const Bits* const given = given_ + first * length;
        const key_code code = job_.code;
        Bits* const words = sorter.words();
        WEFT_SIMD(omp simd)
        for (int64_t i = 0; i < lines * length; ++i)
            words[i] = keyed_routine::key_of(given[i], code.flipped, code.infinity);
        word_range<Bits> range;
        range.add(words, lines * length);
        const Bits least = range.least;
        const int low_bits = routine::exponent_from(length);
        const int dropped = larger(range.bits(0) + low_bits - 64, 0);
        for (Bits* line = words; line < words + lines * length; line += length) {
            WEFT_SIMD(omp simd)
            for (int64_t i = 0; i < length; ++i)
                line[i] = (line[i] - least) >> dropped << low_bits | static_cast<Bits>(i);
        }
        sorter.sort();

        const Bits low_mask = (Bits{1} << low_bits) - 1;
        for (int64_t i = 0; i < lines; ++i) {
            Bits* const line = words + i * length;
            const auto whole = [&](Bits each) {
                return key_and_position{key_of((given + i * length)[each & low_mask]), each};
            };
            if (dropped > 0) {
                for_each_tie(line, length, Bits{0}, low_bits, [&](Bits* tied, int64_t count) {
                    std::sort(tied, tied + count, [&](Bits a, Bits b) { return whole(a) < whole(b); });
                });
            }
            const int64_t kept = job_.kept;
            Result* const results = results_ + (first + i) * kept;
            WEFT_SIMD(omp simd)
            for (int64_t rank = 0; rank < kept; ++rank)
                results[rank] = static_cast<int64_t>(line[rank] & low_mask);
        }
    }

    void sort_in_turn(int64_t first_line, int64_t last_line, bool in_parallel) {
        for (int64_t line = first_line; line < last_line; ++line) {
            bucket_sort<B, word, position_bits>::sort(
                job_.length,
                [&](int64_t first, int64_t count, word* words) { encode(line, first, count, words); },
                [&](int64_t first, int64_t count, const word* words) {
                    if (first < job_.kept) decode(line, first, smaller(count, job_.kept - first), words);
                },
                in_parallel);
        }
    }

    void encode(int64_t line, int64_t first, int64_t count, word* words) {
        const Bits* const given = given_ + line * job_.length + first;
        const int64_t flipped = job_.code.flipped;
        const int64_t infinity = job_.code.infinity;
        if constexpr (gives_values) {
            if (infinity == 0) {
                WEFT_SIMD(omp simd)
                for (int64_t i = 0; i < count; ++i) words[i] = keyed_routine::key_of(given[i], flipped, 0);
                return;
            }
            unsigned lost = 0;
            WEFT_SIMD(omp simd reduction(| : lost))
            for (int64_t i = 0; i < count; ++i) {
                const Bits key = keyed_routine::key_of(given[i], flipped, infinity);
                lost |= unsigned{given[i] == sign} | unsigned{key == std::numeric_limits<Bits>::max()};
                words[i] = key;
            }
            if (lost != 0 && !has_lost_bits_) has_lost_bits_ = true;
        } else {
            WEFT_SIMD(omp simd)
            for (int64_t i = 0; i < count; ++i) {
                const std::uint64_t key = keyed_routine::key_of(given[i], flipped, infinity);
                const auto position = static_cast<std::uint64_t>(first + i);
                if constexpr (is_wide) {
                    words[i].key = key;
                    words[i].position = position;
                } else {
                    words[i] = key << position_bits | position;
                }
            }
        }
    }

    void decode(int64_t line, int64_t first, int64_t count, const word* words) const {
        Result* const results = results_ + line * job_.kept + first;
        const auto flipped = static_cast<Bits>(job_.code.flipped);
        const Bits of_reals = job_.code.infinity != 0 ? std::numeric_limits<Bits>::max() : 0;
        WEFT_SIMD(omp simd)
        for (int64_t i = 0; i < count; ++i) {
            if constexpr (gives_values) {
                const auto key = static_cast<Bits>(words[i]);
                const auto number = static_cast<Bits>((key > sign ? key - sign : -key) ^ flipped);
                const Bits real = key == sign ? 0 : number;
                results[i] = static_cast<Bits>((real & of_reals) | ((key ^ flipped) & ~of_reals));
            } else if constexpr (is_wide) {
                results[i] = static_cast<int64_t>(words[i].position);
            } else {
                results[i] = static_cast<std::uint32_t>(words[i]);
            }
        }
    }

    /// Keys do not tell zeros apart, nor NaNs, so those are copied again in their first order.
    void restore(int64_t first_line, int64_t last_line) const {
        constexpr Bits of_nan = std::numeric_limits<Bits>::max();
        const int64_t length = job_.length;
        for (int64_t line = first_line; line < last_line; ++line) {
            Bits* const sorted = results_ + line * length;
            const auto first_with = [&](Bits key) {
                return std::partition_point(sorted, sorted + length,
                                            [&](Bits bits) { return key_of(bits) < key; });
            };
            Bits* zeros = first_with(sign);
            Bits* nans = first_with(of_nan);
            for (const Bits bits : std::span(given_ + line * length, static_cast<std::size_t>(length))) {
                if (key_of(bits) == sign) *zeros++ = bits;
                if (key_of(bits) == of_nan) *nans++ = bits;
            }
        }
    }

    sort_job<Bits, Result> job_;
    const Bits* given_;
    Result* results_;
    std::atomic<bool> has_lost_bits_{false};
};

}  // namespace weft::detail::kokkos
