#pragma once

#include <weft/backends/kokkos/cpu/elements.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/runtime/kernel_part.hpp>
#include <weft/detail/runtime/loop_order.hpp>

#if WEFT_DEFINITIONS
#include <weft/backends/kokkos/cpu/binned_scatter.hpp>
#endif

#include <algorithm>
#include <bit>

namespace weft::detail::kokkos {

// Scatters on several threads. No two of them write one element, and the result does not depend on their
// number.

struct line_owner {
    unsigned number;
    unsigned count;

    /// Lines that start in one block of memory have one owner, so that threads seldom share a cache line.
    [[nodiscard]] bool owns(const void* line) const {
        const auto mixed =
            static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(line) >> 9) * 0x9E37'79B1U;
        return std::uint64_t{mixed} * count >> 32 == number;
    }
};

/// It first lists its own among the next lines, since a branch on each would be mispredicted.
template <class Statement>
[[gnu::flatten, gnu::noinline]] void scatter_owned_lines(const kernel& work, const element_range& whole,
                                                         line_owner owner) {
    constexpr int N = pack_length(kernel_type_of<Statement>, Statement::rank, register_bytes);
    const auto output = output_of<Statement>(work, whole.faults);
    const int64_t length = output.extents[0];
    const bool is_contiguous = whole.is_contiguous;
    const bool streams = assigns_lines<Statement> && whole.habits.streams;
    fault_note fault;
    block_totals<N> no_totals{};
    auto position = start_of_line(whole.first / length, output.extents);
    std::array<per_axis<Statement::rank>, 256> owned;  // NOLINT(*-member-init)
    for (int64_t left = whole.count / length; left != 0;) {
        std::size_t count = 0;
        for (; left != 0 && count != owned.size(); --left, to_next_line(position, output.extents)) {
            owned[count] = position;
            count += owner.owns(output.writer.open(position, fault).target.target.first) ? 1U : 0U;
        }
        for (std::size_t i = 0; i != count; ++i) {
            prefetch_line<Statement>(output.writer, owned[smaller(i + lines_ahead, count - 1)], length,
                                     streams);
            auto line = output.writer.open(owned[i], fault);
            for (int64_t first = 0; first < length;) {
                const line_part part = next_part(line.target.target.first, first, length, streams);
                for_packs<N>(std::exchange(first, part.end), part.end, is_contiguous,
                             [&]<class Scope>(int64_t j, auto lanes, Scope scope) {
                                 if constexpr (std::is_same_v<Scope, contiguous>) {
                                     line.template write<lanes()>(j, fault, no_totals,
                                                                  may_stream{part.streams});
                                 } else {
                                     line.template write<lanes()>(j, fault, no_totals, scope);
                                 }
                             });
            }
        }
    }
    fault.report(whole.faults);
}

struct scatter_code {
    const elementwise_code* loops;
    void (*owned_lines)(const kernel&, const element_range&, line_owner);  ///< null unless it scatters lines
    bool has_owned_elements;

    /// For a scatter-add, and otherwise null. The first sets `count` sums to nothing, and the second adds
    /// some to others.
    void (*clear)(void* sums, int64_t count);
    void (*add)(void* sums, const void* more, int64_t count);

    /// Null unless it `may_fill_bins`.
    void (*put)(void* origin, const std::byte* entries, int64_t count) = nullptr;
};

template <class T>
void clear_sums(void* sums, int64_t count) {
    // Minus zero changes no sum, not even another.
    T nothing{};
    if constexpr (is_complex<T>) nothing = {-nothing.x, -nothing.y};
    if constexpr (std::is_floating_point_v<T>) nothing = -nothing;
    std::fill_n(static_cast<T*>(sums), count, nothing);
}

template <class T>
void add_sums(void* sums, const void* more, int64_t count) {
    for (int64_t i = 0; i < count; ++i) add_at(static_cast<T*>(sums) + i, static_cast<const T*>(more)[i]);
}

