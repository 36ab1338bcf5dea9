#pragma once

#include <weft/backends/kokkos/cpu/spmm.hpp>
#include <weft/backends/kokkos/cpu/spmm_narrow.hpp>
#include <weft/backends/kokkos/cpu/spmv.hpp>
#include <weft/backends/kokkos/cpu/spmv_transposed.hpp>

// Chooses how `cpu` multiplies a sparse matrix by a dense operand.

namespace weft::detail::kokkos {

struct count_of_gathers {
    template <class Node>
    static constexpr int of = addressed<Node> ? static_cast<int>(Node::arity) : 0;
};

/// Whether an SpMM's dense rows are so short, and so plain, that opening them ahead would not pay.
inline bool is_narrow(const kernel& work, int64_t widest) {
    bool contiguous = true;
    for (const operand& each : work.operands) contiguous &= !each.is(role::in_factor) || is_contiguous(each);
    return work.extent(0) <= widest && (work.extent(0) <= 1 || contiguous);
}

/// It is compiled once for all the epilogues that may follow a `Product`.
template <class Product>
[[gnu::noinline]] void launch_sparse_product(const kernel& work, const epilogue_code& code) {
    using factors_type = factors_for<Product>;
    const factors_type factors = factors_of<Product>(work);
    const pattern_facts& facts = *work.matrix;
    if constexpr (Product::rank == 1) {
        if constexpr (may_read_transpose<Product>) {
            const auto* transpose = transpose_read_by<typename factors_type::index_type>(
                work, cached_bytes, longest_row_by_columns<Product>);
            if (transpose != nullptr && ran_by_columns(work, code, factors, *transpose)) return;
        }
        const cpu_spmv product(factors, facts);
        launch_product("weft::spmv", product.blocks(), work, code, product);
    } else {
        const int64_t width = work.extent(0);
        const row_blocks rows(facts.rows, facts.entries, width);
        if constexpr (kernel_total<count_of_gathers, child_type<1, Product>> == 0) {
            if (is_narrow(work, narrow_sums<factors_type>::widest))
                return launch_product("weft::spmm", rows.count(), work, code,
                                      cpu_narrow_spmm<factors_type>{factors, rows, facts.cols, width});
        }
        constexpr auto pack = static_cast<int>(register_bytes / widest_element<Product>);
        launch_product(
            "weft::spmm", rows.count(), work, code,
            cpu_spmm<factors_type, pack>{factors, rows, facts.entries, width, allows_packs(work, 1)});
    }
}

}  // namespace weft::detail::kokkos
