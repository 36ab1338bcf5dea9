#pragma once

#include <weft/backends/kokkos/cpu/slice_blocks.hpp>
#include <weft/backends/kokkos/cpu/spmm_narrow.hpp>
#include <weft/backends/kokkos/kernel/slices.hpp>

#include <algorithm>
#include <array>

namespace weft::detail::kokkos {

/// A narrow SpMM, of two columns or more, over diagonals, or over slices with 16-bit codes. Several rows
/// advance together, each with its sums in registers, so no row has a loop of its own.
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

    /// `sums` has a place for each row of the window.
    void add_up(int64_t first, int64_t last, T* sums, fault_note& fault) const {
        const auto add = [&]<bool IsCoded>(std::bool_constant<IsCoded> /*kind*/) {
            with_short_row<T, IsCoded && is_plain_matrix<operand_type>>(
                width_, [&]<class Form>(const Form& form) {
                    if constexpr (Form::lanes > 1) add_slices<IsCoded>(form, first, last, sums, fault);
                });
        };
        arrays_.kind == slice_kind::narrow ? add(std::true_type{}) : add(std::false_type{});
    }

    /// Calls `use(i, line)` for each of `Rows` lanes, with the operand's row that it reads in this slot.
    template <int Rows, bool IsCoded, class Use>
    static void for_lanes(const operand_type& operand, int64_t column, const std::uint16_t* codes,
                          std::uint32_t absent, fault_note& fault, const Use& use) {
        const auto step_to = [&](int i) -> int64_t { return IsCoded ? codes[i] : i; };
        if constexpr (is_plain_matrix<operand_type>) {
            // Finding each of its rows takes one addition or one multiplication.
            if (absent == 0) [[likely]] {
                auto base = open_line(operand, start_of_row(column), fault);
                WEFT_UNROLL
                for (int i = 0; i < Rows; ++i) {
                    asm("" : "+r"(base.first));
                    if (!IsCoded && i > 0) base.first += operand.strides[1];
                    auto line = base;
                    if (IsCoded) line.first += step_to(i) * operand.strides[1];
                    use(i, line);
                }
                return;
            }
        }
        WEFT_UNROLL
        for (int i = 0; i < Rows; ++i) {
            if ((absent >> i & 1U) == 0) use(i, open_line(operand, start_of_row(column + step_to(i)), fault));
        }
    }

    template <bool IsCoded, class Form>
    [[gnu::flatten, gnu::noinline]] void add_slices(const Form form, int64_t first, int64_t last, T* sums,
                                                    fault_note& found) const {
        constexpr int height = IsCoded ? coded_slice_height : tallest_slice;
        constexpr int rows = coded_slice_height / Form::packs;
        // No store can change these copies, so they stay in registers.
        const Factors local = factors_;
        const slice_arrays<stored_type> own = arrays_;
        const int64_t width = width_;
        const bool are_constant = !IsCoded && own.kind == slice_kind::stencil;
        const int run = IsCoded ? own.run : 1;
        fault_note fault = found;
        for (int64_t top = first; top < last; top += rows) {
            const auto lane = static_cast<int>(top & (height - 1));
            const std::int32_t* start = own.starts + static_cast<std::uint64_t>(top) / height;
            pack<T, Form::lanes> totals[rows * Form::packs];
            WEFT_UNROLL
            for (auto& each : totals) each = Factors::template zero<Form::lanes>();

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
                        for (int half = 0; half < Form::packs; ++half) {
                            auto& total = totals[i * Form::packs + half];
                            total = Factors::template add_term<Form::lanes>(total, value,
                                                                            form.read(line, half, fault));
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
                for (int half = 0; half < Form::packs; ++half)
                    form.store(sums + row * width, half, totals[i * Form::packs + half]);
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
