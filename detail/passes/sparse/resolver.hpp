#pragma once

#include <weft/detail/passes/sparse/narrowing.hpp>
#include <weft/detail/passes/sparse/pattern_maker.hpp>
#include <weft/detail/passes/sparse/resolved.hpp>
#include <weft/detail/passes/sparse/traits.hpp>

#include <cstddef>

namespace weft::detail {

/// What a matrix is wanted for.
enum class use {
    entries,  ///< its entries are stored or read in order
    factor,   ///< a product reads it, so its transpose is worth caching
    fused,    ///< a product with a dense operand reads it, and can follow shifted rows
};

/// Makes the pattern of a sparse expression, and leaves its values as a dense graph.
///
/// A `resolved` always speaks of rows. `as_found` and each `from` give those of the node's transpose if the
/// node `is_column_major`, and a mask has that orientation too. Only `resolve` moves entries to change it.
template <class Executor, class Index>
class resolver {
public:
    explicit resolver(workspace<Executor>& space, const pattern_log<Index>& log = {})
        : space_(space), maker_(space, log) {}

    /// The matrix, or if `Flipped` its transpose.
    template <use Use, bool Flipped, class Node>
    auto resolve(const Node& matrix) {
        auto found = oriented<Use, Flipped>(matrix);
        if constexpr (Use == use::fused) found.pattern = &maker_.compressed(*found.pattern);
        return found;
    }

    /// The same, flipped if `is_column_major`. A product need only have the entries of a `mask`.
    template <use Use, class Node, class Mask = std::nullptr_t>
    auto as_found(const Node& matrix, Mask mask = nullptr) {
        return from<Use>(matrix.op, matrix, mask);
    }

    /// Evaluates a matrix into the values that `place(pattern)` gives.
    template <bool Flipped, class Node, class Place>
    auto evaluate(const Node& matrix, const Place& place) {
        using target = decltype(place(std::declval<const pattern&>()));
        if constexpr (is_matrix_product<typename Node::op_type> && Flipped == is_column_major<Node>() &&
                      std::same_as<typename Node::value_type, typename target::value_type>) {
            const auto result = multiplied(matrix.op, matrix, nullptr, place, true);
            return after<decltype(result)::work>(result.pattern);
        } else {
            const auto result = resolve<use::entries, Flipped>(matrix);
            const auto values = entries_of(space_, result);
            space_.assign(values, place(*result.pattern), reason::result);
            return after<decltype(result)::work +
                         work_to_assign<std::remove_const_t<decltype(values)>, target>>(result.pattern);
        }
    }

private:
    using pattern = csr_pattern<Index>;

    /// A pattern is a kernel, and the sources of its entries a temporary.
    static constexpr work_counts derivation = one_kernel + one_temporary;

    static constexpr use packed(use wanted) { return wanted == use::fused ? use::factor : wanted; }

    template <bool Flipped>
    static auto view_for([[maybe_unused]] const pattern& found) {
        if constexpr (Flipped) {
            return transposing_view{found.shape()};
        } else {
            return same_view{};
        }
    }

    template <use Use, bool Flipped, class Node>
    auto oriented(const Node& matrix) {
        if constexpr (Use != use::entries && is_frozen_view<Node>()) {
            return frozen_rows<Use, Flipped>(matrix);
        } else if constexpr (Flipped == is_column_major<Node>()) {
            return as_found<Use>(matrix);
        } else {
            return transposed<(Use != use::entries && has_lasting_pattern<Node>)>(
                as_found<packed(Use)>(matrix));
        }
    }

    template <use Use, class From, class Node>
    auto from(const matrix_load<From>& op, const Node& leaf, std::nullptr_t /*mask*/) {
        return make_resolved<no_work>(maker_.of_leaf(op.pattern, leaf.shape, Use == use::factor),
                                      child<0>(leaf));
    }

    template <use Use, class From, class Node>
    auto from(const frozen_load<From>& /*op*/, const Node& leaf, std::nullptr_t /*mask*/) {
        return frozen_rows<Use, false>(leaf);
    }

