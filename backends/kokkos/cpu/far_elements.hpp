#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/readers.hpp>
#include <weft/detail/kernel/traits.hpp>

#include <cstdlib>
#include <utility>

// A processor keeps too few loads in flight to gather single elements from memory, so a kernel asks for them
// ahead. That only costs where the indices are in order, which a sample tells.

namespace weft::detail::kokkos {

struct count_of_element_gathers {
    template <class Node>
    static constexpr int of = node_of<Node, node_kind::load> && gathers_elements<Node> ? 1 : 0;
};

template <class Statement>
concept may_gather_far_elements =
    node_of<Statement, node_kind::write> && (Statement::rank > 0) && !scatters<Statement> &&
    (kernel_total<count_of_element_gathers, Statement> > 0);

/// Calls `use(address)` for the element at `j` of each gather in a line.
template <class Line, class Use>
void for_gathered(const Line& /*line*/, int64_t /*j*/, const Use& /*use*/) {}

template <class T, bool Strided, class... Indices, class Use>
    requires(!(position_mover<Indices> && ...))
void for_gathered(const gathering_line<T*, Strided, false, Indices...>& line, int64_t j, const Use& use) {
    fault_note ignored;
    use(line.at(j, ignored));
}

template <class F, class Result, class Types, class Operands, class Use>
void for_gathered(const map_line<F, Result, Types, Operands>& line, int64_t j, const Use& use) {
    line.operands.for_each([&](const auto& each) { for_gathered(each, j, use); });
}

/// Whether most of the first few, from `j` on, lie far from the one before.
template <class Line>
bool has_scattered_elements(const Line& line, int64_t j) {
    constexpr int samples = 8;
    int far = 0;
    std::uintptr_t last = 0;
    for (int64_t sample = 0; sample <= samples; ++sample) {
        std::uintptr_t all = 0;
        for_gathered(line, j + sample,
                     [&](const void* each) { all += reinterpret_cast<std::uintptr_t>(each); });
        const auto apart = static_cast<int64_t>(all - std::exchange(last, all));
        far += sample > 0 && std::abs(apart) > farthest_near_gather ? 1 : 0;
    }
    return 2 * far > samples;
}

/// Writes most of a line from `j` on, if its elements are scattered. Returns where it stopped.
template <int N, class Line, class Totals, class Scope>
int64_t write_far_elements(const Line& line, int64_t j, int64_t last, fault_note& fault, Totals& totals,
                           const Scope& scope) {
    if (last - j <= far_elements_ahead || !has_scattered_elements(line.value, j)) return j;
    for (; j + far_elements_ahead + N <= last; j += N) {
        for (int lane = 0; lane < N; ++lane)
            for_gathered(line.value, j + far_elements_ahead + lane,
                         [](const void* each) { prefetch_cache_line(each); });
        line.template write<N>(j, fault, totals, scope);
    }
    return j;
}

}  // namespace weft::detail::kokkos
