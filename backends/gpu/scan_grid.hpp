#pragma once

#include <weft/backends/gpu/divisor.hpp>
#include <weft/backends/gpu/tuning.hpp>
#include <weft/detail/runtime/axis_rounds.hpp>
#include <weft/detail/runtime/layout.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>

// How a scan is divided among teams. A walk is one chunk of one column, and walks are numbered by column,
// strand and chunk: see detail/runtime/axis_rounds.hpp. A team takes a tile of `rows` by `lanes` walks, and
// each walk has `sharers` threads. Lanes are neighbours in the result, and rows in an operand that crosses
// it.

namespace weft::detail {

/// Which of a tile's walks, and which term of it, a thread loads or stores.
struct tile_order {
    divisor group;                 ///< neighbouring threads take one term of this many walks, then the next
    std::uint32_t rows_first = 0;  ///< whether those follow the rows, and not the lanes
};

/// The cuda and opencl skeletons take this as a kernel argument.
struct scan_grid {
    axis_grid cut;
    int64_t row_length = 1;  ///< the walks from one row to the next
    divisor lanes;
    divisor rows;
    divisor sharers;
    divisor short_length;  ///< of the lines, if a team `stores_together`
    tile_order loads;
    tile_order stores;
    std::uint32_t run = 0;              ///< the terms of a thread in a tile
    std::uint32_t pitch = 0;            ///< of the walks in shared memory
    std::uint32_t walks_alone = 0;      ///< whether each thread takes a walk by itself, through registers
    std::uint32_t stores_together = 0;  ///< whether a team stores its tile in the order of memory
    std::uint32_t has_one_order = 0;    ///< whether `loads` is the same as `stores`
    std::uint32_t is_crossed = 0;       ///< whether the rows follow an operand

    [[nodiscard]] int64_t teams() const {
        return cut.tiles * divide_up(divide_up(cut.totals(), row_length), int64_t{rows.value});
    }

    /// Whether consecutive teams take consecutive positions.
    [[nodiscard]] bool is_in_order() const { return cut.axis == 0 && cut.chunks == 1 && cut.tiles == 1; }
};

/// In a tile, a thread takes up to `most_run` terms.
scan_grid make_scan_grid(const kernel& work, int most_run);

#if WEFT_DEFINITIONS

class scan_planner {
public:
    scan_planner(const kernel& work, int most_run)
        : work_(work),
          cut_(uncut_grid(work)),
          terms_(most_run),
          runs_(larger<int64_t>(1, divide_up(cut_.extent, terms_))),
          inside_(walks_inside(work.axis)) {
        for (const operand& each : work.operands) {
            if (each.is_load() && !each.is(role::target) && each.type->gathers == 0 &&
                16 * bytes_in_memory(each) >= work.positions() &&
                (source_ == nullptr || bytes_in_memory(each) > bytes_in_memory(*source_)))
                source_ = &each;
        }
        is_narrow_ = inside_ <= most_narrow_scanned_columns;
        find_crossing_axis();
        is_narrow_ = is_narrow_ && inside_ * least_rows() <= team_size;
    }

    scan_grid grid() {
        is_narrow_ ? shape_for_narrow_rows() : shape_for_wide_rows();
        const int64_t tiles = divide_up(runs_, sharers_);
        const auto needed = larger<int64_t>(2, divide_up(cut_.extent, sharers_ * tiles));
        terms_ = smaller(terms_, divide_up(needed - 1, tile_run_step) * tile_run_step + 1);
        const int64_t rows = team_size / (lanes_ * sharers_);
        const int64_t group = is_narrow_ ? inside_ : lanes_;
        scan_grid grid;
        grid.cut = cut_;
        grid.row_length = is_crossed() ? walks_inside(crossing_) : lanes_;
        grid.lanes = divisor::of(lanes_);
        grid.rows = divisor::of(rows);
        grid.sharers = divisor::of(sharers_);
        grid.short_length = divisor::of(smaller(cut_.extent, sharers_ * terms_));
        grid.stores.group = divisor::of(group);
        grid.loads = source_ != nullptr ? order_of_source(rows) : grid.stores;
        grid.cut.tiles = divide_up(grid.row_length, lanes_);
        grid.cut.cut_into(chunk());
        grid.run = static_cast<std::uint32_t>(terms_);
        grid.is_crossed = is_crossed();
        grid.pitch = static_cast<std::uint32_t>(sharers_ * terms_) | 1;
        grid.walks_alone = walks_alone();
        grid.stores_together =
            work_.axis == 0 && tiles == 1 && sharers_ * target().element_bytes() < least_scanned_store_bytes;
        grid.has_one_order = grid.loads.rows_first == 0 && grid.loads.group.value == group;
        return grid;
    }

private:
    static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();
    static constexpr int64_t sector_bytes = 32;
    static constexpr int64_t sector_lanes = sector_bytes / sizeof(float);
    static constexpr int64_t far = std::numeric_limits<int64_t>::max();