template <scatters Statement>
constexpr scatter_code scatter_code_of() {
    scatter_code code{&elementwise_code_of<Statement>, nullptr, scatters_elements<Statement>, nullptr,
                      nullptr};
    if constexpr (scatters_lines<Statement>) code.owned_lines = scatter_owned_lines<Statement>;
    if constexpr (Statement::op_type::adds) {
        code.clear = clear_sums<kernel_element<child_type<1, Statement>>>;
        code.add = add_sums<kernel_element<child_type<1, Statement>>>;
    }
    if constexpr (may_fill_bins<Statement>)
        code.put = put_entries<kernel_element<child_type<1, Statement>>, Statement::op_type::adds>;
    return code;
}

/// False, with nothing done, if one thread should take it.
bool scattered_in_parallel(kernel& work, const scatter_code& code);

/// The same, but only as a scatter-add to copies of the target, which a bad index leaves unchanged.
bool added_to_copies(const kernel& work, const scatter_code& code);

#if WEFT_DEFINITIONS

inline element_range whole_range_of(const kernel& work) {
    return {0, work.positions(), has_contiguous_lines(work), habits_of(work),
            fault_log<backend::cpu>::record_for(work)};
}

inline bool may_own_lines(const kernel& work, const scatter_code& code) {
    const operand& target = target_in(work);
    return code.owned_lines != nullptr && work.extent(0) * target.element_bytes() >= least_owned_line_bytes &&
           std::abs(target.stride(0)) == 1;
}

/// Each part of the domain adds to a copy of its own, and those are added up in order.
WEFT_OUT_OF_LINE bool added_to_copies(const kernel& work, const scatter_code& code) {
    const int64_t count = work.positions();
    const operand& target = target_in(work);
    if (code.add == nullptr || count < least_shared_scatter || !fills_its_span(target)) return false;
    const interval span = reach(footprint_of(target));
    const auto copies = static_cast<int64_t>(std::bit_floor(static_cast<std::uint64_t>(
        std::min({most_target_copies, count / block_size,
                  count / least_additions_for_copy / (span.last - span.first + 1)}))));
    if (copies < 2) return false;

    const element_range whole = whole_range_of(work);
    const int64_t length = span.last - span.first + 1;
    const int64_t size = target.element_bytes();
    const int64_t pitch = divide_up(length * size, 128) * 128 / size;
    buffer sums;
    try {
        sums = buffer(host_memory::memory(), byte_count(copies * pitch, static_cast<std::size_t>(size)));
    } catch (const memory_error&) {
        return false;  // a `fuse` counts on a scatter's needing no memory
    }
    const auto element = [&](const buffer& storage, int64_t place) {
        return static_cast<std::byte*>(storage.handle()) + place * size;
    };
    // With more threads than copies, each copy's lines have several owners.
    const bool owns_lines = may_own_lines(work, code) && copies < most_target_copies;
    const int64_t owners = owns_lines ? divide_up(worker_count(), copies) : 1;
    const int64_t unit = owns_lines ? work.extent(0) : 1;
    const int64_t share = divide_up(whole.count, copies * unit) * unit;
    const bool is_shared = owners > 1;
    counters<backend::cpu>().launches += is_shared ? 3 : 2;
    if (is_shared) {
        run_blocks("weft::scatter", divide_up(copies * pitch, block_size), [&](int64_t block) {
            code.clear(element(sums, block * block_size),
                       smaller(block_size, copies * pitch - block * block_size));
        });
    }
    run_blocks("weft::scatter", is_shared ? copies * owners : copies, [&](int64_t block) {
        const int64_t number = block % copies;
        if (!is_shared) code.clear(element(sums, number * pitch), length);
        kernel_part part(work, __builtin_alloca(kernel_part::bytes_for(work)));
        operand& own = target_in(part);
        own.storage = &sums;
        own.offset += number * pitch - span.first;
        element_range range = whole;
        range.first = number * share;
        range.count = smaller(share, whole.count - range.first);
        if (range.count <= 0) return;
        is_shared ? code.owned_lines(part, range,
                                     {static_cast<unsigned>(block / copies), static_cast<unsigned>(owners)})
                  : code.loops->run(part, range, nullptr);
    });
    if (whole.faults != nullptr && whole.faults->found != 0) return true;
    run_blocks("weft::add_copies", divide_up(length, block_size), [&](int64_t block) {
        const int64_t first = block * block_size;
        for (int64_t number = 0; number != copies; ++number)
            code.add(element(*target.storage, span.first + first), element(sums, number * pitch + first),
                     smaller(block_size, length - first));
    });
    return true;
}

