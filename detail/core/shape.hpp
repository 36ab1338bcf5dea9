#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/error.hpp>
#include <weft/detail/core/integer.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace weft::detail {

/// Extents as users write them, outermost first.
template <std::size_t Rank>
using shape_of_rank = std::array<int64_t, Rank>;

using any_shape = std::span<const int64_t>;

// Inside weft, axes are numbered from the innermost, which is 0. NumPy aligns shapes at that end, so an
// operand keeps its axis numbers when it is broadcast, and broadcasting needs no node in the graph.

/// The internal number of the axis that a user calls `Axis`. Negative ones count from the end.
template <int Axis, std::size_t Rank>
consteval std::size_t inner_axis() {
    constexpr int rank = static_cast<int>(Rank);
    static_assert(-rank <= Axis && Axis < rank,
                  "The operand has no such axis: axes count from 0, and back from -1.");
    return static_cast<std::size_t>(Axis < 0 ? -1 - Axis : rank - 1 - Axis);
}

/// The extent of an axis; 1 beyond the shape's rank.
constexpr int64_t extent_of(any_shape shape, std::size_t axis) {
    return axis < shape.size() ? shape[shape.size() - 1 - axis] : 1;
}

/// A set of axes, one bit each.
using axis_set = unsigned;

inline constexpr axis_set innermost_axis = 1;

constexpr axis_set all_axes(std::size_t rank) { return (1U << rank) - 1; }

constexpr bool contains(axis_set axes, std::size_t axis) { return ((axes >> axis) & 1U) != 0; }

/// Reductions of higher rank are not fused with their users.
inline constexpr std::size_t most_slab_rank = 8;

std::string shape_text(any_shape shape);

[[noreturn]] void refuse_count(any_shape shape);

inline int64_t element_count(any_shape shape) {
    int64_t count = 1;
    bool overflows = false;
    for (const int64_t extent : shape) {
        if (extent == 0) return 0;
        overflows |= __builtin_mul_overflow(count, extent, &count);
    }
    if (overflows) refuse_count(shape);
    return count;
}

/// In a batch of them, which has rank 2 or more.
inline int64_t matrices_in(any_shape shape) { return element_count(shape.first(shape.size() - 2)); }

void require_valid_shape(std::string_view operation, any_shape shape);

inline bool broadcasts_to(any_shape from, any_shape to) {
    for (std::size_t axis = 0; axis < from.size(); ++axis) {
        if (extent_of(from, axis) != 1 && extent_of(from, axis) != extent_of(to, axis)) return false;
    }
    return true;
}

/// Stretches the axes of extent 1 in `result` to those of `operand`. Returns whether it then holds it.
template <std::size_t Rank, std::size_t OperandRank>
bool stretch(shape_of_rank<Rank>& result, const shape_of_rank<OperandRank>& operand) {
    bool holds = true;
    for (std::size_t i = 0; i != OperandRank; ++i) {
        int64_t& extent = result[Rank - OperandRank + i];
        if (extent == 1) extent = operand[i];
        holds &= operand[i] == extent || operand[i] == 1;
    }
    return holds;
}

[[noreturn]] void refuse_broadcast(std::string_view operation, std::span<const any_shape> operands);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE std::string shape_text(any_shape shape) {
    std::string extents;
    for (const int64_t extent : shape) extents += text(extents.empty() ? "" : ", ", extent);
    return text("(", extents, shape.size() == 1 ? ",)" : ")");
}

WEFT_OUT_OF_LINE void refuse_count(any_shape shape) {
    throw memory_error(text("shape ", shape_text(shape), " has more than 2^63 elements"));
}

WEFT_OUT_OF_LINE void require_valid_shape(std::string_view operation, any_shape shape) {
    for (const int64_t extent : shape) {
        if (extent < 0)
            throw shape_error(text(operation, ": shape ", shape_text(shape), " has a negative extent"));
    }
}

WEFT_OUT_OF_LINE void refuse_broadcast(std::string_view operation, std::span<const any_shape> operands) {
    std::string shapes;
    for (const any_shape shape : operands) shapes += (shapes.empty() ? "" : " and ") + shape_text(shape);
    throw shape_error(text(operation, ": shapes ", shapes, " do not broadcast"));
}

#endif

}  // namespace weft::detail
