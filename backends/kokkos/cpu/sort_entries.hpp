#pragma once

#include <weft/backends/kokkos/cpu/look_ahead.hpp>
#include <weft/backends/kokkos/cpu/routines.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>
#include <weft/detail/sparse/sort.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace weft::detail::kokkos {

/// A counting sort by row. Each thread counts and moves its own part of the entries, so repeats keep their
/// order.
template <class B, class Index>
class cpu_entry_sort {
public:
    /// Entries that would be moved all over memory are first grouped into bands of rows, by the same sort.
    /// Each pass then writes to few enough places to keep them in the cache.
    static sorted_entries<Index> sort(int64_t rows, const device_array<Index>& row_ids,
                                      const device_array<Index>& columns, bool columns_rise) {
        constexpr int band_bits = 5;
        constexpr int64_t least_rows = int64_t{1} << 16;
        const int64_t entries = columns.shape[0];
        const given_entries given{lowered(row_ids), lowered(columns), nullptr, entries};
        if (rows < least_rows || entries < 16 * least_rows || !are_scattered(given.row_ids, entries, 16))
            return cpu_entry_sort(rows, given).run(columns_rise);

        const int shift = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(rows - 1))) - band_bits;
        const auto banded_ids = new_array<B, Index>(entries);
        const auto banded = cpu_entry_sort(1 << band_bits, given, shift, lowered(banded_ids)).run(true);
        return cpu_entry_sort(rows,
                              {lowered(banded_ids), lowered(banded.columns), lowered(banded.order), entries})
            .run(columns_rise);
    }

private:
    struct given_entries {
        const Index* row_ids;
        const Index* columns;
        const Index* order;  ///< null if they are as they came
        int64_t count;
    };

    /// It sorts by `row_id >> shift`, and moves the whole ids to `sorted_ids` unless that is null.
    cpu_entry_sort(int64_t rows, const given_entries& given, int shift = 0, Index* sorted_ids = nullptr)
        : rows_(rows),
          given_(given),
          shift_(shift),
          parts_(std::clamp<int64_t>(given.count / larger(rows, block_size), 1, worker_count())),
          sorted_ids_(sorted_ids),
          cursors_(new_array<B, Index>(parts_ * rows)),
          sorted_columns_(new_array<B, Index>(given.count)),
          order_(new_array<B, Index>(given.count)) {}

    sorted_entries<Index> run(bool columns_rise) {
        in_parallel(parts_, [&](int64_t part) { count(part); });
        place_parts();
        in_parallel(parts_, [&](int64_t part) { move(part); });
        if (!columns_rise) for_rows([&](int64_t first, int64_t last) { sort_rows(first, last); });
        return {offsets_, sorted_columns_, order_};
    }

    template <class Work>
    static void in_parallel(int64_t blocks, const Work& work) {
        run_blocks("weft::sort_entries", blocks, block_function(work));
        ++counters<B>().launches;
    }

    template <class Work>
    void for_rows(const Work& work) const {
        constexpr int64_t size = 1024;
        in_parallel(divide_up(rows_, size),
                    [&](int64_t block) { work(block * size, smaller(rows_, (block + 1) * size)); });
    }

    [[nodiscard]] Index* cursors_of(int64_t part) const { return lowered(cursors_) + part * rows_; }
    [[nodiscard]] int64_t start_of(int64_t part) const {
        return smaller(given_.count, divide_up(given_.count, parts_) * part);
    }

    void count(int64_t part) const {
        Index* counts = cursors_of(part);
        std::fill_n(counts, rows_, 0);
        for (int64_t entry = start_of(part), end = start_of(part + 1); entry < end; ++entry)
            ++counts[given_.row_ids[entry] >> shift_];
    }

    void place_parts() {
        const count_array starts = new_counts<B>(rows_);
        int64_t* lengths = lowered(starts);
        for_rows([&](int64_t first, int64_t last) {
            std::fill(lengths + first, lengths + last, 0);
            for (int64_t part = 0; part < parts_; ++part) {
                Index* cursors = cursors_of(part);
                for (int64_t row = first; row < last; ++row)
                    lengths[row] += std::exchange(cursors[row], static_cast<Index>(lengths[row]));
            }
        });
        accumulate<B>(starts);
        offsets_ = converted_to<B, Index>(starts);
        const Index* offsets = lowered(offsets_);
        for_rows([&](int64_t first, int64_t last) {
            for (int64_t part = 0; part < parts_; ++part) {
                Index* cursors = cursors_of(part);
                for (int64_t row = first; row < last; ++row) cursors[row] += offsets[row];
            }
        });
    }

    void move(int64_t part) const {
        constexpr int64_t ahead = 16;
        Index* cursors = cursors_of(part);
        Index* columns = lowered(sorted_columns_);
        Index* order = lowered(order_);
        const auto cursor_of = [&](int64_t entry) { return cursors + (given_.row_ids[entry] >> shift_); };
        for (int64_t entry = start_of(part), end = start_of(part + 1); entry < end; ++entry) {
            if (entry + 2 * ahead < end) {
                prefetch_cache_line(cursor_of(entry + 2 * ahead));
                // A band's next places follow one another, so it asks for the cache line after.
                const Index later = *cursor_of(entry + ahead);
                const std::size_t further = sorted_ids_ != nullptr ? 64 : 0;
                prefetch_cache_line(columns + later, further);
                prefetch_cache_line(order + later, further);
                if (sorted_ids_ != nullptr) prefetch_cache_line(sorted_ids_ + later, further);
            }
            const Index place = (*cursor_of(entry))++;
            columns[place] = given_.columns[entry];
            order[place] = given_.order != nullptr ? given_.order[entry] : static_cast<Index>(entry);
            if (sorted_ids_ != nullptr) sorted_ids_[place] = given_.row_ids[entry];
        }
    }

    void sort_rows(int64_t first, int64_t last) const {
        const Index* offsets = lowered(offsets_);
        Index* columns = lowered(sorted_columns_);
        Index* order = lowered(order_);
        scratch_vector<std::pair<Index, Index>> pairs;
        for (int64_t row = first; row < last; ++row) {
            if (std::is_sorted(columns + offsets[row], columns + offsets[row + 1])) continue;
            pairs.clear();
            for (Index entry = offsets[row]; entry < offsets[row + 1]; ++entry)
                pairs.emplace_back(columns[entry], order[entry]);
            std::sort(pairs.begin(), pairs.end());
            for (Index entry = offsets[row]; const auto& [column, place] : pairs) {
                columns[entry] = column;
                order[entry++] = place;
            }
        }
    }

    int64_t rows_;
    given_entries given_;
    int shift_;
    int64_t parts_;  ///< so few that their cursors take no more room than the entries
    Index* sorted_ids_;
    device_array<Index> cursors_;
    device_array<Index> offsets_{};
    device_array<Index> sorted_columns_;
    device_array<Index> order_;
};

}  // namespace weft::detail::kokkos
