#pragma once

#include <weft/detail/resolve/dense_values.hpp>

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

template <destination_kind Into, bool GathersRows, class Executor, statement... Statements>
void run_together(Executor& executor, const Statements&... statements) {
    require_closed<Statements...>();
    workspace<Executor> space(executor);
    if constexpr (sizeof...(Statements) == 1) {
        detail::schedule<Into>(executor, detail::resolve_statement<GathersRows>(space, statements...).value);
    } else {
        const auto ready =
            hana::make_basic_tuple(detail::resolve_statement<GathersRows>(space, statements).value...);
        hana::unpack(ready, [&](const auto&... each) { detail::schedule<Into>(executor, each...); });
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
    try {
        detail::run_together<Into, true>(executor, statements...);
        return true;
    } catch (const declined_rows&) {
        return false;
    }
}

/// Computes only the gathered rows of products, unless that turns out to be more work.
template <destination_kind Into, class Executor, statement... Statements>
void run_with_fewest_rows(Executor& executor, const Statements&... statements) {
    if constexpr ((gathers_product_rows<Statements> || ...)) {
        if (detail::run_on_gathered_rows<Into>(executor, statements...)) return;
        executor.separate(reason::repeated_rows);
    }
    detail::run_together<Into, false>(executor, statements...);
}

template <destination_kind Into = destination_kind::any, class Executor, statement... Statements>
void run_statements(Executor& executor, const Statements&... statements);

template <std::size_t First, class Executor, class Tuple, std::size_t... I>
void run_part(Executor& executor, const Tuple& statements, std::index_sequence<I...> /*offsets*/) {
    detail::run_statements(executor, hana::at_c<First + I>(statements)...);
}

/// Runs statements that borrow their storage.
template <destination_kind Into, class Executor, statement... Statements>
void run_statements(Executor& executor, const Statements&... statements) {
    if constexpr (!(has_kind<node_kind::sparse, Statements> || ...)) {
        detail::schedule<Into>(executor, statements...);
    } else if constexpr (constexpr std::size_t count = resolved_together<Statements...>;
                         count == sizeof...(Statements)) {
        detail::run_with_fewest_rows<Into>(executor, statements...);
    } else {
        const hana::basic_tuple<Statements...> parts{statements...};
        if constexpr (protects<Executor>) executor.patterns_follow = true;
        run_part<0>(executor, parts, std::make_index_sequence<count>{});
        if constexpr (protects<Executor>) executor.patterns_follow = false;
        run_part<count>(executor, parts, std::make_index_sequence<sizeof...(Statements) - count>{});
    }
}

template <class Statement>
using resolved_statement = decltype(resolve_statement<true>(std::declval<workspace<no_executor>&>(),
                                                            std::declval<const Statement&>()));

template <statement... Statements>
consteval work_counts work_of_statements();

template <std::size_t First, class... Statements, std::size_t... I>
consteval work_counts work_of_part(std::index_sequence<I...> /*offsets*/) {
    return work_of_statements<std::tuple_element_t<First + I, std::tuple<Statements...>>...>();
}

/// What `run_statements` does.
template <statement... Statements>
consteval work_counts work_of_statements() {
    if constexpr (constexpr std::size_t count = resolved_together<Statements...>;
                  count == sizeof...(Statements)) {
        constexpr work_counts choices{0, 0, (int{gathers_product_rows<Statements>} + ...)};
        return choices + (work_of<decltype(resolved_statement<Statements>::value)...> + ... +
                          resolved_statement<Statements>::work);
    } else {
        return work_of_part<0, Statements...>(std::make_index_sequence<count>{}) +
               work_of_part<count, Statements...>(std::make_index_sequence<sizeof...(Statements) - count>{});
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
