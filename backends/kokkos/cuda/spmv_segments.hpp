#pragma once

#include <weft/backends/gpu/segment_grid.hpp>
#include <weft/backends/gpu/step.hpp>
#include <weft/backends/kokkos/cuda/digits.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>

#include <algorithm>

// The first two launches of an SpMV with a skewed matrix. See backends/gpu/segments_launch.hpp.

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

}  // namespace weft::detail::kokkos
