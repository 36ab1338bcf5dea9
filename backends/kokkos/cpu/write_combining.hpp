#pragma once

#include <weft/backends/kokkos/cpu/runs.hpp>
#include <weft/backends/kokkos/kernel/streaming.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/runtime/kernel_part.hpp>

#include <cstring>

// A store past the cache must fill a whole cache line, and a kernel's loops do so only where its target's
// lines are aligned registers. Any other kernel writes a small buffer, which is then streamed to the target.

namespace weft::detail::kokkos {

/// A kernel with more loads from memory loses more time to the buffer than it saves.
inline constexpr int most_loads_beside_buffer = 4;

inline int64_t bytes_into_cache_line(const void* address) {
    return static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(address) % cache_line);
}

/// Whether the kernel's own loops store registers, which go past the cache wherever they are aligned.
inline bool stores_registers(const kernel& work, const operand& target) {
    const element_kind kind = target.type->element.kind;
    return kind != element_kind::boolean && work.type->widest_element < register_bytes &&
           target.stride(0) == 1 && !target.type->gathers_elements &&
           static_cast<std::size_t>(target.element_bytes()) * register_bytes >=
               16 * work.type->widest_element;
}

/// Whether all of those are aligned, and fill whole cache lines.
inline bool streams_directly(const kernel& work, const operand& target) {
    const int64_t size = target.element_bytes();
    const auto is_whole = [&](int64_t elements) { return elements * size % cache_line == 0; };
    bool does = stores_registers(work, target) &&
                bytes_into_cache_line(static_cast<std::byte*>(target.storage->handle()) +
                                      target.offset * size) == 0 &&
                (is_whole(work.extent(0)) || work.extent(0) == work.positions());
    for (std::size_t axis = 1; axis < work.rank(); ++axis)
        does &= work.extent(axis) == 1 || is_whole(target.stride(axis));
    for (const dimension& along : target.gathers()) does &= is_whole(along.stride);
    return does;
}

/// Part of a cache line takes far longer to store past the cache than into it.
inline bool may_stream_to(const kernel& work, const operand& target) {
    return streams_directly(work, target) || operand_runs(work, target, 0).bytes() >= least_streamed_run;
}

/// Whether a kernel whose results are to go past the cache should write them to a buffer first.
inline bool combines_writes(const kernel& work) {
    const operand& target = work.operands.back();
    return can_stream && !work.type->scatters && &target == &target_in(work) &&
           target.type->axes == all_axes(work.rank()) && !streams_directly(work, target) &&
           operand_runs(work, target, 0).bytes() >= least_streamed_run;
}

/// The cache lines at either end, which it shares with others, are stored as usual.
inline void copy_past_cache(std::byte* to, const std::byte* from, int64_t bytes) {
    constexpr int lanes = register_bytes / sizeof(float);
    const auto head = smaller(bytes, (cache_line - bytes_into_cache_line(to)) % cache_line);
    const int64_t end = bytes - (bytes - head) % cache_line;
    if (head > 0) std::memcpy(to, from, static_cast<std::size_t>(head));
    for (int64_t at = head; at != end; at += register_bytes) {
        pack<float, lanes> values;
        std::memcpy(&values, from + at, sizeof values);
        if (!store_past_cache<lanes>(reinterpret_cast<float*>(to + at), values))
            std::memcpy(to + at, &values, sizeof values);
    }
    if (end < bytes) std::memcpy(to + end, from + end, static_cast<std::size_t>(bytes - end));
}

/// Takes the place of the target of a kernel that `combines_writes`.
class write_combiner {
public:
    /// `part` is a copy of the record `whole`, and is pointed at `room`.
    write_combiner(const kernel& whole, kernel& part, void* room)
        : runs_(whole, whole.operands.back(), 0),
          own_(part.operands.back()),
          room_(borrow_address(room)),
          size_(own_.element_bytes()) {
        own_.storage = &room_;
        int64_t stride = 1;
        for (std::size_t axis = 0; axis != whole.rank(); stride *= whole.extent(axis++))
            own_.dimensions[axis].stride = stride;
    }

    write_combiner(const write_combiner&) = delete;
    write_combiner& operator=(const write_combiner&) = delete;

    /// The position, at most a cache line before this one, at which a piece had best end.
    [[nodiscard]] int64_t aligned_end(int64_t last) const {
        return last -
               smaller(bytes_into_cache_line(runs_.address_of(last)) / size_, last % runs_.positions());
    }

    /// `run` writes the positions from `first` up to `last` through the copy of the record.
    [[gnu::flatten, gnu::noinline]] void write(int64_t first, int64_t last, function_ref<void()> run) const {
        // A store that misses would hold up all those after it.
        for_pieces(first, last, [](std::byte* to, int64_t bytes) {
            if (bytes_into_cache_line(to) != 0) prefetch_cache_line(to);
            if (bytes_into_cache_line(to + bytes) != 0) prefetch_cache_line(to + bytes);
        });
        own_.offset = -first;
        run();
        const auto* from = static_cast<const std::byte*>(room_.handle());
        for_pieces(first, last, [&](std::byte* to, int64_t bytes) {
            copy_past_cache(to, std::exchange(from, from + bytes), bytes);
        });
    }

private:
    /// Calls `use(address, bytes)` for the part of each run that these positions cover.
    template <class Use>
    void for_pieces(int64_t first, int64_t last, const Use& use) const {
        const int64_t length = runs_.positions();
        int64_t skipped = first % length;
        runs_.for_each(first / length, divide_up(last, length), [&](std::byte* start) {
            const int64_t count = smaller(length - skipped, last - first);
            use(start + std::exchange(skipped, 0) * size_, count * size_);
            first += count;
        });
    }

    operand_runs runs_;
    operand& own_;
    buffer room_;
    int64_t size_;
};

}  // namespace weft::detail::kokkos
