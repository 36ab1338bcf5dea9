#pragma once

#include <weft/backends/kokkos/cpu/spgemm_thin_terms.hpp>

#include <algorithm>
#include <bit>

// Two ways to find a column's place in one row of a thin product. Each gives -1 for a column that a mask
// lacks.

namespace weft::detail::kokkos {

/// A bitmap of the row's columns, whose words also have the place of their first.
struct ranked_word {
    std::uint64_t bits;
    int64_t first_place;
};

template <class Index>
class ranked_places {
public:
    static int64_t words_for(const Index* columns, int64_t length) {
        return (columns[length - 1] - columns[0]) / 64 + 1;
    }

    ranked_places(const Index* columns, int64_t length, ranked_word* room)
        : words_(room),
          left_(columns[0]),
          width_(static_cast<std::uint64_t>(columns[length - 1] - left_) + 1) {}

    /// Makes the words in [first, last). Those without a column are only read under a mask, and else left
    /// unset.
    void fill(const Index* columns, int64_t length, int64_t first, int64_t last, bool is_mask) const {
        if (first == last) return;
        if (is_mask) std::fill(words_ + first, words_ + last, ranked_word{});
        const auto bit_at = [&](int64_t place) { return static_cast<std::uint64_t>(columns[place] - left_); };
        int64_t place = first == 0 ? 0 : routine::first_from(columns, 0, length, left_ + 64 * first);
        while (place < length && bit_at(place) / 64 < static_cast<std::uint64_t>(last)) {
            const std::uint64_t word = bit_at(place) / 64;
            ranked_word made{0, place};
            for (; place < length && bit_at(place) / 64 == word; ++place)
                made.bits |= std::uint64_t{1} << bit_at(place) % 64;
            words_[word] = made;
        }
    }

    template <bool IsMask>
    [[nodiscard]] int64_t of(Index column) const {
        const auto bit = static_cast<std::uint64_t>(column - left_);
        if (IsMask && bit >= width_) return -1;
        const ranked_word& word = words_[bit / 64];
        const std::uint64_t up_to_own = word.bits << (63 - bit % 64);
        if (IsMask && up_to_own >> 63 == 0) return -1;
        return word.first_place + std::popcount(up_to_own) - 1;
    }

private:
    ranked_word* words_;
    int64_t left_;
    std::uint64_t width_;
};

/// A hash table with linear probing, for a row that is too wide for a bitmap.
template <class Index>
class hashed_places {
public:
    static int64_t slots_for(int64_t length) {
        return static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(4 * length)));
    }

    hashed_places(const Index* columns, int64_t length, Index* room)
        : table_(room),
          columns_(columns),
          last_slot_(static_cast<std::uint64_t>(slots_for(length) - 1)),
          shift_(std::countl_zero(last_slot_)) {
        std::fill_n(room, last_slot_ + 1, -1);
        for (int64_t place = 0; place < length; ++place)
            room[slot_of(columns[place])] = static_cast<Index>(place);
    }

    template <bool IsMask>
    [[nodiscard]] int64_t of(Index column) const {
        return table_[slot_of(column)];
    }

private:
    /// The slot that has this column, or else an empty one.
    [[nodiscard]] std::uint64_t slot_of(Index column) const {
        // One multiplication alone crowds the columns of some grids, which are equally far apart.
        constexpr std::uint64_t golden = 0x9E37'79B9'7F4A'7C15;
        const std::uint64_t mixed = static_cast<std::uint64_t>(column) * golden;
        std::uint64_t slot = (mixed ^ mixed >> 32) * golden >> shift_;
        while (table_[slot] >= 0 && columns_[table_[slot]] != column) slot = (slot + 1) & last_slot_;
        return slot;
    }

    const Index* table_;
    const Index* columns_;
    std::uint64_t last_slot_;
    int shift_;
};

}  // namespace weft::detail::kokkos
