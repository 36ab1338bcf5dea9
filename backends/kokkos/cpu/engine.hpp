#pragma once

#include <weft/backends/kokkos/cpu/clear.hpp>
#include <weft/backends/kokkos/cpu/gemm.hpp>
#include <weft/backends/kokkos/cpu/indexed_copy.hpp>
#include <weft/backends/kokkos/cpu/memory.hpp>
#include <weft/backends/kokkos/cpu/row_totals.hpp>
#include <weft/backends/kokkos/cpu/scatters.hpp>
#include <weft/backends/kokkos/cpu/slabs.hpp>
#include <weft/backends/kokkos/cpu/sort_entries.hpp>
#include <weft/backends/kokkos/cpu/sort_lines.hpp>
#include <weft/backends/kokkos/cpu/sparse_product.hpp>
#include <weft/backends/kokkos/cpu/spgemm_numeric.hpp>
#include <weft/backends/kokkos/cpu/spgemm_symbolic.hpp>
#include <weft/backends/kokkos/cpu/tiles.hpp>
#include <weft/backends/kokkos/cpu/vendor/cblas.hpp>
#include <weft/backends/kokkos/cpu/walk_launch.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/runtime/memory/engine.hpp>
#if defined(WEFT_WITH_MKL)
#include <weft/backends/kokkos/cpu/vendor/mkl.hpp>
#endif

namespace weft::detail {

template <>
struct engine<backend::cpu> : kokkos::host_memory, kokkos::cpu_routines, kokkos::cblas_products {
    static constexpr bool synchronous = true;

    template <class Statement>
    static void launch(bound_kernel<Statement>& work) {
        if constexpr (kokkos::copies_by_index<Statement>) {
            if (kokkos::copied_by_index(work)) return;
        }
        if constexpr (scatters<Statement> && !has_product<Statement>) {
            static constexpr kokkos::scatter_code code = kokkos::scatter_code_of<Statement>();
            if (kokkos::scattered_in_parallel(work, code)) return;
        }
        if constexpr (walks_axis<Statement>) {
            launch_together(work);
        } else if constexpr (has_product<Statement>) {
#if defined(WEFT_WITH_MKL)
            if (kokkos::ran_on_mkl<Statement>(work)) return;
#endif
            kokkos::launch_sparse_product<product_of<Statement>>(work, kokkos::epilogue_after<Statement>);
        } else if constexpr (Statement::rank > 1) {
            kokkos::launch_in_best_order(work, kokkos::elementwise_code_of<Statement>);
        } else {
            kokkos::launch_elements(work, kokkos::elementwise_code_of<Statement>, kokkos::habits_of(work));
        }
    }

    template <class... Statements>
    static void launch_together(bound_kernel<Statements>&... works) {
        const std::array walks{kokkos::host_walk{works, kokkos::walk_code_of<Statements>,
                                                 launch_filled<engine, next_round_of<Statements>>}...};
        kokkos::launch_walks(walks);
    }

    template <class Statement>
    static void launch_gemm(bound_kernel<Statement>& work) {
        using product = child_type<0, Statement>;
        constexpr int pack = pack_length(kernel_type_of<Statement>, 2, kokkos::register_bytes);
        auto factors = kokkos::dense_factors_of<product>(work);
        const kokkos::cpu_gemm<decltype(factors), pack, Statement::rank> tiles{
            factors, kokkos::extents_of<Statement::rank>(work), depth_of(work), matrices_in(work.domain)};
        kokkos::launch_product("weft::gemm", tiles.blocks(), work,
                               kokkos::epilogue_code_of<Statement, kokkos::kernel_element<product>, 1>,
                               tiles);
    }

    static slab_limits limits_of_slabs() {
        slab_limits limits = kokkos::cpu_slab_limits();
        limits.shares_rows = kokkos::cpu_shares_rows;
        return limits;
    }

    template <class... Statements>
    static void launch_by_rows(std::span<const slab_stage> stages) {
        kokkos::launch_after_totals<Statements...>(stages);
    }

    template <class... Statements>
    static bool ran_in_slabs(const slab_plan& plan) {
        if constexpr (kokkos::cpu_takes_whole_lines<Statements...>) {
            if (kokkos::ran_by_lines(plan, line_result_bytes<Statements...>,
                                     kokkos::run_lines<Statements...>))
                return true;
        }
        static constexpr std::array code{kokkos::stage_code_of<Statements>()...};
        kokkos::launch_slabs(plan, code);
        return true;
    }

    static slicing_rules rules_for_slices(const pattern_facts& matrix) {
        return kokkos::cpu_slicing_rules(matrix);
    }

    static kernel_placement placement(const kernel& work) {
        return placement_of_product(work, kokkos::cpu_strategy);
    }

    /// A short cut past the scheduler, which would take longer than a few elements do.
    template <class Statement>
        requires(node_of<Statement, node_kind::write> && Statement::rank == 1 &&
                 !has_kind<node_kind::bound, Statement> &&
                 kernel_type_of<Statement>.kind == kernel_kind::elementwise)
    static bool ran_at_once(bound_kernel<Statement>& work) {
        return kokkos::ran_as_one_block(work, kokkos::elementwise_code_of<Statement>);
    }

    /// A scatter-add whose indices need no check beforehand. False, with nothing done, if they do.
    template <scatters Statement>
        requires(Statement::op_type::adds && !has_product<Statement> && works_by_position<Statement>)
    static bool ran_all_or_nothing(bound_kernel<Statement>& work) {
        static constexpr kokkos::scatter_code code = kokkos::scatter_code_of<Statement>();
        return kokkos::added_to_copies(work, code);
    }

    static void clear(const buffer& storage, std::size_t bytes) { kokkos::clear_host_memory(storage, bytes); }

    template <class Index>
    static sorted_entries<Index> sort_entries(int64_t rows, const device_array<Index>& row_ids,
                                              const device_array<Index>& columns, bool columns_rise) {
        require_no_recording(unrecordable::size_from_data);
        return kokkos::cpu_entry_sort<backend::cpu, Index>::sort(rows, row_ids, columns, columns_rise);
    }

    template <class Bits, class Result>
    static void sort_lines(const sort_job<Bits, Result>& job) {
        kokkos::cpu_line_sort<Bits, Result>(job).run();
    }

    template <class Index>
    static kokkos::cpu_spgemm_rows<backend::cpu, Index> spgemm_rows(const csr_pattern<Index>& a,
                                                                    const csr_pattern<Index>& b) {
        require_no_recording(unrecordable::size_from_data);
        return {a, b};
    }

    template <class Semiring, class Matrix>
    static void spgemm_numeric(Semiring /*semiring*/, const Matrix& a, const Matrix& b, const Matrix& result,
                               const load_node<bool, 1>* reached) {
        kokkos::multiply_rows<backend::cpu, Semiring>(
            a, b, result, reached == nullptr ? nullptr : kokkos::lowered(*reached));
    }
};

}  // namespace weft::detail
