#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>
#include <weft/backends/kokkos/cpu/memory.hpp>
#include <weft/backends/kokkos/cpu/totals.hpp>
#include <weft/backends/kokkos/kernel/lower.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/runtime/faults.hpp>
#include <weft/detail/runtime/memory/scratch.hpp>

namespace weft::detail::kokkos {

/// Calls `use(j, length, scope)` for packs of N, and then of one, that cover [first, last).
template <int N, class Use>
void for_packs(int64_t first, int64_t last, [[maybe_unused]] bool is_contiguous, const Use& use) {
    if constexpr (N > 1) {
        const int64_t end = last - (last - first) % N;
        for (; is_contiguous && first != end; first += N)
            use(first, std::integral_constant<int, N>{}, contiguous{});
        for (; first != end; first += N) use(first, std::integral_constant<int, N>{}, any_strides{});
    }
    for (; first < last; ++first) use(first, std::integral_constant<int, 1>{}, contiguous{});
}

/// Totals of up to this size stay on the stack.
inline constexpr std::size_t most_bytes_of_one_block = 256;

/// What a kernel's blocks leave of its whole reductions.
struct block_results {
    std::size_t bytes = 0;  ///< of one block's totals
    void (*store)(const kernel&, const void* found, int64_t blocks) = nullptr;
};

/// The blocks' totals are combined in a fixed order.
template <class Numbers, class... Totals>
struct totals_of_blocks;

template <std::size_t... I, class... Totals>
struct totals_of_blocks<std::index_sequence<I...>, Totals...> {
    static void store(const kernel& work, const void* found, int64_t blocks) {
        pairwise_totals<Totals...> totals;
        for (int64_t block = 0; block < blocks; ++block)
            (item_of<I>(totals).add(item_of<I>(static_cast<const total_values<Totals...>*>(found)[block])),
             ...);
        (Totals::in(work.reductions[I]).store_total(item_of<I>(totals).take()), ...);
    }
};

template <class... Writes>
constexpr block_results results_of(type_list<Writes...> /*totals*/) {
    if constexpr (sizeof...(Writes) == 0) {
        return {};
    } else {
        return {sizeof(total_values<total_target<reduction_for<Writes>>...>),
                totals_of_blocks<std::index_sequence_for<Writes...>,
                                 total_target<reduction_for<Writes>>...>::store};
    }
}

/// Leaves a block's totals where `run_kernel_blocks` said.
template <class Totals>
void leave_totals([[maybe_unused]] Totals& totals, [[maybe_unused]] void* room) {
    using values = decltype(take_totals(totals.running));
    if constexpr (values::size > 0) *static_cast<values*>(room) = take_totals(totals.running);
}

/// Calls `run(block, room for its totals)` for each block, and stores the totals. Here a scatter's blocks run
/// in order on one thread: repeated indices would race.
void run_kernel_blocks(std::string_view name, int64_t blocks, const kernel& work,
                       const block_results& results, function_ref<void(int64_t, void*)> run);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void run_kernel_blocks(std::string_view name, int64_t blocks, const kernel& work,
                                        const block_results& results,
                                        function_ref<void(int64_t, void*)> run) {
    ++counters<backend::cpu>().launches;
    alignas(16) std::array<std::byte, most_bytes_of_one_block>
        own;  // NOLINT(*-member-init): each block sets its totals
    const auto bytes = static_cast<int64_t>(results.bytes);
    if (blocks == 1 && results.bytes <= own.size()) {
        // A launch takes longer than a small array's work.
        require_running();
        const shown_to_tools shown(name);
        run(0, own.data());
        finish_streaming();
        if (bytes > 0) results.store(work, own.data(), 1);
        return;
    }
    const scratch<backend::cpu> room(blocks * bytes <= std::ssize(own) ? 0 : blocks * bytes,
                                     host_memory::memory());
    auto* found =
        blocks * bytes <= std::ssize(own) ? own.data() : static_cast<std::byte*>(room.storage().handle());
    launch_blocks(
        name, blocks, [&](int64_t block) { run(block, found + block * bytes); },
        work.type->scatters ? block_threads::one : block_threads::limited);
    if (bytes > 0) results.store(work, found, blocks);
}

#endif

}  // namespace weft::detail::kokkos
