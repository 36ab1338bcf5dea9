#pragma once

#include <weft/backends/kokkos/cpu/epilogue.hpp>
#include <weft/backends/kokkos/cpu/row_blocks.hpp>
#include <weft/backends/kokkos/cpu/spmv_rows.hpp>
#include <weft/backends/kokkos/kernel/slices.hpp>
#include <weft/detail/graph/where.hpp>

#include <array>

namespace weft::detail::kokkos {

inline slicing_rules cpu_slicing_rules(const pattern_facts& matrix) {
    // A row that is much longer than most would leave its slice nearly empty.
    return {.coded_height = coded_slice_height,
            .longest_row =
                std::clamp<int64_t>(4 * matrix.entries / larger<int64_t>(matrix.rows, 1), 32, longest_run),
            .diagonal_cost = 3,
            .coded_cost = 4,
            .compressed_cost = 6,
            .row_cost = 32};
}

/// The bits of each byte, as bools.
inline constexpr auto lanes_of_byte = [] {
    std::array<std::array<bool, 8>, 256> table{};
    for (std::size_t i = 0; i != 8 * table.size(); ++i) table[i / 8][i % 8] = (i / 8 >> i % 8 & 1) != 0;
    return table;
}();

/// SpMV over a frozen matrix's slices, a row to each SIMD lane: see detail/sparse/row_slices.hpp.
template <class Factors>
class cpu_sliced_spmv {
public:
    cpu_sliced_spmv(const Factors& factors, const pattern_facts& facts)
        : factors_(factors),
          facts_(facts),
          layout_(*facts.slices),
          arrays_(slice_arrays<stored_type>::of(layout_)),
          rows_(facts.rows, facts.entries, 1),
          is_large_(comes_from_memory<Factors>(facts.rows + facts.entries)) {}

    [[nodiscard]] int64_t blocks() const { return rows_.count(); }

    void operator()(int64_t block, epilogue finish, fault_note& fault) const {
        const int64_t last_row = first_row_of(block + 1);
        std::array<T, slice_window> sums;  // NOLINT(*-member-init)
        for (int64_t first = first_row_of(block); first < last_row; first += slice_window) {
            const int64_t last = smaller(first + slice_window, last_row);
            switch (layout_.kind) {
                case slice_kind::stencil:
                    add_diagonals<true>(first, last, sums.data(), fault);
                    break;
                case slice_kind::diagonals:
                    add_diagonals<false>(first, last, sums.data(), fault);
                    break;
                case slice_kind::narrow:
                    add_coded<std::uint16_t>(first, last, sums.data(), fault);
                    break;
                default:
                    add_coded<std::uint32_t>(first, last, sums.data(), fault);
            }
            if (layout_.leaves_long_rows) add_long_rows(first, last, sums.data(), fault);
            finish({sums.data(), 0, 0, 1, first, last});
        }
    }

private:
    using T = typename Factors::value_type;
    using stored_type = typename Factors::stored_type;

    static constexpr int lanes =
        static_cast<int>(smaller<std::size_t>(register_bytes / sizeof(T), coded_slice_height));
    using terms = pack<T, lanes>;

    /// Blocks start at the nearest slice, or at the nearest window if its rows are sorted.
    [[nodiscard]] int64_t first_row_of(int64_t block) const {
        const int64_t row = rows_.first_row(block, factors_.offsets);
        const int64_t unit = layout_.is_coded() ? slice_window : tallest_slice;
        return row == facts_.rows ? row : smaller(facts_.rows, (row + unit / 2) & -unit);
    }

    static terms values_at(const Factors& local, const stored_type* stored, fault_note& fault) {
        const auto elements = load_pack<lanes>(stored);
        return make_pack<T, lanes>([&](int lane) {
            return local.value_from(lane_of<stored_type, lanes>(elements, lane), 0, 0, fault);
        });
    }

    static terms times(const terms& values, const terms& operands) {
        return combine<typename Factors::multiply, T, lanes>(values, operands);
    }

    /// Lanes whose bit is clear get the sum's identity.
    static terms only_in(unsigned bits, const terms& found) {
        return on_packs<where_operation, T, lanes, bool, T, T>::apply(
            load_pack<lanes>(lanes_of_byte[bits & 255].data()), found, Factors::template zero<lanes>());
    }

    /// Calls `use(read)`, where `read(length, column)` gives a pack of the dense operand. Testing its stride
    /// each time would slow a matrix that is in the cache.
    template <class Use>
    static void with_operand(const Factors& local, fault_note& fault, const Use& use) {
        const auto dense = open_line(local.operand, per_axis<1>{}, fault);
        if constexpr (std::same_as<decltype(dense), const strided_line<const T*, true>>) {
            if (dense.stride == 1)
                return use(
                    [&](auto length, int64_t column) { return load_pack<length()>(dense.first + column); });
        }
        use([&](auto length, int64_t column) {
            return dense.template read<length()>(column, fault, any_strides{});
        });
    }

