#pragma once

#include <weft/backends/kokkos/cpu/along_axis.hpp>
#include <weft/backends/kokkos/cpu/clear.hpp>
#include <weft/backends/kokkos/cpu/dense_product.hpp>
#include <weft/backends/kokkos/cpu/elements.hpp>
#include <weft/backends/kokkos/cpu/matrix_matrix.hpp>
#include <weft/backends/kokkos/cpu/matrix_vector.hpp>
#include <weft/backends/kokkos/cpu/memory.hpp>
#include <weft/backends/kokkos/cpu/narrow_product.hpp>
#include <weft/backends/kokkos/cpu/product_rows.hpp>
#include <weft/backends/kokkos/cpu/product_values.hpp>
#include <weft/backends/kokkos/cpu/sort_entries.hpp>
#include <weft/backends/kokkos/cpu/tiles.hpp>
#include <weft/backends/kokkos/cpu/transposed_vector.hpp>
#include <weft/backends/kokkos/libraries/cblas.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/memory/engine.hpp>
#include <weft/detail/schedule/arrange.hpp>
#include <weft/detail/schedule/layout.hpp>
#if defined(WEFT_WITH_MKL)
#include <weft/backends/kokkos/libraries/mkl.hpp>
#endif

namespace weft::detail {

template <>
struct engine<backend::cpu> : kokkos::host_memory, kokkos::cpu_routines, kokkos::cblas_products {
    static constexpr bool synchronous = true;

    template <class Kernel>
    static void launch(const Kernel& work) {
        constexpr int pack = pack_length<Kernel>(kokkos::register_bytes);
        if constexpr (walks_axis<Kernel>) {
            return walk_in_rounds<backend::cpu, kokkos::cpu_walk_steps>(arranged(work));
        } else if constexpr (has_product<Kernel>) {
            launch_product<pack>(work);
        } else if constexpr (multiplies_dense<Kernel>) {
            if (!ran_on_library<engine>(work)) {
                using skeleton =
                    kokkos::cpu_dense_product<decltype(kokkos::factors_of(source_of(work))), pack>;
                run_on_cpu(skeleton{kokkos::factors_of(source_of(work)), work.shape[0], work.shape[1],
                                    depth_of(work)},
                           work);
            }
        } else {
            launch_elements<pack>(arranged(work));
        }
        ++counters<backend::cpu>().launches;
    }

    /// Making an array does not start Kokkos.
    static void clear(const buffer& storage, std::size_t bytes) {
        const auto count = static_cast<int64_t>(bytes);
        if (count < kokkos::least_streamed_bytes || !Kokkos::is_initialized())
            return host_memory::clear(storage, bytes);
        kokkos::clear_in_parallel(static_cast<std::byte*>(storage.handle()), count);
        ++counters<backend::cpu>().launches;
    }

    template <class Index>
    static sorted_entries<Index> sort_entries(int64_t rows, const device_array<Index>& row_ids,
                                              const device_array<Index>& columns, bool columns_rise) {
        return kokkos::cpu_entry_sort<backend::cpu, Index>::sort(rows, row_ids, columns, columns_rise);
    }

    template <class Index>
    static kokkos::cpu_product_rows<backend::cpu, Index> product_rows(const csr_pattern<Index>& a,
                                                                      const csr_pattern<Index>& b) {
        return {a, b};
    }

    template <class Semiring, class Matrix>
    static void product_values(Semiring /*semiring*/, const Matrix& a, const Matrix& b, const Matrix& result,
                               const load_node<bool, 1>* reached) {
        kokkos::multiply_rows<backend::cpu, Semiring>(
            a, b, result, reached == nullptr ? nullptr : kokkos::lowered(*reached));
    }

private:
    template <int N, class Kernel>
    static void launch_elements(const Kernel& work) {
        if constexpr (Kernel::rank > 1) {
            if (kokkos::suits_cpu_tiles(work)) return kokkos::run_in_tiles<N>(work);
        }
        run_on_cpu(
            kokkos::cpu_elements<N, kokkos::takes_triples<Kernel>>{
                element_count(work.shape), has_contiguous_lines(work), kokkos::is_worth_streaming(work)},
            work);
    }

    template <int N, class Kernel>
    static void launch_product(const Kernel& work) {
#if defined(WEFT_WITH_MKL)
        if (kokkos::ran_on_mkl(work)) return;
#endif
        const auto fused = product_in(work);
        const auto factors = kokkos::factors_of(fused);
        using factors_type = std::remove_const_t<decltype(factors)>;
        const pattern_facts& facts = *matrix_of(fused).op.facts;
        if constexpr (Kernel::rank == 1) {
            if (!kokkos::ran_by_columns(work)) run_on_cpu(kokkos::cpu_matrix_vector(factors, facts), work);
        } else if (!kokkos::ran_as_narrow(work)) {
            const int64_t width = work.shape.back();
            const kokkos::row_blocks rows(fused.shape[0], facts.entries, width);
            run_on_cpu(kokkos::cpu_matrix_matrix<factors_type, N>{factors, rows, facts.entries, width,
                                                                  allows_packs(work, 1)},
                       work);
        }
    }
};

}  // namespace weft::detail
