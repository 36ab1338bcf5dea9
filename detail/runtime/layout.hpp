#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/kernel/record.hpp>

#include <algorithm>
#include <cstdlib>

// Kernels walk their domain in lines along the innermost axis, a SIMD pack of neighbouring elements at a
// time. These say what the operands' strides allow.

namespace weft::detail {

inline bool is_contiguous(const operand& each) {
    return !each.is_load() || !contains(each.type->axes, 0) || each.dimensions[0].stride == 1;
}

/// Whether every load that has a stride along the lines has 1, apart from those with an `ignored` role.
inline bool has_contiguous_lines(const kernel& work, unsigned ignored = 0) {
    bool all = true;
    for (const operand& each : work.operands) all &= each.is(ignored) || is_contiguous(each);
    return all;
}

/// An array whose neighbours in memory lie in neighbouring lines, as a transposed matrix's do.
inline bool crosses_lines(const operand& each) {
    return each.is_load() && each.type->gathers == 0 && std::abs(each.stride(0)) > 1 &&
           std::abs(each.stride(1)) == 1;
}

/// Whether each load can move whole packs, which start at multiples of `alignment` elements. With
/// `any_stride`, lines that are not contiguous go lane by lane.
bool allows_packs(const kernel& work, int alignment, bool any_stride = false);

/// Whether an array that it reads has its neighbours in memory along another axis than the lines'.
inline bool reads_across_lines(const kernel& work) {
    for (const operand& each : work.operands) {
        if (!each.is_load() || each.is(role::target) || std::abs(each.stride(0)) <= 2) continue;
        for (const dimension& along : each.axes()) {
            if (along.stride != 0 && std::abs(along.stride) <= 2) return true;
        }
    }
    return false;
}

/// As `crosses_lines`, also with a step between the lines.
inline bool crosses_any_lines(const kernel& work) {
    return std::any_of(work.operands.begin(), work.operands.end(), [](const operand& each) {
        return crosses_lines(each) || (each.is_load() && each.type->gathers == 0 &&
                                       std::abs(each.stride(0)) > 2 && std::abs(each.stride(1)) == 2);
    });
}

/// Whether it reads one array a few lines apart, as a stencil does.
inline bool reads_neighbouring_lines(const kernel& work) {
    for (const operand& a : work.operands) {
        const int64_t pitch = std::abs(a.stride(1));
        for (const operand& b : work.operands) {
            const int64_t apart = b.offset - a.offset;
            if (a.is_load() && a.storage == b.storage && 2 * apart > pitch && apart <= 3 * pitch) return true;
        }
    }
    return false;
}

/// Where a large operand is broadcast along an outer axis, or has its neighbours there, the parts of the
/// domain along that axis and those beyond it should be visited side by side. This counts them, or gives 1.
int64_t parts_sharing_memory(const kernel& work, std::size_t first_axis);

/// Whether a reduction of reals takes the lines of one array with those of another.
inline bool reads_pairs_of_lines(const kernel& work) {
    if (!work.is(kernel_kind::axis_reduction) || work.rank() != 3 || work.axis != 0) return false;
    axis_set followed = 0;
    for (const operand& each : work.operands) {
        if (each.is(role::target) || (each.stride(1) == 0 && each.stride(2) == 0)) continue;
        if (each.type->element.kind != element_kind::real || each.stride(0) != 1) return false;
        followed |= each.stride(2) == 0 ? 1U : each.stride(1) == 0 ? 2U : 4U;
    }
    return followed == 3;
}

/// The size of an array's part of the domain; 0 for a local temporary or a position.
inline int64_t bytes_in_memory(const operand& each) {
    int64_t bytes = each.is_load() && !each.is(role::local) ? each.element_bytes() : 0;
    for (const dimension& along : each.axes())
        bytes *= along.stride == 0 && each.type->gathers == 0 ? 1 : along.extent;
    return bytes;
}

/// The operand that most of a kernel's traffic is of.
inline const operand& largest_operand(const kernel& work) {
    return *std::max_element(
        work.operands.begin(), work.operands.end(),
        [](const operand& a, const operand& b) { return bytes_in_memory(a) < bytes_in_memory(b); });
}

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE int64_t parts_sharing_memory(const kernel& work, std::size_t first_axis) {
    constexpr int64_t least_part_bytes = int64_t{4} << 20;  // smaller ones meet in the cache anyway
    constexpr int64_t near_bytes = 64;
    int64_t inner = 1;
    for (std::size_t axis = 0; axis != work.rank() && !work.type->scatters; inner *= work.extent(axis++)) {
        const int64_t part_bytes = inner * static_cast<int64_t>(work.type->widest_element);
        if (axis < first_axis || work.extent(axis) < 2 || part_bytes < least_part_bytes) continue;
        for (const operand& each : work.operands) {
            if (!each.is_load() || std::abs(each.stride(axis)) * each.element_bytes() >= near_bytes) continue;
            int64_t bytes = each.element_bytes();
            for (std::size_t own = 0; own != axis; ++own)
                bytes *= each.stride(own) == 0 ? 1 : work.extent(own);
            if (each.type->gathers == 0 && 16 * bytes >= part_bytes) return work.positions() / inner;
        }
    }
    return 1;
}

inline bool has_aligned_lines(const operand& load, int alignment) {
    bool aligned = (load.offset + load.storage->misalignment() / load.element_bytes()) % alignment == 0;
    for (std::size_t each = 1; each < load.type->rank + load.type->gathers; ++each)
        aligned &= load.dimensions[each].stride % alignment == 0;
    return aligned;
}

WEFT_OUT_OF_LINE bool allows_packs(const kernel& work, int alignment, bool any_stride) {
    const unsigned read_singly =
        role::index | role::in_matrix | (work.is(kernel_kind::axis_reduction) ? role::target : 0);
    for (const operand& each : work.operands) {
        const int64_t stride = each.stride(0);
        if (!each.is_load() || each.is(read_singly) || each.type->gathers_elements || stride == 0) continue;
        if (!(stride == 1 ? alignment == 1 || has_aligned_lines(each, alignment) : any_stride)) return false;
    }
    return true;
}

#endif

}  // namespace weft::detail
