#pragma once

#include <weft/detail/core/element.hpp>
#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/sparse/routine.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

// Ordering works on the bits of elements, so its code depends only on their width. An element's key is an
// unsigned integer of that width, which rises in the wanted order.

namespace weft::detail {

template <class T>
using unsigned_like =
    std::conditional_t<sizeof(T) <= 2, std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

template <class Bits>
inline constexpr Bits sign_bit = Bits{1} << (8 * sizeof(Bits) - 1);

/// How bits become keys. By default they are their own.
struct key_code {
    int64_t flipped = 0;   ///< the bits that are inverted first
    int64_t infinity = 0;  ///< its bits; 0 for integers
};

template <class T, bool Descends = false>
constexpr key_code key_code_of() {
    using Bits = unsigned_like<T>;
    constexpr auto sign = static_cast<int64_t>(sign_bit<Bits>);
    if constexpr (kind_of<T> == element_kind::real) {
        constexpr Bits lowest_exponent_bit = Bits{1} << (std::numeric_limits<T>::digits - 1);
        return {Descends ? sign : 0, sign_bit<Bits> - lowest_exponent_bit};
    } else {
        return {(std::is_signed_v<T> ? sign : 0) ^ (Descends ? -1 : 0), 0};
    }
}

/// Neighbouring elements in memory that something else owns.
template <class T>
using flat_load = load_node<T, 1>;

/// A row-major array or load as one run of `As`, which is as wide as its elements.
template <class As, class Array>
flat_load<As> flattened(const Array& array) {
    auto result = make_load<As>(*array.op.storage, shape_of_rank<1>{element_count(array.shape)});
    result.op.address.offset = array.op.address.offset;
    return result;
}

/// The base of the routines that compare elements. Their `Index` is the type of the bits.
struct keyed_routine : routine {
    // clang-format off
    // NOLINTBEGIN(modernize-use-auto): OpenCL C has no auto
    WEFT_ROUTINE(keys,
    /// What a routine that sorts writes: either, or both.
    enum { writes_values = 1, writes_positions = 2 };

    /// Of each group that a selection cuts a line into.
    enum { members = 16 };

    /// Both zeros have one key, and every NaN has the last. Selections, and no branches, let it vectorize.
    WEFT_HELPER Index key_of(Index bits, int64_t flipped, int64_t infinity) {
        const Index sign = (Index)((Index)1 << (8 * sizeof(Index) - 1));
        const Index turned = (Index)(bits ^ (Index)flipped);
        const Index magnitude = (Index)(turned & (sign - 1));
        const Index of_number = (Index)(turned >= sign ? sign - magnitude : turned + sign);
        const Index of_nan = (Index)(magnitude > (Index)infinity ? ~(Index)0 : (Index)0);
        const Index of_reals = (Index)(infinity != 0 ? ~(Index)0 : (Index)0);
        return (Index)(((of_number | of_nan) & of_reals) | (turned & ~of_reals));
    })
    // NOLINTEND(modernize-use-auto)
    // clang-format on

    static constexpr std::string_view helpers = source;
};

}  // namespace weft::detail
