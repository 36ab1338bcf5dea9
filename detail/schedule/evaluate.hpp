#pragma once

#include <weft/detail/core/statistics.hpp>
#include <weft/detail/optimize/borrow_storage.hpp>
#include <weft/detail/schedule/engine.hpp>
#include <weft/detail/schedule/faults.hpp>
#include <weft/detail/schedule/schedule.hpp>

#include <memory>

namespace weft::detail {

template <class B>
struct launching_executor {
    buffer temporary(std::size_t bytes) {
        buffer storage = allocate<B, std::byte>(static_cast<int64_t>(bytes));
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
};

/// Runs statements that borrow their storage.
template <class B, statement... Statements>
void execute(const Statements&... statements) {
    launching_executor<B> executor;
    detail::schedule(executor, statements...);
    if constexpr (engine<B>::synchronous && (has_kind<node_kind::bound, Statements> || ...))
        fault_log<B>::of_this_thread().throw_if_any();
}

template <class B, class T, std::size_t Rank>
leaf_node<T, Rank> allocate_leaf(const shape_of_rank<Rank>& shape) {
    const int64_t count = element_count(shape);
    return make_leaf<T>(count == 0 ? no_storage() : std::make_shared<const buffer>(allocate<B, T>(count)),
                        shape);
}

/// The statement that evaluates a graph into new storage.
template <class T, class Graph>
auto into_new_array(const Graph& graph, const buffer& storage) {
    return detail::borrowed_assignment(graph, make_load<T>(storage, graph.shape));
}

template <class B, class T, class Graph>
leaf_node<T, Graph::rank> evaluate(const Graph& graph) {
    auto result = allocate_leaf<B, T>(graph.shape);
    execute<B>(into_new_array<T>(graph, *result.op.storage));
    return result;
}

template <class B>
void wait_and_check() {
    engine<B>::wait();
    fault_log<B>::of_this_thread().throw_if_any();
}

}  // namespace weft::detail
