#pragma once

#include <weft/detail/order/merge_sort.hpp>

// The first k of a line's order, without sorting it. The line is cut into groups, and those k lie in the k
// groups whose own first elements come first. Choosing these is the same problem, on a shorter line. Only
// their members are then sorted, so the time does not depend on the elements.

namespace weft::detail {

// clang-format off
// NOLINTBEGIN(modernize-use-auto): OpenCL C has no auto
/// A full group's loops have a constant count, so that they vectorize on a CPU and unroll on a GPU.
template <class Index>
struct least_in_groups : keyed_routine {
    WEFT_ROUTINE(least_in_groups,
    WEFT_SHARED Index lesser(Index a, Index b) { return b < a ? b : a; }

    WEFT_SHARED void run(share own, WEFT_IN(Index) given, int64_t flipped, int64_t infinity, int64_t length,
                         int64_t groups, WEFT_OUT(Index) least) {
        int64_t line = own.first / groups;
        int64_t first = (own.first - line * groups) * members;
        for (int64_t i = own.first; i < own.last; ++i) {
            WEFT_IN(Index) group = given + line * length + first;
            Index best = (Index)~(Index)0;
            if (first + members <= length) {
                for (int j = 0; j < members; ++j) best = lesser(best, key_of(group[j], flipped, infinity));
            } else {
                for (int j = 0; j < length - first; ++j)
                    best = lesser(best, key_of(group[j], flipped, infinity));
            }
            least[i] = best;
            first += members;
            if (first >= length) {
                first = 0;
                ++line;
            }
        }
    })
};

/// Lists the keys of the chosen groups' members. `order` puts each line's groups in rising order, so that
/// ties still go to the lower position. A last group that is not full is padded with the last key.
template <class Index>
struct list_members : keyed_routine {
    WEFT_ROUTINE(list_members,
    WEFT_SHARED void run(share own, WEFT_IN(Index) given, int64_t flipped, int64_t infinity, int64_t length,
                         int64_t kept, WEFT_IN(int64_t) chosen, WEFT_IN(int64_t) order,
                         WEFT_OUT(Index) keys) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t line = i / kept;
            const int64_t first = chosen[line * kept + order[i]] * members;
            WEFT_IN(Index) group = given + line * length + first;
            Index listed[members];
            if (first + members <= length) {
                for (int j = 0; j < members; ++j) listed[j] = key_of(group[j], flipped, infinity);
            } else {
                for (int j = 0; j < members; ++j)
                    listed[j] = first + j < length ? key_of(group[j], flipped, infinity) : (Index)~(Index)0;
            }
            for (int j = 0; j < members; ++j) keys[i * members + j] = listed[j];
        }
    })
};

/// Turns places in that list into positions in the line.
template <class Index>
struct locate_members : keyed_routine {
    WEFT_ROUTINE(locate_members,
    WEFT_SHARED void run(share own, int64_t kept, WEFT_IN(Index) chosen, WEFT_IN(Index) order,
                         WEFT_OUT(Index) places) {
        for (int64_t i = own.first; i < own.last; ++i) {
            const int64_t start = i - i % kept;
            places[i] = chosen[start + order[start + places[i] / members]] * members + places[i] % members;
        }
    })
};
// NOLINTEND(modernize-use-auto)
// clang-format on

template <class B, class Bits>
void select_first(const sort_job<Bits, int64_t>& job) {
    constexpr int64_t members = keyed_routine::members;
    const auto [given, code, lines, length, kept, results] = job;
    if (2 * members * kept > length) return sort_lines<B>(job);

    const int64_t groups = divide_up(length, members);
    const int64_t count = lines * kept;
    const auto least = new_array<B, Bits>(lines * groups);
    const auto chosen = new_array<B, int64_t>(count);
    run_routine<B, least_in_groups<Bits>>(lines * groups, given, code.flipped, code.infinity, length, groups,
                                          least);
    select_first<B, Bits>({borrow(least), {}, lines, groups, kept, borrow(chosen)});

    const auto numbers = converted_to<B, std::uint32_t>(chosen);
    const auto order = new_array<B, int64_t>(count);
    sort_lines<B, std::uint32_t, int64_t>({borrow(numbers), {}, lines, kept, kept, borrow(order)});

    const auto keys = new_array<B, Bits>(count * members);
    run_routine<B, list_members<Bits>>(count, given, code.flipped, code.infinity, length, kept, chosen, order,
                                       keys);
    sort_lines<B, Bits, int64_t>({borrow(keys), {}, lines, kept * members, kept, results});
    run_routine<B, locate_members<int64_t>>(count, kept, chosen, order, results);
}

}  // namespace weft::detail
