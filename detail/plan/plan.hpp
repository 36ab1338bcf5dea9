#pragma once

#include <weft/detail/optimize/borrow_storage.hpp>
#include <weft/detail/optimize/isolate_products.hpp>
#include <weft/detail/optimize/mark_adaptive.hpp>
#include <weft/detail/optimize/sink_views.hpp>
#include <weft/detail/optimize/store_costly_operands.hpp>
#include <weft/detail/optimize/store_reductions.hpp>
#include <weft/detail/plan/stages.hpp>

#include <utility>

namespace weft::detail {

/// The whole optimizer: decide where to cut, split there, then fuse each stage.
template <class Graph>
auto make_plan(const Graph& graph, buffer* temporaries) {
    const auto cut = store_costly_operands(isolate_products(store_reductions(borrow_storage(graph))));
    return hana::transform(split_into_stages(cut, temporaries), [](const auto& unfused) {
        return make_stage(mark_adaptive(sink_views(unfused.body)), unfused.why, unfused.temporary);
    });
}

struct count_of_adaptive {
    template <class Node>
    static constexpr int of = requires { requires Node::op_type::adaptive; } ? 1 : 0;
};

template <class Plan>
struct plan_counts;

template <class... Bodies>
struct plan_counts<hana::basic_tuple<stage<Bodies>...>> {
    static constexpr int kernels = sizeof...(Bodies);
    static constexpr int temporaries = kernels - 1;
    static constexpr int adaptive = (kernel_total<count_of_adaptive, Bodies> + ...);
};

template <class Graph>
using counts_of = plan_counts<decltype(detail::make_plan(std::declval<const Graph&>(), nullptr))>;

}  // namespace weft::detail
