#pragma once

#include <weft/backends/kokkos/cpu/across_lanes.hpp>
#include <weft/backends/kokkos/kernel/readers.hpp>

#include <algorithm>
#include <span>
#include <utility>

// Integers are summed in 64 bits, of which a register holds few. Narrow ones are therefore computed in longer
// packs, and added in pairs at twice their width before they meet the totals.

namespace weft::detail::kokkos {

template <class Line>
inline constexpr std::size_t widest_operand = 1;

template <class F, class Result, class... Ts, class Numbers, class... Lines>
inline constexpr std::size_t widest_operand<map_line<F, Result, types<Ts...>, bundle_of<Numbers, Lines...>>> =
    std::max({sizeof(as_computed<Ts>)..., widest_operand<Lines>...});

template <int Name, class T, class Definition, class Body>
inline constexpr std::size_t widest_operand<let_line<Name, T, Definition, Body>> =
    std::max({sizeof(as_computed<T>), widest_operand<Definition>, widest_operand<Body>});

/// So many bytes of either sign add up within 16 bits.
inline constexpr int64_t most_narrow_terms = 256;

/// For the terms that a line gives to totals in packs of N.
template <class Combine, class Line, int N>
struct narrow_integers {
    static constexpr int length = 0;  ///< of the packs that `along` reads, or 0 if it does not apply
    static constexpr int width = 0;   ///< likewise for `across`

    struct column_sums {};
};

#if !defined(__CUDACC__)
template <class T>
using twice_as_wide =
    std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 1, std::int16_t, std::int32_t>,
                       std::conditional_t<sizeof(T) == 1, std::uint16_t, std::uint32_t>>;

template <class Combine, integer Wide, integer T, class Operands, int N>
    requires(is_addition<Combine> && sizeof(Wide) == 8 && is_integer_vector<Wide, N> &&
             2 * N * widest_operand<map_line<convert_to<Wide>, Wide, types<T>, Operands>> <= register_bytes)
struct narrow_integers<Combine, map_line<convert_to<Wide>, Wide, types<T>, Operands>, N> {
    using line = map_line<convert_to<Wide>, Wide, types<T>, Operands>;
    static constexpr int length = static_cast<int>(register_bytes / widest_operand<line>);
    static constexpr int width = sizeof(T) > 2 ? 0 : length;

    /// N sums, which together have `length` terms from `j` on.
    static pack<Wide, N> along(const line& terms, int64_t j, fault_note& fault) {
        return folded<T, length>(item_of<0>(terms.operands).template read<length>(j, fault, any_strides{}));
    }

    /// The sums of `width` columns, which have room for `most_narrow_terms` each.
    struct column_sums {
        pack<twice_as_wide<T>, length / 2> even;
        pack<twice_as_wide<T>, length / 2> odd;
    };

    /// Adds these lines' terms from column `j` on.
    static column_sums across(std::span<const line> lines, int64_t j, fault_note& fault, column_sums sums) {
        for (const line& terms : lines) {
            const auto values = item_of<0>(terms.operands).template read<width>(j, fault, any_strides{});
            sums.even += even_lanes<T, width>(values);
            sums.odd += odd_lanes<T, width>(values);
        }
        return sums;
    }

    /// Adds them to `width` totals, but for the first `skipped`.
    static void add_to_totals(const column_sums& sums, int64_t skipped, Wide* totals) {
        constexpr int half = width / 2;
        const auto even = lanes_from<half>((skipped + 1) / 2, sums.even, column_sums{}.even);
        const auto odd = lanes_from<half>(skipped / 2, sums.odd, column_sums{}.odd);
        const auto add_to = [&]<int... Part>(Wide* own, const auto& ordered,
                                             std::integer_sequence<int, Part...>) {
            (store_pack<N>(own + Part * N,
                           combine<Combine, Wide, N>(load_pack<N>(own + Part * N), part_of<Part>(ordered))),
             ...);
        };
        [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
            constexpr std::make_integer_sequence<int, half / N> parts;
            add_to(totals, shuffled<(Lane % 2 * half + Lane / 2)...>(even, odd), parts);
            add_to(totals + half, shuffled<(Lane % 2 * half + (half + Lane) / 2)...>(even, odd), parts);
        }(std::make_integer_sequence<int, half>{});
    }

private:
    using lane_numbers = std::make_integer_sequence<int, N>;

    template <class Narrow, int Count>
    using pairs_of = pack<twice_as_wide<Narrow>, Count / 2>;

    template <class Narrow, int Count>
    static pairs_of<Narrow, Count> odd_lanes(const pack<Narrow, Count>& values) {
        return __builtin_bit_cast(pairs_of<Narrow, Count>, values) >> (8 * sizeof(Narrow));
    }

    template <class Narrow, int Count>
    static pairs_of<Narrow, Count> even_lanes(const pack<Narrow, Count>& values) {
        using pairs = pairs_of<Narrow, Count>;
        constexpr int bits = 8 * sizeof(Narrow);
        return __builtin_bit_cast(pairs, __builtin_bit_cast(wrapping<pairs>, values) << bits) >> bits;
    }

    template <int Part, class Vector>
    static pack<Wide, N> part_of(const Vector& values) {
        // GCC widens only a register's first lanes in one instruction.
        constexpr int count = sizeof values / sizeof values[0];
        return widened_lanes<Wide>(swapped_lanes<Part * N>(values, std::make_integer_sequence<int, count>{}),
                                   lane_numbers{});
    }

    template <class Narrow, int Count>
    static pack<Wide, N> folded(const pack<Narrow, Count>& values) {
        if constexpr (Count == 2 * N && sizeof(Narrow) == 4) {
            // No instruction shifts 64 bits with their sign, so each term is offset to be unsigned.
            constexpr std::uint64_t offset = std::is_signed_v<Narrow> ? 1U << 31U : 0;
            const auto pairs = __builtin_bit_cast(pack<std::uint64_t, N>, values) ^ (offset << 32U | offset);
            return __builtin_bit_cast(pack<Wide, N>, (pairs >> 32U) + (pairs & 0xFFFF'FFFFU) - 2 * offset);
        } else if constexpr (Count == 2 * N) {
            return part_of<0>(values) + part_of<1>(values);
        } else {
            return folded<twice_as_wide<Narrow>, Count / 2>(even_lanes<Narrow, Count>(values) +
                                                            odd_lanes<Narrow, Count>(values));
        }
    }
};
#endif

}  // namespace weft::detail::kokkos
