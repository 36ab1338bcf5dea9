#pragma once

#include <weft/backends/kokkos/kernel/kept_values.hpp>
#include <weft/backends/kokkos/kernel/quick_terms.hpp>
#include <weft/detail/runtime/layout.hpp>

#include <limits>

// A reduction over every pair of a line of one matrix and a line of another, as distances are. Like a GEMM,
// its loops take a few lines of each, so that each load serves several totals.

namespace weft::detail::kokkos {

template <class Node>
concept paired_load = node_of<Node, node_kind::load> && Node::arity == 0 && contains(loaded_axes<Node>, 0) &&
                      (loaded_axes<Node> > innermost_axis);

/// How many such loads a graph has, or a negative number if something else in it varies from pair to pair.
template <class Node>
inline constexpr int paired_loads =
    paired_load<Node>                                                           ? 1
    : loaded_axes<Node> > innermost_axis || Node::arity > 0 || local_load<Node> ? -1000
                                                                                : 0;

template <class F, class T, std::size_t Rank, class... Children>
inline constexpr int paired_loads<node<map<F>, T, Rank, Children...>> = (paired_loads<Children> + ...);

/// Types do not say along which axis a view is broadcast. The loads are taken to alternate between the two
/// matrices, as those of `(a - b) * (a - b)` do, and the record shows whether that is so.
template <class Node, int Before>
struct pair_lowerer {
    template <std::size_t Child, std::size_t... I>
    static constexpr int before(std::index_sequence<I...> /*children*/) {
        return (Before + ... + (I < Child ? paired_loads<child_type<I, Node>> : 0));
    }

    /// `found[i]` becomes the operand of each side, and `found[2]` any that differs from its side's.
    template <std::size_t... I>
    static auto reader(slot_cursor at, [[maybe_unused]] const operand** found,
                       [[maybe_unused]] std::index_sequence<I...> children) {
        if constexpr (paired_load<Node>) {
            if (Before < 2) found[Before % 2] = at.operands;
            if (at.operands->type->element != found[Before % 2]->type->element ||
                at.operands->type->rank != found[Before % 2]->type->rank ||
                !have_one_value({found[Before % 2], nullptr}, {at.operands, nullptr}, {.operands = 1}))
                found[2] = at.operands;
            return variable_reader<kept_name - Before % 2, kernel_element<Node>>{};
        } else if constexpr (node_of<Node, node_kind::map>) {
            return map_reader<
                typename Node::op_type::operation, kernel_element<Node>,
                decltype(pair_lowerer<child_type<I, Node>, before<I>(std::index_sequence<I...>{})>::reader(
                    at, found, numbers_under<I, Node>{}))...>{
                {{pair_lowerer<child_type<I, Node>, before<I>(std::index_sequence<I...>{})>::reader(
                    at + slots_in<Node, I>, found, numbers_under<I, Node>{})}...}};
        } else {
            return reader_from<Node, 0>(at, children);
        }
    }
};

template <class T, class Node>
inline constexpr bool pairs_only = !paired_load<Node> || std::same_as<typename Node::value_type, T>;

template <class T, class F, class Result, std::size_t Rank, class... Children>
inline constexpr bool pairs_only<T, node<map<F>, Result, Rank, Children...>> =
    (pairs_only<T, Children> && ...);

template <class Stage, class Terms = typename computed_in<Stage>::type>
using paired_element = std::conditional_t<pairs_only<float, Terms>, float,
                                          std::conditional_t<pairs_only<double, Terms>, double, void>>;

template <class Stage>
concept may_reduce_pairs =
    reduces_axis<Stage> && Stage::rank == 3 && child_type<0, Stage>::op_type::along == 0 &&
    (paired_loads<typename computed_in<Stage>::type> >= 2) && !std::is_void_v<paired_element<Stage>> &&
    !is_ranked<term_type<Stage>>;

/// The lines of a matrix. Its `axis` of the kernel goes from one to the next.
template <class T>
struct pair_side_lines {
    const T* first;
    int pitch;
    int axis;
};

template <class Element, class Combine, class T, class Reader>
struct line_pairs {
    using element = Element;
    using line = line_of<Reader, 1>;
    using quick = quick_terms<T, line>;

    Reader terms;
    pair_side_lines<Element> sides[2];
    int length;  ///< 0 if the kernel is no such reduction

    /// Calls `use(scope)` with a pack of each side.
    template <int N, class Use, class Root = contiguous>
    WEFT_KERNEL_FUNCTION static auto with_pair(const pack<Element, N>& a, const pack<Element, N>& b,
                                               const Use& use, const Root root = {}) {
        const binding<kept_name, pack<Element, N>, Root> outer{a, root};
        return use(binding<kept_name - 1, pack<Element, N>, std::remove_const_t<decltype(outer)>>{b, outer});
    }

    /// For a pair whose quick total does not hold.
    WEFT_KERNEL_FUNCTION T scaled_sum(const line& opened, const Element* a, const Element* b) const {
        fault_note none;
        T high = identity_of<Combine, T>();
        T low = high;
        WEFT_NO_UNROLL
        for (int j = 0; j < length; ++j) {
            low = Combine::apply(low, with_pair<1>(a[j], b[j], [&](const auto& scope) {
                                     return opened.template read<1>(j, none, scope);
                                 }));
            if (j % longest_scanned_run == 0) carry<Combine, T, 1>(high, low);
        }
        return Combine::apply(high, low);
    }
};

/// `found` is what `pair_lowerer` leaves there. Offsets within a few lines must fit 32 bits.
inline bool pairs_lines(const kernel& work, const operand* const* found, int64_t length) {
    constexpr int64_t least_lines = 4;
    constexpr int64_t most_elements = std::numeric_limits<int>::max() / 16;
    if (found[2] != nullptr || work.axis != 0 || length > most_elements ||
        smaller(work.extent(1), work.extent(2)) < least_lines || !has_contiguous_lines(work, role::target))
        return false;
    for (const operand& each : work.operands) {
        if (larger(std::abs(each.stride(1)), std::abs(each.stride(2))) > most_elements) return false;
    }
    return (found[0]->stride(1) == 0 && found[1]->stride(2) == 0) ||
           (found[0]->stride(2) == 0 && found[1]->stride(1) == 0);
}

template <may_reduce_pairs Stage>
auto line_pairs_of(const kernel& work, int64_t length) {
    using terms = typename computed_in<Stage>::type;
    using element = paired_element<Stage>;
    const operand* found[3] = {};
    auto reader = pair_lowerer<terms, 0>::reader(first_slots(work), found, typename terms::child_numbers{});
    line_pairs<element, typename reduction_for<Stage>::operation, typename reduction_for<Stage>::value_type,
               decltype(reader)>
        pairs{reader, {}, 0};
    if (!pairs_lines(work, found, length)) return pairs;
    const std::size_t axis = found[0]->stride(1) == 0 && found[1]->stride(2) == 0 ? 2 : 1;
    pairs.sides[0] = {found[0]->first<const element>(), static_cast<int>(found[0]->stride(axis)),
                      static_cast<int>(axis)};
    pairs.sides[1] = {found[1]->first<const element>(), static_cast<int>(found[1]->stride(3 - axis)),
                      static_cast<int>(3 - axis)};
    pairs.length = static_cast<int>(length);
    return pairs;
}

}  // namespace weft::detail::kokkos
