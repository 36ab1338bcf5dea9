#pragma once

#include <weft/detail/graph/entry_values.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/passes/sparse/workspace.hpp>

namespace weft::detail {

/// A sparse expression whose pattern exists. `stored` has an element for each entry, and `values` says what
/// is made of it; neither has been computed. If it is `Shifted`, an entry of row i is `shifts[i]` further on
/// in `stored` and in the pattern's columns.
template <class Index, class Stored, class Values, work_counts Work, bool Shifted = false>
struct resolved {
    using value_type = typename Values::value_type;
    static constexpr work_counts work = Work;
    static constexpr bool is_in_memory =
        node_of<Values, node_kind::entry> && node_of<Stored, node_kind::load>;

    const csr_pattern<Index>* pattern;
    Stored stored;
    Values values;
    load_node<Index, 1> shifts{};
};

template <work_counts Work, bool Shifted = false, class Index, class Stored, class Values>
resolved<Index, Stored, Values, Work, Shifted> make_resolved(const csr_pattern<Index>& pattern,
                                                             const Stored& stored, const Values& values,
                                                             const load_node<Index, 1>& shifts = {}) {
    return {&pattern, stored, values, shifts};
}

template <work_counts Work, class Index, class Stored>
auto make_resolved(const csr_pattern<Index>& pattern, const Stored& stored) {
    return make_resolved<Work>(pattern, stored, entry_node<typename Stored::value_type>{});
}

/// The same matrix, with `view` applied to the dense operands in `values`, and its own values for their
/// entry.
template <class Index, class Stored, class Old, work_counts Work, bool Shifted, class Values, class View>
auto with_values(const resolved<Index, Stored, Old, Work, Shifted>& matrix, const Values& values,
                 const View& view) {
    return make_resolved<Work, Shifted>(*matrix.pattern, matrix.stored,
                                        moved_values(values, matrix.pattern->shape(), matrix.values, view),
                                        matrix.shifts);
}

/// `values` at each entry of a pattern, with `stored` for its entry. If `Flipped`, it speaks of the
/// transpose.
template <bool Flipped = false, class Executor, class Index, class Stored, class Values>
auto at_each_entry([[maybe_unused]] workspace<Executor>& space, const csr_pattern<Index>& pattern,
                   const Stored& stored, const Values& values) {
    const shape_of_rank<1> shape{pattern.entries};
    if constexpr (Values::rank > 0) {
        const load_node<Index, 1> outer = space.row_ids_of(pattern);
        const load_node<Index, 1> inner = borrow(pattern.columns);
        using view = sampling_view<Index>;
        return moved_values(
            values, shape, stored,
            Flipped ? view{inner, outer, {pattern.cols, pattern.rows}} : view{outer, inner, pattern.shape()});
    } else if constexpr (reads_entry<Values>) {
        return moved_values(values, shape, stored, same_view{});
    } else {
        return make_node<typename Values::value_type>(reindex<>{}, shape, values);
    }
}

/// The values as a dense vector.
template <class Executor, class Index, class Stored, class Values, work_counts Work>
auto entries_of(workspace<Executor>& space, const resolved<Index, Stored, Values, Work>& matrix) {
    return at_each_entry(space, *matrix.pattern, matrix.stored, matrix.values);
}

/// The matrix as a product's kernel reads it, in T. Slices have no use for values that take a row or a
/// column.
template <class T, bool MayBeSliced, class Index, class Stored, class Values, work_counts Work, bool Shifted>
auto as_factor(const resolved<Index, Stored, Values, Work, Shifted>& matrix) {
    const csr_pattern<Index>& pattern = *matrix.pattern;
    using op = std::conditional_t<MayBeSliced && reads_entry<Values> && Values::rank == 0, sliced_matrix,
                                  csr_matrix>;
    op rows{};
    rows.facts = &pattern;
    const auto with = [&](const auto& stored, const auto&... shifts) {
        return with_children(node<op, T, 2>{rows, pattern.shape(), {}}, borrow(pattern.offsets),
                             borrow(pattern.columns), stored, convert_node<T>(matrix.values), shifts...);
    };
    const auto stored = [&] {
        if constexpr (reads_entry<Values>) {
            return matrix.stored;
        } else {
            return make_constant(false);
        }
    }();
    if constexpr (Shifted) {
        return with(stored, matrix.shifts);
    } else {
        return with(stored);
    }
}

}  // namespace weft::detail
