#pragma once

#include <weft/backends/kokkos/cpu/spmm.hpp>
#include <weft/backends/kokkos/cpu/spmm_narrow.hpp>
#include <weft/backends/kokkos/cpu/spmm_slices.hpp>
#include <weft/backends/kokkos/cpu/spmv.hpp>
#include <weft/backends/kokkos/cpu/spmv_slices.hpp>
#include <weft/backends/kokkos/cpu/spmv_transposed.hpp>
#include <weft/detail/runtime/strategy.hpp>

// Chooses how `cpu` multiplies a sparse matrix by a dense operand.

namespace weft::detail::kokkos {

struct count_of_gathers {
    template <class Node>
    static constexpr int of = addressed<Node> ? static_cast<int>(Node::arity) : 0;
};

/// An SpMM is narrow if its dense rows are so short, and so plain, that opening them ahead would not pay.
inline strategy cpu_strategy(const kernel& work) {
    if (work.rank() == 1) {
        if (reads_slices(work, false)) return strategy::slices;
        return reads_large_transpose(work, caches().cached_bytes) ? strategy::columns : strategy::rows;
    }
    bool is_narrow = work.extent(0) <= widest_narrow_spmm(work.type->sum_bytes) && !work.type->takes_softmax;
    for (const operand& each : work.operands) {
        if (each.is(role::in_factor))
            is_narrow &= each.type->gathers == 0 && (work.extent(0) <= 1 || is_contiguous(each));
    }
    if (!is_narrow) return strategy::rows;
    // Wide codes reach beyond the cache, and compressed rows prefetch what they gather from there.
    return reads_slices(work, false) && work.extent(0) > 1 && work.matrix->slices->kind != slice_kind::wide
               ? strategy::slices
               : strategy::narrow_rows;
}

/// It is compiled once for all the epilogues that may follow a `Product`.
template <class Product>
[[gnu::noinline]] void launch_sparse_product(const kernel& work, const epilogue_code& code,
                                             const block_prologue* prologue = nullptr) {
    using factors_type = factors_for<Product>;
    const factors_type factors = factors_of<Product>(work);
    const pattern_facts& facts = *work.matrix;
    if constexpr (Product::rank == 1 && factors_type::weighs_by_softmax) {
        const row_blocks rows(facts.rows, facts.entries, 1);
        launch_product("weft::spmv", rows.count(), work, code, cpu_softmax_spmv<factors_type>{factors, rows},
                       prologue);
    } else if constexpr (Product::rank == 1) {
        if constexpr (may_read_transpose<Product>) {
            const auto& pattern = static_cast<const csr_pattern<typename factors_type::index_type>&>(facts);
            if (cpu_strategy(work) == strategy::columns &&
                facts.longest_row <= longest_row_by_columns<Product> &&
                ran_by_columns(work, code, factors, pattern))
                return;
        }
        if constexpr (may_read_slices<Product>) {
            if (reads_slices(work, false)) {
                const cpu_sliced_spmv product(factors, facts, work.type->totals > 0);
                return launch_packed_product("weft::slices", product.blocks(), work, code, product);
            }
        }
        const cpu_spmv product(factors, facts);
        launch_product("weft::spmv", product.blocks(), work, code, product, prologue);
    } else {
        const int64_t width = work.extent(0);
        const row_blocks rows(facts.rows, facts.entries, width);
        if constexpr (kernel_total<count_of_gathers, child_type<1, Product>> == 0 &&
                      !factors_type::weighs_by_softmax) {
            const strategy chosen = cpu_strategy(work);
            if constexpr (may_read_slices<Product>) {
                if (chosen == strategy::slices) {
                    const cpu_sliced_spmm product(factors, facts, width, work.type->totals > 0);
                    return launch_packed_product("weft::slices", product.blocks(), work, code, product);
                }
            }
            if (chosen == strategy::narrow_rows)
                return launch_product("weft::spmm", rows.count(), work, code,
                                      cpu_narrow_spmm<factors_type>{factors, rows, facts.cols, width},
                                      prologue);
        }
        constexpr auto pack = static_cast<int>(register_bytes / widest_element<Product>);
        launch_product(
            "weft::spmm", rows.count(), work, code,
            cpu_spmm<factors_type, pack>{factors, rows, facts.entries, width, allows_packs(work, 1)},
            prologue);
    }
}

template <class Statement>
inline constexpr const epilogue_code& epilogue_after =
    epilogue_code_of<Statement, kernel_element<product_of<Statement>>,
                     static_cast<int>(register_bytes / widest_element<Statement>)>;

}  // namespace weft::detail::kokkos
