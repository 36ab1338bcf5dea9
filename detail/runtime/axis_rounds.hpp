#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/kernel/bind.hpp>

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
    int64_t lanes = 1;          ///< packs of columns that are taken together
    int64_t tiles = 1;          ///< such groups across the width
    int64_t sharers = 1;        ///< threads that share a total
    int64_t strands_first = 0;  ///< whether neighbouring units take one chunk of different strands

    friend bool operator==(const axis_grid&, const axis_grid&) = default;

    void cut_into(int64_t longest_chunk) {
        chunk = longest_chunk;
        chunks = larger<int64_t>(1, divide_up(extent, chunk));
    }

    [[nodiscard]] int64_t totals() const { return strands * chunks * width; }
    [[nodiscard]] int64_t units() const { return strands * chunks * tiles; }
};

axis_grid uncut_grid(const kernel& work);

template <class Write, class Walk = child_type<0, Write>,
          class Totals = load_node<term_type<Write>, Write::rank>>
auto make_next_round() {
    if constexpr (scans<Write>) {
        return detail::make_write(
            write<>{}, detail::make_scan<typename Walk::op_type::operation>(Totals{}, 0), Totals{});
    } else {
        using target = load_node<typename child_type<1, Write>::value_type, Write::rank - 1>;
        return detail::make_write(write<>{}, detail::with_children(Walk{}, Totals{}), target{});
    }
}

/// The statement that combines the totals of a walk's chunks.
template <walks_axis Write>
using next_round_of = decltype(make_next_round<Write>());

/// `walk(totals, stores)` visits the kernel's strands: the walked axis has extent 1 by then. One that
/// `stores` writes the target, and a scan then starts each chunk from the total before it. Any other writes
/// `totals`, which come from `memory`.
void walk_in_rounds(kernel& work, const axis_grid& grid, pool& memory, function_ref<void(void*, bool)> walk,
                    follow_up next_round);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE axis_grid uncut_grid(const kernel& work) {
    axis_grid grid{.axis = static_cast<int64_t>(work.axis), .extent = work.extent(work.axis)};
    for (std::size_t axis = 0; axis != work.rank(); ++axis) {
        if (axis != work.axis) (axis == 0 ? grid.width : grid.strands) *= work.extent(axis);
    }
    return grid;
}

inline void point_to_chunk_totals(operand& totals, const kernel& next, const axis_grid& grid,
                                  const buffer& storage) {
    totals.storage = &storage;
    int64_t stride = grid.chunks * grid.width;
    for (std::size_t axis = 0; axis != next.rank(); ++axis) {
        const int64_t extent = next.extent(axis);
        totals.dimensions[axis] = {axis == next.axis ? grid.width
                                   : axis == 0       ? 1
                                                     : std::exchange(stride, stride * extent),
                                   extent};
    }
}

WEFT_OUT_OF_LINE void walk_in_rounds(kernel& work, const axis_grid& grid, pool& memory,
                                     function_ref<void(void*, bool)> walk, follow_up next_round) {
    work.extent_to_change(work.axis) = 1;
    if (grid.chunks == 1) return walk(nullptr, true);

    const buffer storage(memory, byte_count(grid.totals(), work.type->sum_bytes));
    walk(storage.handle(), false);
    next_round([&](kernel& next) {
        std::copy(work.domain.begin(), work.domain.end(), next.domain.begin());
        next.axis = work.axis;
        next.extent_to_change(next.axis) = grid.chunks;
        operand& target = next.operands.back();
        point_to_chunk_totals(next.operands.front(), next, grid, storage);
        if (work.is(kernel_kind::scan)) return point_to_chunk_totals(target, next, grid, storage);

        const operand& wanted = work.operands.back();
        target.storage = wanted.storage;
        target.offset = wanted.offset;
        std::copy_n(wanted.dimensions, work.rank(), target.dimensions);
        next.reductions[0].count = work.reductions[0].count;
    });
    if (work.is(kernel_kind::scan)) walk(storage.handle(), true);
}

#endif

}  // namespace weft::detail