    [[nodiscard]] int64_t walks_inside(std::size_t axis) const {
        int64_t walks = 1;
        for (std::size_t inner = 0; inner != axis; ++inner)
            walks *= inner == work_.axis ? 1 : work_.extent(inner);
        return larger<int64_t>(walks, 1);
    }

    [[nodiscard]] bool is_crossed() const { return crossing_ != none; }
    [[nodiscard]] bool walks_alone() const { return !is_narrow_ && sharers_ == 1 && !scatters_loads(); }
    [[nodiscard]] const operand& target() const { return work_.operands.back(); }

    /// Whether each load of a warp that follows the result would touch a sector for each thread, and leave
    /// the rest of it to several other warps.
    [[nodiscard]] bool scatters_loads() const {
        return is_crossed() && runs_ > 1 && lanes_ >= warp_size && least_rows() >= most_unaligned_scan_rows &&
               bytes_apart(lane_axis()) >= scanned_run_bytes;
    }

    [[nodiscard]] std::size_t lane_axis() const {
        std::size_t axis = 0;
        while (axis + 1 < work_.rank() && (axis == work_.axis || work_.extent(axis) < 2)) ++axis;
        return axis;
    }

    /// Whether the lanes of a tile store whole sectors.
    [[nodiscard]] bool has_aligned_results() const {
        int64_t places = target().offset | target().stride(work_.axis);
        if (is_crossed()) places |= target().stride(crossing_);
        return places * target().element_bytes() % sector_bytes == 0;
    }

    [[nodiscard]] int64_t walks() const { return larger<int64_t>(cut_.strands * cut_.width, 1); }

    /// Between the source's neighbours along an axis.
    [[nodiscard]] int64_t bytes_apart(std::size_t axis) const {
        if (source_ == nullptr || source_->stride(axis) == 0 || work_.extent(axis) < 2) return far;
        return std::abs(source_->stride(axis)) * source_->element_bytes();
    }

    /// The nearest of those along which the lanes would hold too few of the source's neighbours.
    void find_crossing_axis() {
        int64_t nearest = scanned_run_bytes;
        for (std::size_t axis = 0; axis != work_.rank(); ++axis) {
            const bool is_beyond_lanes = is_narrow_ ? axis > work_.axis : walks_inside(axis) >= warp_size / 2;
            if (axis == work_.axis || !is_beyond_lanes || bytes_apart(axis) >= nearest) continue;
            nearest = bytes_apart(axis);
            crossing_ = axis;
        }
    }

    [[nodiscard]] int64_t least_rows() const {
        if (!is_crossed()) return 1;
        const int64_t most = is_narrow_ || has_aligned_results() ? warp_size : most_unaligned_scan_rows;
        return std::min(
            {divide_up(scanned_run_bytes, bytes_apart(crossing_)), most, walks() / walks_inside(crossing_)});
    }

    /// The result's memory soon goes on along the scanned axis, so threads share the walks.
    void shape_for_narrow_rows() {
        const bool holds_whole_rows =
            is_crossed() && walks_inside(crossing_) <= team_size / least_rows() / runs_;
        lanes_ = holds_whole_rows ? walks_inside(crossing_) : inside_;
        const int64_t most = team_size / (lanes_ * least_rows());
        sharers_ = most;
        if (runs_ > most_tiles_of_uncut_scan * most) return;

        // More and shorter tiles may idle fewer threads, if there are walks enough.
        const int64_t fewest = divide_up(runs_, most);
        const int64_t choices = walks() * smaller(runs_, most) >= least_box_threads() ? scan_tile_choices : 1;
        const auto rows_with = [&](int64_t sharers) { return team_size / (lanes_ * sharers); };
        int64_t best = fewest;
        for (int64_t tiles = fewest + 1; tiles < fewest + choices; ++tiles) {
            if (8 * rows_with(divide_up(runs_, tiles)) * best > 9 * rows_with(divide_up(runs_, best)) * tiles)
                best = tiles;
        }
        sharers_ = divide_up(runs_, best);
        // A short line takes shorter runs, if its threads then load more of a sector.
        const int64_t wanted = smaller(
            sector_lanes / inside_, divide_up(cut_.extent, smaller<int64_t>(terms_, 2 * tile_run_step + 1)));
        sharers_ = larger(sharers_, smaller(wanted, most));
        // Whole sectors, if that costs no row.
        const int64_t rounded = divide_up(sharers_, sector_lanes) * sector_lanes;
        if (rows_with(rounded) == rows_with(sharers_)) sharers_ = rounded;
    }

