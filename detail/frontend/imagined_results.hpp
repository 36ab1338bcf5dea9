#pragma once

#include <weft/detail/runtime/explain/dry_run.hpp>
#include <weft/detail/schedule/statements.hpp>
#include <weft/fuse.hpp>

#include <string>
#include <vector>

// From the arguments of `plan_of` and `explain` to work that can be counted or traced.

namespace weft::detail {

/// Makes statements of what can be planned. Values go to arrays that are never allocated.
class imagined_results {
public:
    template <class X>
    auto statement_for(const X& work) {
        const auto graph = detail::borrow_storage(access::graph(work));
        if constexpr (deferred_statement<X>) {
            return graph;
        } else if constexpr (dense_operand<X>) {
            return detail::assignment(graph, array_for(graph, "result"));
        } else {
            return several(
                graph, std::make_index_sequence<std::remove_cvref_t<decltype(values_in(graph))>::arity>{});
        }
    }

    /// Evaluates a sparse expression into a `csr`.
    template <class Executor, sparse_operand S>
    auto run(Executor& executor, const S& work) {
        using index = index_for<graph_of<S>>;
        return run_matrix<index, false>(
            executor, detail::borrow_storage(access::graph(work)), [&](const csr_pattern<index>& found) {
                return make_load<value_of<S>>(values_, shape_of_rank<1>{found.entries});
            });
    }

    /// Calls `use(run)`, where `run(executor)` does the work, once the results have their names.
    template <class Use, class... Xs>
    auto with_work(const Use& use, const Xs&... work) {
        if constexpr ((sparse_operand<Xs> && ...)) {
            names_.push_back({&values_, "result"});
            return use([&](auto& executor) { run(executor, work...); });
        } else {
            return [&](const auto&... statements) {
                return use([&](auto& executor) { detail::run_statements(executor, statements...); });
            }(statement_for(work)...);
        }
    }

    [[nodiscard]] std::span<const named_result> names() const { return names_; }

private:
    template <class Graph, std::size_t... I>
    auto several(const Graph& graph, std::index_sequence<I...> /*values*/) {
        return detail::assignments(graph, array_for(child<I>(values_in(graph)), text("result", I))...);
    }

    template <class Value>
    load_node<typename Value::value_type, Value::rank> array_for(const Value& value,
                                                                 const std::string& name) {
        names_.push_back({&arrays_.add(buffer{}), name});
        return make_load<typename Value::value_type>(*names_.back().storage, value.shape);
    }

    keeper arrays_;
    buffer values_;
    std::vector<named_result> names_;
};

template <class X>
using statement_of = decltype(std::declval<imagined_results&>().statement_for(std::declval<const X&>()));

template <class... Xs>
consteval work_counts planned_work() {
    if constexpr (distributed_backend<backend_of<Xs...>>) {
        return distribution<backend_of<Xs...>>::template planned_work<Xs...>();
    } else if constexpr ((sparse_operand<Xs> && ...)) {
        return decltype(std::declval<imagined_results&>().run(std::declval<no_executor&>(),
                                                              std::declval<const Xs&>()...))::work;
    } else {
        return decltype(detail::run_statements(std::declval<no_executor&>(),
                                               std::declval<const statement_of<Xs>&>()...))::total();
    }
}

template <class B>
dry_run dry_run_on(std::span<const named_result> results, function_ref<void(dry_executor&)> run) {
    dry_run dry{results, run, B::name, engine<B>::limits_of_slabs};
    if constexpr (requires(const kernel& record) { engine<B>::placement(record); })
        dry.place_kernel = engine<B>::placement;
    if constexpr (requires(const matrix_step& step) { engine<B>::placement(step); })
        dry.place_step = engine<B>::placement;
    return dry;
}

template <class... Xs>
std::string described_by(std::string (*describe_work)(const dry_run&), const Xs&... work) {
    using B = or_default<backend_of<Xs...>>;
    if constexpr (distributed_backend<B>) {
        return distribution<B>::describe(describe_work, work...);
    } else {
        imagined_results arrays;
        return arrays.with_work(
            [&](const auto& run) { return describe_work(dry_run_on<B>(arrays.names(), run)); }, work...);
    }
}

}  // namespace weft::detail
