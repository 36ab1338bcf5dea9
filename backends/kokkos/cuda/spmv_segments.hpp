#pragma once

#include <weft/backends/gpu/segment_grid.hpp>
#include <weft/backends/kokkos/cuda/digits.hpp>
#include <weft/backends/kokkos/cuda/writer.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>

#include <algorithm>

// SpMV with a skewed matrix, in three launches. See backends/gpu/segments_launch.hpp.

namespace weft::detail::kokkos {

/// Gathers the operand's elements at the hot columns.
template <class Operand>
struct team_hot_elements {
    static constexpr const char* name = "weft::spmv_hot_columns";
    static constexpr int resident_teams = 4;
    static constexpr bool threads_work_alone = true;
    struct shared_memory {};

    Operand operand;
    int64_t count;
    const int* columns;
    typename Operand::value_type* packed;
    index_fault* faults;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& /*shared*/) const {
        const int64_t rank = team.number() * team_size + team.thread();
        if (rank >= count) return;
        fault_note fault;
        packed[rank] =
            open_line(operand, per_axis<1>{}, fault).template read<1>(columns[rank], fault, unit_strides{});
        fault.report(faults);
    }
};

/// `load_once` of a thread's neighbouring elements. They start on 16 bytes, unless they are fewer than that.
template <class T>
WEFT_KERNEL_FUNCTION void load_run_once(const T* from, T (&run)[segmented_run]) {
#if defined(__CUDA_ARCH__)
    if constexpr (sizeof run % sizeof(uint4) == 0) {
        uint4 words[sizeof run / sizeof(uint4)];
        WEFT_UNROLL
        for (unsigned i = 0; i != sizeof run / sizeof(uint4); ++i)
            words[i] = __ldcs(reinterpret_cast<const uint4*>(from) + i);
        memcpy(run, words, sizeof run);
    } else {
        WEFT_UNROLL
        for (int k = 0; k < segmented_run; ++k) run[k] = load_once(from + k);
    }
#else
    std::copy_n(from, segmented_run, run);
#endif
}

/// The segments that end in a tile before one of a lane's entries.
WEFT_KERNEL_FUNCTION int segments_before(const tile_ends& marks, unsigned lane, int entry) {
    int count = 0;
    WEFT_UNROLL
    for (int k = 0; k < segmented_run; ++k)
        count += count_ones(marks.lanes[k] & (((k < entry ? 2U : 1U) << lane) - 1));
    return count;
}

/// One team stays on each multiprocessor, with the hottest elements in its shared memory. Its warps take a
/// tile at a time, and store the sum of each segment.
template <class Factors>
struct team_segment_sums {
    static constexpr const char* name = "weft::spmv_segments";
    using T = typename Factors::value_type;
    using index = typename Factors::index_type;
    using stored_type = typename Factors::stored_type;
    using shared_memory = T;  ///< the first of `kept`, and of at least one

    Factors factors;
    int64_t entries;
    int tiles;
    int aligned_tiles;  ///< the first so many suit `load_run_once`
    int kept;
    const index* codes;
    const int* hot_columns;
    const T* packed;
    const tile_ends* ends;
    const int* tile_slots;
    T* sums;
    index_fault* faults;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        T* const hottest = &shared;
        for (int rank = team.thread(); rank < kept; rank += team.threads()) hottest[rank] = packed[rank];
        team.barrier();

        fault_note fault;
        const int warps = team.threads() / warp_size;
        const int lane = team.thread() % warp_size;
        WEFT_NO_UNROLL
        for (int first = static_cast<int>(team.number()) * warps; first < tiles;
             first += team.count() * warps) {
            // A warp past the end repeats the last tile, and stores nothing.
            const int wanted = first + team.thread() / warp_size;
            const int tile = smaller(wanted, tiles - 1);
            const tile_ends own = wanted < tiles ? ends[tile] : tile_ends{};
            T* const tile_sums = sums + tile_slots[tile];
            T terms[segmented_run];
            find_terms(tile, lane, hottest, terms, fault);
            add_segments(team, static_cast<unsigned>(lane), own, terms, tile_sums);
        }
        fault.report(faults);
    }

