#pragma once

#include <weft/backends/kokkos/cpu/look_ahead.hpp>
#include <weft/backends/kokkos/kernel/slices.hpp>
#include <weft/detail/graph/where.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace weft::detail::kokkos {

/// Adds up slices of a frozen matrix, a row to each SIMD lane: see detail/sparse/row_slices.hpp.
template <class Factors>
class slice_sums {
public:
    using T = typename Factors::value_type;

    slice_sums(const Factors& factors, const pattern_facts& facts)
        : factors_(factors), arrays_(slice_arrays<stored_type>::of(*facts.slices)), cols_(facts.cols) {}

    /// The rows are in one window, and `sums` has a place for each row of that.
    void add_up(int64_t first, int64_t last, T* sums, fault_note& fault) const {
        const auto dense = open_line(factors_.operand, per_axis<1>{}, fault);
        if constexpr (std::same_as<decltype(dense), const strided_line<const T*, true>>) {
            if (dense.stride == 1) return add_by_kind(plain_array{dense.first}, first, last, sums, fault);
        }
        add_by_kind(dense, first, last, sums, fault);
    }

private:
    using stored_type = typename Factors::stored_type;

    static constexpr auto lanes =
        static_cast<int>(smaller<std::size_t>(register_bytes / sizeof(T), coded_slice_height));
    using terms = pack<T, lanes>;

    /// An operand whose stride need not be tested, and of which any element may be read.
    struct plain_array {
        const T* first;

        template <int N>
        pack<T, N> read(int64_t j, fault_note& /*fault*/, any_strides /*scope*/) const {
            return load_pack<N>(first + j);
        }
    };

    /// The same line, from `column` on.
    template <class Line>
    static auto reader_from(const Line& dense, int64_t column, fault_note& fault) {
        if constexpr (std::same_as<Line, plain_array>) {
            const T* first = dense.first + column;
            asm("" : "+r"(first));  // GCC would add the column to each code
            return [first](int64_t j) { return load_pack<1>(first + j); };
        } else {
            return
                [&, column](int64_t j) { return dense.template read<1>(column + j, fault, any_strides{}); };
        }
    }

    template <class Line>
    void add_by_kind(const Line& dense, int64_t first, int64_t last, T* sums, fault_note& fault) const {
        if (arrays_.kind == slice_kind::stencil) return add_diagonals<true>(dense, first, last, sums, fault);
        if (arrays_.kind == slice_kind::diagonals)
            return add_diagonals<false>(dense, first, last, sums, fault);
        if (arrays_.kind == slice_kind::wide)
            return add_coded<std::uint32_t, true>(dense, first, last, sums, fault);
        if constexpr (std::same_as<Line, plain_array>) {
            if (arrays_.run == 1) return add_coded<std::uint16_t, false>(dense, first, last, sums, fault);
        }
        add_coded<std::uint16_t, true>(dense, first, last, sums, fault);
    }

    static terms values_at(const Factors& local, const stored_type* stored, fault_note& fault) {
        const auto elements = load_pack<lanes>(stored);
        return make_pack<T, lanes>([&](int lane) {
            return local.value_from(lane_of<stored_type, lanes>(elements, lane), 0, 0, fault);
        });
    }

    /// Adds terms to pack `number` of a slice's totals, in the lanes whose bit is set if it `Masks`.
    template <bool Masks>
    static void add_to(terms* totals, int number, std::uint32_t bits, const terms& values,
                       const terms& operands) {
        terms found = combine<typename Factors::multiply, T, lanes>(values, operands);
        if constexpr (Masks) {
            const auto bit_of = [&](int lane) { return 1U << (number * lanes + lane); };
            pack<bool, lanes> mask;
            if constexpr (is_mask<bool, lanes>) {
                using word = mask_lane<lanes>;
                const auto own =
                    make_pack<word, lanes>([&](int lane) { return static_cast<word>(bit_of(lane)); });
                mask = (splat<lanes>(static_cast<word>(bits)) & own) == own;
            } else {
                mask = make_pack<bool, lanes>([&](int lane) { return (bits & bit_of(lane)) != 0; });
            }
            found = on_packs<where_operation, T, lanes, bool, T, T>::apply(mask, found,
                                                                           Factors::template zero<lanes>());
        }
        totals[number] = Factors::template plus<lanes>(totals[number], found);
    }

    /// The operand where a diagonal has entries. Elsewhere it may have ended, or have bad indices.
    template <class Line>
    [[gnu::noinline]] static void read_at_entries(const Line& dense, slice_slot slot, T* operands,
                                                  fault_note& fault) {
        std::fill_n(operands, tallest_slice, T{});
        for (std::uint32_t rest = slot.lanes; rest != 0; rest &= rest - 1) {
            const int lane = std::countr_zero(rest);
            operands[lane] = dense.template read<1>(int64_t{slot.column} + lane, fault, any_strides{});
        }
    }

