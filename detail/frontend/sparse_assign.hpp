#pragma once

#include <weft/detail/schedule/evaluate.hpp>
#include <weft/detail/sparse/assemble.hpp>

// Evaluating a sparse expression into a matrix that may already have its pattern.

namespace weft::detail {

/// Whether a graph is a product that reads `values`. Such a product cannot be written over them: it adds up
/// its entries where they lie, and may run out of memory between rows.
template <class Graph, class T>
bool multiplies_from([[maybe_unused]] const Graph& graph, [[maybe_unused]] const device_array<T>& values) {
    bool found = false;
    if constexpr (maskable<Graph>) {
        visit<node_kind::load>(graph, [&](const auto& source) {
            found |= collide(bound_load(source), bound_load(borrow(values)));
        });
    }
    return found;
}

/// Gives `held`, with new values written into it, if it has the result's pattern, and otherwise a new matrix.
/// `accept(found)` gives that pattern with the matrix's index type, or throws before anything is written.
template <class B, bool Flipped, class Working, class T, class Index, class Graph, class Accept>
stored_matrix<T, Index> assign_matrix(const stored_matrix<T, Index>& held, const Graph& graph,
                                      const Accept& accept, const pattern_log<Working>& log = {}) {
    const auto source = borrow_storage(graph);
    const bool stores_first = detail::multiplies_from(source, held.values);
    stored_matrix<T, Index> made{};
    bool keeps_pattern = false;
    const auto place = [&](const csr_pattern<Working>& found) {
        made.pattern = accept(found);
        keeps_pattern = held.pattern && same_pattern<B>(*held.pattern, *made.pattern);
        made.values = keeps_pattern && !stores_first ? held.values : new_array<B, T>(found.entries);
        return borrow(made.values);
    };
    with_executor<B, Graph>(
        [&](auto& executor) { return run_matrix<Working, Flipped>(executor, source, place, log); });

    if (!keeps_pattern) {
        detail::throw_if_update_failed<B>(graph, *held.values.op.storage, *made.values.op.storage);
        return made;
    }
    if constexpr (maskable<Graph>) {
        if (stores_first) {
            const int64_t entries = held.pattern->entries;
            run_routine<B, copy_array<std::int32_t, in_kernel<T>>>(entries, made.values, held.values);
            counters<B>().temporary_bytes += entries * int64_t{sizeof(T)};
            ++counters<B>().cuts;
        }
    }
    return held;
}

}  // namespace weft::detail