    /// Threads share a walk only if its terms are neighbours in the source, or if walks are few.
    void shape_for_wide_rows() {
        const int64_t most = smaller(runs_, team_size / (least_rows() * sector_lanes));
        sharers_ = smaller(most, is_crossed() ? 1 : sharers_for_few_walks());
        if (bytes_apart(work_.axis) < scanned_run_bytes / 2)
            sharers_ = smaller(most, larger(sharers_, sharers_of_wide_scan));
        lanes_ = team_size / (sharers_ * least_rows());
        if (lanes_ >= 2 * sector_lanes) lanes_ -= lanes_ % sector_lanes;
        if (is_crossed() && walks_inside(crossing_) < 2 * lanes_)
            lanes_ = smaller(walks_inside(crossing_), team_size / sharers_);
    }

    [[nodiscard]] int64_t sharers_for_few_walks() const {
        if (4 * walks() >= least_box_threads()) return 1;
        // If they can, all teams run at once and take the whole axis, so that it is read only once.
        const int64_t lanes = sector_lanes * divide_up(walks(), sector_lanes * teams_of_uncut_scan);
        if (walks() >= least_uncut_scan_walks) return team_size / lanes;
        if (runs_ <= most_tiles_of_uncut_scan * sharers_of_wide_scan) return sharers_of_wide_scan;
        // Threads that walk alone drift apart, and would leave sectors partly stored.
        return has_aligned_results() ? 1 : sharers_of_wide_scan / 2;
    }

    [[nodiscard]] tile_order order_of_source(int64_t rows) const {
        const int64_t lanes_apart = lanes_ > 1 ? bytes_apart(lane_axis()) : far;
        const int64_t rows_apart = is_crossed() ? bytes_apart(crossing_) : far;
        const int64_t terms_apart = bytes_apart(work_.axis);
        const bool rows_first = rows_apart < lanes_apart;
        const int64_t group = terms_apart <= smaller(lanes_apart, rows_apart) ? 1
                              : terms_apart > larger(lanes_apart, rows_apart) ? lanes_ * rows
                              : rows_first                                    ? rows
                                                                              : lanes_;
        return {divisor::of(group), rows_first && lanes_ > 1 ? 1U : 0U};
    }

    /// A walk that is cut is read twice, so it is cut only to give a GPU enough threads.
    [[nodiscard]] int64_t chunk() const {
        const auto longest = std::clamp<int64_t>(cut_.extent, 1, std::numeric_limits<int>::max());
        const int64_t threads = walks() * sharers_;
        const int64_t tile = walks_alone() ? scanned_terms(work_.type->sum_bytes) : sharers_ * terms_;
        if (4 * threads >= threads_to_fill_gpu ||
            (sharers_ > 1 && cut_.extent <= most_tiles_of_uncut_scan * tile))
            return longest;
        // Shared walks leave few totals. Short chunks keep teams that share sectors from drifting apart.
        const int64_t waves = sharers_ > 1 || !has_aligned_results() ? fine_scan_waves : 1;
        const int64_t chunks = divide_up(waves * threads_to_fill_gpu, threads);
        const int64_t wanted = std::max({divide_up(cut_.extent, chunks), shortest_scan_chunk, 2 * tile});
        return smaller(divide_up(wanted, tile) * tile, longest);
    }

    const kernel& work_;
    axis_grid cut_;
    int64_t terms_;   ///< that a thread takes at a time: a run
    int64_t runs_;    ///< along the whole axis
    int64_t inside_;  ///< the walks that lie side by side in the result, between two terms of one
    const operand* source_ = nullptr;  ///< the largest array that is read, unless all are small
    std::size_t crossing_ = none;
    bool is_narrow_ = false;
    int64_t lanes_ = 1;
    int64_t sharers_ = 1;
};

WEFT_OUT_OF_LINE scan_grid make_scan_grid(const kernel& work, int most_run) {
    return scan_planner(work, most_run).grid();
}

#endif

}  // namespace weft::detail
