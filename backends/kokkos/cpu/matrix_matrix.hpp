#pragma once

#include <weft/backends/kokkos/cpu/row_blocks.hpp>
#include <weft/backends/kokkos/cpu/writer.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>

#include <array>
#include <cstddef>

namespace weft::detail::kokkos {

/// The dense rows of the next entries, opened ahead of their use. Opening them in batches overlaps the misses
/// of their gathers, and gives the product addresses to prefetch.
template <class Factors>
class upcoming_rows {
public:
    static constexpr int64_t reach = 64;  ///< how far past an entry `open_from` looks, at least

    upcoming_rows(const Factors& factors, int64_t row, int64_t entries)
        : factors_(factors),
          opened_(factors.offsets[row]),
          last_(entries - 1),
          opened_row_(row),
          fetched_row_(row) {}

    void open_from(int64_t entry, fault_note& fault) {
        if (entry + reach <= opened_) return;
        for (; opened_ < entry + capacity; ++opened_) {
            factors_.operand.prefetch_opening(position_of(opened_ + reach, fetched_row_));
            lines_[slot_of(opened_)] = open_line(factors_.operand, position_of(opened_, opened_row_), fault);
        }
    }

    const auto& operator[](int64_t entry) const { return lines_[slot_of(entry)]; }

private:
    static constexpr int64_t capacity = 2 * reach;
    using line = line_of<decltype(Factors::operand), 2>;

    /// Looking past the matrix's end repeats its last entry. `row` follows the entries if they are shifted.
    per_axis<2> position_of(int64_t entry, int64_t& row) const {
        entry = smaller(entry, last_);
        while (Factors::shifted && factors_.offsets[row + 1] <= entry) ++row;
        return start_of_row(factors_.columns[entry + factors_.shift_of(row)]);
    }

    static std::size_t slot_of(int64_t entry) { return static_cast<std::size_t>(entry) % capacity; }

    Factors factors_;
    int64_t opened_;
    int64_t last_;
    int64_t opened_row_;
    int64_t fetched_row_;
    std::array<line, capacity> lines_;
};

/// Each row's sums are kept in vector registers, a strip of columns at a time.
template <class Factors, int N>
struct cpu_matrix_matrix {
    static constexpr const char* name = "weft::matrix_matrix";
    static constexpr int pack_length = N;
    using T = typename Factors::value_type;

    Factors factors;
    row_blocks rows;
    int64_t entries;
    int64_t width;
    bool use_packs;

    [[nodiscard]] int64_t blocks() const { return rows.count(); }

    template <class Output, class Totals>
    void run(int64_t block, const Output& output, Totals& totals, fault_note& fault) const {
        const int64_t first_row = rows.first_row(block, factors.offsets);
        const int64_t last_row = rows.first_row(block + 1, factors.offsets);
        alignas(64) std::array<T, tile_width> sums;  // NOLINT(*-member-init): a row's first run sets them

        for (int64_t first = 0; first < width; first += tile_width) {
            const tile part{first, smaller(tile_width, width - first), sums.data()};
            upcoming_rows<Factors> dense(factors, first_row, entries);
            for (int64_t row = first_row; row < last_row; ++row) {
                add_row(row, part, dense, fault);
                write_line<N>(
                    output, totals, start_of_row(row), first, first + part.count, use_packs, fault,
                    [&](int64_t j, auto length) { return load_pack<length()>(part.sums + (j - first)); });
            }
        }
    }

private:
    static constexpr int64_t tile_width = 512;
    static constexpr int strip_packs = 8;
    static constexpr int64_t prefetch_distance = 16;
    static constexpr int64_t longest_run = upcoming_rows<Factors>::reach - prefetch_distance;

    /// Columns whose sums stay in the first-level cache.
    struct tile {
        int64_t first;
        int64_t count;
        T* sums;
    };

    /// Consecutive entries of one row.
    struct entry_run {
        int64_t row;
        int64_t first;
        int64_t last;
        bool starts_row;
    };

    void add_row(int64_t row, const tile& part, upcoming_rows<Factors>& dense, fault_note& fault) const {
        const int64_t end = factors.offsets[row + 1];
        entry_run run{row, factors.offsets[row], 0, true};
        do {
            run.last = smaller(end, run.first + longest_run);
            if (run.first < end) dense.open_from(run.first, fault);
            int64_t j = 0;
            for (; use_packs && j + strip_packs * N <= part.count; j += strip_packs * N)
                add_strip(run, part, j, dense, fault);
            if (j < part.count) add_remainder(run, part, j, dense, fault);
            run = {row, run.last, 0, false};
        } while (run.first < end);
    }

    T value_at(const entry_run& run, int64_t entry, fault_note& fault) const {
        const int64_t place = entry + factors.shift_of(run.row);
        return factors.value_at({run.row, place}, factors.columns[place], fault);
    }

    template <int M, class Line>
    static pack<T, M> add_term(const pack<T, M>& sum, T value, const Line& line, int64_t j,
                               fault_note& fault) {
        return Factors::template add_term<M>(sum, value, line.template read<M>(j, fault, unit_strides{}));
    }

    void add_strip(const entry_run& run, const tile& part, int64_t j, const upcoming_rows<Factors>& dense,
                   fault_note& fault) const {
        pack<T, N> sums[strip_packs];
        WEFT_UNROLL
        for (int i = 0; i < strip_packs; ++i)
            sums[i] = run.starts_row ? Factors::template zero<N>() : load_pack<N>(part.sums + j + i * N);
        for (int64_t entry = run.first; entry < run.last; ++entry) {
            dense[entry + prefetch_distance].prefetch(part.first + j, strip_packs * N);
            const auto line = dense[entry];
            const T value = value_at(run, entry, fault);
            WEFT_UNROLL
            for (int i = 0; i < strip_packs; ++i)
                sums[i] = add_term<N>(sums[i], value, line, part.first + j + i * N, fault);
        }
        WEFT_UNROLL
        for (int i = 0; i < strip_packs; ++i) store_pack<N>(part.sums + j + i * N, sums[i]);
    }

    /// The columns from `first` on, which make no whole strip.
    void add_remainder(const entry_run& run, const tile& part, int64_t first,
                       const upcoming_rows<Factors>& dense, fault_note& fault) const {
        for (int64_t j = first; run.starts_row && j < part.count; j += N)
            store_pack<N>(part.sums + j, Factors::template zero<N>());
        for (int64_t entry = run.first; entry < run.last; ++entry) {
            dense[entry + prefetch_distance].prefetch(part.first + first, part.count - first);
            const auto line = dense[entry];
            const T value = value_at(run, entry, fault);
            int64_t j = first;
            for (; use_packs && j + N <= part.count; j += N) {
                store_pack<N>(part.sums + j,
                              add_term<N>(load_pack<N>(part.sums + j), value, line, part.first + j, fault));
            }
            for (; j < part.count; ++j)
                part.sums[j] = add_term<1>(part.sums[j], value, line, part.first + j, fault);
        }
    }
};

}  // namespace weft::detail::kokkos
