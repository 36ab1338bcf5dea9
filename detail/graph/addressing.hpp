#pragma once

#include <weft/detail/core/shape.hpp>

#include <array>
#include <bit>
#include <cstddef>

namespace weft::detail {

/// Where element (..., i1, i0) lies in its buffer, counted in elements:
///
///     offset + i0 * strides[0] + i1 * strides[1] + ... + index_0 * gather_strides[0] + ...
///
/// Only the axes in `Axes` may have a stride. An axis of extent 1 always has stride 0, so an operand can be
/// read at any position of a shape that it broadcasts to.
template <axis_set Axes, std::size_t Gathers = 0>
struct addressing {
    static constexpr axis_set axes = Axes;
    static constexpr std::size_t gathers = Gathers;

    int64_t offset = 0;
    std::array<int64_t, static_cast<std::size_t>(std::bit_width(Axes))> strides{};
    std::array<int64_t, Gathers> gather_strides{};

    [[nodiscard]] int64_t stride(std::size_t axis) const { return axis < strides.size() ? strides[axis] : 0; }
};

template <std::size_t Rank>
using strided_addressing = addressing<all_axes(Rank)>;

template <std::size_t Rank>
strided_addressing<Rank> row_major(const shape_of_rank<Rank>& shape) {
    strided_addressing<Rank> result;
    if (element_count(shape) == 0) return result;
    int64_t stride = 1;
    for (std::size_t axis = 0; axis != Rank; ++axis) {
        result.strides[axis] = extent_of(shape, axis) == 1 ? 0 : stride;
        stride *= extent_of(shape, axis);
    }
    return result;
}

}  // namespace weft::detail
