#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/line.hpp>

#include <cstdint>

namespace weft::detail::kokkos {

/// What is left of a line, or of a part of it.
struct line_rest {
    int64_t next;
    int64_t last;
    int64_t repeatable;  ///< how many elements before `last` may be written twice

    line_rest(int64_t first, int64_t end, bool may_repeat)
        : next(first), last(end), repeatable(may_repeat ? end - first : 0) {}

    /// The last pack overlaps the one before, if it may. One that `AsksAhead` prefetches its value `ahead`
    /// elements further on.
    template <int N, bool AsksAhead = false, class Line, class Totals, class Scope>
    void write_packs(const Line& line, fault_note& fault, Totals& totals, const Scope& scope,
                     [[maybe_unused]] int64_t ahead = 0) {
        for (const int64_t end = repeatable >= N ? last : last - N + 1; next < end; next += N) {
            if constexpr (AsksAhead) line.value.prefetch(next + ahead, N);
            line.template write<N>(smaller(next, last - N), fault, totals, scope);
        }
    }
};

struct line_part {
    int64_t end;
    bool streams;
};

/// Of a line that `streams`, only whole cache lines are worth storing past the cache. So its part from `j` on
/// is either those, or what comes before or after them.
template <class T>
line_part next_part(const T* line, int64_t j, int64_t last, bool streams) {
    constexpr int64_t whole = cache_line / sizeof(T);
    if (!streams || last - j < whole) return {last, false};
    const auto before =
        static_cast<int64_t>(-reinterpret_cast<std::uintptr_t>(line + j) % cache_line / sizeof(T));
    return {before > 0 ? j + before : last - (last - j) % whole, before == 0};
}

}  // namespace weft::detail::kokkos
