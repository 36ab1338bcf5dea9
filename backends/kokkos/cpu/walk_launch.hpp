#pragma once

#include <weft/backends/kokkos/cpu/crossing.hpp>
#include <weft/backends/kokkos/cpu/elements.hpp>
#include <weft/backends/kokkos/cpu/pairs.hpp>
#include <weft/backends/kokkos/cpu/reduce_columns.hpp>
#include <weft/backends/kokkos/cpu/reduce_lines.hpp>
#include <weft/backends/kokkos/cpu/scans.hpp>
#include <weft/detail/runtime/layout.hpp>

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
    int64_t lines_ahead = 0;
    bool spreads_batches = false;
    int64_t term_bytes = 0;
    int64_t columns_between_asks = axis_tile_bytes;
    int64_t columns_in_cache_line = 1;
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
    using walk_type = decltype(walk_of<Write, Crossed>(work, nullptr, false, nullptr));
    const cpu_walk<pack, walk_type> on{
        walk_of<Write, Crossed>(work, range.totals, range.stores, range.faults),
        range.grid,
        range.is_contiguous,
        range.streams,
        range.lines_ahead,
        range.spreads_batches,
        tile_prefetcher::of_this_thread(),
        range.term_bytes,
        range.columns_between_asks,
        range.columns_in_cache_line};
    const line_reduction<pack, has_kind<node_kind::bound, Write>, walk_type> lines(on);
    const bool follows_lines = Crossed == 0 && on.grid.axis == 0;
    fault_note fault;
    if constexpr (scans<Write>) {
        result_stream stream;
        const cpu_scan<pack, walk_type> scan(on, stream);
        if (follows_lines && range.totals == nullptr && on.grid.extent <= scan.longest_short_line()) {
            scan.scan_short_lines(range.first, range.last, fault);
        } else {
            on.for_units(range.first, range.last, [&](const auto& part) {
                !follows_lines ? scan.scan_columns(part, fault)
                : range.stores ? scan.scan_line(part, fault)
                               : lines.reduce_line(part, fault);
            });
        }
        stream.finish();
    } else if (follows_lines && on.grid.extent <= lines.longest_short_line) {
        lines.reduce_short_lines(range.first, range.last, fault);
    } else {
        constexpr bool is_long = kernel_type_of<Write>.is_compute_bound || has_kind<node_kind::bound, Write>;
        const column_reduction<pack, is_long, walk_type> columns(on);
        on.for_units(range.first, range.last, [&](const auto& part) {
            follows_lines ? lines.reduce_line(part, fault) : columns.reduce(part, fault);
        });
    }
    fault.report(range.faults);
}

struct walk_code {
    using loops = void (*)(const kernel&, const walk_range&);
    loops run;
    loops run_crossed;                               ///< null unless it `has_crossed_loops`
    bool (*reduce_pairs)(const kernel&, bool runs);  ///< null unless `cpu_reduces_pairs`

    /// Crosses a reduction whose lines are short, or lie across memory, and returns what then runs it.
    loops fitted_to(kernel& work, bool lies_across = false) const;
};

template <class Write>
inline constexpr walk_code walk_code_of = [] {
    walk_code code{run_walk<Write>, nullptr, nullptr};
    if constexpr (has_crossed_loops<Write>) code.run_crossed = run_walk<Write, crossed>;
    if constexpr (cpu_reduces_pairs<Write>) code.reduce_pairs = kokkos::reduce_pairs<Write>;
    return code;
}();

struct host_walk {
    kernel& work;
    const walk_code& code;
    follow_up next_round;
};

/// Several are reductions that may share a pass: see detail/runtime/sibling_walks.hpp.
void launch_walks(std::span<const host_walk> walks);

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

/// Whether each array's lines follow one another along the walked axis, if it varies there.
inline bool has_adjacent_lines(const kernel& work) {
    return std::all_of(work.operands.begin(), work.operands.end(), [&](const operand& each) {
        const int64_t gap = std::abs(each.stride(work.axis)) - work.extent(0) * std::abs(each.stride(0));
        return !each.is_load() ||
               (each.type->gathers == 0 && gap * each.element_bytes() <= longest_followed_gap);
    });
}

/// The hardware's prefetcher falls behind a reduction of lines that lie apart, or whose loops test strides.
inline bool asks_for_next_line(const kernel& work, const walk_range& range, const memory_habits& habits) {
    bool does = false;
    for_each_in(habits.from_memory, work, [&](const operand& each) {
        const int64_t gap = std::abs(each.stride(1)) - range.grid.extent * std::abs(each.stride(0));
        does |= !range.is_contiguous || gap * each.element_bytes() > longest_followed_gap;
    });
    return does;
}

