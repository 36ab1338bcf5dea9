#pragma once

#include <weft/backends/kokkos/cpu/crossing.hpp>
#include <weft/backends/kokkos/cpu/writer.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/runtime/layout.hpp>

#include <limits>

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

struct store_habits {
    bool streams = false;     ///< past the cache
    bool may_repeat = false;  ///< visiting a position twice changes nothing
};

/// Consecutive positions of a kernel, which may start and end in the middle of a line.
struct element_range {
    int64_t first;
    int64_t count;
    bool is_contiguous;  ///< checking each stride would take as long as the work
    store_habits stores;
    index_fault* faults;
    int64_t next_slab = 0;           ///< how many elements further on its operands' next slab lies
    std::uintptr_t first_owned = 0;  ///< of a scatter's elements, it writes only those in these bytes
    std::uintptr_t bytes_owned = std::numeric_limits<std::uintptr_t>::max();
};

template <class Statement>
concept scatters_lines =
    scatters<Statement> && (Statement::rank > 1) && !gathers_elements<child_type<1, Statement>>;

template <class Statement>
concept scatters_elements = scatters<Statement> && gathers_elements<child_type<1, Statement>>;

template <class Statement>
concept stores_plainly =
    node_of<Statement, node_kind::write> && !writes_total<Statement> && !scatters<Statement>;

/// How many elements from `j` on a line's stores become whole registers, which can go past the cache.
template <class Statement, int N, class Line>
int64_t distance_to_alignment([[maybe_unused]] const Line& line, [[maybe_unused]] int64_t j) {
    if constexpr (stores_plainly<Statement>) {
        const auto* first = line.target.target.first;
        return static_cast<int64_t>(
            (N -
             (reinterpret_cast<std::uintptr_t>(first) / sizeof *first + static_cast<std::uintptr_t>(j)) % N) %
            N);
    } else {
        return 0;
    }
}

struct count_of_locals {
    template <class Node>
    static constexpr int of = local_load<Node> ? 1 : 0;
};

/// The last stage of a slab finds its operands in the cache, which would leave the memory idle.
template <class Statement, int N, class Line>
void prefetch_next_slab([[maybe_unused]] const Line& line, [[maybe_unused]] int64_t j,
                        [[maybe_unused]] const element_range& range) {
    if constexpr (stores_plainly<Statement> && !has_kind<node_kind::bound, Statement> &&
                  kernel_total<count_of_locals, Statement> > 0)
        line.value.prefetch(j + range.next_slab, N);
}

/// The hardware follows a line at a random place only after its first few misses.
template <class Statement, class Writer>
void prefetch_line(const Writer& writer, const per_axis<Statement::rank>& position, int64_t length) {
    constexpr int64_t most_elements = 512 / kernel_type_of<Statement>.widest_element;
    fault_note ignored;
    const auto later = writer.open(position, ignored);
    if constexpr (scatters_lines<Statement>) later.target.target.prefetch(0, smaller(length, most_elements));
    later.value.prefetch(0, smaller(length, most_elements));
}

