#pragma once

#include <weft/detail/sparse/hypersparse.hpp>
#include <weft/detail/sparse/spgemm_rows.hpp>
#include <weft/detail/sparse/spgemm_thin.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

// The symbolic phase of SpGEMM: count each row's columns, scan the counts, and write the columns. Its
// workspace is a few words a row, plus the larger of 8 MB and a byte a column.

namespace weft::detail {

/// How many threads read a row of this pattern side by side.
inline int64_t lanes_across(const pattern_facts& rows) {
    const int64_t mean = rows.rows == 0 ? 1 : divide_up(rows.entries, rows.rows);
    // A product selects long rows more often than short ones, so a skewed pattern gets more threads.
    const int64_t typical = rows.longest_row > 16 * mean ? 4 * mean : mean;
    return static_cast<int64_t>(
        std::bit_ceil(static_cast<std::uint64_t>(smaller<int64_t>(typical, warp_size))));
}

/// A longer row of the right factor would take its `lanes_across` threads too long. Such rows get a launch of
/// their own.
inline constexpr int64_t longest_ordinary_row = 16384;

/// The symbolic phase on a GPU: bins rows by their number of terms, and runs spgemm_rows.hpp on each bin.
template <class B, class Index>
class team_product_rows {
public:
    team_product_rows(const csr_pattern<Index>& a, const csr_pattern<Index>& b)
        : a_(a),
          b_(b),
          words_(smaller<int64_t>(window_words, divide_up(b.cols, 32 * team_size) * team_size)) {
        // Sorting a hashed row compares all pairs, and a bitmap is read in full, so they break even near
        // sqrt(cols) terms.
        const auto most_hashed = static_cast<int64_t>(
            std::clamp(2 * std::sqrt(static_cast<double>(b.cols)), 192.0, 0.75 * team_size * slots_per_lane));
        // One team on a row with more entries than this would keep the device waiting, and a byte for each
        // column costs little beside the row's work.
        const auto huge = larger<int64_t>(16 * team_size, b.cols / 64);
        const auto tables = new_array<B, Index>(a.rows);
        run_routine<B, choose_tables<Index>>(a.rows, a.offsets, a.columns, b.offsets, most_hashed, huge,
                                             tables);
        const sorted_keys<Index> by_table = sorted<B>(tables, table_sizes + 2);
        rows_ = by_table.order;
        firsts_ = read_back<B>(offsets_from<B>(by_table.keys, table_sizes + 1));

        constexpr int64_t ample_teams = 4096;
        long_rows_ = a.rows - first_long();
        const int64_t windows = divide_up(b.cols, 32 * words_);
        span_ = divide_up(windows, divide_up(ample_teams, larger<int64_t>(long_rows_, 1)));
        parts_ = divide_up(windows, span_);
        part_starts_ = new_array<B, int64_t>(long_rows_ * parts_);
    }

    void count(const count_array& lengths) const {
        visit_rows(lengths, false, {});
        run_routine<B, join_parts<Index>>(long_rows_, rows_, first_long(), parts_, part_starts_, lengths);
    }

    void write(const count_array& starts, const device_array<Index>& columns) const {
        visit_rows(starts, true, columns);
    }

private:
    [[nodiscard]] int64_t first_long() const { return firsts_[table_sizes]; }

    [[nodiscard]] device_array<bool> marks_of(int64_t first, int64_t count) const {
        constexpr int64_t ample_teams = 2048;
        const int64_t threads = team_size * smaller(divide_up(ample_teams, count),
                                                    divide_up(a_.longest_row * lanes_across(b_), team_size));
        const auto marks = zero_array<B, bool>(count * b_.cols);
        const auto mark = [&](int64_t across, int64_t shortest, int64_t longest) {
            run_routine<B, mark_huge_rows<Index>>(count * threads, a_.offsets, a_.columns, b_.offsets,
                                                  b_.columns, rows_, first, threads, across, shortest,
                                                  longest, b_.cols, marks);
        };
        mark(lanes_across(b_), 0, longest_ordinary_row);
        if (b_.longest_row > longest_ordinary_row) mark(team_size, longest_ordinary_row, b_.longest_row);
        return marks;
    }

