#pragma once

#include <weft/backends/kokkos/cpu/crossing.hpp>
#include <weft/backends/kokkos/cpu/element_bins.hpp>
#include <weft/backends/kokkos/cpu/element_range.hpp>
#include <weft/backends/kokkos/cpu/far_elements.hpp>
#include <weft/backends/kokkos/cpu/line_rest.hpp>
#include <weft/backends/kokkos/cpu/narrow_integers.hpp>
#include <weft/backends/kokkos/cpu/near_elements.hpp>
#include <weft/backends/kokkos/cpu/side_by_side.hpp>
#include <weft/backends/kokkos/cpu/stretches.hpp>
#include <weft/backends/kokkos/cpu/untracked.hpp>
#include <weft/backends/kokkos/cpu/writer.hpp>
#include <weft/detail/passes/keep_local.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/runtime/layout.hpp>

#if WEFT_DEFINITIONS
#include <weft/backends/kokkos/cpu/pacing.hpp>
#endif

#include <bit>

namespace weft::detail::kokkos {

struct count_outside_registers {
    template <class Node, class T = typename Node::value_type>
    static constexpr int of =
        std::is_floating_point_v<T> || is_scaled<T> || std::is_same_v<T, bool> || std::is_same_v<T, nothing>
            ? 0
            : 1;
};

/// Each step of a long computation waits for the last, so the processor is given three packs to overlap.
template <class Statement>
inline constexpr bool takes_triples =
    has_registers && Statement::rank > 0 &&
    kernel_type_of<Statement>.is_compute_bound&& kernel_total<count_outside_registers, Statement> == 0;

template <class Statement>
concept scatters_lines =
    scatters<Statement> && (Statement::rank > 1) && !gathers_elements<child_type<1, Statement>>;

template <class Statement>
concept scatters_elements = scatters<Statement> && gathers_elements<child_type<1, Statement>>;

template <class Statement>
concept stores_plainly =
    node_of<Statement, node_kind::write> && !writes_total<Statement> && !scatters<Statement>;

/// Elements that are scattered one by one are worth packs only for much arithmetic.
template <class Statement>
inline constexpr int element_pack =
    scatters_elements<Statement> && summary_of<Statement>.cost <= most_fused_cost
        ? 1
        : pack_length(kernel_type_of<Statement>, Statement::rank, register_bytes);

template <takes_stretches Statement>
inline constexpr int element_pack<Statement> =
    static_cast<int>(register_bytes / widest_in_stretch<Statement>);

/// A fold has no entries to make, since it reads its target as it goes.
template <class Statement>
concept may_fill_bins =
    scatters_elements<Statement> && element_pack<Statement> == 1 && !kernel_type_of<Statement>.folds;

template <class Statement>
concept assigns_lines = scatters_lines<Statement> && std::is_void_v<typename Statement::op_type::operation>;

/// Tiles cannot join lines that are gathered or scattered, so short ones take packs of 16 bytes. Functions
/// that are approximate might round those differently.
template <class Statement>
inline constexpr int short_pack =
    has_registers && register_bytes > 16 && Statement::rank > 1 &&
            (has_kind<node_kind::bound, Statement> || takes_stretches<Statement>) &&
            total_count<Statement> == 0 && !kernel_type_of<Statement>.is_approximate
        ? element_pack<Statement> / static_cast<int>(register_bytes / 16)
        : 1;

/// Narrow elements take one more length of pack there.
inline constexpr int shortest_pack = 4;

/// The last stage of a slab finds its operands in the cache, which would leave the memory idle.
template <class Statement>
concept asks_for_next_slab = stores_plainly<Statement> && !has_kind<node_kind::bound, Statement> &&
                             (kernel_total<count_of_locals, Statement> > 0);

struct count_of_read_indices {
    template <class Node>
    static constexpr int of = (node_of<Node, node_kind::bound> ? 1 : 0) - count_of_moved_positions::of<Node>;
};

/// Otherwise its lines are in order, but for a few jumps.
template <class Statement>
concept reads_indices =
    has_kind<node_kind::bound, Statement> && (kernel_total<count_of_read_indices, Statement> > 0);

/// A cache line that a streamed line fills only in part is stored as usual, and so is read.
inline void prefetch_if_inside_cache_line(const void* end) {
    if (reinterpret_cast<std::uintptr_t>(end) % cache_line != 0) prefetch_cache_line(end);
}

/// The hardware follows a line at a random place only after its first few misses.
template <class Statement, class Writer>
void prefetch_line(const Writer& writer, const per_axis<Statement::rank>& position, int64_t length,
                   [[maybe_unused]] bool streams) {
    constexpr int64_t most_elements = 512 / kernel_type_of<Statement>.widest_element;
    fault_note ignored;
    auto later = writer.open(position, ignored);
    if constexpr (scatters_lines<Statement>) {
        const auto& target = later.target.target;
        if (streams) {
            prefetch_if_inside_cache_line(target.first);
            prefetch_if_inside_cache_line(target.first + length);
        } else {
            target.prefetch(0, smaller(length, most_elements));
        }
    }
    later.value.prefetch(0, smaller(length, most_elements));
    // A short line may end in one more cache line than its length suggests.
    if (length > most_elements) return;
    if constexpr (scatters_lines<Statement>) {
        if (!streams) later.target.target.prefetch(length - 1, 1);
    }
    later.value.prefetch(length - 1, 1);
}

template <class Statement>
concept sums_plainly =
    writes_total<Statement> && is_addition<typename reduction_for<Statement>::operation> &&
    !kernel_type_of<Statement>.is_compute_bound && kernel_total<count_of_element_gathers, Statement> == 0;

/// Takes most terms of a whole sum where another order or another pack is faster. Returns where it stopped.
template <class Statement, int N, class Line, class Totals>
int64_t add_long_line(const Line& line, int64_t first, int64_t last, const element_range& range,
                      fault_note& fault, Totals& totals) {
    using narrow = narrow_integers<typename reduction_for<Statement>::operation, decltype(line.value), N>;
    if constexpr (constexpr int M = narrow::length; M > 0) {
        for (; first + M <= last; first += M)
            totals.template add<0, N>(narrow::along(line.value, untracked(first), fault));
        return first;
    } else {
        // Several arrays are already several runs, and more would be slower.
        if (!std::has_single_bit(range.habits.from_memory) || last - first < least_packs_apart * N)
            return first;
        const side_by_side order(last - first, N);
        for (int64_t j = first; j != first + order.end; j += order.step) {
            for (int run = 0; run != side_by_side::runs; ++run)
                line.template write<N>(untracked(j + run * order.apart), fault, totals, any_strides{});
        }
        return first + order.covered;
    }
}

/// The loops of `for_packs`, written out: a lambda would cost each kernel four more functions to compile.
template <class Statement, std::size_t Crossed, class Line, class Totals, class Scope>
void write_line(const Line& line, line_rest rest, const element_range& range, bool streams, fault_note& fault,
                Totals& totals, const Scope& any_scope) {
    constexpr int N = element_pack<Statement>;
    const may_stream plain_scope{streams};
    const int64_t last = rest.last;
    int64_t& j = rest.next;
    if constexpr (sums_plainly<Statement> && N > 1)
        j = add_long_line<Statement, N>(line, j, last, range, fault, totals);
    if constexpr (may_gather_far_elements<Statement>) {
        if (range.habits.gathers_far_elements)
            j = write_far_elements<N>(line, j, last, fault, totals, any_scope);
    }
    if constexpr (may_fill_bins<Statement>) {
        if (range.bins != nullptr)
            return range.bins->deal<kernel_element<child_type<0, Statement>>>(line, j, last, fault);
    }
    if (range.is_contiguous) {
        if constexpr (takes_triples<Statement> && Crossed == 0) {
            for (; j + 3 * N <= last; j += 3 * N) line.template write<3 * N>(j, fault, totals, contiguous{});
        } else if constexpr (Crossed == 0 && has_near_gathers<Line, N>) {
            j = write_near_elements<N>(line, j, last, range.next_row, fault, totals, plain_scope);
        } else if constexpr (Crossed == 0 && N > 1) {
            for (; j + N <= last; j += N) {
                if constexpr (asks_for_next_slab<Statement>) line.value.prefetch(j + range.next_slab, N);
                line.template write<N>(j, fault, totals, plain_scope);
            }
        }
        if (j == last) return;
    }
    if constexpr (N > 1)
        rest.write_packs<N, asks_for_next_slab<Statement>>(line, fault, totals, any_scope, range.next_slab);
    if constexpr (constexpr int M = short_pack<Statement>; M > 1) {
        if (range.is_contiguous) {
            rest.write_packs<M>(line, fault, totals, contiguous{});
            if constexpr (M > shortest_pack)
                rest.write_packs<shortest_pack>(line, fault, totals, contiguous{});
        }
    }
    if constexpr (scatters_elements<Statement>) {
        for (; range.is_contiguous && j + 4 <= last; j += 4) {
            prefetch_next_row(line.target.target.base.first, j, range.next_row);
            WEFT_UNROLL
            for (int i = 0; i < 4; ++i) line.template write<1>(j + i, fault, totals, contiguous{});
        }
        for (; j < last; ++j) line.template write<1>(j, fault, totals, any_scope);
    } else {
        for (; j < last; ++j) line.template write<1>(j, fault, totals, contiguous{});
    }
}

/// The loops of an elementwise kernel, with every reader and operation inlined into them.
template <class Statement, std::size_t Crossed = 0>
[[gnu::flatten, gnu::noinline]] void run_elements(const kernel& work, const element_range& asked,
                                                  void* room) {
    constexpr int N = element_pack<Statement>;
    // No store can change these copies, so they stay in registers.
    const element_range range = asked;
    const auto output = output_of<Statement, Crossed>(work, range.faults, totals_of<Statement>{});
    fault_note fault;
    typename decltype(output)::template with_totals<pairwise_totals> runs;
    auto totals = start_totals<N>(runs);

    const int64_t length = Statement::rank < 2 ? range.first + range.count : output.extents[0];
    auto position = start_of_line(Statement::rank < 2 ? 0 : range.first / length, output.extents);
    int64_t j = Statement::rank < 2 ? range.first : range.first % length;
    constexpr bool looks_ahead = Statement::rank > 1 && reads_indices<Statement> &&
                                 node_of<Statement, node_kind::write> && !writes_total<Statement>;
    [[maybe_unused]] auto ahead = position;
    const bool is_short = length * int64_t{widest_element<Statement>} <= cache_line;
    for (int64_t lines = is_short ? far_elements_ahead : lines_ahead; looks_ahead && lines != 0; --lines)
        to_next_line(ahead, output.extents);
    alignas(16) [[maybe_unused]] std::array<std::byte, 16> spare{};
    const auto any_scope = [&] {
        if constexpr (scatters_elements<Statement>) {
            return owned_bytes{range.first_owned, range.bytes_owned, spare.data()};
        } else {
            return strided_may_stream{range.habits.streams};
        }
    }();
    for (int64_t left = range.count;; j = 0) {
        line_rest rest(j, smaller(length, j + left), range.habits.may_repeat);
        left -= rest.last - j;
        auto line = output.writer.open(position, fault);
        if constexpr (looks_ahead) {
            if (range.habits.gathers_far) {
                prefetch_line<Statement>(output.writer, ahead, length, range.habits.streams);
                to_next_line(ahead, output.extents);
            }
        }
        if constexpr (takes_stretches<Statement>) {
            write_stretches<N, short_pack<Statement>>(line, j, rest.last, range.habits.may_repeat, fault,
                                                      totals, any_scope);
        } else if constexpr (assigns_lines<Statement>) {
            for (const int64_t last = rest.last; j < last; j = rest.last) {
                const line_part part = next_part(line.target.target.first, j, last, range.habits.streams);
                rest = {j, part.end, false};
                write_line<Statement, Crossed>(line, rest, range, part.streams, fault, totals,
                                               strided_may_stream{part.streams});
            }
        } else {
            write_line<Statement, Crossed>(line, rest, range, range.habits.streams, fault, totals, any_scope);
        }
        if (Statement::rank < 2 || left <= 0) break;
        to_next_line(position, output.extents);
    }
    fault.report(range.faults);
    leave_totals(totals, room);
}

struct elementwise_code {
    element_loops run;
    element_loops run_crossed;  ///< null unless it `has_crossed_loops`
    block_results results;

