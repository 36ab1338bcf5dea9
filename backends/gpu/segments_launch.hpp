#pragma once

#include <weft/backends/gpu/hot_columns.hpp>
#include <weft/backends/gpu/merge_path_launch.hpp>

// The launches of an SpMV with a skewed matrix: see hot_columns.hpp. Shared memory holds the operand, so the
// terms are added in registers, by a segmented sum over tiles of entries, as in CSR5.
//
// A segment is a row's part of a tile. The sums of a tile's segments are stored side by side, from the tile's
// number plus that of its first row on. A second launch adds each row's segments, and applies the epilogue.

namespace weft::detail {

// clang-format off
/// Each tile ends a segment with its last entry.
template <class Index>
struct start_tiles : routine {
    static_assert(segmented_tile == 128 && segmented_run == 4 && sizeof(tile_ends) == 4 * sizeof(int));

    WEFT_ROUTINE(start_tiles,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, int64_t rows, int64_t entries, WEFT_OUT(int) ends,
                         WEFT_OUT(int) slots) {
        for (int64_t tile = own.first; tile < own.last; ++tile) {
            slots[tile] = (int)(row_holding(offsets, rows, 128 * tile) + tile);
            for (int k = 0; k < 4; ++k) ends[4 * tile + k] = k == 3 && 128 * tile + 128 < entries ? (int)(1U << 31) : 0;
        }
    })
};

/// And so does each row.
template <class Index>
struct mark_row_ends : routine {
    using word = int;
    static constexpr int shared_words = 1;

    WEFT_ROUTINE(mark_row_ends,
    WEFT_SHARED void run(WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) /*shared*/,
                         WEFT_IN(Index) offsets, int64_t rows, WEFT_OUT(int) ends) {
        const int64_t row = number * team_size + thread;
        if (row >= rows || offsets[row] == offsets[row + 1]) return;
        const int64_t last = offsets[row + 1] - 1;
        set_bits(team, ends + last / 128 * 4 + last % 4, (int)(1U << last % 128 / 4));
    })
};
// clang-format on

/// Empty unless the pattern is skewed.
template <class B, class Index>
segment_table find_segments(const csr_pattern<Index>& pattern) {
    if (!is_skewed<B>(pattern)) return {};
    const int64_t tiles = divide_up(pattern.entries, segmented_tile);
    const auto ends = new_array<B, int>(segmented_run * tiles);
    const auto slots = new_array<B, int>(tiles);
    run_routine<B, start_tiles<Index>>(tiles, pattern.offsets, pattern.rows, pattern.entries, ends, slots);
    run_routine<B, mark_row_ends<Index>>(divide_up(pattern.rows, team_size), pattern.offsets, pattern.rows,
                                         ends);
    return {tiles, ends.op.storage, slots.op.storage};
}

/// False, with nothing written, unless the pattern is large and proves skewed.
///
/// Finding the hot columns takes as long as a few products, so the first product does without them. It adds
/// its terms in the same order, and so gives the same bits.
template <class B, class Index>
bool launched_with_hot_columns(const team_launcher& launcher, const total_plan& totals) {
    const kernel& work = launcher.work;
    const resident_room room = launcher.room_for_hot_columns();
    if (!may_have_hot_columns(work, room)) return false;
    const auto& pattern = static_cast<const csr_pattern<Index>&>(compressed_rows_of(*work.matrix));
    bool is_first = false;
    const segment_table& segments = pattern.segments([&] {
        is_first = true;
        return find_segments<B>(pattern);
    });
    if (segments.tiles == 0) return false;

    const hot_column_table no_columns;
    const hot_column_table& hot =
        is_first && recorder_for<B>() == nullptr ? no_columns : pattern.hot_columns([&] {
            try {
                return find_hot_columns<B>(pattern, room.hot_columns());
            } catch (const memory_error&) {
                return hot_column_table{};
            }
        });

    const std::size_t sum_bytes = work.type->sum_bytes;
    const buffer sums(engine<B>::memory(), byte_count(pattern.rows + segments.tiles, sum_bytes));
    const buffer packed(engine<B>::memory(), byte_count(hot.count, sum_bytes));
    const int64_t long_row_teams = pattern.longest_row > tiles_of_lone_thread * segmented_tile
                                       ? divide_up(segments.tiles, tiles_of_lone_thread)
                                       : 0;
    const segment_grid grid{&segments, &hot, smaller(hot.count, room.bytes / static_cast<int64_t>(sum_bytes)),
                            long_row_teams, packed.handle()};
    team_step step{.teams = divide_up(hot.count, team_size),
                   .faults = fault_log<B>::slot_for(work),
                   .sums = sums.handle()};
    if (hot.count > 0) launcher.pack_hot_columns(grid, counted<B>(step));
    step.teams = room.teams;
    launcher.sum_segments(grid, counted<B>(step));
    launch_with_totals<B>(totals, long_row_teams + divide_up(pattern.rows, rows_joined_at_once * team_size),
                          1, [&](team_step last) {
                              last.sums = sums.handle();
                              launcher.join_segments(grid, counted<B>(last));
                          });
    return true;
}

}  // namespace weft::detail
