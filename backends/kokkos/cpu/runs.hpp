#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>
#include <weft/detail/core/function_ref.hpp>
#include <weft/detail/kernel/record.hpp>

#include <array>
#include <bit>
#include <limits>

namespace weft::detail::kokkos {

/// A run is the consecutive positions of a kernel that lie side by side in one operand's memory.
class operand_runs {
public:
    /// A run may skip up to `gap` elements at a time.
    operand_runs(const kernel& work, const operand& each, int64_t gap) : work_(work), operand_(each) {
        for (; outer_ != work.rank(); ++outer_) {
            const int64_t extent = work.extent(outer_);
            const int64_t stride = each.stride(outer_);
            if (extent > 1 && (stride < span_ || stride > span_ + gap)) break;
            positions_ *= extent;
            span_ += (extent - 1) * stride;
        }
    }

    [[nodiscard]] int64_t positions() const { return positions_; }
    [[nodiscard]] int64_t bytes() const { return span_ * operand_.element_bytes(); }

    /// Whether the next run is another part of the array.
    [[nodiscard]] bool jump() const { return outer_ != work_.rank() && operand_.stride(outer_) != 0; }

    /// Calls `use(address)` with the start of each run from number `first` up to `last`.
    void for_each(int64_t first, int64_t last, function_ref<void(std::byte*)> use) const {
        std::array<int64_t, std::numeric_limits<axis_set>::digits> position;  // NOLINT(*-member-init)
        int64_t offset = operand_.offset;
        int64_t rest = first;
        for (std::size_t axis = outer_; axis != work_.rank(); rest /= work_.extent(axis++)) {
            position[axis] = rest % work_.extent(axis);
            offset += position[axis] * operand_.stride(axis);
        }
        for (; first < last; ++first) {
            use(static_cast<std::byte*>(operand_.storage->handle()) + offset * operand_.element_bytes());
            for (std::size_t axis = outer_; axis != work_.rank(); position[axis++] = 0) {
                offset += operand_.stride(axis);
                if (++position[axis] != work_.extent(axis)) break;
                offset -= position[axis] * operand_.stride(axis);
            }
        }
    }

    [[nodiscard]] std::byte* address_of(int64_t position) const {
        int64_t offset = operand_.offset;
        for (std::size_t axis = 0; position != 0; position /= work_.extent(axis++))
            offset += position % work_.extent(axis) * operand_.stride(axis);
        return static_cast<std::byte*>(operand_.storage->handle()) + offset * operand_.element_bytes();
    }

private:
    const kernel& work_;
    const operand& operand_;
    std::size_t outer_ = 0;  ///< the first axis that is not part of a run
    int64_t positions_ = 1;
    int64_t span_ = 1;
};

/// Calls `use` with each operand that has its bit in `set`.
template <class Use>
void for_each_in(std::uint64_t set, const kernel& work, const Use& use) {
    for (; set != 0; set &= set - 1) use(work.operands[static_cast<std::size_t>(std::countr_zero(set))]);
}

inline operand_runs runs_to_read(const kernel& work, const operand& each) {
    return {work, each, longest_followed_gap / each.element_bytes()};
}

/// The hardware follows a run only after its first few misses, so short ones have to be asked for.
inline bool needs_prefetching(const kernel& work, const operand& each) {
    const operand_runs runs = runs_to_read(work, each);
    return runs.jump() && runs.positions() > 1 && runs.bytes() <= longest_prefetched_run;
}

/// Asks for the runs that start at the positions from `first` up to `last`.
[[gnu::flatten, gnu::noinline]] inline void prefetch_runs(const kernel& work, const operand& each,
                                                          int64_t first, int64_t last) {
    const operand_runs runs = runs_to_read(work, each);
    const auto bytes = static_cast<std::size_t>(runs.bytes());
    runs.for_each(divide_up(first, runs.positions()), divide_up(last, runs.positions()),
                  [&](std::byte* start) {
                      for (std::size_t byte = 0; byte < bytes; byte += cache_line)
                          prefetch_cache_line(start, byte);
                      prefetch_cache_line(start, bytes - 1);
                  });
}

}  // namespace weft::detail::kokkos
