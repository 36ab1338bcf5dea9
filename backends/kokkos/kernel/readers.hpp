#pragma once

#include <weft/backends/kokkos/kernel/access.hpp>
#include <weft/detail/graph/bound.hpp>

// The readers that compute. Opening one gives the same template over its operands' lines.

namespace weft::detail::kokkos {

template <class... Ts>
struct types {};

template <class F, class Result, class OperandTypes, class Lines>
struct map_line;

template <class F, class Result, class... Ts, std::size_t... I, class... Lines>
struct map_line<F, Result, types<Ts...>, bundle_of<std::index_sequence<I...>, Lines...>> {
    static constexpr bool varies = (Lines::varies || ...);
    bundle<Lines...> operands;

    template <int N, class Form = F, class Out = Result, class Scope>
    WEFT_KERNEL_FUNCTION pack<Out, N> read(int64_t j, fault_note& fault, const Scope& scope) const {
        return on_packs<Form, Out, N, Ts...>::apply(
            static_cast<const slot<I, Lines>&>(operands).item.template read<N>(j, fault, scope)...);
    }

    void prefetch(int64_t j, int64_t count) const { (item_of<I>(operands).prefetch(j, count), ...); }
};

template <class F, class Result, class... Operands>
struct map_reader {
    using value_type = Result;
    bundle<Operands...> operands;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& fault) const {
        using line =
            map_line<F, Result, types<typename Operands::value_type...>, bundle<line_of<Operands, Rank>...>>;
        return line{open_lines(operands, position, fault)};
    }

    void prefetch_opening(const per_axis<2>& position) const {
        operands.for_each([&](const auto& operand) { operand.prefetch_opening(position); });
    }
};

template <class Rule, class Index, class Line>
struct bound_line {
    static constexpr bool varies = Line::varies;
    Line index;
    int64_t extent;

    template <int N, class Scope>
        requires(N == 1)
    WEFT_KERNEL_FUNCTION int64_t read(int64_t j, fault_note& fault, const Scope& scope) const {
        if constexpr (std::is_same_v<Rule, check_index>) {
            return fault.check(index.template read<1>(j, fault, scope), extent);
        } else {
            return Rule::apply(index.template read<1>(j, fault, scope), extent);
        }
    }

    /// Whether it brings positions into the axis, as joins, pads and rolls do.
    static constexpr bool moves_positions = is_position_line<Line> && requires { Rule::is_constant_outside; };

    /// 1 if the N indices from `j` on are consecutive, 0 if they are equal, and otherwise -1.
    template <int N>
    WEFT_KERNEL_FUNCTION int step_of_pack(int64_t j) const {
        const int64_t first = index.element(j);
        if (index.stride != 1) return -1;
        if (Rule::is_constant_outside && (first + N <= 1 || first >= extent - 1)) return 0;
        return (Rule::is_constant_outside ? first >= 0 && first + N <= extent
                                          : Rule::apply(first, extent) + N <= extent)
                   ? 1
                   : -1;
    }

    template <int N>
    static constexpr bool checks_packs =
        std::is_same_v<Rule, check_index> && is_integer_vector<Index, N> && is_integer_vector<int64_t, N>;

    /// The CPU checks a pack of indices with one comparison.
    template <int N, class Scope>
        requires checks_packs<N>
    pack<int64_t, N> read(int64_t j, fault_note& fault, const Scope& scope) const {
        const auto wide = convert_pack<int64_t, Index, N>(index.template read<N>(j, fault, scope));
        if (!any_lane<N>((wide < 0) | (wide >= extent))) [[likely]] {
            return wide;
        }
        return make_pack<int64_t, N>([&](int lane) { return read<1>(j + lane, fault, scope); });
    }
};

template <class Rule, class Index>
struct bound_reader {
    using value_type = int64_t;
    Index index;
    int64_t extent;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& fault) const {
        return bound_line<Rule, typename Index::value_type, line_of<Index, Rank>>{
            open_line(index, position, fault), extent};
    }

    void prefetch_opening(const per_axis<2>& position) const { index.prefetch_opening(position); }
};

/// The name under which the work that follows a product reads its sums.
inline constexpr int product_name = 0;

/// The name under which a matrix's values read what is stored for an entry.
inline constexpr int entry_name = -1;

/// A value from the scope. It is its own line.
template <int Name, class T>
struct variable_reader : no_prefetch {
    using value_type = T;
    static constexpr bool varies = true;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION variable_reader open(const per_axis<Rank>& /*position*/,
                                              fault_note& /*fault*/) const {
        return {};
    }

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t /*j*/, fault_note& /*fault*/, const Scope& scope) const {
        if constexpr (Name == product_name) {
            return root_of(scope);
        } else {
            return look_up<Name>(scope);
        }
    }
};

/// Its body is a reader's line, or a writer's.
template <int Name, class T, class Definition, class Body>
struct let_line {
    static constexpr bool varies = true;
    Definition definition;
    Body body;

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION auto bind(int64_t j, fault_note& fault, const Scope& scope) const {
        return binding<Name, pack<T, N>, Scope>{definition.template read<N>(j, fault, scope), scope};
    }

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION auto read(int64_t j, fault_note& fault, const Scope& scope) const {
        return body.template read<N>(j, fault, bind<N>(j, fault, scope));
    }

    template <int N, class Totals, class Scope>
    WEFT_KERNEL_FUNCTION void write(int64_t j, fault_note& fault, Totals& totals, const Scope& scope) const {
        body.template write<N>(j, fault, totals, bind<N>(j, fault, scope));
    }

    void prefetch(int64_t j, int64_t count) const {
        definition.prefetch(j, count);
        body.prefetch(j, count);
    }
};

template <int Name, class Definition, class Body>
struct let_reader {
    using value_type = typename Body::value_type;
    Definition definition;
    Body body;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& fault) const {
        using line = let_line<Name, typename Definition::value_type, line_of<Definition, Rank>,
                              decltype(body.open(position, fault))>;
        return line{open_line(definition, position, fault), body.open(position, fault)};
    }

    void prefetch_opening(const per_axis<2>& position) const {
        definition.prefetch_opening(position);
        body.prefetch_opening(position);
    }
};

}  // namespace weft::detail::kokkos