/// The loops of an elementwise kernel, with every reader and operation inlined into them.
template <class Statement, std::size_t Crossed = 0>
[[gnu::flatten, gnu::noinline]] void run_elements(const kernel& work, const element_range& asked,
                                                  void* room) {
    constexpr int N = pack_length(kernel_type_of<Statement>, Statement::rank, register_bytes);
    constexpr bool triples = takes_triples<Statement> && Crossed == 0;
    // No store can change these copies, so they stay in registers.
    const element_range range = asked;
    const auto output = output_of<Statement, Crossed>(work, range.faults, totals_of<Statement>{});
    fault_note fault;
    typename decltype(output)::template with_totals<pairwise_totals> runs;
    auto totals = start_totals<N>(runs);

    // The loops of `for_packs`, written out: a lambda would cost each kernel four more functions to compile.
    const int64_t length = Statement::rank < 2 ? range.first + range.count : output.extents[0];
    auto position = start_of_line(Statement::rank < 2 ? 0 : range.first / length, output.extents);
    int64_t j = Statement::rank < 2 ? range.first : range.first % length;
    constexpr bool looks_ahead = Statement::rank > 1 && has_kind<node_kind::bound, Statement> &&
                                 node_of<Statement, node_kind::write> && !writes_total<Statement>;
    [[maybe_unused]] auto ahead = position;
    for (int64_t lines = 0; looks_ahead && lines != lines_ahead; ++lines) to_next_line(ahead, output.extents);
    alignas(16) [[maybe_unused]] std::array<std::byte, 16> spare{};
    const auto any_scope = [&] {
        if constexpr (scatters_elements<Statement>) {
            return owned_bytes{range.first_owned, range.bytes_owned, spare.data()};
        } else {
            return strided_may_stream{range.stores.streams};
        }
    }();
    for (int64_t left = range.count;; j = 0) {
        const int64_t last = smaller(length, j + left);
        left -= last - j;
        const auto line = output.writer.open(position, fault);
        if constexpr (looks_ahead) {
            prefetch_line<Statement>(output.writer, ahead, length);
            to_next_line(ahead, output.extents);
        }
        if constexpr (triples) {
            for (; range.is_contiguous && j + 3 * N <= last; j += 3 * N)
                line.template write<3 * N>(j, fault, totals, contiguous{});
        }
        if constexpr (N > 1) {
            // A line's first and last packs may overlap their neighbours.
            const bool overlaps = range.stores.may_repeat && last - j >= N;
            const int64_t aligned = overlaps && range.stores.streams && last - j >= least_aligned_packs * N
                                        ? j + distance_to_alignment<Statement, N>(line, j)
                                        : j;
            for (const int64_t end = overlaps ? last : last - N + 1; j < end;
                 j = j < aligned ? aligned : j + N) {
                if constexpr (!triples && Crossed == 0) {
                    for (; range.is_contiguous && j >= aligned && j + N <= last; j += N) {
                        prefetch_next_slab<Statement, N>(line, j, range);
                        line.template write<N>(j, fault, totals, may_stream{range.stores.streams});
                    }
                    if (j >= end) break;
                }
                prefetch_next_slab<Statement, N>(line, j, range);
                line.template write<N>(smaller(j, last - N), fault, totals, any_scope);
            }
        }
        if constexpr (scatters_elements<Statement>) {
            for (; j < last; ++j) line.template write<1>(j, fault, totals, any_scope);
        } else {
            for (; j < last; ++j) line.template write<1>(j, fault, totals, contiguous{});
        }
        if (Statement::rank < 2 || left <= 0) break;
        to_next_line(position, output.extents);
    }
    if (range.stores.streams) finish_streaming();
    fault.report(range.faults);
    leave_totals(totals, room);
}

struct elementwise_code {
    using loops = void (*)(const kernel&, const element_range&, void* room_for_totals);
    loops run;
    loops run_crossed;  ///< null unless it `has_crossed_loops`
    block_results results;

    /// What runs the kernel once it is crossed, or null if nothing can.
    [[nodiscard]] loops across(const kernel& work) const {
        return crosses_as_it_is(work) ? run : run_crossed;
    }
};

template <class Statement>
inline constexpr elementwise_code elementwise_code_of{run_elements<Statement>, nullptr,
                                                      results_of(totals_of<Statement>{})};

template <has_crossed_loops Statement>
inline constexpr elementwise_code elementwise_code_of<Statement>{
    run_elements<Statement>, run_elements<Statement, crossed>, results_of(totals_of<Statement>{})};

/// Results that are too many for the cache, and are not among the operands, are stored past it. This needs
/// the operands' extents, so it comes before the loops are ordered.
store_habits habits_of(const kernel& work);

/// Runs a write of rank 1 without gathers, if it is one block of contiguous arrays that are apart
/// from its target or in step with it.
bool ran_as_one_block(const kernel& work, const elementwise_code& code);

void launch_elements(const kernel& work, const elementwise_code& code, store_habits stores);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE store_habits habits_of(const kernel& work) {
    if (work.type->is_sequence || work.type->totals > 0) return {};
    // Where arithmetic is the limit, stores past the cache only slow it.
    bool streams = !work.type->is_compute_bound;
    const int64_t count = work.positions();
    for (const operand& each : work.operands) {
        if (!each.is(role::target)) continue;
        if (reads_from(work, each)) return {};
        streams &= count >= caches().least_streamed_bytes / each.element_bytes();
    }
    return {streams, !work.type->scatters};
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
    const shown_to_tools shown("weft::elements");
    alignas(16) std::array<std::byte, most_bytes_of_one_block> totals;  // NOLINT(*-member-init)
    code.run(work, {0, count, true, {}, nullptr}, totals.data());
    if (code.results.bytes > 0) code.results.store(work, totals.data(), 1);
    ++counters<backend::cpu>().launches;
    return true;
}

WEFT_OUT_OF_LINE void launch_elements(const kernel& work, const elementwise_code& code, store_habits stores) {
    const int64_t count = work.positions();
    const element_range whole{0, count, has_contiguous_lines(work), stores,
                              fault_log<backend::cpu>::record_for(work)};
    run_kernel_blocks("weft::elements", divide_up(count, block_size), work, code.results,
                      [&](int64_t block, void* room) {
                          element_range part = whole;
                          part.first = block * block_size;
                          part.count = smaller(block_size, count - part.first);
                          code.run(work, part, room);
                      });
}

#endif

}  // namespace weft::detail::kokkos
