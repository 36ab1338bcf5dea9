#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/detail/core/compiled.hpp>
#include <weft/detail/kernel/slots.hpp>
#include <weft/detail/runtime/layout.hpp>

#include <cstdlib>
#include <utility>

namespace weft::detail::kokkos {

// A line that fills no SIMD register leaves its lanes to the lines beside it: the kernel's two innermost axes
// are swapped. What was the same along a line then varies, and takes loops that do not load it only once.

struct count_of_line_constants {
    template <class Node>
    static constexpr int of = addressed<Node> && strided_axes<typename Node::op_type> != 0 &&
                                      !contains(strided_axes<typename Node::op_type>, 0)
                                  ? 1
                                  : 0;
};

/// Whether a statement has such loops. Gathered lines are too far apart to gain from them.
template <class Statement>
concept has_crossed_loops = !has_kind<node_kind::bound, Statement> && !scans<Statement> &&
                            (kernel_total<count_of_line_constants, Statement> > 0);

bool has_short_lines(const kernel& work);

/// Whether its own loops can take it with those axes swapped.
bool crosses_as_it_is(const kernel& work);

void cross(kernel& work);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE bool has_short_lines(const kernel& work) {
    return work.rank() > 1 && work.extent(1) >= least_crossed_lines && !work.type->scatters &&
           work.extent(0) * static_cast<int64_t>(work.type->widest_element) < least_line_bytes;
}

WEFT_OUT_OF_LINE bool crosses_as_it_is(const kernel& work) {
    for (const operand& each : work.operands) {
        if (each.stride(1) != 0 && !contains(each.type->axes, 0)) return false;
    }
    return true;
}

WEFT_OUT_OF_LINE void cross(kernel& work) {
    for (operand& each : work.operands) {
        if (each.type->rank > 1) std::swap(each.dimensions[0], each.dimensions[1]);
    }
    std::swap(work.extent_to_change(0), work.extent_to_change(1));
    if (work.walks_axis() && work.axis < 2) work.axis = 1 - work.axis;
}

#endif

}  // namespace weft::detail::kokkos
