#pragma once

#include <weft/backends/kokkos/cpu/moved_rows.hpp>
#include <weft/backends/kokkos/cpu/spgemm_thin_symbolic.hpp>
#include <weft/backends/kokkos/cpu/spgemm_workers.hpp>
#include <weft/detail/sparse/running_totals.hpp>

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

// The symbolic phase of SpGEMM on the CPU: Gustavson's algorithm, with a bitmap as each thread's accumulator.

namespace weft::detail::kokkos {

/// One worker's bitmap of columns, with a list of its nonzero words. Only that list needs sorting.
template <class B, class Index>
class column_finder {
public:
    column_finder(const csr_pattern<Index>& a, const csr_pattern<Index>& b, int64_t bytes)
        : a_(rows_of(a)),
          b_(rows_of(b)),
          words_(smaller(divide_up(b.cols, 64), bytes / 16)),
          covers_all_(64 * words_ >= b.cols),
          bits_(zero_array<B, std::uint64_t>(words_)),
          used_(new_array<B, Index>(words_ + 1)) {}

    /// Returns how many columns a row has, and writes them in order unless `columns` is null.
    int64_t find(int64_t row, Index* columns) {
        int64_t left = 0;
        if (!covers_all_) {
            const auto [lowest, highest] = range_of(row);
            if (highest - lowest >= 64 * words_) return find_by_sorting(row, columns);
            left = lowest;
        }
        const int64_t used = mark(row, left);
        return columns == nullptr ? count_and_clear(used) : write_and_clear(used, left, columns);
    }

private:
    template <class Use>
    void for_inner_rows(int64_t row, const Use& use) const {
        for (int64_t entry = a_.offsets[row], end = a_.offsets[row + 1]; entry < end; ++entry) {
            const Index* first = b_.columns + b_.offsets[a_.columns[entry]];
            const Index* last = b_.columns + b_.offsets[a_.columns[entry] + 1];
            if (first != last) use(first, last);
        }
    }

    [[nodiscard]] std::pair<int64_t, int64_t> range_of(int64_t row) const {
        std::pair<int64_t, int64_t> range{std::numeric_limits<int64_t>::max(), 0};
        for_inner_rows(row, [&](const Index* first, const Index* last) {
            range = {smaller<int64_t>(range.first, *first), larger<int64_t>(range.second, last[-1])};
        });
        return range;
    }

    /// Returns the number of words in use.
    int64_t mark(int64_t row, int64_t left) const {
        std::uint64_t* bits = lowered(bits_);
        Index* used = lowered(used_);
        int64_t count = 0;
        for_inner_rows(row, [&](const Index* first, const Index* last) {
            for (; first != last; ++first) {
                const auto bit = static_cast<std::uint64_t>(*first - left);
                const std::uint64_t before = bits[bit / 64];
                bits[bit / 64] = before | std::uint64_t{1} << bit % 64;
                // Keep the branch: without it, the store's address depends on `before`, and later loads wait
                // for that.
                if (before == 0) used[count++] = static_cast<Index>(bit / 64);
            }
        });
        return count;
    }

    int64_t count_and_clear(int64_t words) const {
        std::uint64_t* bits = lowered(bits_);
        const Index* used = lowered(used_);
        int64_t count = 0;
        for (int64_t i = 0; i < words; ++i) count += std::popcount(std::exchange(bits[used[i]], 0));
        return count;
    }

    int64_t write_and_clear(int64_t words, int64_t left, Index* columns) const {
        std::uint64_t* bits = lowered(bits_);
        Index* used = lowered(used_);
        if (words > words_ / 32) {
            for (int64_t word = 0, next = 0; next < words; ++word) {
                used[next] = static_cast<Index>(word);
                next += bits[word] != 0 ? 1 : 0;
            }
        } else {
            std::sort(used, used + words);
        }

        int64_t count = 0;
        for (int64_t i = 0; i < words; ++i) {
            const int64_t first = left + 64 * int64_t{used[i]};
            for (std::uint64_t word = std::exchange(bits[used[i]], 0); word != 0; word &= word - 1)
                columns[count++] = static_cast<Index>(first + std::countr_zero(word));
        }
        return count;
    }

    /// For a row wider than the bitmap. Duplicates are dropped whenever the list has doubled.
    int64_t find_by_sorting(int64_t row, Index* columns) {
        std::size_t distinct = 0;
        const auto drop_repeats = [&] {
            std::sort(list_.begin(), list_.end());
            list_.erase(std::unique(list_.begin(), list_.end()), list_.end());
            distinct = list_.size();
        };
        list_.clear();
        for_inner_rows(row, [&](const Index* first, const Index* last) {
            list_.insert(list_.end(), first, last);
            if (list_.size() > 2 * distinct + 1024) drop_repeats();
        });
        drop_repeats();
        if (columns != nullptr) std::copy(list_.begin(), list_.end(), columns);
        return std::ssize(list_);
    }

    row_pointers<Index> a_;
    row_pointers<Index> b_;
    int64_t words_;
    bool covers_all_;
    device_array<std::uint64_t> bits_;
    device_array<Index> used_;
    scratch_vector<Index> list_;
};

template <class B, class Index>
class cpu_spgemm_rows {
public:
    cpu_spgemm_rows(const csr_pattern<Index>& a, const csr_pattern<Index>& b) : a_(a), b_(b) {
        if (auto terms = thin_terms<B, Index>::of(a, b)) thin_.emplace(std::move(*terms), a, b);
    }

    void count(const count_array& lengths) const {
        if (thin_) return thin_->count(lowered(lengths));
        visit_rows(lowered(lengths), false, nullptr);
    }

    void write(const count_array& starts, const device_array<Index>& columns) const {
        if (thin_) return thin_->write(lowered(starts), lowered(columns));
        visit_rows(lowered(starts), true, lowered(columns));
    }

private:
    void visit_rows(int64_t* starts, bool writes, Index* columns) const {
        const product_workers workers(a_, b_);
        const moved_product_rows<B, Index> moved(a_, b_);
        workers.run<B>("weft::spgemm_rows", lowered(a_.offsets), [&] {
            return [=, &moved, finder = column_finder<B, Index>(a_, b_, workers.table_bytes()),
                    next = int64_t{-1}, count = int64_t{0}](int64_t row) mutable {
                Index* own = writes ? columns + starts[row] : nullptr;
                // A moved row copies the previous one, which is only known to be done if this worker did it.
                if (std::exchange(next, row + 1) != row || !moved.is_moved(row)) {
                    count = finder.find(row, own);
                } else if (writes) {
                    std::transform(own - count, own, own, [](Index column) { return column + 1; });
                }
                if (!writes) starts[row] = count;
            };
        });
    }

    const csr_pattern<Index>& a_;
    const csr_pattern<Index>& b_;
    std::optional<thin_product_columns<B, Index>> thin_;
};

}  // namespace weft::detail::kokkos
