#pragma once

#include <weft/backends/kokkos/cpu/epilogue.hpp>
#include <weft/backends/kokkos/cpu/high_parts.hpp>
#include <weft/backends/kokkos/cpu/look_ahead.hpp>
#include <weft/backends/kokkos/cpu/row_blocks.hpp>
#include <weft/backends/kokkos/cpu/softmax_weights.hpp>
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
    static constexpr int64_t prefetch_distance = 16;

    upcoming_rows(const Factors& factors, int64_t row, int64_t entries)
        : factors_(factors),
          opened_(factors.offsets[row]),
          last_(entries - 1),
          opened_row_(row),
          fetched_row_(row) {}

    void open_from(int64_t entry, fault_note& fault) {
        if (entry + reach <= opened_) return;
        const int64_t end = smaller(entry + capacity, last_ + 1 + prefetch_distance);
        for (int64_t ahead = opened_; ahead < end; ahead += 8)
            prefetch_entries(factors_, smaller(ahead, last_));
        for (; opened_ < end; ++opened_) {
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

/// SpMM. Each row's sums are kept in vector registers, a strip of columns at a time.
template <class Factors, int N>
struct cpu_spmm {
    using T = typename Factors::value_type;

    Factors factors;
    row_blocks rows;
    int64_t entries;
    int64_t width;
    bool use_packs;

    [[gnu::flatten]] void operator()(int64_t block, epilogue finish, fault_note& fault) const {
        const int64_t first_row = rows.first_row(block, factors.offsets);
        const int64_t last_row = rows.first_row(block + 1, factors.offsets);
        alignas(64) std::array<T, 2 * tile_width> sums;  // NOLINT(*-member-init): a row's first run sets them

        for (int64_t first = 0; first < width; first += tile_width) {
            const int64_t count = smaller(tile_width, width - first);
            const int64_t together = tile_width / count;  // rows that share a call of the epilogue
            upcoming_rows<Factors> dense(factors, first_row, entries);
            weights_for<Factors> weights(factors, first_row, last_row);
            for (int64_t top = first_row; top < last_row; top += together) {
                const int64_t bottom = smaller(last_row, top + together);
                for (int64_t row = top; row < bottom; ++row)
                    add_row(row, {first, count, sums.data() + (row - top) * count}, dense, weights, fault);
                finish({sums.data(), count, top, bottom, first, first + count});
            }
        }
    }

private:
    static constexpr int64_t tile_width = 512;
    static constexpr int widest_strip = 8 * N;
    static constexpr int shortest_pack = 4;
    static constexpr int64_t prefetch_distance = upcoming_rows<Factors>::prefetch_distance;
    static constexpr int64_t opened_run = upcoming_rows<Factors>::reach - prefetch_distance;

    /// Columns whose sums stay in the first-level cache.
    struct tile {
        int64_t first;
        int64_t count;
        T* sums;  ///< their high parts lie `tile_width` further on
    };

    /// Consecutive entries of one row.
    struct entry_run {
        int64_t row;
        int64_t first;
        int64_t last;
        bool starts_row;
        const T* weights = nullptr;
    };

    void add_row(int64_t row, const tile& part, upcoming_rows<Factors>& dense,
                 [[maybe_unused]] weights_for<Factors>& weights, fault_note& fault) const {
        const int64_t end = factors.offsets[row + 1];
        entry_run run{row, factors.offsets[row], 0, true};
        high_parts<typename Factors::add, T> highs(part.sums + tile_width);
        int runs_left = longest_run / opened_run;
        do {
            if (runs_left-- == 0) [[unlikely]] {
                highs.carry_from(part.sums, part.count);
                runs_left = longest_run / opened_run - 1;
            }
            run.last = smaller(end, run.first + opened_run);
            if (run.first < end) dense.open_from(run.first, fault);
            if constexpr (Factors::weighs_by_softmax)
                run.weights = weights.of(row, run.first, run.last, fault);
            const int64_t step = use_packs ? widest_strip : shortest_pack;
            for (int64_t j = 0; j < part.count; j += step) {
                const tile strip{part.first + j, smaller(step, part.count - j), part.sums + j};
                add_in_narrowest<widest_strip / 2>(run, strip, dense, fault);
            }
            run = {row, run.last, 0, false};
        } while (run.first < end);
        highs.add_to(part.sums, part.count);
    }

    T value_at(const entry_run& run, int64_t entry, fault_note& fault) const {
        if constexpr (Factors::weighs_by_softmax) return run.weights[entry - run.first];
        const int64_t place = entry + factors.shift_of(run.row);
        return factors.value_at({run.row, place}, factors.columns[place], fault);
    }

    template <int Half>
    void add_in_narrowest(const entry_run& run, const tile& strip, const upcoming_rows<Factors>& dense,
                          fault_note& fault) const {
        if constexpr (Half > 1) {
            const bool is_one_pack = Half == shortest_pack && strip.count == Half && use_packs;
            if (strip.count <= Half && !is_one_pack)
                return add_in_narrowest<Half / 2>(run, strip, dense, fault);
        }
        add_strip<Half>(run, strip, dense, fault);
    }

    /// Adds to the strip's first `Half` columns and to its last. They overlap unless it is twice as wide, so
    /// one pass with no tail serves any width in between.
    template <int Half>
    void add_strip(const entry_run& run, const tile& strip, const upcoming_rows<Factors>& dense,
                   fault_note& fault) const {
        constexpr int length = Half < shortest_pack ? 1 : smaller(Half, N);
        constexpr int packs = 2 * Half / length;
        const int64_t overlap = 2 * Half - strip.count;
        const auto column = [&](int i) { return i * length - (2 * i < packs ? 0 : overlap); };

        pack<T, length> sums[packs];
        WEFT_UNROLL
        for (int i = 0; i < packs; ++i)
            sums[i] =
                run.starts_row ? Factors::template zero<length>() : load_pack<length>(strip.sums + column(i));
        for (int64_t entry = run.first; entry < run.last; ++entry) {
            dense[entry + prefetch_distance].prefetch(strip.first, Half);
            dense[entry + prefetch_distance].prefetch(strip.first + Half - overlap, Half);
            const auto line = dense[entry];
            const T value = value_at(run, entry, fault);
            WEFT_UNROLL
            for (int i = 0; i < packs; ++i) {
                sums[i] = Factors::template add_term<length>(
                    sums[i], value,
                    line.template read<length>(strip.first + column(i), fault, unit_strides{}));
            }
        }
        WEFT_UNROLL
        for (int i = 0; i < packs; ++i) store_pack<length>(strip.sums + column(i), sums[i]);
    }
};

}  // namespace weft::detail::kokkos
