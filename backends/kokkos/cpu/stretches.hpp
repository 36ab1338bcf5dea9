#pragma once

#include <weft/backends/kokkos/cpu/line_rest.hpp>
#include <weft/backends/kokkos/kernel/readers.hpp>
#include <weft/backends/kokkos/kernel/writers.hpp>
#include <weft/detail/graph/where.hpp>
#include <weft/detail/kernel/traits.hpp>

#include <algorithm>

// Joins, pads and rolls choose their operands, and the elements of those, by position. Along a stretch of a
// line every choice stays the same. It is made once, and the stretch then reads plain strided memory.

namespace weft::detail::kokkos {

/// A comparison whose result changes only where its first operand passes 0 or its second.
template <class F>
concept threshold = requires { requires F::is_threshold; };

template <class Node>
inline constexpr bool chooses_by_position = false;

template <threshold F, class T, std::size_t Rank, std::size_t Own, class Position, class Limit, class A,
          class B>
inline constexpr bool
    chooses_by_position<node<map<where_operation>, T, Rank, node<map<F>, bool, Own, Position, Limit>, A, B>> =
        node_of<Position, node_kind::position> && Position::arity == 0 &&
        node_of<Limit, node_kind::constant> && std::is_same_v<typename Limit::value_type, int64_t>;

struct count_of_choices {
    template <class Node>
    static constexpr int of = (chooses_by_position<Node> ? 1 : 0) + count_of_moved_positions::of<Node>;
};

/// An operand that is not chosen is not read, so it may have no index to check.
template <class Statement>
concept takes_stretches =
    node_of<Statement, node_kind::write> && (Statement::rank > 0) && !has_check<Statement> &&
    !scatters<Statement> && !has_kind<node_kind::let, Statement> &&
    (kernel_total<count_of_choices, Statement> > 0);

/// As `widest_element`, without the positions that those choices compare.
template <class Node>
inline constexpr std::size_t widest_in_stretch = widest_element<Node>;

template <class Op, class T, std::size_t Rank, class First, class... Rest>
    requires(Op::kind == node_kind::map || Op::kind == node_kind::reduce || Op::kind == node_kind::write)
inline constexpr std::size_t widest_in_stretch<node<Op, T, Rank, First, Rest...>> =
    Op::kind == node_kind::reduce || writes_total<node<Op, T, Rank, First, Rest...>>
        ? widest_in_stretch<First>
        : std::max({lane_bytes<T>,
                    chooses_by_position<node<Op, T, Rank, First, Rest...>> ? 1 : widest_in_stretch<First>,
                    widest_in_stretch<Rest>...});

template <class T, class A, class B>
struct chosen_line {
    static constexpr bool varies = true;
    bool is_first;
    A first;
    B second;

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t j, fault_note& fault, const Scope& scope) const {
        return is_first ? first.template read<N>(j, fault, scope) : second.template read<N>(j, fault, scope);
    }
};

/// It starts at `first`, and each call of `of` may bring its end nearer.
struct stretch {
    int64_t first;
    int64_t end;

    /// A line that gives the same as this one, up to `end`.
    template <class Line>
    static Line of(const Line& line) {
        return line;
    }

    template <class Combine, class T, class Value, class Target>
    auto of(const store_line<Combine, T, Value, Target>& line) {
        return store_line<Combine, T, decltype(of(line.value)), Target>{of(line.value), line.target};
    }

    template <std::size_t Slot, class T, class Value>
    auto of(const total_line<Slot, T, Value>& line) {
        return total_line<Slot, T, decltype(of(line.value))>{of(line.value)};
    }

