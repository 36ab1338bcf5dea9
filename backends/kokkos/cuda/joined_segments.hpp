#pragma once

#include <weft/backends/kokkos/cuda/spmv_segments.hpp>
#include <weft/backends/kokkos/cuda/writer.hpp>

// The last launch of an SpMV with a skewed matrix. See backends/gpu/segments_launch.hpp.

namespace weft::detail::kokkos {

/// Adds up each row's segments, in a fixed order, and applies the epilogue. A thread takes a row, unless that
/// is long. The first teams each look at one tile in `tiles_of_lone_thread`, and a long row goes to the first
/// that meets it.
template <class Semiring, class Index, class Output>
struct team_joined_segments {
    static constexpr const char* name = "weft::spmv_segments";
    static constexpr int resident_teams = 5;
    static constexpr int64_t longest_lone_row = tiles_of_lone_thread * segmented_tile;
    using T = typename Semiring::value_type;

    struct shared_memory {
        T sums[team_size];
        typename team_output<Output>::shared_memory writer;
    };

    int64_t rows;
    int64_t long_row_teams;
    const Index* offsets;
    const tile_ends* ends;
    const int* tile_slots;
    const T* sums;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        if (team.number() < long_row_teams) {
            join_long_row(team, shared, writer);
        } else {
            join_rows((team.number() - long_row_teams) * rows_joined_at_once * team_size + team.thread(),
                      writer);
        }
        writer.finish(team, shared.writer);
    }

private:
    WEFT_KERNEL_FUNCTION static int tile_of(int64_t entry) {
        return static_cast<int>(static_cast<std::uint64_t>(entry) / segmented_tile);
    }

    /// The sum of the segment that has this entry.
    WEFT_KERNEL_FUNCTION T segment_at(int64_t entry) const {
        const int tile = tile_of(entry);
        const unsigned place = static_cast<unsigned>(entry) % segmented_tile;
        const tile_ends marks = ends[tile];
        return load_pack<1>(
            sums + tile_slots[tile] +
            segments_before(marks, place / segmented_run, static_cast<int>(place % segmented_run)));
    }

    /// Each kind of load is issued for all of a thread's rows before any is used.
    WEFT_KERNEL_FUNCTION void join_rows(int64_t first_row, team_writer<Output>& writer) const {
        Index begin[rows_joined_at_once];
        Index end[rows_joined_at_once];
        T sum[rows_joined_at_once];
        WEFT_UNROLL
        for (int i = 0; i < rows_joined_at_once; ++i) {
            const int64_t row = smaller(first_row + i * team_size, rows - 1);
            begin[i] = load_once(offsets + row);
            end[i] = load_once(offsets + row + 1);
        }
        // Without a branch, which would keep these apart: an empty row loads the matrix's first segment.
        WEFT_UNROLL
        for (int i = 0; i < rows_joined_at_once; ++i) sum[i] = segment_at(begin[i] < end[i] ? begin[i] : 0);
        WEFT_UNROLL
        for (int i = 0; i < rows_joined_at_once; ++i) {
            const int64_t row = first_row + i * team_size;
            if (row >= rows || end[i] - begin[i] > longest_lone_row) continue;
            if (begin[i] == end[i]) sum[i] = Semiring::template zero<1>();
            const int last = begin[i] < end[i] ? tile_of(end[i] - 1) : 0;
            for (int tile = tile_of(begin[i]) + 1; tile <= last; ++tile)
                sum[i] = Semiring::template plus<1>(sum[i], load_pack<1>(sums + row + tile));
            writer.template write<1>(per_axis<1>{}, row, sum[i]);
        }
    }

    template <class Team>
    WEFT_KERNEL_FUNCTION void join_long_row(const Team& team, shared_memory& shared,
                                            team_writer<Output>& writer) const {
        const int64_t own_tile = team.number() * tiles_of_lone_thread;
        const int64_t row = tile_slots[own_tile] - own_tile;
        const int64_t begin = offsets[row];
        const int64_t end = offsets[row + 1];
        if (end - begin <= longest_lone_row || own_tile * segmented_tile - begin >= longest_lone_row) return;

        T sum = team.thread() == 0 ? segment_at(begin) : Semiring::template zero<1>();
        T high = Semiring::template zero<1>();
        for (int tile = tile_of(begin) + 1 + team.thread(); tile <= tile_of(end - 1); tile += team_size) {
            sum = Semiring::template plus<1>(sum, load_pack<1>(sums + row + tile));
            carry<typename Semiring::add, T, 1>(high, sum);
        }
        sum = combine_across<typename Semiring::add, T, 1>(team, shared.sums, team.thread(), team_size, 1,
                                                           Semiring::template plus<1>(high, sum));
        if (team.thread() == 0) writer.template write<1>(per_axis<1>{}, row, sum);
    }
};

template <class Statement>
auto team_joined_segments_of(const kernel& work, const segment_grid& grid, const team_step& step) {
    using factors = factors_for<product_of<Statement>>;
    using index = typename factors::index_type;
    using T = typename factors::value_type;
    return team_joined_segments<semiring_on<typename factors::semiring, T>, index, output_for<Statement>>{
        work.matrix->rows,
        grid.long_row_teams,
        work.product_operands[csr_part::offsets].first<index>(),
        static_cast<const tile_ends*>(grid.segments->ends->handle()),
        static_cast<const int*>(grid.segments->tile_slots->handle()),
        static_cast<const T*>(step.sums),
        team_output_of<Statement>(work, step)};
}

}  // namespace weft::detail::kokkos