/// Runs some units, as the sizes of the whole operands suggest.
inline void walk_units(walk_code::loops run, const kernel& work, walk_range range,
                       const memory_habits& habits) {
    const operand& target = work.operands.back();
    const int64_t line_bytes =
        (work.is(kernel_kind::scan) ? scanned_run(work, range.grid) : range.grid.width) *
        target.element_bytes();
    range.streams = habits.streams &&
                    (line_bytes >= least_streamed_run || (work.axis != 0 && streams_directly(work, target)));
    if (work.is(kernel_kind::axis_reduction) && work.axis != 0) {
        // The hardware follows several runs through memory faster than one, and faster than prefetches do.
        const int64_t read_bytes = range.grid.width * static_cast<int64_t>(work.type->widest_element);
        range.spreads_batches = range.grid.tiles == 1 && has_adjacent_lines(work);
        if (habits.from_memory != 0 && !range.spreads_batches && read_bytes < prefetched_bytes)
            range.lines_ahead = std::max({range.lines_ahead, lines_in_batch, prefetched_bytes / read_bytes});
        if (range.spreads_batches) range.lines_ahead = 0;
    }
    if (work.axis == 0) range.lines_ahead = asks_for_next_line(work, range, habits) ? 1 : 0;
    if (tile_prefetcher::of_this_thread().is_active() || range.lines_ahead > 0) {
        constexpr auto longest_pack = int64_t{register_bytes};
        const std::size_t narrow = work.type->widest_narrow_load;
        range.term_bytes = static_cast<int64_t>(narrow != 0 ? narrow : work.type->widest_element);
        const int64_t apart = range.term_bytes * (has_contiguous_lines(work, role::target) ? 1 : 2);
        range.columns_in_cache_line = divide_up(cache_line, apart);
        const int64_t batch = std::clamp<int64_t>(range.grid.extent, 1, lines_in_batch);
        range.columns_between_asks =
            divide_up(bytes_between_asks, batch * range.term_bytes * longest_pack) * longest_pack;
    }
    run(work, range);
}

inline void walk_tile(const tiling& tiles, const tile_work& tile, const walk_code& code, index_fault* faults,
                      bool stores, memory_habits habits) {
    habits.from_memory &= ~(tiles.buffered_operands() | tile.asked_for);
    habits.streams &= !tiles.writes_buffers();
    for_each_in(tile.work.axis == 0 ? habits.from_memory : 0, tile.work, [&](const operand& each) {
        if (needs_prefetching(tile.work, each)) prefetch_runs(tile.work, each, 0, tile.work.positions());
    });
    axis_grid grid = cpu_axis_grid(tile.work);
    grid.cut_into(grid.extent);
    tile.work.extent_to_change(tile.work.axis) = 1;
    walk_units(
        tiles.varies_line_constants() ? code.run_crossed : code.run, tile.work,
        {grid, 0, grid.units(), tile.totals, stores, has_contiguous_lines(tile.work, role::target), faults},
        habits);
}

/// The blocks of a round that reads the operands.
struct walk_round {
    int64_t blocks;
    function_ref<void(int64_t, void*)> run;
    bool stores;
};

using round_launch = function_ref<void(const walk_round&)>;

/// False, with nothing done, unless tiles pay.
inline bool walked_in_tiles(const host_walk& own, const memory_habits& habits, round_launch launch) {
    kernel& work = own.work;
    const walk_code& code = own.code;
    const tiling tiles(work, code.run_crossed != nullptr, habits.streams);
    if (!tiles.pays()) return false;
    index_fault* faults = fault_log<backend::cpu>::record_for(work);
    axis_grid grid = uncut_grid(work);
    grid.chunks = tiles.chunks();
    const auto walk = [&](void* totals, bool stores) {
        const auto run = [&](const tile_work& tile) { walk_tile(tiles, tile, code, faults, stores, habits); };
        const auto start = [&](int64_t blocks, function_ref<void(int64_t, void*)> run_block) {
            launch({blocks, run_block, stores});
        };
        if (!tiles.ran(start, totals, run, stores))
            throw memory_error("cpu: no memory for the tiles of a reduction or a scan");
    };
    walk_in_rounds(work, grid, host_memory::memory(), walk, own.next_round);
    return true;
}

/// In square blocks. The last along each axis takes the lines that are left over.
inline void launch_pairs(const kernel& work, const walk_code& code) {
    constexpr int64_t side = paired_rows;
    const auto across = larger<int64_t>(1, work.extent(1) / side);
    const auto down = larger<int64_t>(1, work.extent(2) / side);
    run_kernel_blocks("weft::pairs", across * down, work, {}, [&](int64_t block, void* /*room*/) {
        kernel_part part(work, __builtin_alloca(kernel_part::bytes_for(work)));
        const auto narrow = [&](std::size_t axis, int64_t piece, int64_t pieces) {
            part.narrow(axis, piece * side, piece + 1 == pieces ? work.extent(axis) - piece * side : side);
        };
        narrow(1, block % across, across);
        narrow(2, block / across, down);
        code.reduce_pairs(part, true);
    });
}

/// Whether a large reduction's lines take longer to open and to total than to transpose.
inline bool gains_from_crossing(const kernel& work) {
    if (work.rank() < 2 || work.axis != 0 || work.extent(0) == 0 || !tile_plan::is_large(work)) return false;
    return work.extent(0) <= longest_crossed_line &&
           work.extent(0) * largest_operand(work).element_bytes() <= most_crossed_line_bytes;
}

