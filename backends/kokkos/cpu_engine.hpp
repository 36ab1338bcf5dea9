#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>
#include <weft/backends/kokkos/cpu/elements.hpp>
#include <weft/backends/kokkos/cpu/matrix_matrix.hpp>
#include <weft/backends/kokkos/cpu/matrix_vector.hpp>
#include <weft/backends/kokkos/cpu/memory.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/schedule/engine.hpp>
#include <weft/detail/schedule/layout.hpp>

namespace weft::detail {
namespace kokkos {

/// One block, with every reader and operation inlined into its loops. Returns a reduction's total.
template <class Skeleton, class Output>
[[gnu::flatten]] auto run_block(const Skeleton& skeleton, const Output output, int64_t block) {
    fault_note fault;
    if constexpr (Output::reduces) {
        using T = typename Output::value_type;
        pairwise_total<typename Output::reduction, T> total;
        reducing_writer<typename Output::reduction, T, Skeleton::pack_length> writer(total);
        skeleton.run(block, output, writer, fault);
        writer.flush();
        fault.report(output.faults);
        return total.result();
    } else {
        storing_writer<Output, Skeleton::pack_length> writer(output);
        skeleton.run(block, output, writer, fault);
        fault.report(output.faults);
    }
}

template <class Skeleton, class Kernel>
void run_on_cpu(const Skeleton& skeleton, const Kernel& work) {
    const auto output = output_of(work, fault_log<backend::cpu>::record_for(work));
    const int64_t blocks = element_count(work.domain) == 0 ? 0 : skeleton.blocks();
    if constexpr (Kernel::reduces) {
        using T = typename Kernel::value_type;
        const buffer storage = allocate<backend::cpu, T>(blocks);
        T* totals = static_cast<T*>(storage.handle());
        run_blocks(Skeleton::name, blocks, block_function([&](int64_t block) {
                       totals[block] = run_block(skeleton, output, block);
                   }));

        pairwise_total<typename Kernel::reduction, T> total;
        for (int64_t block = 0; block < blocks; ++block) total.add(totals[block]);
        output.store_total(total.result());
    } else {
        run_blocks(Skeleton::name, blocks,
                   block_function([&](int64_t block) { run_block(skeleton, output, block); }));
    }
}

}  // namespace kokkos

template <>
struct engine<backend::cpu> : kokkos::host_memory {
    static constexpr bool synchronous = true;

    template <class Kernel>
    static void launch(const Kernel& work) {
        constexpr int pack = pack_length<Kernel>(kokkos::register_bytes);
        if constexpr (has_product<typename Kernel::value_graph>) {
            const auto fused = product_in(work.value);
            const auto factors = kokkos::factors_of(fused);
            using factors_type = std::remove_const_t<decltype(factors)>;
            const int64_t entries = entries_of(matrix_of(fused));
            const int64_t width = Kernel::rank == 1 ? 1 : work.domain.back();
            const kokkos::row_blocks rows(fused.shape[0], entries, width);
            if constexpr (Kernel::rank == 1) {
                run_on_cpu(kokkos::cpu_matrix_vector<factors_type>{factors, rows}, work);
            } else {
                run_on_cpu(kokkos::cpu_matrix_matrix<factors_type, pack>{factors, rows, entries, width,
                                                                         allows_packs(work, 1)},
                           work);
            }
        } else {
            const Kernel flat = with_longest_lines(work);
            run_on_cpu(kokkos::cpu_elements<pack>{element_count(flat.domain), extent_of(flat.domain, 0),
                                                  allows_packs(flat, 1)},
                       flat);
        }
        ++counters<backend::cpu>().launches;
    }
};

}  // namespace weft::detail
