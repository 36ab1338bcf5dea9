#pragma once

#include <weft/backends/kokkos/cpu/slice_blocks.hpp>
#include <weft/backends/kokkos/cpu/spmm_narrow.hpp>
#include <weft/backends/kokkos/kernel/slices.hpp>

#include <algorithm>
#include <array>

namespace weft::detail::kokkos {

/// A narrow SpMM over diagonals, or over slices with 16-bit codes. Several rows advance together, each with
/// its sums in registers, so no row has a loop of its own.
template <class Factors>
class cpu_sliced_spmm {
public:
    cpu_sliced_spmm(const Factors& factors, const pattern_facts& facts, int64_t width, bool has_totals)
        : factors_(factors),
          arrays_(slice_arrays<stored_type>::of(*facts.slices)),
          blocks_(facts, factors.offsets, width, has_totals),
          cols_(facts.cols),
          width_(width) {}

    [[nodiscard]] int64_t blocks() const { return blocks_.count(); }

    void operator()(int64_t block, epilogue finish, fault_note& fault) const {
        alignas(cache_line) std::array<T, slice_window * widest> room;  // NOLINT(*-member-init)
        blocks_.for_windows(block, [&](int64_t first, int64_t end) {
            // Loads and stores overlap only while the pieces are small.
            const int64_t together = arrays_.kind == slice_kind::narrow ? slice_window : tallest_slice;
            for (; first < end; first += together) {
                const int64_t last = smaller(first + together, end);
                add_up(first, last, room.data(), fault);
                T* const sums = room.data() + first % slice_window * width_;
                blocks_.for_long_rows(first, last, [&](int64_t row) {
                    narrow_sums(factors_, cols_, width_, row, row + 1)
                        .add_up(row, row + 1, sums + (row - first) * width_, fault);
                });
                finish({sums, width_, first, last, 0, width_});
            }
        });
    }

private:
    using T = typename Factors::value_type;
    using stored_type = typename Factors::stored_type;
    using operand_type = decltype(Factors::operand);
    static constexpr int widest = widest_narrow_spmm(sizeof(T));

    /// `sums` has a place for each row of the window. A row is one pack, or two that may overlap.
    void add_up(int64_t first, int64_t last, T* sums, fault_note& fault) const {
        const auto add = [&]<int N, int Packs>() {
            arrays_.kind == slice_kind::narrow ? add_slices<N, Packs, true>(first, last, sums, fault)
                                               : add_slices<N, Packs, false>(first, last, sums, fault);
        };
        if constexpr (widest > 8) {
            if (width_ > 8) return add.template operator()<8, 2>();
        }
        if (width_ > 4) return add.template operator()<4, 2>();
        if (width_ == 4) return add.template operator()<4, 1>();
        width_ == 3 ? add.template operator()<2, 2>() : add.template operator()<2, 1>();
    }

    /// Calls `use(i, line)` for each of `Rows` lanes, with the operand's row that it reads in this slot.
    template <int Rows, bool IsCoded, class Use>
    static void for_lanes(const operand_type& operand, int64_t column,
                          [[maybe_unused]] const std::uint16_t* codes, std::uint32_t absent,
                          fault_note& fault, const Use& use) {
        const auto each_lane = [&](auto may_lack) {
            // Of a plain array, that takes one addition or one multiplication.
            constexpr bool is_plain = std::is_same_v<operand_type, access<const T*, 3>> && !may_lack();
            [[maybe_unused]] line_of<operand_type, 2> base{};
            if constexpr (is_plain) base = open_line(operand, start_of_row(column), fault);
            WEFT_UNROLL
            for (int i = 0; i < Rows; ++i) {
                const int64_t step = IsCoded ? codes[i] : i;
                if constexpr (is_plain) {
                    asm("" : "+r"(base.first));
                    if (!IsCoded && i > 0) base.first += operand.strides[1];
                    auto line = base;
                    if (IsCoded) line.first += step * operand.strides[1];
                    use(i, line);
                } else if (!may_lack() || (absent >> i & 1U) == 0) {
                    use(i, open_line(operand, start_of_row(column + step), fault));
                }
            }
        };
        if (absent == 0) [[likely]] {
            each_lane(std::false_type{});
        } else {
            each_lane(std::true_type{});
        }
    }

    template <int N, int Packs, bool IsCoded>
    [[gnu::flatten, gnu::noinline]] void add_slices(int64_t first, int64_t last, T* sums,
                                                    fault_note& found) const {
        using part = short_row<T, N>;
        constexpr int height = IsCoded ? coded_slice_height : tallest_slice;
        constexpr int rows = coded_slice_height / Packs;
        // No store can change these copies, so they stay in registers.
        const Factors local = factors_;
        const slice_arrays<stored_type> own = arrays_;
        const int64_t second = Packs == 1 ? 0 : width_ - N;
        const bool are_constant = !IsCoded && own.kind == slice_kind::stencil;
        const int run = IsCoded ? own.run : 1;
        fault_note fault = found;
        for (int64_t top = first; top < last; top += rows) {
            const auto lane = static_cast<int>(top & (height - 1));
            const std::int32_t* start = own.starts + static_cast<std::uint64_t>(top) / height;
            typename part::type totals[rows * Packs];
            WEFT_UNROLL
            for (auto& each : totals) each = Factors::template zero<part::lanes>();

            const slice_slot* slot = own.slots + start[0];
            const slice_slot* const end = own.slots + start[1];
            const int64_t place = int64_t{start[0]} * height;
            const stored_type* next = own.values + (are_constant ? start[0] : place * run + lane);
            const auto* codes =
                IsCoded ? static_cast<const std::uint16_t*>(own.codes) + place + lane : nullptr;
            for (int k = 0; slot != end; next += are_constant ? 1 : height) {
                stored_type copies[rows];
                if (are_constant) std::fill_n(copies, rows, *next);
                const stored_type* const stored = are_constant ? copies : next;
                prefetch_in_order(next);
                for_lanes<rows, IsCoded>(
                    local.operand, int64_t{slot->column} + (IsCoded ? k : lane), codes,
                    ~slot->lanes >> lane & ((1U << rows) - 1), fault, [&](int i, const auto& line) {
                        const T value = local.value_from(load_pack<1>(stored + i), 0, 0, fault);
                        WEFT_UNROLL
                        for (int half = 0; half < Packs; ++half) {
                            auto& total = totals[i * Packs + half];
                            total = Factors::template add_term<part::lanes>(
                                total, value, part::read(line, half * second, fault));
                        }
                    });
                if (run > 1 && ++k < run) continue;
                k = 0;
                ++slot;
                if constexpr (IsCoded) codes += height;
            }

            WEFT_UNROLL
            for (int i = 0; i < rows; ++i) {
                const int64_t row = IsCoded ? own.order[top + i] : (top & (slice_window - 1)) + i;
                WEFT_UNROLL
                for (int half = 0; half < Packs; ++half)
                    part::store(sums + row * (second + N) + half * second, totals[i * Packs + half]);
            }
        }
        found = fault;
    }

    const Factors& factors_;
    slice_arrays<stored_type> arrays_;
    slice_blocks<typename Factors::index_type> blocks_;
    int64_t cols_;
    int64_t width_;
};

}  // namespace weft::detail::kokkos
