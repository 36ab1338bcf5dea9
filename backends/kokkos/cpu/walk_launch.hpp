#pragma once

#include <weft/backends/kokkos/cpu/along_axis.hpp>
#include <weft/backends/kokkos/cpu/crossing.hpp>
#include <weft/backends/kokkos/cpu/elements.hpp>

#if WEFT_DEFINITIONS
#include <weft/backends/kokkos/cpu/tiling.hpp>
#include <weft/detail/runtime/loop_order.hpp>
#endif

// How `cpu` divides a reduction or a scan along an axis.

namespace weft::detail::kokkos {

/// Consecutive units of one round.
struct walk_range {
    const axis_grid& grid;
    int64_t first;
    int64_t last;
    void* totals;
    bool stores;
    bool is_contiguous;
    index_fault* faults;
    bool streams = false;
};

/// An element's index needs no lane: see extremes.hpp.
template <class Terms>
inline constexpr std::size_t widest_term = widest_element<Terms>;

template <class F, std::floating_point V, std::size_t Rank, class Values, class Index>
inline constexpr std::size_t widest_term<node<map<F>, ranked<V>, Rank, Values, Index>> =
    widest_element<Values>;

template <class Write, std::size_t Crossed = 0>
[[gnu::flatten, gnu::noinline]] void run_walk(const kernel& work, const walk_range& range) {
    // Only a later round reads totals, which are too few to be worth compiling SIMD loops for.
    constexpr bool reads_totals =
        node_of<child_type<0, child_type<0, Write>>, node_kind::load> && !array_element<term_type<Write>>;
    constexpr int pack =
        reads_totals ? 1
                     : static_cast<int>(register_bytes / widest_term<child_type<0, child_type<0, Write>>>);
    const auto lowered = walk_of<Write, Crossed>(work, range.totals, range.stores, range.faults);
    const cpu_walk<pack, has_kind<node_kind::bound, Write>, std::remove_const_t<decltype(lowered)>> walker(
        lowered, range.grid, range.is_contiguous, range.streams);
    walker.template run<scans<Write>, Crossed != 0>(range.first, range.last);
    if (range.streams) finish_streaming();
}

struct walk_code {
    using loops = void (*)(const kernel&, const walk_range&);
    loops run;
    loops run_crossed;  ///< null unless it `has_crossed_loops`

    /// Crosses a reduction whose lines are short, or lie across memory, and returns what then runs it.
    loops fitted_to(kernel& work, bool lies_across = false) const;
};

template <class Write>
inline constexpr walk_code walk_code_of{run_walk<Write>, nullptr};

template <has_crossed_loops Write>
inline constexpr walk_code walk_code_of<Write>{run_walk<Write>, run_walk<Write, crossed>};

void launch_walk(kernel& work, const walk_code& code, follow_up next_round);

#if WEFT_DEFINITIONS

/// A scan reads twice what it cuts, so it is cut only to give threads work.
inline axis_grid cpu_axis_grid(const kernel& work) {
    constexpr int64_t most_rounded_lines = 256;
    axis_grid grid = uncut_grid(work);
    grid.tiles = divide_up(grid.width, axis_tile_bytes / static_cast<int64_t>(work.type->sum_bytes));
    if (work.is(kernel_kind::scan)) {
        const bool whole = grid.strands * grid.tiles >= ample_blocks;
        grid.cut_into(whole ? grid.extent : larger<int64_t>(16, 16 * block_size / grid.width));
    } else {
        grid.cut_into(grid.axis == 0 ? 4 * block_size : most_rounded_lines);
    }
    return grid;
}

WEFT_OUT_OF_LINE walk_code::loops walk_code::fitted_to(kernel& work, bool lies_across) const {
    const loops across = crosses_as_it_is(work) ? run : run_crossed;
    if (!work.is(kernel_kind::axis_reduction) || work.axis != 0 || across == nullptr ||
        !(lies_across || has_short_lines(work)))
        return run;
    cross(work);
    return across;
}

inline void walk_tile(const tiling& tiles, const tile_work& tile, const walk_code& code,
                      index_fault* faults) {
    axis_grid grid = cpu_axis_grid(tile.work);
    grid.cut_into(grid.extent);
    tile.work.extent_to_change(tile.work.axis) = 1;
    (tiles.varies_line_constants() ? code.run_crossed : code.run)(
        tile.work, {grid, 0, grid.units(), tile.totals, tile.totals == nullptr,
                    has_contiguous_lines(tile.work, role::target), faults});
}

/// False, with nothing done, unless tiles pay.
inline bool walked_in_tiles(kernel& work, const walk_code& code, follow_up next_round) {
    const tiling tiles(work, code.run_crossed != nullptr);
    if (!tiles.pays()) return false;
    index_fault* faults = fault_log<backend::cpu>::record_for(work);
    const auto run = [&](const tile_work& tile) { walk_tile(tiles, tile, code, faults); };
    axis_grid grid = uncut_grid(work);
    grid.chunks = tiles.chunks();
    const auto walk = [&](void* totals, bool /*stores*/) {
        if (!tiles.ran("weft::tiles", {}, totals, run))
            throw memory_error("cpu: no memory for the tiles of a reduction");
    };
    walk_in_rounds(work, grid, host_memory::memory(), walk, next_round);
    return true;
}

WEFT_OUT_OF_LINE void launch_walk(kernel& work, const walk_code& code, follow_up next_round) {
    const bool streams = work.is(kernel_kind::scan) && habits_of(work).streams;
    order_loops(work);
    if ((work.axis != 0 || !has_short_lines(work)) && walked_in_tiles(work, code, next_round)) return;
    const auto run = code.fitted_to(work);
    const axis_grid grid = cpu_axis_grid(work);
    const int64_t unit_size = smaller(grid.extent, grid.chunk) * divide_up(grid.width, grid.tiles);
    const int64_t units = divide_up(block_size, unit_size + 1);
    const bool is_contiguous = has_contiguous_lines(work, role::target);
    index_fault* faults = fault_log<backend::cpu>::record_for(work);
    const auto walk = [&](void* totals, bool stores) {
        run_kernel_blocks(work.is(kernel_kind::scan) ? "weft::scan" : "weft::reduce_axis",
                          divide_up(grid.units(), units), work, {}, [&](int64_t block, void* /*room*/) {
                              run(work, {grid, block * units, smaller(grid.units(), (block + 1) * units),
                                         totals, stores, is_contiguous, faults, streams});
                          });
    };
    walk_in_rounds(work, grid, host_memory::memory(), walk, next_round);
}

#endif

}  // namespace weft::detail::kokkos
