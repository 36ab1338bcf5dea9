#pragma once

#include <weft/detail/memory/engine.hpp>
#include <weft/detail/schedule/kernel.hpp>

// Reductions and scans along an axis. A long axis is cut into chunks whose size depends on the shape alone,
// so results repeat bit for bit. The chunks' totals are an array of their own, which takes the next round.

namespace weft::detail {

/// A strand is a choice of all positions but the walked one and the innermost. The chunks' totals are laid
/// out by strand, chunk and column. The cuda and opencl skeletons take this as a kernel argument.
struct axis_grid {
    int64_t axis = 0;
    int64_t extent = 0;  ///< of that axis
    int64_t width = 1;   ///< of the results that lie side by side: a line, or 1 if the line is walked
    int64_t strands = 1;
    int64_t chunk = 0;
    int64_t chunks = 1;
    int64_t lanes = 1;    ///< packs of columns that are taken together
    int64_t tiles = 1;    ///< such groups across the width
    int64_t sharers = 1;  ///< threads that share a total

    void cut_into(int64_t longest_chunk) {
        chunk = longest_chunk;
        chunks = larger<int64_t>(1, divide_up(extent, chunk));
    }

    [[nodiscard]] int64_t totals() const { return strands * chunks * width; }
    [[nodiscard]] int64_t units() const { return strands * chunks * tiles; }
};

template <walks_axis Kernel>
axis_grid uncut_grid(const Kernel& work) {
    const std::size_t walked = source_of(work).op.axis;
    axis_grid grid{.axis = static_cast<int64_t>(walked), .extent = extent_of(work.shape, walked)};
    for (std::size_t axis = 0; axis != Kernel::rank; ++axis) {
        if (axis != walked) (axis == 0 ? grid.width : grid.strands) *= extent_of(work.shape, axis);
    }
    return grid;
}

/// The same kernel over its strands: the walked axis has extent 1.
template <walks_axis Kernel>
Kernel over_strands(Kernel work) {
    work.shape[Kernel::rank - 1 - source_of(work).op.axis] = 1;
    return work;
}

template <walks_axis Kernel>
using walked_type = typename child_type<0, child_type<0, Kernel>>::value_type;

template <walks_axis Kernel>
auto chunk_totals(const Kernel& work, const axis_grid& grid, const buffer& storage) {
    const auto walked = static_cast<std::size_t>(grid.axis);
    auto totals = make_node<walked_type<Kernel>>(load<all_axes(Kernel::rank)>{&storage, {}}, work.shape);
    totals.shape[Kernel::rank - 1 - walked] = grid.chunks;
    auto& strides = totals.op.address.strides;
    strides[0] = 1;
    strides[walked] = grid.width;
    int64_t stride = grid.chunks * grid.width;
    for (std::size_t axis = 1; axis < Kernel::rank; ++axis) {
        if (axis != walked) strides[axis] = std::exchange(stride, stride * extent_of(work.shape, axis));
    }
    return totals;
}

/// `Steps` provides grid_for(kernel), and walk(kernel, grid, totals, stores). A walk that `stores` writes the
/// target, and a scan then starts each chunk from the total before it. Any other walk writes the totals.
template <class B, class Steps, walks_axis Kernel>
void walk_in_rounds(const Kernel& work) {
    const axis_grid grid = Steps::grid_for(work);
    if (grid.chunks == 1) return Steps::walk(work, grid, nullptr, true);

    const buffer storage = allocate<B, walked_type<Kernel>>(grid.totals());
    Steps::walk(work, grid, storage.handle(), false);
    const auto totals = detail::chunk_totals(work, grid, storage);
    if constexpr (scans<Kernel>) {
        using combine = typename child_type<0, Kernel>::op_type::operation;
        const auto again = detail::make_scan<combine>(totals, source_of(work).op.axis);
        walk_in_rounds<B, Steps>(detail::make_write(write<>{}, again, totals));
        Steps::walk(work, grid, storage.handle(), true);
    } else {
        const auto again = detail::with_children(source_of(work), totals);
        walk_in_rounds<B, Steps>(detail::make_write(write<>{}, again, target_of(work)));
    }
}

}  // namespace weft::detail
