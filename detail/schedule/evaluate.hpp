#pragma once

#include <weft/detail/core/statistics.hpp>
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
    void run(const Kernel& work, reason why) {
        if (Kernel::reduces || element_count(work.domain) > 0) engine<B>::launch(work);
        ++counters<B>().kernels;
        if (is_run_time_cut(why)) ++counters<B>().cuts;
    }
};

/// Evaluates a graph into a destination that its shape broadcasts to.
template <class B, class Graph, class T, std::size_t Rank>
void evaluate_into(const leaf_node<T, Rank>& destination, const Graph& graph) {
    launching_executor<B> executor;
    scheduler(executor).run(graph, detail::borrow(destination));
    if constexpr (engine<B>::synchronous) fault_log<B>::of_this_thread().throw_if_any();
}

template <class B, class T, std::size_t Rank>
leaf_node<T, Rank> allocate_leaf(const shape_of_rank<Rank>& shape) {
    const int64_t count = element_count(shape);
    return make_leaf<T>(count == 0 ? no_storage() : std::make_shared<const buffer>(allocate<B, T>(count)),
                        shape);
}

/// Evaluates a graph into new storage.
template <class B, class T, class Graph>
leaf_node<T, Graph::rank> evaluate(const Graph& graph) {
    auto result = allocate_leaf<B, T>(graph.shape);
    evaluate_into<B>(result, graph);
    return result;
}

template <class B>
void wait_and_check() {
    engine<B>::wait();
    fault_log<B>::of_this_thread().throw_if_any();
}

}  // namespace weft::detail