    template <class F, class Result, class Types, std::size_t... I, class... Lines>
    auto of(const map_line<F, Result, Types, bundle_of<std::index_sequence<I...>, Lines...>>& line) {
        if constexpr (std::is_same_v<F, where_operation> &&
                      requires { this->holds(item_of<0>(line.operands)); }) {
            const auto& a = item_of<1>(line.operands);
            const auto& b = item_of<2>(line.operands);
            if constexpr (std::is_same_v<decltype(of(a)), decltype(of(b))>) {
                return holds(item_of<0>(line.operands)) ? of(a) : of(b);
            } else {
                using chosen = chosen_line<Result, decltype(of(a)), decltype(of(b))>;
                return holds(item_of<0>(line.operands)) ? chosen{true, of(a), {}} : chosen{false, {}, of(b)};
            }
        } else {
            return map_line<F, Result, Types, bundle<decltype(of(item_of<I>(line.operands)))...>>{
                {{of(item_of<I>(line.operands))}...}};
        }
    }

    template <class Cursor, bool Strided, class... Indices>
        requires((!Indices::varies || position_mover<Indices>) && ...)
    strided_line<Cursor, true> of(const gathering_line<Cursor, Strided, false, Indices...>& line) {
        int64_t stride = Strided ? line.base.stride : 0;
        std::size_t gather = 0;
        line.indices.for_each(
            [&](const auto& index) { stride += step_of(index) * line.gather_strides[gather++]; });
        fault_note none;
        return {{line.at(first, none) - first * stride, stride}};
    }

private:
    using position_line = strided_line<int64_t, true>;

    /// For a value that starts at `value`, and moves by `step`.
    void end_where_passed(int64_t limit, int64_t value, int64_t step) {
        const auto unsigned_of = [](int64_t number) { return static_cast<std::uint64_t>(number); };
        std::uint64_t steps = unsigned_of(limit) - unsigned_of(value) - 1;
        if (step == 1) [[likely]] {
            if (value >= limit) return;
        } else {
            if (value < limit ? step <= 0 : step >= 0) return;
            steps = step > 0 ? steps / unsigned_of(step) : ~steps / (0 - unsigned_of(step));
        }
        if (steps < unsigned_of(end - first)) end = first + static_cast<int64_t>(steps) + 1;
    }

    static bool holds(const uniform<bool>& condition) { return condition.value; }

    template <threshold F, class Numbers>
    bool holds(const map_line<F, bool, types<int64_t, int64_t>,
                              bundle_of<Numbers, position_line, uniform<int64_t>>>& condition) {
        const position_line& positions = item_of<0>(condition.operands);
        const int64_t value = positions.element(first);
        const int64_t limit = item_of<1>(condition.operands).value;
        end_where_passed(0, value, positions.stride);
        end_where_passed(limit, value, positions.stride);
        return F::apply(value, limit);
    }

    template <class T>
    static int64_t step_of(const uniform<T>& /*index*/) {
        return 0;
    }

    template <class Rule, class Index>
    int64_t step_of(const bound_line<Rule, Index, position_line>& bound) {
        int64_t value = bound.index.element(first);
        if constexpr (!Rule::is_constant_outside) value = Rule::apply(value, bound.extent);
        end_where_passed(0, value, bound.index.stride);
        end_where_passed(bound.extent, value, bound.index.stride);
        return value >= 0 && value < bound.extent ? bound.index.stride : 0;
    }
};

/// Writes a line from `j` up to `last`, in packs of N and then of M.
template <int N, int M, class Line, class Totals, class Scope>
void write_stretches(const Line& line, int64_t j, int64_t last, bool may_repeat, fault_note& fault,
                     Totals& totals, const Scope& scope) {
    while (j < last) {
        stretch next{j, last};
        auto plain = next.of(line);
        line_rest rest(j, next.end, may_repeat);
        if constexpr (N > 1) rest.write_packs<N>(plain, fault, totals, scope);
        if constexpr (M > 1) rest.write_packs<M>(plain, fault, totals, scope);
        for (j = rest.next; j < rest.last; ++j) plain.template write<1>(j, fault, totals, scope);
        j = rest.last;
    }
}

}  // namespace weft::detail::kokkos
