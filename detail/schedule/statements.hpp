#pragma once

#include <weft/detail/passes/sparse/dense_values.hpp>

// Statements and sparse results, from the user's graph to the executor.

namespace weft::detail {

template <bool GathersRows, class Executor, statement Statement>
auto resolve_statement([[maybe_unused]] workspace<Executor>& space, const Statement& work) {
    if constexpr (!has_kind<node_kind::sparse, Statement>) {
        return after<no_work>(work);
    } else if constexpr (node_of<Statement, node_kind::write> &&
                         node_of<child_type<0, Statement>, node_kind::from_sparse>) {
        // A total that is the whole value need not be stored first.
        const auto found = resolve_dense_values<GathersRows>(space, work);
        return after<decltype(found)::work>(assignment<typename Statement::op_type::operation>(
            source_of(found.value), target_of(found.value)));
    } else {
        return resolve_dense_values<GathersRows>(space, work);
    }
}

template <bool GathersRows, class Statement>
using rewritten_type =
    std::remove_cvref_t<decltype(rewrite_matrices<GathersRows>(std::declval<const Statement&>()))>;

/// Whether a statement gathers rows of a product. The run time may then compute all of them instead.
template <class Statement>
concept gathers_product_rows =
    !std::same_as<rewritten_type<true, Statement>, rewritten_type<false, Statement>>;

/// How many statements can have their matrices built before the first of them runs.
template <class First, class... Rest>
inline constexpr std::size_t resolved_together = [] {
    const std::array<bool, 1 + sizeof...(Rest)> waits{prepares_early<rewritten_type<true, Rest>>..., true};
    return 1 + static_cast<std::size_t>(std::find(waits.begin(), waits.end(), true) - waits.begin());
}();

/// Schedules statements that came from `resolve_statement`.
template <destination_kind Into, class Executor, class... Resolved>
auto run_resolved([[maybe_unused]] workspace<Executor>& space, [[maybe_unused]] const Resolved&... ready) {
    if constexpr (!std::same_as<Executor, no_executor>) {
        if (!space.has_declined_rows) detail::schedule<Into>(space.executor, ready.value...);
    }
    return work_done<(no_work + ... + Resolved::work), std::remove_cvref_t<decltype(ready.value)>...>{};
}

template <destination_kind Into, bool GathersRows, class Executor, statement... Statements>
auto run_together(workspace<Executor>& space, const Statements&... statements) {
    require_closed<Statements...>();
    if constexpr (sizeof...(Statements) == 1) {
        return detail::run_resolved<Into>(space,
                                          detail::resolve_statement<GathersRows>(space, statements...));
    } else {
        // Braces resolve them in order.
        const hana::basic_tuple<decltype(detail::resolve_statement<GathersRows>(space, statements))...> ready{
            detail::resolve_statement<GathersRows>(space, statements)...};
        return hana::unpack(ready,
                            [&](const auto&... each) { return detail::run_resolved<Into>(space, each...); });
    }
}

/// Whether an index array takes more rows of a product than it has. Shapes show that before any work is done.
template <statement Statement>
bool gathers_too_many_rows(const Statement& work) {
    const auto rewritten = rewrite_matrices<true>(work);
    bool found = false;
    visit<node_kind::sparse>(rewritten, [&]<class Matrix>([[maybe_unused]] const Matrix& rows) {
        if constexpr (made_by<Matrix, selected_rows>)
            found |= rows.op.may_decline && rows.shape[0] > child<0>(rows).shape[0];
    });
    return found;
}

/// Returns false, with no destination written, if all the rows are less work.
template <destination_kind Into, class Executor, statement... Statements>
bool run_on_gathered_rows(Executor& executor, const Statements&... statements) {
    if ((detail::gathers_too_many_rows(statements) || ...)) return false;
    if (Executor::launches && active_recorder != nullptr) return false;  // their entries depend on data
    workspace<Executor> space(executor);
    detail::run_together<Into, true>(space, statements...);
    return !space.has_declined_rows;
}

/// Computes only the gathered rows of products, unless that turns out to be more work.
template <destination_kind Into, class Executor, statement... Statements>
auto run_with_fewest_rows(Executor& executor, const Statements&... statements) {
    workspace<Executor> space(executor);
    if constexpr (constexpr int choices = (int{gathers_product_rows<Statements>} + ...); choices > 0) {
        if (!detail::run_on_gathered_rows<Into>(executor, statements...)) {
            executor.separate(reason::repeated_rows);
            detail::run_together<Into, false>(space, statements...);
        }
        return work_in_turn<work_done<work_counts{.adaptive = choices}>,
                            decltype(detail::run_together<Into, true>(space, statements...))>{};
    } else {
        return detail::run_together<Into, false>(space, statements...);
    }
}

template <destination_kind Into = destination_kind::any, class Executor, statement... Statements>
auto run_statements(Executor& executor, const Statements&... statements);

template <std::size_t First, class Executor, class Tuple, std::size_t... I>
auto run_part(Executor& executor, const Tuple& statements, std::index_sequence<I...> /*offsets*/) {
    return detail::run_statements(executor, hana::at_c<First + I>(statements)...);
}

/// Runs statements that borrow their storage.
template <destination_kind Into, class Executor, statement... Statements>
auto run_statements([[maybe_unused]] Executor& executor, [[maybe_unused]] const Statements&... statements) {
    if constexpr (!(has_kind<node_kind::sparse, Statements> || ...)) {
        if constexpr (!std::same_as<Executor, no_executor>) detail::schedule<Into>(executor, statements...);
        return work_done<no_work, Statements...>{};
    } else if constexpr (constexpr std::size_t count = resolved_together<Statements...>;
                         count == sizeof...(Statements)) {
        return detail::run_with_fewest_rows<Into>(executor, statements...);
    } else {
        const hana::basic_tuple<Statements...> parts{statements...};
        if constexpr (protects<Executor>) executor.patterns_follow = true;
        auto first = run_part<0>(executor, parts, std::make_index_sequence<count>{});
        if constexpr (protects<Executor>) executor.patterns_follow = false;
        auto rest =
            run_part<count>(executor, parts, std::make_index_sequence<sizeof...(Statements) - count>{});
        return work_in_turn<decltype(first), decltype(rest)>{};
    }
}

/// Evaluates a sparse expression, or if `Flipped` its transpose, into the values that `place(pattern)` gives.
template <class Index, bool Flipped, class Executor, class Matrix, class Place>
auto run_matrix(Executor& executor, const Matrix& matrix, const Place& place,
                const pattern_log<Index>& log = {}) {
    require_closed<Matrix>();
    workspace<Executor> space(executor);
    const auto found = resolve_dense_values(space, matrix);
    const auto result = resolver<Executor, Index>(space, log).template evaluate<Flipped>(found.value, place);
    return after<decltype(found)::work + decltype(result)::work>(result.value->shared_from_this());
}

}  // namespace weft::detail
