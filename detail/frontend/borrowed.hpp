#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/frontend/operand.hpp>
#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/runtime/footprint.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>

// The layout of memory that a caller lends.

namespace weft::detail {

namespace shell {

/// An element of a braced list of extents or strides, from an integer of any type.
struct size_argument {
    template <integer I>
    size_argument(I given) : value(widen(given)) {}  // NOLINT(*-explicit-*)

    int64_t value;
};

}  // namespace shell

template <std::size_t Rank>
shape_of_rank<Rank> sizes_from(const shell::size_argument (&given)[Rank]) {
    shape_of_rank<Rank> sizes{};
    for (std::size_t i = 0; i != Rank; ++i) sizes[i] = given[i].value;
    return sizes;
}

/// Whether no two positions are one element, as far as sorting the strides can show.
bool has_distinct_elements(std::span<dimension> dimensions);

template <std::size_t Rank>
struct borrowed_layout {
    shape_of_rank<Rank> shape;
    strided_addressing<Rank> address;

    explicit borrowed_layout(const shape_of_rank<Rank>& extents) : shape(extents) {
        require_valid_shape("wrap", shape);
        address = row_major(shape);
    }

    borrowed_layout(const shape_of_rank<Rank>& extents, const shape_of_rank<Rank>& strides)
        : borrowed_layout(extents) {
        // Within this, no sum of the steps overflows, even counted in bytes.
        constexpr int64_t farthest = int64_t{1} << 54;
        for (std::size_t axis = 0; axis != Rank; ++axis) {
            if (address.strides[axis] == 0) continue;
            address.strides[axis] = extent_of(strides, axis);
            const int64_t limit = farthest / extent_of(shape, axis);
            if (address.strides[axis] > limit || address.strides[axis] < -limit)
                refuse("reach beyond any memory");
        }
    }

    [[nodiscard]] std::array<dimension, Rank> dimensions() const {
        std::array<dimension, Rank> result{};
        for (std::size_t axis = 0; axis != Rank; ++axis)
            result[axis] = {address.strides[axis], extent_of(shape, axis)};
        return result;
    }

    /// The bytes that the elements lie in, counted from the first one.
    [[nodiscard]] byte_range reach(int64_t element_bytes) const {
        byte_range bytes{0, element_bytes};
        for (const auto [stride, extent] : dimensions())
            (stride < 0 ? bytes.first : bytes.end) += stride * (extent - 1) * element_bytes;
        return bytes;
    }

    [[noreturn]] void refuse(std::string_view problem) const {
        auto strides = address.strides;
        std::reverse(strides.begin(), strides.end());
        throw shape_error(
            text("wrap: shape ", shape_text(shape), " and strides ", shape_text(strides), " ", problem));
    }

    /// `borrow()` gives the buffer. It is not called for a view with no elements.
    template <class T, class B, class Borrow>
    view<T, Rank, B> view_of(const Borrow& borrow) const {
        using element = std::remove_const_t<T>;
        if (element_count(shape) == 0)
            return access::make<view<T, Rank, B>>(make_leaf<element>(no_storage(), shape));
        if (auto steps = dimensions(); !std::is_const_v<T> && !has_distinct_elements(steps))
            refuse("may put two positions on one element, so the elements must be const");
        auto* const held = new counted_value<buffer>(borrow());
        auto storage = held->value.share_as_part_of(*held);
        auto within = address;
        within.offset += storage->place().first_byte / int64_t{sizeof(T)};
        return access::make<view<T, Rank, B>>(
            make_node<element>(leaf<Rank>{std::move(storage), within}, shape));
    }
};

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE bool has_distinct_elements(std::span<dimension> dimensions) {
    std::sort(dimensions.begin(), dimensions.end(),
              [](const dimension& a, const dimension& b) { return std::abs(a.stride) < std::abs(b.stride); });
    int64_t reach = 0;
    for (const auto [stride, extent] : dimensions) {
        if (extent > 1 && std::abs(stride) <= reach) return false;
        reach += std::abs(stride) * (extent - 1);
    }
    return true;
}

#endif

}  // namespace weft::detail