    template <bool AreConstant, class Line>
    [[gnu::flatten, gnu::noinline]] void add_diagonals(const Line dense, int64_t first, int64_t last, T* sums,
                                                       fault_note& fault) const {
        constexpr int packs = tallest_slice / lanes;
        const Factors local = factors_;  // copies that no store can change, so they stay in registers
        const slice_arrays<stored_type> own = arrays_;
        const int64_t last_whole = std::same_as<Line, plain_array> ? cols_ - tallest_slice : -1;
        const std::int32_t* start = own.starts + first / tallest_slice;
        sums += first % slice_window;
        for (int64_t top = first; top < last; top += tallest_slice, sums += tallest_slice, ++start) {
            terms totals[packs];
            WEFT_UNROLL
            for (terms& each : totals) each = Factors::template zero<lanes>();
            for (int64_t number = start[0], end = start[1]; number < end; ++number) {
                const slice_slot slot = own.slots[number];
                const stored_type* stored = own.values + number * (AreConstant ? 1 : tallest_slice);
                const terms constant = splat<lanes>(local.value_from(load_pack<1>(stored), 0, 0, fault));
                const auto add = [&](auto masks, const auto& line, int64_t column) {
                    WEFT_UNROLL
                    for (int i = 0; i < packs; ++i) {
                        add_to<masks()>(totals, i, slot.lanes,
                                        AreConstant ? constant : values_at(local, stored + i * lanes, fault),
                                        line.template read<lanes>(column + i * lanes, fault, any_strides{}));
                    }
                };
                if (slot.lanes == ~0U) [[likely]] {
                    add(std::false_type{}, dense, slot.column);
                    continue;
                }
                T listed[tallest_slice];
                plain_array operands{listed};
                const bool is_inside = slot.column >= 0 && slot.column <= last_whole;
                if constexpr (std::same_as<Line, plain_array>)
                    operands.first = is_inside ? dense.first + slot.column : listed;
                if (!is_inside) read_at_entries(dense, slot, listed, fault);
                add(std::true_type{}, operands, 0);
            }
            WEFT_UNROLL
            for (int i = 0; i < packs; ++i) store_pack<lanes>(sums + i * lanes, totals[i]);
        }
    }

    /// Shifts the first of a word's codes out of it. Unless hidden from it, GCC would copy the word for each,
    /// and scale the code by hand where the load can.
    template <class Code>
    static int64_t take_code(std::uint64_t& word, bool is_last) {
        constexpr int bits = 8 * sizeof(Code);
        constexpr bool is_little = std::endian::native == std::endian::little;
        auto code = static_cast<int64_t>(!is_little ? word >> (64 - bits)
                                         : is_last  ? word
                                                    : static_cast<Code>(word));
        asm("" : "+r"(code));
        word = is_little ? word >> bits : word << bits;
        asm("" : "+r"(word));
        return code;
    }

    template <class Code, bool HasRuns, class Line>
    [[gnu::flatten, gnu::noinline]] void add_coded(const Line dense, int64_t first, int64_t last, T* sums,
                                                   fault_note& fault) const {
        constexpr int height = coded_slice_height;
        constexpr int packs = height / lanes;
        constexpr int in_word = sizeof(std::uint64_t) / sizeof(Code);
        const Factors local = factors_;
        const int run = HasRuns ? arrays_.run : 1;
        const std::int32_t* start = arrays_.starts + first / height;
        const slice_slot* slot = arrays_.slots + *start;
        const Code* codes = static_cast<const Code*>(arrays_.codes) + int64_t{*start} * height;
        const stored_type* stored = arrays_.values + int64_t{*start} * run * height;
        const std::uint8_t* order = arrays_.order + first;
        for (const std::uint8_t* stop = arrays_.order + last; order < stop; order += height) {
            terms totals[packs];
            WEFT_UNROLL
            for (terms& each : totals) each = Factors::template zero<lanes>();
            const auto add_slot = [&](auto masks) {
                // The loads are the limit, so codes come several to a word.
                std::uint64_t words[height / in_word];
                std::memcpy(words, codes, sizeof words);
                const auto take = [&](int place) {
                    return take_code<Code>(words[place / in_word], (place + 1) % in_word == 0);
                };
                [[maybe_unused]] int64_t taken[height];
                WEFT_UNROLL
                for (int place = 0; HasRuns && place < height; ++place) taken[place] = take(place);
                WEFT_NO_UNROLL
                for (int k = 0; k < run; ++k, stored += height) {
                    const auto read = reader_from(dense, int64_t{slot->column} + k, fault);
                    prefetch_in_order(stored);  // on diagonals this only slows the loop
                    WEFT_UNROLL
                    for (int i = 0; i < packs; ++i) {
                        const auto operand_of = [&](int lane) {
                            const int place = i * lanes + lane;
                            return read(HasRuns ? taken[place] : take(place));
                        };
                        add_to<masks()>(totals, i, slot->lanes, values_at(local, stored + i * lanes, fault),
                                        make_pack<T, lanes>(operand_of));
                    }
                }
            };
            // Full slots come first, unless a row's columns lie far apart.
            const slice_slot* const end = arrays_.slots + *++start;
            for (; slot != end && slot->lanes == (1U << height) - 1; ++slot, codes += height)
                add_slot(std::false_type{});
            for (; slot != end; ++slot, codes += height) add_slot(std::true_type{});
            WEFT_UNROLL
            for (int lane = 0; lane < height; ++lane)
                sums[order[lane]] = lane_of<T, lanes>(totals[lane / lanes], lane % lanes);
        }
    }

    const Factors& factors_;
    slice_arrays<stored_type> arrays_;
    int64_t cols_;
};

}  // namespace weft::detail::kokkos