/// Whether a scan goes a long way down columns that fill too few packs. Its tiles then make lines of them.
inline bool scans_narrow_columns(const kernel& work) {
    return work.is(kernel_kind::scan) && work.axis == 1 && work.extent(1) > longest_tiled_column &&
           work.extent(0) * static_cast<int64_t>(work.type->widest_element) < least_line_bytes &&
           work.positions() >= caches().least_tiled_positions && !work.type->checks_indices &&
           crosses_as_it_is(work);
}

/// Whether all of a reduction's lines read one line of some array, as a matrix's rows do a vector.
inline bool lines_share_operand(const kernel& work) {
    return work.is(kernel_kind::axis_reduction) && work.axis == 0 && work.rank() == 2 &&
           std::any_of(work.operands.begin(), work.operands.end(), [](const operand& each) {
               return each.is_load() && !each.is(role::target) && each.stride(0) != 0 && each.stride(1) == 0;
           });
}

/// One that is `cached` finds each block's operands in the cache, and so asks for the next block's.
inline void prepare_walk(const host_walk& own, bool is_cached, round_launch launch) {
    kernel& work = own.work;
    const walk_code& code = own.code;
    const memory_habits habits = habits_of(work);
    sort_loops(work);
    if (code.reduce_pairs != nullptr && code.reduce_pairs(work, false)) return launch_pairs(work, code);
    if (scans_narrow_columns(work)) cross(work);
    const auto run = code.fitted_to(work, gains_from_crossing(work));
    if ((work.axis != 0 || !has_short_lines(work)) && walked_in_tiles(own, habits, launch)) return;
    const axis_grid grid = cpu_axis_grid(work);
    const int64_t unit_size = smaller(grid.extent, grid.chunk) * divide_up(grid.width, grid.tiles);
    const int64_t units = divide_up(block_size, unit_size + 1);
    const bool is_contiguous = has_contiguous_lines(work, role::target);
    index_fault* faults = fault_log<backend::cpu>::record_for(work);
    // Lines that share an operand take each chunk of it in turn, while that is in the cache.
    const bool takes_lines_first = units == 1 && grid.chunks > 1 && lines_share_operand(work);
    const auto walk = [&](void* totals, bool stores) {
        const auto run_block = [&](int64_t block, void* /*room*/) {
            if (takes_lines_first) block = block % grid.strands * grid.chunks + block / grid.strands;
            walk_units(run, work,
                       {grid, block * units, smaller(grid.units(), (block + 1) * units), totals, stores,
                        is_contiguous, faults, false, is_cached && grid.tiles == 1 ? grid.chunk : 0},
                       habits);
        };
        launch({divide_up(grid.units(), units), run_block, stores});
    };
    walk_in_rounds(work, grid, host_memory::memory(), walk, own.next_round);
}

/// All visit their blocks in the order of memory, so equal shares of them cover the same elements.
inline void launch_rounds(const kernel& work, std::span<const walk_round* const> rounds) {
    int64_t shares = rounds.front()->blocks;
    for (const walk_round* each : rounds) {
        if (rounds.size() > 1 && each->stores) {
            launch_rounds(work, rounds.first(1));
            return launch_rounds(work, rounds.subspan(1));
        }
        shares = smaller(shares, each->blocks);
    }
    run_kernel_blocks(work.is(kernel_kind::scan) ? "weft::scan" : "weft::reduce_axis", shares, work, {},
                      [&](int64_t share, void* room) {
                          if (rounds.size() == 1) return rounds.front()->run(share, room);
                          for (const walk_round* each : rounds) {
                              for (int64_t block = share * each->blocks / shares;
                                   block != (share + 1) * each->blocks / shares; ++block)
                                  each->run(block, room);
                          }
                      });
}

inline void launch_walks_from(std::size_t number, std::span<const host_walk> walks,
                              const walk_round** rounds) {
    if (number == walks.size()) return launch_rounds(walks.front().work, {rounds, number});
    prepare_walk(walks[number], number > 0 && number + 1 == walks.size(), [&](const walk_round& round) {
        rounds[number] = &round;
        launch_walks_from(number + 1, walks, rounds);
    });
}

inline void record_walks(recorder& taker, std::span<const host_walk> walks) {
    std::vector<slab_stage> given;
    given.reserve(walks.size());
    for (const host_walk& each : walks) given.push_back({&each.work, true});
    const auto restore = taker.lasting(given);
    std::vector<host_walk> saved;
    saved.reserve(walks.size());
    for (const slab_stage& each : restore())
        saved.push_back({*each.work, walks[saved.size()].code, walks[saved.size()].next_round});
    taker.add([restore, saved] {
        restore();
        launch_walks(saved);
    });
}

WEFT_OUT_OF_LINE void launch_walks(std::span<const host_walk> walks) {
    if (active_recorder != nullptr) return record_walks(*active_recorder, walks);
    std::array<const walk_round*, most_slab_stages> rounds{};
    launch_walks_from(0, walks, rounds.data());
}

#endif

}  // namespace weft::detail::kokkos
