#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>
#include <weft/backends/kokkos/cpu/totals.hpp>
#include <weft/backends/kokkos/kernel/lower.hpp>
#include <weft/detail/memory/scratch.hpp>

#include <optional>

namespace weft::detail::kokkos {

/// Calls `use(j, length, scope)` for packs of N, and then of one, that cover [first, last).
template <int N, class Use, class Contiguous = contiguous>
void for_packs(int64_t first, int64_t last, [[maybe_unused]] bool is_contiguous, const Use& use,
               [[maybe_unused]] Contiguous scope = {}) {
    if constexpr (N > 1) {
        const int64_t end = last - (last - first) % N;
        for (; is_contiguous && first != end; first += N) use(first, std::integral_constant<int, N>{}, scope);
        for (; first != end; first += N) use(first, std::integral_constant<int, N>{}, any_strides{});
    }
    for (; first < last; ++first) use(first, std::integral_constant<int, 1>{}, contiguous{});
}

/// Writes columns [first, last) of one line. `scope(j, length)` gives the scope for the pack at column j.
template <int N, class Output, class Totals, std::size_t Rank, class Scope>
void write_line(const Output& output, Totals& totals, const per_axis<Rank>& position, int64_t first,
                int64_t last, bool use_packs, fault_note& fault, const Scope& scope) {
    const auto line = output.writer.open(position, fault);
    int64_t j = first;
    if constexpr (N > 1) {
        for (; use_packs && j + N <= last; j += N)
            line.template write<N>(j, fault, totals, scope(j, std::integral_constant<int, N>{}));
    }
    for (; j < last; ++j)
        line.template write<1>(j, fault, totals, scope(j, std::integral_constant<int, 1>{}));
}

/// One block, with every reader and operation inlined into its loops. Returns its totals.
template <class Skeleton, class Output>
[[gnu::flatten, gnu::noinline]] auto run_block(const Skeleton& skeleton, const Output& shared,
                                               int64_t block) {
    // The compiler knows that the stores cannot change a copy. One made here goes straight into registers.
    const Output output = shared;
    fault_note fault;
    typename Output::template with_totals<pairwise_totals> runs;
    auto totals = start_totals<Skeleton::pack_length>(runs);
    skeleton.run(block, output, totals, fault);
    fault.report(output.faults);
    return take_totals(totals.running);
}

/// Runs `run(block)` for each block, and stores the totals that they return, combined in a fixed order.
template <class Output, class Run>
void run_with_totals(std::string_view name, int64_t blocks, bool in_order, const Output& output,
                     const Run& run) {
    using values = typename Output::template with_totals<total_values>;
    if constexpr (values::size == 0) {
        run_blocks_inline(name, blocks, block_function(run), in_order);
    } else {
        values only;
        std::optional<scratch<backend::cpu>> room;
        if (blocks > 1) room.emplace(blocks * int64_t{sizeof(values)});
        values* found = room ? static_cast<values*>(room->storage().handle()) : &only;
        run_blocks_inline(name, blocks, block_function([&](int64_t block) { found[block] = run(block); }),
                          in_order);

        [&]<std::size_t... I>(std::index_sequence<I...>) {
            typename Output::template with_totals<pairwise_totals> totals;
            for (int64_t block = 0; block < blocks; ++block)
                (item_of<I>(totals).add(item_of<I>(found[block])), ...);
            (item_of<I>(output.totals).store_total(item_of<I>(totals).take()), ...);
        }(std::make_index_sequence<values::size>{});
    }
}

/// A scatter's blocks run in order on one thread: repeated indices would race.
template <class Skeleton, class Kernel>
void run_on_cpu(const Skeleton& skeleton, const Kernel& work) {
    const auto output = output_of(work, fault_log<backend::cpu>::record_for(work));
    run_with_totals(Skeleton::name, element_count(work.shape) == 0 ? 0 : skeleton.blocks(),
                    has_scatter<Kernel>, output,
                    [&](int64_t block) { return run_block(skeleton, output, block); });
}

}  // namespace weft::detail::kokkos