    /// A frozen matrix stores its transpose, so either orientation is in memory.
    template <use Use, bool Flipped, class Node>
    auto frozen_rows(const Node& matrix) {
        if constexpr (made_by<Node, transposed_matrix>) {
            return frozen_rows<Use, !Flipped>(child<0>(matrix));
        } else if constexpr (made_by<Node, mapped_matrix>) {
            const auto source = frozen_rows<Use, Flipped>(child<0>(matrix));
            return with_values(source, child<1>(matrix), view_for<Flipped>(*source.pattern));
        } else {
            auto stored = child<0>(matrix);
            const csr_pattern<index_for<Node>>* rows = nullptr;
            if (const auto* given = matrix.op.pattern) {
                const auto& side = Flipped ? given->stored_transpose() : *given;
                stored.op.storage = side.values.get();
                rows = Use == use::fused ? &side : side.plain.get();
            }
            return make_resolved<no_work>(
                maker_.of_leaf(rows, rows ? rows->shape() : matrix.shape, Use == use::factor), stored);
        }
    }

    template <use Use, class Node, class Mask>
    auto from(transposed_matrix /*op*/, const Node& flipped, Mask mask) {
        return as_found<Use>(child<0>(flipped), mask);
    }

    template <use Use, class Node, class Mask>
    auto from(mapped_matrix /*op*/, const Node& mapped, Mask mask) {
        constexpr bool flipped = is_column_major<Node>();
        if constexpr (is_sddmm<child_type<1, Node>>) {
            const auto source = as_found<packed(Use)>(child<0>(mapped), mask);
            return make_resolved<decltype(source)::work>(
                *source.pattern, at_each_entry<flipped>(space_, *source.pattern, entries_of(space_, source),
                                                        child<1>(mapped)));
        } else {
            const auto source = as_found<Use>(child<0>(mapped), mask);
            return with_values(source, child<1>(mapped), view_for<flipped>(*source.pattern));
        }
    }

    template <use Use, class Node>
    auto from(selected_rows op, const Node& selected, std::nullptr_t /*mask*/) {
        const auto source = resolve<packed(Use), false>(child<0>(selected));
        if constexpr (Use != use::fused && slices_rows<Node> && decltype(source.values)::rank == 0) {
            // Even a list of the rows' numbers would outweigh the entries.
            if (source.pattern->is_hypersparse() && selected.shape[0] > source.pattern->entries) {
                return taken_from<derivation>(
                    source,
                    maker_.sliced(*source.pattern, child<1>(selected).op.slices[0], selected.shape[0]),
                    moved_values(source.values, selected.shape, entry_of(source), same_view{}));
            }
        }
        const load_node<int64_t, 1> ids = space_.prepare(child<1>(selected));
        const shifted_pattern<Index>& chosen = maker_.shifted(*source.pattern, ids, op.may_decline);
        const auto values = moved_values(source.values, selected.shape, entry_of(source),
                                         selecting_view{ids, source.pattern->shape()});
        if constexpr (Use == use::fused) {
            return make_resolved<decltype(source)::work, true>(*chosen.rows, source.stored, values,
                                                               borrow(chosen.shifts));
        } else {
            return taken_from<derivation>(source, maker_.packed(chosen, element_bytes<Node>), values);
        }
    }

    template <use Use, class Node>
    auto from(filtered_matrix /*op*/, const Node& filtered, std::nullptr_t /*mask*/) {
        const auto source = as_found<packed(Use)>(child<0>(filtered));
        const auto keep = entries_of(space_, with_values(source, child<1>(filtered),
                                                         view_for<is_column_major<Node>()>(*source.pattern)));
        return taken_from<derivation + work_to_store<std::remove_const_t<decltype(keep)>>>(
            source, maker_.filtered(*source.pattern, space_.store(keep, reason::kept_entries)),
            source.values);
    }

    template <use Use, class Node>
    auto from(staged_matrix /*op*/, const Node& staged, std::nullptr_t /*mask*/) {
        return stored(as_found<packed(Use)>(child<0>(staged)), reason::requested);
    }

    template <use Use, class F, bool Unites, class Node>
    auto from(merged_matrices<F, Unites> /*op*/, const Node& both, std::nullptr_t /*mask*/) {
        constexpr bool flipped = is_column_major<Node>();
        constexpr int masked = masked_child<Node>;
        const auto first = resolve<packed(Use), flipped>(child<(masked == 0 ? 1 : 0)>(both));
        if constexpr (masked == 0) {
            return merged<F, Unites>(as_found<use::factor>(child<0>(both), first.pattern), first);
        } else if constexpr (masked == 1) {
            return merged<F, Unites>(first, as_found<use::factor>(child<1>(both), first.pattern));
        } else {
            return merged<F, Unites>(first, resolve<packed(Use), flipped>(child<1>(both)));
        }
    }