/// Positions that differ along an axis which is not scattered never meet. False if none has enough of them.
inline bool scattered_in_parts(const kernel& work, const scatter_code& code, const element_range& whole) {
    const operand& target = target_in(work);
    for (std::size_t axis = work.rank(); axis-- > 0;) {
        const int64_t apart = std::abs(target.stride(axis)) * target.element_bytes();
        const int64_t extent = work.extent(axis);
        if (apart == 0) continue;
        const int64_t least_step =
            std::max({divide_up(least_slab_run_bytes, apart), block_size / (whole.count / extent),
                      smaller(roomy_scattered_run / apart, extent / (ample_blocks * worker_count()))});
        const int64_t unit = divide_up(cache_line, apart);
        const int64_t step = divide_up(least_step, unit) * unit;
        if (divide_up(extent, step) < worker_count()) continue;
        ++counters<backend::cpu>().launches;
        run_blocks("weft::scatter", divide_up(extent, step), [&](int64_t number) {
            kernel_part part(work, __builtin_alloca(kernel_part::bytes_for(work)));
            part.narrow(axis, number * step, smaller(step, extent - number * step));
            element_range range = whole;
            range.count = part.positions();
            code.loops->run(part, range, nullptr);
        });
        return true;
    }
    return false;
}

/// False, with nothing done, unless that pays.
inline bool scattered_through_bins(const kernel& work, const scatter_code& code, const element_range& whole,
                                   interval span) {
    if (code.put == nullptr) return false;
    const operand& target = target_in(work);
    const int64_t size = target.element_bytes();
    auto* const origin = static_cast<std::byte*>(target.storage->handle()) + span.first * size;
    const auto deal = [&](element_bins& bins, int64_t first, int64_t count) {
        element_range range = whole;
        range.first = first;
        range.count = count;
        range.bins = &bins;
        code.loops->run(work, range, nullptr);
    };
    const auto put = [&](const std::byte* entries, int64_t count) { code.put(origin, entries, count); };
    return binned_scatter{origin, span.last - span.first + 1, size, whole.count, deal, put}.ran();
}

/// False if one thread should take it. `span` is what the target reaches.
inline bool scattered_by_owners(const kernel& work, const scatter_code& code, const element_range& whole,
                                interval span) {
    const operand& target = target_in(work);
    const bool owns_lines = may_own_lines(work, code);
    if (scattered_in_parts(work, code, whole)) return true;
    if (scattered_through_bins(work, code, whole, span)) return true;
    // In the cache, a store costs no more than looking at its index.
    const auto bytes = static_cast<std::uintptr_t>((span.last - span.first + 1) * target.element_bytes());
    if (!owns_lines && (!code.has_owned_elements || bytes <= caches().cached_bytes)) return false;

    // Each thread looks at every line or element, in order, and writes those that it owns.
    const auto owners = static_cast<unsigned>(worker_count());
    ++counters<backend::cpu>().launches;
    run_blocks("weft::scatter", owners, [&](int64_t number) {
        const auto owner = static_cast<unsigned>(number);
        if (owns_lines) return code.owned_lines(work, whole, {owner, owners});
        element_range range = whole;
        range.is_contiguous = false;  // only the general loop looks at these bytes
        range.bytes_owned = bytes / owners + 1;
        range.first_owned = reinterpret_cast<std::uintptr_t>(target.storage->handle()) +
                            static_cast<std::uintptr_t>(span.first * target.element_bytes()) +
                            owner * range.bytes_owned;
        code.loops->run(work, range, nullptr);
    });
    return true;
}

WEFT_OUT_OF_LINE bool scattered_in_parallel(kernel& work, const scatter_code& code) {
    if (work.positions() < least_shared_scatter) return false;
    if (added_to_copies(work, code)) return true;
    const interval span = reach(footprint_of(target_in(work)));
    element_range whole = whole_range_of(work);
    // A copy, since the operands' extents go stale and the caller may still need them.
    kernel_part sorted(work, __builtin_alloca(kernel_part::bytes_for(work)));
    sort_loops(sorted);
    whole.is_contiguous = has_contiguous_lines(sorted);
    whole.next_row = bytes_to_next_row(sorted);
    return scattered_by_owners(sorted, code, whole, span);
}

#endif

}  // namespace weft::detail::kokkos