private:
    /// Places past the matrix's end repeat its last entry, and belong to no segment.
    WEFT_KERNEL_FUNCTION void find_terms(int tile, int lane, const T* hottest, T (&terms)[segmented_run],
                                         fault_note& fault) const {
        const int64_t first = int64_t{tile} * segmented_tile + lane * segmented_run;
        index code[segmented_run];
        stored_type stored[segmented_run];
        if (tile < aligned_tiles) {
            load_run_once(codes + first, code);
            if constexpr (!Factors::gathers_values) load_run_once(factors.stored + first, stored);
        } else {
            WEFT_UNROLL
            for (int k = 0; k < segmented_run; ++k) {
                code[k] = codes[smaller(first + k, entries - 1)];
                if constexpr (!Factors::gathers_values)
                    stored[k] = factors.template stored_at<false>(smaller(first + k, entries - 1), fault);
            }
        }
        if constexpr (Factors::gathers_values) {
            WEFT_UNROLL
            for (int k = 0; k < segmented_run; ++k)
                stored[k] = factors.template stored_at<false>(smaller(first + k, entries - 1), fault);
        }

        const auto dense = open_line(factors.operand, per_axis<1>{}, fault);
        // Each source has registers of its own, or a warp's loads from one would wait for those from another.
        T cold[segmented_run] = {};
        T warm[segmented_run] = {};
        T hot[segmented_run];
        WEFT_UNROLL
        for (int k = 0; k < segmented_run; ++k) {
            if (code[k] >= 0) cold[k] = dense.template read<1>(code[k], fault, unit_strides{});
        }
        WEFT_UNROLL
        for (int k = 0; k < segmented_run; ++k) {
            const auto rank = static_cast<int>(~code[k]);
            if (code[k] < -kept) warm[k] = load_pack<1>(packed + rank);
            hot[k] = load_pack<1>(hottest + (code[k] < 0 && rank < kept ? rank : 0));
        }
        WEFT_UNROLL
        for (int k = 0; k < segmented_run; ++k) {
            const int64_t column = code[k] >= 0 ? code[k] : hot_columns[~code[k]];
            const T operand = code[k] >= 0 ? cold[k] : code[k] < -kept ? warm[k] : hot[k];
            terms[k] = Factors::template times<1>(factors.value_from(stored[k], 0, column, fault), operand);
        }
    }

    /// A lane stores the segments that end among its terms. The first of those may begin in earlier lanes,
    /// whose unfinished sums come by a segmented scan.
    template <class Team>
    WEFT_KERNEL_FUNCTION static void add_segments(const Team& team, unsigned lane, const tile_ends& marks,
                                                  const T (&terms)[segmented_run], T* tile_sums) {
        unsigned ending_lanes = 0;
        WEFT_UNROLL
        for (const unsigned word : marks.lanes) ending_lanes |= word;
        T* const own_sums = tile_sums + segments_before(marks, lane, 0);
        T head = Factors::template zero<1>();
        T sum = head;
        int ended = 0;
        WEFT_UNROLL
        for (int k = 0; k < segmented_run; ++k) {
            sum = Factors::template plus<1>(sum, terms[k]);
            if ((marks.lanes[k] >> lane & 1U) == 0) continue;
            if (ended == 0) {
                head = sum;
            } else {
                own_sums[ended] = sum;
            }
            ++ended;
            sum = Factors::template zero<1>();
        }

        // From the top bit down: this lane and those before it. The first begins a segment too.
        const unsigned beginnings = (ending_lanes | 1U) << (warp_size - 1 - lane);
        WEFT_UNROLL
        for (int back = 1; back < warp_size; back *= 2) {
            const T other = team.from_earlier_lane(sum, back);
            if (beginnings >> (warp_size - back) == 0) sum = Factors::template plus<1>(other, sum);
        }
        const T before = team.from_earlier_lane(sum, 1);
        if (ended > 0) own_sums[0] = lane == 0 ? head : Factors::template plus<1>(before, head);
    }
};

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

template <class Product>
auto team_hot_elements_of(const kernel& work, const segment_grid& grid, const team_step& step) {
    auto operand = factors_of<Product>(work).operand;
    return team_hot_elements<decltype(operand)>{
        operand, grid.hot->count, static_cast<const int*>(grid.hot->columns->handle()),
        static_cast<kernel_element<Product>*>(grid.packed), step.faults.address()};
}

template <class Product>
auto team_segment_sums_of(const kernel& work, const segment_grid& grid, const team_step& step) {
    using skeleton = team_segment_sums<factors_for<Product>>;
    const auto factors = factors_of<Product>(work);
    const auto* codes = grid.hot->count > 0
                            ? static_cast<const typename skeleton::index*>(grid.hot->codes->handle())
                            : factors.columns;
    auto addresses = reinterpret_cast<std::uintptr_t>(codes);
    if constexpr (!factors_for<Product>::gathers_values)
        addresses |= reinterpret_cast<std::uintptr_t>(factors.stored);
    const int64_t entries = work.matrix->entries;
    return skeleton{factors,
                    entries,
                    static_cast<int>(grid.segments->tiles),
                    addresses % team_pack_bytes == 0 ? static_cast<int>(entries / segmented_tile) : 0,
                    static_cast<int>(grid.kept),
                    codes,
                    static_cast<const int*>(grid.hot->columns->handle()),
                    static_cast<const typename skeleton::T*>(grid.packed),
                    static_cast<const tile_ends*>(grid.segments->ends->handle()),
                    static_cast<const int*>(grid.segments->tile_slots->handle()),
                    static_cast<typename skeleton::T*>(step.sums),
                    step.faults.address()};
}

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