    template <use Use, class Semiring, class Node, class Mask>
    auto from(matrix_product<Semiring> op, const Node& factors, Mask mask) {
        const auto result = multiplied(
            op, factors, mask,
            [&](const pattern& found) { return room_for<typename Node::value_type>(found); }, false);
        return make_resolved<decltype(result)::work + one_temporary>(*result.pattern, result.stored);
    }

    template <class Resolved>
    static auto entry_of(const Resolved& source) {
        return entry_node<typename decltype(source.stored)::value_type>{};
    }

    template <work_counts Work, class Source, class Values>
    static auto taken_from(const Source& source, const derived_pattern<Index>& result, const Values& values) {
        return make_resolved<Source::work + Work>(
            *result.pattern, gathered_entries(source.stored, borrow(result.sources)), values);
    }

    template <bool Cached, class Source>
    auto transposed(const Source& source) {
        const derived_pattern<Index>& result =
            Cached ? maker_.cached_transposed(*source.pattern) : maker_.transposed(*source.pattern);
        const shape_of_rank<2> shape = result.pattern->shape();
        return taken_from<(Cached ? no_work : derivation)>(
            source, result, moved_values(source.values, shape, entry_of(source), transposing_view{shape}));
    }

    template <class F, bool Unites, class A, class B>
    auto merged(const A& a, const B& b) {
        const derived_pattern<Index>& result =
            maker_.merged(*a.pattern, *b.pattern, Unites, {F::name, sizeof(typename A::value_type)});
        const auto operand = [&](const auto& source, const device_array<Index>& sources) {
            if constexpr (Unites) {
                return entries_or_zeros(space_.with_first_entry(entries_of(space_, source)), borrow(sources));
            } else {
                return gathered_entries(entries_of(space_, source), borrow(sources));
            }
        };
        return make_resolved<A::work + B::work + derivation>(
            *result.pattern, make_map<F>(operand(a, result.sources), operand(b, result.second_sources)));
    }

    template <class T>
    load_node<T, 1> room_for(const pattern& found) {
        const shape_of_rank<1> shape{found.entries};
        return maker_.values_wanted() ? space_.template temporary<T>(shape)
                                      : make_load<T>(*no_storage(), shape);
    }

    template <class Source>
    auto stored(const Source& source, reason why) {
        using values = decltype(entries_of(space_, source));
        const auto room = room_for<typename Source::value_type>(*source.pattern);
        if (maker_.values_wanted()) space_.assign(entries_of(space_, source), room, why);
        return make_resolved<Source::work + work_to_store<values>>(*source.pattern, room);
    }

    /// The transpose of a product is that of its factors' transposes, in the other order.
    template <class Semiring, class Node, class Mask, class Place>
    auto multiplied(matrix_product<Semiring> /*op*/, const Node& factors, [[maybe_unused]] Mask mask,
                    const Place& place, bool is_result) {
        using T = typename Node::value_type;
        constexpr bool flipped = is_column_major<Node>();
        const auto left = resolve<use::factor, flipped>(child<(flipped ? 1 : 0)>(factors));
        const auto right = resolve<use::factor, flipped>(child<(flipped ? 0 : 1)>(factors));
        const auto both =
            narrowing<Executor, Index>(space_, maker_.values_wanted())
                .template factors<Semiring, Node, flipped>(
                    left, right, [&](const auto& factor) { return stored(factor, reason::sparse_factor); });
        const auto into = [&](const pattern& found, const load_node<bool, 1>* reached) {
            const load_node<T, 1> values = place(found);
            using in_order = std::conditional_t<flipped, typename swapped<Semiring>::type, Semiring>;
            maker_.template multiply<in_order, T>(both.left, both.right, {found, values}, reached, is_result);
            return make_resolved<decltype(both)::work + one_kernel>(found, values);
        };

        if constexpr (std::is_null_pointer_v<Mask>) {
            const auto result =
                into(maker_.multiplied(*left.pattern, *right.pattern, both.narrowed, sizeof(T)), nullptr);
            return make_resolved<decltype(result)::work + one_kernel>(*result.pattern, result.stored);
        } else {
            const pattern& wanted = maker_.masking(*mask, both.left.pattern, both.right.pattern);
            const auto reached = room_for<bool>(wanted);
            const auto result = into(wanted, &reached);
            return taken_from<derivation + one_temporary>(result, maker_.filtered(wanted, reached),
                                                          result.values);
        }
    }

    workspace<Executor>& space_;
    pattern_maker<Executor, Index> maker_;
};

}  // namespace weft::detail
