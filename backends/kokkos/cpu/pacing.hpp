#pragma once

#include <weft/backends/kokkos/cpu/element_range.hpp>
#include <weft/backends/kokkos/cpu/tile_prefetcher.hpp>
#include <weft/backends/kokkos/cpu/write_combining.hpp>

#include <array>
#include <optional>

// Elementwise work on operands that come from memory runs in small pieces. Between them, code that no
// expression changes asks for the next piece's operands and streams the last one's results.

namespace weft::detail::kokkos {

/// Cuts long lines where their cache lines start and end, so that the packs in between are aligned.
inline void run_aligned(element_loops run, const kernel& work, element_range range) {
    const operand& target = work.operands.back();
    const operand_runs runs(work, target, 0);
    const int64_t length = work.extent(0);
    const int64_t size = target.element_bytes();
    const int64_t last = range.first + range.count;
    const auto run_up_to = [&](int64_t end) {
        range.count = end - range.first;
        if (range.count > 0) run(work, range, nullptr);
        range.first = end;
    };
    for (int64_t first = range.first; first < last;) {
        const int64_t end = smaller(last, (first / length + 1) * length);
        const int64_t head = (cache_line - bytes_into_cache_line(runs.address_of(first))) % cache_line / size;
        run_up_to(smaller(end, first + head));
        run_up_to(end - (end - range.first) % (cache_line / size));
        first = end;
    }
    run_up_to(last);
}

[[gnu::noinline]] inline void run_paced(element_loops run, const kernel& work, element_range range,
                                        void* totals) {
    std::uint64_t prefetched = 0;
    for_each_in(range.habits.from_memory, work, [&](const operand& each) {
        prefetched |= std::uint64_t{needs_prefetching(work, each)} << (&each - work.operands.data());
    });
    const bool combines = range.habits.streams && combines_writes(work);
    range.habits.streams =
        range.habits.streams && (work.type->scatters || may_stream_to(work, work.operands.back()));
    tile_prefetcher& ahead = tile_prefetcher::of_this_thread();
    if (prefetched == 0 && !combines && !ahead.is_active()) return run(work, range, totals);

    const int64_t last = range.first + range.count;
    int64_t asked = range.first;
    const auto prefetch_up_to = [&](int64_t end) {
        for_each_in(prefetched, work, [&](const operand& each) { prefetch_runs(work, each, asked, end); });
        asked = end;
    };
    if (work.type->totals > 0) {
        // Each call of the loops would start them anew.
        prefetch_up_to(last);
        return run(work, range, totals);
    }
    const operand& target = work.operands.back();
    if (combines && prefetched == 0 && !ahead.is_active() && stores_registers(work, target) &&
        work.extent(0) * target.element_bytes() >= least_aligned_line)
        return run_aligned(run, work, range);

    const auto widest = static_cast<int64_t>(work.type->widest_element);
    const int64_t piece = (ahead.is_active() ? bytes_between_asks : combined_bytes) / widest;
    alignas(cache_line) std::array<std::byte, combined_bytes> room;  // NOLINT(*-member-init)
    kernel_part part(work, __builtin_alloca(kernel_part::bytes_for(work)));
    std::optional<write_combiner> combiner;
    if (combines) combiner.emplace(work, part, room.data());
    range.habits.streams &= !combines;
    const auto run_piece = [&] { run(part, range, nullptr); };
    for (; range.first < last; range.first += range.count) {
        int64_t end = smaller(last, range.first + piece);
        prefetch_up_to(smaller(work.positions(), end + piece));
        if (combiner && end != last) end = combiner->aligned_end(end);
        range.count = end - range.first;
        combiner ? combiner->write(range.first, end, run_piece) : run_piece();
        ahead.passed(2 * range.count * widest);
    }
}

}  // namespace weft::detail::kokkos
