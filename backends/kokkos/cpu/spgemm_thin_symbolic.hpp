#pragma once

#include <weft/backends/kokkos/cpu/sort_digits.hpp>
#include <weft/backends/kokkos/cpu/spgemm_thin_terms.hpp>

#include <algorithm>
#include <bit>
#include <type_traits>
#include <utility>

// The symbolic phase of a thin product on the CPU. A row's columns are sorted, unless its terms are enough to
// pay for a bitmap.

namespace weft::detail::kokkos {

/// It finds the columns once, and keeps them until the result has room.
template <class B, class Index>
class thin_product_columns {
public:
    thin_product_columns(thin_terms<B, Index> terms, const pattern_facts& a, const csr_pattern<Index>& b)
        : terms_(std::move(terms)),
          b_columns_(lowered(b.columns)),
          cols_(b.cols),
          keeps_whole_rows_(terms_.total() / b.cols >= a.rows),
          found_(allocate<B, Index>(keeps_whole_rows_ ? a.rows * b.cols : terms_.total())) {}

    void count(int64_t* lengths) const {
        terms_.for_rows(name, [&](int64_t row, int64_t parts) { lengths[row] = find(row, parts); });
        has_found_ = true;
    }

    void write(const int64_t* starts, Index* columns) const {
        terms_.for_rows(name, [&](int64_t row, int64_t parts) {
            if (!has_found_) find(row, parts);
            const int64_t length = starts[row + 1] - starts[row];
            run_row_parts<B>(name, parts, [&](int64_t part) {
                const int64_t first = start_of_part(length, part, parts);
                std::copy(found_in(row) + first, found_in(row) + start_of_part(length, part + 1, parts),
                          columns + starts[row] + first);
            });
        });
    }

private:
    using key = std::make_unsigned_t<Index>;
    static constexpr const char* name = "weft::spgemm_thin_rows";

    [[nodiscard]] Index* found_in(int64_t row) const {
        return static_cast<Index*>(found_.handle()) + (keeps_whole_rows_ ? row * cols_ : terms_.before(row));
    }

    /// Returns how many columns the row has.
    int64_t find(int64_t row, int64_t parts) const {  // NOLINT(*-nodiscard)
        if (terms_.in(row) == 0) return 0;
        int64_t left = 0;
        int64_t right = cols_ - 1;
        if (parts == 1) {
            std::swap(left, right);
            terms_.for_runs(row, 0, 1, [&](int64_t /*entry*/, int64_t first, int64_t last) {
                left = smaller<int64_t>(left, b_columns_[first]);
                right = larger<int64_t>(right, b_columns_[last - 1]);
            });
        }
        const int64_t words = (right - left) / 64 + 1;
        return words / most_bitmap_words_for_term <= terms_.in(row) / parts
                   ? find_by_bitmap(row, parts, left, words)
                   : find_by_sorting(row, parts);
    }

    /// Each part marks a bitmap of its own, and then joins and lists a range of words.
    [[nodiscard]] int64_t find_by_bitmap(int64_t row, int64_t parts, int64_t left, int64_t words) const {
        row_scratch<B, std::uint64_t> room(parts * words);
        std::uint64_t* const bits = room.data();
        run_row_parts<B>(name, parts, [&](int64_t part) {
            std::uint64_t* own = bits + part * words;
            std::fill_n(own, words, 0);
            terms_.for_runs(row, part, parts,
                            [=, columns = b_columns_](int64_t /*entry*/, int64_t first, int64_t last) {
                                for (; first < last; ++first) {
                                    const auto bit = static_cast<std::uint64_t>(columns[first] - left);
                                    own[bit / 64] |= std::uint64_t{1} << bit % 64;
                                }
                            });
        });
        const auto list = [&](int64_t part, int64_t next) {
            Index* const columns = found_in(row);
            for (int64_t i = start_of_part(words, part, parts), end = start_of_part(words, part + 1, parts);
                 i < end; ++i) {
                for (std::uint64_t word = bits[i]; word != 0; word &= word - 1)
                    columns[next++] = static_cast<Index>(left + 64 * i + std::countr_zero(word));
            }
            return next;
        };
        if (parts == 1) return list(0, 0);

        row_scratch<B, int64_t> starts(parts);
        run_row_parts<B>(name, parts, [&](int64_t part) {
            int64_t count = 0;
            for (int64_t i = start_of_part(words, part, parts), end = start_of_part(words, part + 1, parts);
                 i < end; ++i) {
                for (int64_t other = 1; other < parts; ++other) bits[i] |= bits[other * words + i];
                count += std::popcount(bits[i]);
            }
            starts.data()[part] = count;
        });
        int64_t count = 0;
        for (int64_t part = 0; part < parts; ++part) count += std::exchange(starts.data()[part], count);
        run_row_parts<B>(name, parts, [&](int64_t part) { list(part, starts.data()[part]); });
        return count;
    }

    /// Each part sorts its own terms, and the lists are then united in pairs.
    [[nodiscard]] int64_t find_by_sorting(int64_t row, int64_t parts) const {
        const int64_t terms = terms_.in(row);
        row_scratch<B, key> room(2 * terms);
        row_scratch<B, int64_t> part_lengths(parts);
        key* keys = room.data();
        key* spare = keys + terms;
        int64_t* const lengths = part_lengths.data();
        const auto start_of = [&](int64_t part) { return start_of_part(terms, part, parts); };
        run_row_parts<B>(name, parts, [&](int64_t part) {
            key* const own = keys + start_of(part);
            int64_t count = 0;
            terms_.for_runs(row, part, parts, [&](int64_t /*entry*/, int64_t first, int64_t last) {
                for (; first < last; ++first) own[count++] = static_cast<key>(b_columns_[first]);
            });
            sort_in_cache<0>(own, spare + start_of(part), count);
            lengths[part] = std::unique(own, own + count) - own;
        });
        for (int64_t step = 1; step < parts; step *= 2, std::swap(keys, spare)) {
            run_row_parts<B>(name, divide_up(parts, 2 * step), [&](int64_t pair) {
                const int64_t part = 2 * step * pair;
                const bool has_other = part + step < parts;
                const key* own = keys + start_of(part);
                const key* other = has_other ? keys + start_of(part + step) : own;
                key* united = spare + start_of(part);
                lengths[part] = std::set_union(own, own + lengths[part], other,
                                               other + (has_other ? lengths[part + step] : 0), united) -
                                united;
            });
        }
        std::copy_n(reinterpret_cast<const Index*>(keys), lengths[0], found_in(row));
        return lengths[0];
    }

    thin_terms<B, Index> terms_;
    const Index* b_columns_;
    int64_t cols_;
    bool keeps_whole_rows_;  ///< else each row has room for its terms
    buffer found_;
    mutable bool has_found_ = false;
};

}  // namespace weft::detail::kokkos