    /// The longest rows go first.
    void visit_rows(const count_array& starts, bool writes, const device_array<Index>& columns) const {
        const int64_t across = lanes_across(b_);
        const auto visit_long = [&](int64_t first, int64_t count, const device_array<bool>& marks) {
            run_routine<B, mark_rows<Index>>(count * parts_, a_.offsets, a_.columns, b_.offsets, b_.columns,
                                             rows_, first, parts_, span_, words_, across, marks,
                                             marks.shape[0] > 0 ? b_.cols : 0, part_starts_,
                                             (first - first_long()) * parts_, starts, writes, columns);
        };
        constexpr int64_t most_marks = int64_t{1} << 23;
        const auto batch = larger<int64_t>(1, most_marks / b_.cols);
        for (int64_t first = firsts_.back(); first < a_.rows; first += batch) {
            const int64_t count = smaller(batch, a_.rows - first);
            visit_long(first, count, marks_of(first, count));
        }
        visit_long(first_long(), firsts_.back() - first_long(), {});
        for (std::size_t table = table_sizes; table-- > 0;) {
            const int64_t lanes = int64_t{2} << table;
            run_routine<B, hash_rows<Index>>(
                divide_up(firsts_[table + 1] - firsts_[table], team_size / lanes), a_.offsets, a_.columns,
                b_.offsets, b_.columns, rows_, firsts_[table], firsts_[table + 1], lanes,
                smaller(lanes, across), starts, writes, columns);
        }
    }

    const csr_pattern<Index>& a_;
    const csr_pattern<Index>& b_;
    int64_t words_;
    device_array<Index> rows_;
    std::vector<Index> firsts_;  ///< where each bin starts in `rows_`: each table's, long rows, huge rows
    int64_t long_rows_ = 0;
    int64_t span_ = 0;
    int64_t parts_ = 0;
    count_array part_starts_;
};

template <class B, class Index>
auto product_rows_of(const csr_pattern<Index>& a, const csr_pattern<Index>& b) {
    if constexpr (requires { engine<B>::spgemm_rows(a, b); }) {
        return engine<B>::spgemm_rows(a, b);
    } else {
        return team_product_rows<B, Index>(a, b);
    }
}

template <class B, class Index>
bool offloads_product_rows([[maybe_unused]] const csr_pattern<Index>& a,
                           [[maybe_unused]] const csr_pattern<Index>& b) {
    if constexpr (requires { engine<B>::offloads_spgemm_rows(a, b); }) {
        return engine<B>::offloads_spgemm_rows(a, b);
    } else {
        return false;
    }
}

template <class B, class Index>
shared_pattern<Index> multiply_compressed(const csr_pattern<Index>& a, const csr_pattern<Index>& b,
                                          const purpose& result) {
    const shape_of_rank<2> shape{a.rows, b.cols};
    if (a.entries == 0 || b.entries == 0) return empty_pattern<B, Index>(shape);
    if constexpr (requires { engine<B>::works_in_teams(); }) {
        if (is_thin(a, b) && !offloads_product_rows<B>(a, b)) {
            if (auto found = thin_product_pattern<B>(a, b, result)) return found;
        }
    }

    const auto rows = product_rows_of<B>(a, b);
    const auto starts = new_counts<B>(a.rows);
    rows.count(starts);
    const int64_t entries = accumulate_and_count<B>(starts);
    require_room<B, Index>(result, entries);

    const auto columns = new_array<B, Index>(entries);
    rows.write(starts, columns);
    const auto offsets = converted_to<B, Index>(starts);
    return a.rows == 1 ? make_pattern(shape, entries, offsets, columns)
                       : measured_pattern<B>(shape, offsets, columns);
}

template <class B, class Index>
shared_pattern<Index> spgemm_symbolic(const csr_pattern<Index>& a, const csr_pattern<Index>& b,
                                      const purpose& result) {
    const common_rows<B, Index> rows(a, a);
    const auto [left, right] = compressed_factors<B>(*rows.first, b);
    return rows.restored(multiply_compressed<B>(*left, *right, result));
}

}  // namespace weft::detail
