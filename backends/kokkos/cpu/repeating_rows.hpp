#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>
#include <weft/backends/kokkos/cpu/row_pointers.hpp>
#include <weft/backends/kokkos/kernel/load_store.hpp>
#include <weft/detail/core/backend.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/sparse/pattern.hpp>

#include <new>
#include <optional>
#include <vector>

// Run-length encoding of a stencil matrix's pattern. In a run, each row has the previous row's columns plus a
// constant step. An SpMV over runs reads no column indices or offsets, and takes several rows at once in SIMD
// lanes.

namespace weft::detail::kokkos {

template <class Index>
class run_finder {
public:
    run_finder(const Index* offsets, const Index* columns) : pattern_{offsets, columns} {}

    /// The runs in each of `count` blocks, which start at `first_row(block)`. Empty if memory runs out, or if
    /// most of a sample of the rows do not repeat.
    template <class Start>
    [[nodiscard, gnu::noinline]] std::vector<repeating_rows> find(int64_t count,
                                                                  const Start& first_row) const {
        if (!mostly_repeats(first_row(count))) return {};
        try {
            std::vector<repeating_rows> found(static_cast<std::size_t>(count));
            run_blocks("weft::find_runs", count, block_function([&](int64_t block) {
                           found[static_cast<std::size_t>(block)] =
                               runs_in(first_row(block), first_row(block + 1));
                       }));
            ++counters<backend::cpu>().launches;
            return found;
        } catch (const std::bad_alloc&) {
            return {};
        }
    }

private:
    [[nodiscard]] bool mostly_repeats(int64_t rows) const {
        constexpr int64_t sample = 61;
        int64_t repeating = 0;
        for (int64_t i = 0; rows > 0 && i < sample; ++i) {
            // A constant stride might sample only the grid's boundary.
            const int64_t row = (rows / sample * i + i * i) % rows;
            repeating += pattern_.length_of(row) > 0 && pattern_.step_to(row).has_value();
        }
        return 2 * repeating > sample;
    }

    /// The block is left without runs if they would take more than a byte an entry.
    [[nodiscard]] repeating_rows runs_in(int64_t first_row, int64_t last_row) const {
        repeating_rows found{first_row, last_row};
        int64_t room = pattern_.offsets[last_row] - pattern_.offsets[first_row];
        for (int64_t row = first_row; row < last_row; ++row) {
            const std::optional<int64_t> step = row > first_row ? pattern_.step_to(row) : std::nullopt;
            if (step && (found.runs.back().rows == 1 || found.runs.back().step == *step)) {
                found.runs.back().step = *step;
                ++found.runs.back().rows;
                continue;
            }
            room -= int64_t{sizeof(row_run)} + pattern_.length_of(row) * int64_t{sizeof(int64_t)};
            if (room < 0) return {first_row, last_row};
            found.runs.push_back({1, pattern_.length_of(row), 0});
            found.columns.insert(found.columns.end(), pattern_.columns + pattern_.offsets[row],
                                 pattern_.columns + pattern_.offsets[row + 1]);
        }
        found.runs.shrink_to_fit();
        found.columns.shrink_to_fit();
        return found;
    }

    row_pointers<Index> pattern_;
};

/// Consecutive rows of one run.
template <class Stored>
struct run_part {
    int64_t row;
    int64_t length;
    int64_t step;
    const int64_t* columns;
    int64_t shift;  ///< the first of these rows has `columns[i] + shift`
    const Stored* stored;

    [[nodiscard]] run_part after(int64_t rows) const {
        return {row + rows, length, step, columns, shift + rows * step, stored + rows * length};
    }

    /// The value of entry `i` in each of the first N rows. `value(element, row, column)` computes one.
    template <class T, int N, class Value>
    [[nodiscard]] pack<T, N> values_at(int64_t i, const Value& value) const {
        return make_pack<T, N>([&](int lane) {
            return value(load_pack<1>(stored + lane * length + i), row + lane,
                         columns[i] + shift + lane * step);
        });
    }
};

/// Goes through a block's runs.
template <class Stored>
class run_cursor {
public:
    /// `stored` is the block's first element.
    run_cursor(const repeating_rows& block, const Stored* stored)
        : run_(block.runs.data()), next_{block.first_row, 0, 0, block.columns.data(), 0, stored} {}

    /// Calls `use(run_part, rows)` for the rows from the cursor up to `last`.
    template <class Use>
    void advance_to(int64_t last, const Use& use) {
        while (next_.row < last) {
            if (left_ == 0) {
                next_ = {next_.row, run_->length, run_->step, next_.columns + next_.length, 0, next_.stored};
                left_ = run_++->rows;
            }
            const int64_t rows = smaller(left_, last - next_.row);
            use(run_part(next_), rows);
            next_ = next_.after(rows);
            left_ -= rows;
        }
    }

private:
    const row_run* run_;
    run_part<Stored> next_;
    int64_t left_ = 0;  ///< rows of the run that `next_` is in
};

/// How many rows of a run are taken at once, one in each SIMD lane.
template <class T>
inline constexpr int run_lanes = sizeof(T) <= sizeof(double) ? 4 : 1;

}  // namespace weft::detail::kokkos
