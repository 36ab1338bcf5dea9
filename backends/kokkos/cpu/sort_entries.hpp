#pragma once

#include <weft/backends/kokkos/cpu/routines.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>
#include <weft/detail/sparse/sort.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace weft::detail::kokkos {

/// A counting sort by row. Each thread counts and moves its own part of the entries, so repeats keep their
/// order.
template <class B, class Index>
class cpu_entry_sort {
public:
    cpu_entry_sort(int64_t rows, const device_array<Index>& row_ids, const device_array<Index>& columns)
        : rows_(rows),
          entries_(columns.shape[0]),
          parts_(std::clamp<int64_t>(entries_ / larger(rows, block_size), 1, worker_count())),
          row_ids_(lowered(row_ids)),
          columns_(lowered(columns)),
          cursors_(new_array<B, Index>(parts_ * rows)),
          sorted_columns_(new_array<B, Index>(entries_)),
          order_(new_array<B, Index>(entries_)) {}

    sorted_entries<Index> run(bool columns_rise) {
        in_parallel(parts_, [&](int64_t part) { count(part); });
        place_parts();
        in_parallel(parts_, [&](int64_t part) { move(part); });
        if (!columns_rise) for_rows([&](int64_t first, int64_t last) { sort_rows(first, last); });
        return {offsets_, sorted_columns_, order_};
    }

private:
    static constexpr int64_t block_size = 16384;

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
        return smaller(entries_, divide_up(entries_, parts_) * part);
    }

    void count(int64_t part) const {
        Index* counts = cursors_of(part);
        std::fill_n(counts, rows_, 0);
        for (int64_t entry = start_of(part), end = start_of(part + 1); entry < end; ++entry)
            ++counts[row_ids_[entry]];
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
        for (int64_t entry = start_of(part), end = start_of(part + 1); entry < end; ++entry) {
            if (entry + 2 * ahead < end) {
                prefetch_cache_line(cursors + row_ids_[entry + 2 * ahead]);
                prefetch_cache_line(columns + cursors[row_ids_[entry + ahead]]);
                prefetch_cache_line(order + cursors[row_ids_[entry + ahead]]);
            }
            const Index place = cursors[row_ids_[entry]]++;
            columns[place] = columns_[entry];
            order[place] = static_cast<Index>(entry);
        }
    }

    void sort_rows(int64_t first, int64_t last) const {
        const Index* offsets = lowered(offsets_);
        Index* columns = lowered(sorted_columns_);
        Index* order = lowered(order_);
        std::vector<std::pair<Index, Index>> pairs;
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
    int64_t entries_;
    int64_t parts_;  ///< so few that their cursors take no more room than the entries
    const Index* row_ids_;
    const Index* columns_;
    device_array<Index> cursors_;
    device_array<Index> offsets_{};
    device_array<Index> sorted_columns_;
    device_array<Index> order_;
};

}  // namespace weft::detail::kokkos
