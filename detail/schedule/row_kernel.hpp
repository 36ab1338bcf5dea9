#pragma once

#include <weft/detail/runtime/row_totals.hpp>
#include <weft/detail/schedule/stage_alone.hpp>
#include <weft/detail/sparse/row_slices.hpp>

#include <array>
#include <cstddef>
#include <utility>

// The stages of one kernel along a sparse matrix's rows: row totals, and last the product that uses them.
// The totals pass through the kernel's scratch, and nothing is rescaled. Each stage takes its own launch if
//
// - the stages have different patterns;
// - the destination overlaps what the totals read, or the result or an adaptive operand is stored first;
// - an update checks indices;
// - a large transposed SpMV goes by columns;
// - on a GPU, teams share a long row, or the width of a wide one;
// - on `opencl`, the device lacks the local memory or the arguments, or offload would take only some stages.

namespace weft::detail {

/// False, with nothing done, if each stage needs a launch of its own.
template <destination_kind Into, class Executor, class Last, class... Statements>
bool ran_by_rows(Executor& executor, const bool* repeats, const Last& last,
                 bound_kernel<Statements>&&... records) {
    const std::array stages{slab_stage{&records, !*repeats++}...};
    if (!may_share_rows(stages) || stores_gather(product_in(last))) return false;
    if constexpr (Into == destination_kind::any) {
        if (reason_for_detour(static_cast<const bound_kernel<Last>&>(*stages.back().work))) return false;
    }
    if constexpr (protects<Executor>) {
        // An update's indices are checked before it writes, and may come from the totals.
        if ((has_check<Statements> || ...) && executor.checks_first()) return false;
    }
    // The totals bring a frozen matrix's compressed rows into the cache, so the product reads those too.
    kernel& product = *stages.back().work;
    if (product.matrix->slices != nullptr) product.matrix = product.matrix->slices->compressed;
    if (!executor.limits_of_slabs().shares_rows(stages)) return false;
    if constexpr (protects<Executor>) executor.protect(last, false);
    executor.template run_by_rows<Statements...>(stages);
    return true;
}

/// `repeats` says which stages need not run.
template <destination_kind Into, class Executor, class Last, class... Totals>
void run_row_kernel(Executor& executor, const bool* repeats, const Last& last, const Totals&... totals) {
    const auto for_each_total = [&](const auto& use) {
        executor.within_next_kernel([&] {
            const bool* repeated = repeats;
            ((*repeated++ ? void() : use(totals)), ...);
        });
    };
    constexpr bool trusts =
        (trusts_an_index<Last> || ... || trusts_an_index<typename Totals::statement_type>);
    for_each_total([&](const auto& stage) { detail::allocate_temporary<trusts>(executor, stage); });
    if (detail::ran_by_rows<Into>(executor, repeats, last,
                                  bound_kernel<typename Totals::statement_type>(totals.work)...,
                                  bound_kernel<Last>(last)))
        return;
    for_each_total(
        [&](const auto& stage) { detail::run_alone<destination_kind::fresh>(executor, stage.work); });
    detail::run_alone<Into>(executor, last);
}

}  // namespace weft::detail
