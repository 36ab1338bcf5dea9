#pragma once

#include <weft/backends/kokkos/kernel/readers.hpp>
#include <weft/backends/kokkos/kernel/writers.hpp>

#include <limits>
#include <type_traits>
#include <utility>

// Gathering an element from the cache takes two loads, and checking its index would take as long again. So a
// pack's indices are checked together. The hardware cannot foresee which row follows one that is read out of
// order, so that is asked for meanwhile.

namespace weft::detail::kokkos {

/// Asks for element `j` of the row that starts `bytes` after this one, unless those are 0.
template <class T>
void prefetch_next_row(const T* row, int64_t j, int64_t bytes) {
    if (bytes != 0) prefetch_cache_line(row, static_cast<std::size_t>(bytes + j * int64_t{sizeof(T)}));
}

/// Elements that are neighbours, chosen by indices that are too.
template <class T, class Index>
struct indexed_line {
    static constexpr bool varies = true;
    const T* first;
    const Index* indices;
    std::make_unsigned_t<Index> highest;  ///< a negative index, taken as unsigned, is higher

    template <int N>
    [[nodiscard]] bool has_bad_index(int64_t j) const {
        using bits = std::make_unsigned_t<Index>;
        constexpr int M = smaller<int>(N, register_bytes / sizeof(Index));
        const auto* own = reinterpret_cast<const bits*>(indices + j);
        auto are_bad = load_pack<M>(own) > highest;
        for (int i = M; i < N; i += M) are_bad |= load_pack<M>(own + i) > highest;
        return any_lane<M>(are_bad);
    }

    template <int N, class Scope>
    pack<T, N> read(int64_t j, fault_note& /*fault*/, const Scope& /*scope*/) const {
        if constexpr (is_plain_vector<T, N>) {
            return listed(indices + j, std::make_integer_sequence<int, N>{});
        } else {
            return make_pack<T, N>([&](int lane) { return load_pack<1>(first + indices[j + lane]); });
        }
    }

    /// GCC fills a register in fewer steps from a list than in a loop.
    template <int... Lane>
    pack<T, sizeof...(Lane)> listed(const Index* own, std::integer_sequence<int, Lane...> /*lanes*/) const {
        return pack<T, sizeof...(Lane)>{first[own[Lane]]...};
    }
};

/// Gives a line whose gathers are `indexed_line`s where their types allow packs of N.
template <int N>
struct near_gathers {
    bool are_neighbours = true;  ///< otherwise that line is of no use

    template <class Line>
    static Line of(const Line& line) {
        return line;
    }

    template <class F, class Result, class Types, std::size_t... I, class... Lines>
    auto of(const map_line<F, Result, Types, bundle_of<std::index_sequence<I...>, Lines...>>& line) {
        return map_line<F, Result, Types, bundle<decltype(of(item_of<I>(line.operands)))...>>{
            {{of(item_of<I>(line.operands))}...}};
    }

    template <class T, class Rule, class Index>
        requires(is_integer_vector<Index, 2> &&
                 (std::is_same_v<Rule, check_index> || std::is_same_v<Rule, trust_index>))
    indexed_line<T, Index> of(
        const gathering_line<const T*, false, false,
                             bound_line<Rule, Index, strided_line<const Index*, true>>>& line) {
        const auto& bound = item_of<0>(line.indices);
        are_neighbours &= line.gather_strides[0] == 1;
        const auto highest = smaller<std::uint64_t>(static_cast<std::uint64_t>(bound.extent - 1),
                                                    std::numeric_limits<Index>::max());
        return {line.base.first, bound.index.first, static_cast<std::make_unsigned_t<Index>>(highest)};
    }

    template <class Combine, class T, class Value, class Target>
    auto of(const store_line<Combine, T, Value, Target>& line) {
        return store_line<Combine, T, decltype(of(line.value)), Target>{of(line.value), line.target};
    }

    template <std::size_t Slot, class T, class Value>
    auto of(const total_line<Slot, T, Value>& line) {
        return total_line<Slot, T, decltype(of(line.value))>{of(line.value)};
    }
};

template <class Line, int N>
concept has_near_gathers =
    N > 1 && !std::is_same_v<decltype(near_gathers<N>{}.of(std::declval<const Line&>())), Line>;

/// Whether a pack's indices are all good. It also asks for the elements `next_row` bytes further on.
template <int N, class Line>
bool prepared_pack(const Line& /*line*/, int64_t /*j*/, int64_t /*next_row*/) {
    return true;
}

template <int N, class T, class Index>
bool prepared_pack(const indexed_line<T, Index>& line, int64_t j, int64_t next_row) {
    prefetch_next_row(line.first, j, next_row);
    return !line.template has_bad_index<N>(j);
}

template <int N, class F, class Result, class Types, std::size_t... I, class... Lines>
bool prepared_pack(const map_line<F, Result, Types, bundle_of<std::index_sequence<I...>, Lines...>>& line,
                   int64_t j, int64_t next_row) {
    return (prepared_pack<N>(item_of<I>(line.operands), j, next_row) && ...);
}

/// Writes a contiguous line from `j` on, up to its first pack with a bad index. Returns where it stopped.
template <int N, class Line, class Totals>
int64_t write_near_elements(const Line& line, int64_t j, int64_t last, int64_t next_row, fault_note& fault,
                            Totals& totals, may_stream scope) {
    near_gathers<N> gathers;
    auto near = gathers.of(line);
    for (; gathers.are_neighbours && j + N <= last && prepared_pack<N>(near.value, j, next_row); j += N)
        near.template write<N>(j, fault, totals, scope);
    return j;
}

}  // namespace weft::detail::kokkos