    template <bool AreConstant>
    [[gnu::flatten, gnu::noinline]] void add_diagonals(int64_t first, int64_t last, T* sums,
                                                       fault_note& found) const {
        constexpr int packs = tallest_slice / lanes;
        constexpr unsigned whole = (1U << lanes) - 1;
        const Factors local = factors_;  // copies that no store can change, so they stay in registers
        const slice_arrays<stored_type> own = arrays_;
        const bool is_large = is_large_;
        fault_note fault = found;
        with_operand(local, fault, [&](const auto& read) {
            for (int64_t top = first; top < last; top += tallest_slice, sums += tallest_slice) {
                terms totals[packs];
                for (terms& each : totals) each = Factors::template zero<lanes>();
                const int64_t end = own.starts[top / tallest_slice + 1];
                for (int64_t number = own.starts[top / tallest_slice]; number < end; ++number) {
                    const slice_slot slot = own.slots[number];
                    const stored_type* stored = own.values + number * (AreConstant ? 1 : tallest_slice);
                    if (!AreConstant && is_large) {
                        for (std::size_t i = 0; i < tallest_slice; i += cache_line / sizeof *stored)
                            prefetch_in_order(stored + i);
                    }
                    const auto values = [&](int lane) {
                        if constexpr (AreConstant) {
                            return splat<lanes>(local.value_from(load_pack<1>(stored), 0, 0, fault));
                        } else {
                            return values_at(local, stored + lane, fault);
                        }
                    };
                    const auto whole_terms = [&](int lane) {
                        return times(values(lane),
                                     read(std::integral_constant<int, lanes>{}, int64_t{slot.column} + lane));
                    };
                    if (slot.lanes == ~0U) [[likely]] {
                        WEFT_UNROLL
                        for (int i = 0; i < packs; ++i)
                            totals[i] = Factors::template plus<lanes>(totals[i], whole_terms(i * lanes));
                        continue;
                    }
                    // The operand is read only where there are entries: elsewhere it may end, or have bad
                    // indices.
                    terms partial[packs];
                    WEFT_NO_UNROLL
                    for (int i = 0; i < packs; ++i) {
                        const unsigned bits = slot.lanes >> i * lanes & whole;
                        const auto singly = [&](int lane) {
                            const int present = (bits >> lane & 1) != 0 ? lane : __builtin_ctz(bits);
                            return read(std::integral_constant<int, 1>{},
                                        int64_t{slot.column} + i * lanes + present);
                        };
                        partial[i] =
                            bits == whole ? whole_terms(i * lanes)
                            : bits == 0
                                ? Factors::template zero<lanes>()
                                : only_in(bits, times(values(i * lanes), make_pack<T, lanes>(singly)));
                    }
                    WEFT_UNROLL
                    for (int i = 0; i < packs; ++i)
                        totals[i] = Factors::template plus<lanes>(totals[i], partial[i]);
                }
                WEFT_UNROLL
                for (int i = 0; i < packs; ++i) store_pack<lanes>(sums + i * lanes, totals[i]);
            }
        });
        found = fault;
    }

    template <class Code>
    [[gnu::flatten, gnu::noinline]] void add_coded(int64_t first, int64_t last, T* sums,
                                                   fault_note& found) const {
        constexpr int height = coded_slice_height;
        constexpr int packs = height / lanes;
        const Factors local = factors_;
        const slice_arrays<stored_type> own = arrays_;
        const bool is_large = is_large_;
        fault_note fault = found;
        with_operand(local, fault, [&](const auto& read) {
            for (int64_t top = first; top < last; top += height) {
                terms totals[packs];
                for (terms& each : totals) each = Factors::template zero<lanes>();
                const int64_t start = own.starts[top / height];
                const slice_slot* const end = own.slots + own.starts[top / height + 1];
                const Code* codes = static_cast<const Code*>(own.codes) + start * height;
                const stored_type* stored = own.values + start * own.run * height;
                for (const slice_slot* slot = own.slots + start; slot != end; ++slot, codes += height) {
                    if (is_large) prefetch_in_order(codes);
                    for (int64_t column = slot->column, stop = column + own.run; column != stop;
                         ++column, stored += height) {
                        if (is_large) prefetch_in_order(stored);
                        WEFT_UNROLL
                        for (int i = 0; i < packs; ++i) {
                            terms next = times(values_at(local, stored + i * lanes, fault),
                                               make_pack<T, lanes>([&](int lane) {
                                                   return read(std::integral_constant<int, 1>{},
                                                               column + codes[i * lanes + lane]);
                                               }));
                            if (slot->lanes != (1U << height) - 1) [[unlikely]]
                                next = only_in(slot->lanes >> i * lanes, next);
                            totals[i] = Factors::template plus<lanes>(totals[i], next);
                        }
                    }
                }
                WEFT_UNROLL
                for (int lane = 0; lane < height; ++lane)
                    sums[own.order[top + lane]] = lane_of<T, lanes>(totals[lane / lanes], lane % lanes);
            }
        });
        found = fault;
    }

    void add_long_rows(int64_t first, int64_t last, T* sums, fault_note& fault) const {
        const row_sums by_rows(factors_, facts_.cols, first, last, is_large_, true);
        for (int64_t row = first; row < last; ++row) {
            if (factors_.offsets[row + 1] - factors_.offsets[row] > layout_.longest_row)
                by_rows.add_up(row, row + 1, sums + (row - first), fault);
        }
    }

    const Factors& factors_;
    const pattern_facts& facts_;
    const row_slices& layout_;
    slice_arrays<stored_type> arrays_;
    row_blocks rows_;
    bool is_large_;
};

}  // namespace weft::detail::kokkos
