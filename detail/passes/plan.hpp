#pragma once

#include <weft/detail/passes/end_kernels.hpp>
#include <weft/detail/passes/groups.hpp>
#include <weft/detail/passes/isolate_products.hpp>
#include <weft/detail/passes/stages.hpp>
#include <weft/detail/passes/store_costly_operands.hpp>
#include <weft/detail/passes/store_opaque_operands.hpp>

#include <utility>

namespace weft::detail {

template <statement Statement>
auto with_cuts(const Statement& whole) {
    return store_costly_operands(isolate_products(store_opaque_operands(end_kernels(whole))));
}

template <class... Graphs>
constexpr void require_closed() {
    static_assert(
        !(has_open_variable<Graphs> || ...),
        "A let() value exists only in the expression that is returned: evaluate it outside the let().");
}

/// The whole optimizer, on statements that borrow their storage: decide where to cut, split there, then fuse
/// each stage. `temporaries` has a slot for each cut.
template <statement... Statements>
auto make_plan(buffer* const* temporaries, const Statements&... statements) {
    require_closed<Statements...>();
    if constexpr (sizeof...(Statements) == 1) {
        return split_into_stages(detail::with_cuts(statements)..., temporaries);
    } else {
        return detail::join(split_into_stages<false>(detail::with_cuts(statements), temporaries)...);
    }
}

struct count_of_adaptive {
    template <class Node>
    static constexpr int of = requires { requires Node::op_type::adaptive; } ? 1 : 0;
};

template <class Plan>
struct plan_counts;

template <class... Stages>
struct plan_counts<hana::basic_tuple<Stages...>> {
    static constexpr std::array<stage_facts, sizeof...(Stages)> facts{facts_of<Stages>...};
    static constexpr auto groups = group_stages(facts);
    static constexpr int kernels = static_cast<int>(groups.count);
    static constexpr std::size_t cuts = (std::size_t{!Stages::last} + ...);
    static constexpr int temporaries = ((Stages::last || Stages::is_local ? 0 : 1) + ...);
    static constexpr int adaptive = (kernel_total<count_of_adaptive, typename Stages::statement_type> + ...);
};

template <class... Statements>
using counts_of = plan_counts<decltype(detail::make_plan(nullptr, std::declval<const Statements&>()...))>;

}  // namespace weft::detail
