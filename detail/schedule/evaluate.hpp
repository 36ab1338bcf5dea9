#pragma once

#include <weft/detail/graph/divided.hpp>
#include <weft/detail/passes/borrow_storage.hpp>
#include <weft/detail/runtime/memory/engine.hpp>
#include <weft/detail/schedule/executors.hpp>
#include <weft/detail/schedule/statements.hpp>

namespace weft::detail {

/// A statement's bad index stops the `fuse` there. Any other failure leaves it undone.
template <class B, bool Checks, statement... Statements>
void execute_several(const Statements&... statements) {
    protecting_executor<B, Checks, true> executor(Checks);
    try {
        detail::run_statements(executor, statements...);
    } catch (const index_error&) {
        if (!fault_log<B>::of_this_thread().has_failed()) executor.undo();
        throw;
    } catch (...) {
        executor.undo();
        throw;
    }
}

/// Runs statements that borrow their storage.
template <class B, destination_kind Into = destination_kind::any, statement... Statements>
void execute(const Statements&... statements) {
    constexpr bool checks = (has_check<Statements> || ...);
    if constexpr (distributed_backend<B>) {
        distribution<B>::execute(statements...);
    } else if constexpr (sizeof...(Statements) > 1) {
        detail::execute_several<B, checks>(statements...);
    } else if constexpr (checks && Into == destination_kind::any) {
        protecting_executor<B, true, false> executor(detail::is_update(statements...));
        detail::run_statements(executor, statements...);
    } else {
        launching_executor<B> executor;
        detail::run_statements<Into>(executor, statements...);
    }
}

/// For when `result`, made from `graph`, is to replace `old`. The host keeps the shape, so it must wait to
/// learn whether an update has failed.
template <class B, class Graph>
void throw_if_update_failed([[maybe_unused]] const Graph& graph, [[maybe_unused]] const buffer& old,
                            [[maybe_unused]] const buffer& result) {
    if constexpr (has_check<Graph> && !distributed_backend<B> && !engine<inner_backend<B>>::synchronous) {
        bool reads_old = false;
        visit<node_kind::leaf>(graph, [&](const auto& operand) {
            reads_old |= operand.op.storage->distance_to(old).has_value();
        });
        if (reads_old) fault_log<B>::of_this_thread().throw_if_spoiled(result);
    }
}

template <class B, class T, std::size_t Rank>
[[gnu::noinline]] leaf_on<T, Rank, B> allocate_leaf(const shape_of_rank<Rank>& shape) {
    if constexpr (distributed_backend<B> && Rank > 0) {
        return distribution<B>::template allocate<T>(shape);
    } else {
        return make_leaf<T>(shared_storage<inner_backend<B>, T>(element_count(shape)), shape);
    }
}

/// Returns `work(executor)`, which evaluates a Graph.
template <class B, class Graph, class Work>
auto with_executor(const Work& work) {
    if constexpr (has_check<Graph>) {
        protecting_executor<B, true, false> executor(true);
        return work(executor);
    } else {
        launching_executor<B> executor;
        return work(executor);
    }
}

/// A caller that also assigns this graph passes `any`, so that one route is compiled for both.
template <class B, class T, destination_kind Into = destination_kind::fresh, class Graph>
leaf_node<T, Graph::rank> evaluate(const Graph& graph) {
    auto result = allocate_leaf<B, T>(graph.shape);
    execute<B, Into>(detail::borrowed_assignment(graph, make_load<T>(*result.op.storage, graph.shape)));
    return result;
}

template <class B>
void wait_and_check() {
    require_no_recording(unrecordable::wait);
    if constexpr (distributed_backend<B>) {
        distribution<B>::synchronize();
    } else {
        engine<B>::wait();
        fault_log<B>::of_this_thread().throw_if_any();
    }
}

}  // namespace weft::detail
