#pragma once

#include <weft/backends/kokkos/cpu/sparse_product.hpp>
#include <weft/detail/runtime/row_totals.hpp>
#include <weft/detail/runtime/whole_lines.hpp>

#include <array>
#include <span>

// A thread finds the totals of a block of rows, and then multiplies that block while it is in the cache.

namespace weft::detail::kokkos {

/// A product by columns has no blocks of rows.
inline bool cpu_shares_rows(std::span<const slab_stage> stages) {
    return cpu_strategy(*stages.back().work) != strategy::columns;
}

template <class Statement>
void total_block([[maybe_unused]] const kernel& work, [[maybe_unused]] int64_t block,
                 [[maybe_unused]] int64_t width, [[maybe_unused]] index_fault* faults) {
    if constexpr (has_row_totals<Statement>) {
        const auto factors = factors_of<product_of<Statement>>(work);
        const cpu_spmv totals(factors, *work.matrix, width);
        epilogue_after<Statement>.run(work, call_of(work, totals, faults), block, nullptr);
    }
}

template <class... Statements>
void launch_after_totals(std::span<const slab_stage> stages) {
    static constexpr std::array code{total_block<Statements>...};
    using last = last_of<Statements...>;
    const kernel& product = *stages.back().work;
    const int64_t width = product.rank() == 1 ? 1 : product.extent(0);
    index_fault* faults = fault_log<backend::cpu>::slot_for(stages).address();
    const auto find_totals = [&](int64_t block) {
        for (std::size_t i = 0; i + 1 != stages.size(); ++i) {
            if (stages[i].runs) code[i](*stages[i].work, block, width, faults);
        }
    };
    const block_prologue prologue = find_totals;
    launch_sparse_product<product_of<last>>(product, epilogue_after<last>, &prologue);
}

}  // namespace weft::detail::kokkos
