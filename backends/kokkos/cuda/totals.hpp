#pragma once

#include <weft/backends/kokkos/kernel/lower.hpp>
#include <weft/detail/core/team.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

// Reductions across the threads of a team, through shared memory.

namespace weft::detail::kokkos {

/// A two-level tree reduction of `count` values, `stride` apart. The thread at `place` brings `own`, and has
/// `values[place * stride]` as scratch. Every thread of the team must call this; place 0 gets the result.
template <class Combine, class T, int N, class Team>
WEFT_KERNEL_FUNCTION pack<T, N> combine_across(const Team& team, pack<T, N>* values, int place, int count,
                                               int stride, pack<T, N> own) {
    const int fan_in = count <= 16 ? 4 : 16;
    values[place * stride] = own;
    team.barrier();
    if (place < fan_in) {
        for (int first = fan_in; first < count; first += fan_in) {
            if (first + place < count) own = combine<Combine, T, N>(own, values[(first + place) * stride]);
        }
        values[place * stride] = own;
    }
    team.barrier();
    if (place == 0) {
        for (int other = 1; other < smaller(count, fan_in); ++other)
            own = combine<Combine, T, N>(own, values[other * stride]);
    }
    return own;
}

/// Combines a value of each thread, and gives each the result. `scratch` has a place for each.
template <class Combine, class T, class Team>
WEFT_KERNEL_FUNCTION T combine_for_all(const Team& team, T* scratch, T own) {
    own = combine_across<Combine, T, 1>(team, scratch, team.thread(), team.threads(), 1, own);
    if (team.thread() == 0) scratch[0] = own;
    team.barrier();
    own = scratch[0];
    team.barrier();
    return own;
}

/// Combines the values of the threads whose numbers differ only in `bits` bits, from `lowest_bit` up. Every
/// thread of the team must call this; those with 0 there get the result. `scratch` has a place for each.
template <class Combine, class T, class Team>
WEFT_KERNEL_FUNCTION T combine_sharers(const Team& team, T* scratch, int lowest_bit, int bits, T own) {
    const int end = 1 << (lowest_bit + bits);
    const int lowest = 1 << lowest_bit;
    WEFT_UNROLL
    for (int bit = 1; bit < warp_size; bit *= 2) {
        if (bit >= end) break;
        if (bit >= lowest) own = Combine::apply(own, team.from_lane(own, bit));
    }
    const int distance = larger(lowest, int{warp_size});
    if (distance >= end) return own;

    const int thread = team.thread();
    scratch[thread] = own;
    team.barrier();
    if ((thread & (end - lowest)) == 0) {
        WEFT_NO_UNROLL
        for (int other = distance; other < end; other += distance)
            own = Combine::apply(own, scratch[thread + other]);
    }
    team.barrier();
    return own;
}

/// A thread's accumulator for each whole reduction in the kernel.
template <class... Totals>
struct thread_totals {
    static constexpr std::size_t room_bytes =
        std::max({std::size_t{1}, team_size * sizeof(typename Totals::value_type)...});

    /// The reductions alternate between two buffers ("rooms") of shared memory, so that any number fits.
    /// Thread 0 has read one by the time that the team passes the other's barriers. The largest types get one
    /// buffer, since two would not fit beside an SpMV's terms.
    static constexpr std::size_t rooms = sizeof...(Totals) < 2 || room_bytes > 16 * team_size ? 1 : 2;
    static constexpr auto shared_bytes = static_cast<int>(rooms * room_bytes);
    using shared_memory = lanes<std::byte, shared_bytes>;

    bundle<typename Totals::value_type...> values{
        {identity_of<typename Totals::operation, typename Totals::value_type>()}...};

    template <std::size_t Slot>
    using total = std::remove_cvref_t<decltype(item_of<Slot>(std::declval<bundle<Totals...>&>()))>;

    template <std::size_t Slot>
    WEFT_KERNEL_FUNCTION static auto* room_in(shared_memory& shared) {
        return reinterpret_cast<typename total<Slot>::value_type*>(shared.values + Slot % rooms * room_bytes);
    }

    template <std::size_t Slot, int N, class Pack>
    WEFT_KERNEL_FUNCTION void add(const Pack& terms) {
        using operation = typename total<Slot>::operation;
        auto& value = item_of<Slot>(values);
        value = operation::apply(value, combine_lanes<operation, typename total<Slot>::value_type, N>(terms));
    }
};

}  // namespace weft::detail::kokkos