    /// What runs the kernel once it is crossed, or null if nothing can.
    [[nodiscard]] element_loops across(const kernel& work) const {
        return crosses_as_it_is(work) ? run : run_crossed;
    }
};

template <class Statement>
inline constexpr elementwise_code elementwise_code_of{run_elements<Statement>, nullptr,
                                                      results_of(totals_of<Statement>{})};

template <has_crossed_loops Statement>
inline constexpr elementwise_code elementwise_code_of<Statement>{
    run_elements<Statement>, run_elements<Statement, crossed>, results_of(totals_of<Statement>{})};

/// Runs a write of rank 1 without gathers, if it is one block of contiguous arrays that are apart
/// from its target or in step with it.
bool ran_as_one_block(const kernel& work, const elementwise_code& code);

void launch_elements(const kernel& work, const elementwise_code& code, memory_habits habits);

#if WEFT_DEFINITIONS

[[gnu::always_inline]] inline void run_one_block(const kernel& work, const elementwise_code& code) {
    const shown_to_tools shown("weft::elements");
    alignas(16) std::array<std::byte, most_bytes_of_one_block> totals;  // NOLINT(*-member-init)
    code.run(work, {0, work.domain[0], true, {}, nullptr}, totals.data());
    if (code.results.bytes > 0) code.results.store(work, totals.data(), 1);
    ++counters<backend::cpu>().launches;
}

[[gnu::noinline]] inline void record_one_block(const kernel& work, const elementwise_code& code) {
    recorder& taker = *recorder_for<backend::cpu>();
    taker.add([&saved = taker.lasting(work), &code] { run_one_block(saved, code); });
}

WEFT_OUT_OF_LINE bool ran_as_one_block(const kernel& work, const elementwise_code& code) {
    const operand& target = work.operands.back();
    const int64_t count = work.domain[0];
    if (count > block_size || count == 0 || work.cuts != 0) return false;
    for (const operand& each : work.operands) {
        if (!each.is_load()) continue;
        const bool is_in_step = &each == &target || (each.offset == target.offset && each.type->axes != 0);
        if (!is_contiguous(each) || !each.storage->is_pooled() ||
            (each.storage == target.storage && !is_in_step))
            return false;
    }
    require_running();
    [[maybe_unused]] const keeping_subnormals scope;
    active_recorder == nullptr ? run_one_block(work, code) : record_one_block(work, code);
    return true;
}

WEFT_OUT_OF_LINE void launch_elements(const kernel& work, const elementwise_code& code,
                                      memory_habits habits) {
    const int64_t count = work.positions();
    element_range whole{0, count, has_contiguous_lines(work), habits,
                        fault_log<backend::cpu>::record_for(work)};
    // A stage that runs alone has no next slab, and asks for its own operands instead.
    whole.next_slab = prefetched_bytes / static_cast<int64_t>(work.type->widest_element);
    whole.next_row = bytes_to_next_row(work);
    const int64_t blocks = divide_up(count, block_size);
    const int64_t ways = parts_sharing_memory(work, 1);
    run_kernel_blocks("weft::elements", blocks, work, code.results, [&](int64_t block, void* room) {
        if (ways > 1 && block / ways < blocks / ways) block = block % ways * (blocks / ways) + block / ways;
        element_range part = whole;
        part.first = block * block_size;
        part.count = smaller(block_size, count - part.first);
        run_paced(code.run, work, part, room);
    });
}

#endif

}  // namespace weft::detail::kokkos
