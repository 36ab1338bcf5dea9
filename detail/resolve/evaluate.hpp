#pragma once

#include <weft/detail/core/statistics.hpp>
#include <weft/detail/memory/engine.hpp>
#include <weft/detail/optimize/borrow_storage.hpp>
#include <weft/detail/resolve/statements.hpp>
#include <weft/detail/schedule/faults.hpp>

#include <memory>

namespace weft::detail {

template <class B>
struct launching_executor {
    using backend = B;
    static constexpr bool launches = true;

    /// It is never null: the sum of two sparse matrices reads a first entry of each, even of an empty one.
    buffer temporary(std::size_t bytes) {
        buffer storage = allocate<B, std::byte>(larger<int64_t>(static_cast<int64_t>(bytes), 16));
        counters<B>().temporary_bytes += static_cast<int64_t>(bytes);
        return storage;
    }

    template <class Kernel>
    void run(const Kernel& work) {
        if (has_work(work)) engine<B>::launch(work);
        ++counters<B>().kernels;
        visit<node_kind::write>(work, [](const auto& store) {
            if (is_run_time_cut(store.op.why)) ++counters<B>().cuts;
        });
    }

    void separate(reason /*why*/) { ++counters<B>().cuts; }

    void built(const matrix_step& step) {
        ++counters<B>().kernels;
        counters<B>().temporary_bytes += step.scratch_bytes;
    }
};

/// A back end that has finished its kernels throws their bad index from the statement.
template <class B, class... Graphs>
void throw_if_faulted() {
    if constexpr (engine<B>::synchronous && (has_kind<node_kind::bound, Graphs> || ...))
        fault_log<B>::of_this_thread().throw_if_any();
}

/// Runs statements that borrow their storage.
template <class B, destination_kind Into = destination_kind::any, statement... Statements>
void execute(const Statements&... statements) {
    launching_executor<B> executor;
    detail::run_statements<Into>(executor, statements...);
    throw_if_faulted<B, Statements...>();
}

template <class B, class T, std::size_t Rank>
leaf_node<T, Rank> allocate_leaf(const shape_of_rank<Rank>& shape) {
    return make_leaf<T>(shared_storage<B, T>(element_count(shape)), shape);
}

/// Returns `work(executor)`, which evaluates a Graph.
template <class B, class Graph, class Work>
auto with_executor(const Work& work) {
    launching_executor<B> executor;
    auto result = work(executor);
    throw_if_faulted<B, Graph>();
    return result;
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
    engine<B>::wait();
    fault_log<B>::of_this_thread().throw_if_any();
}

}  // namespace weft::detail
