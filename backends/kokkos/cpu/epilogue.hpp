#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/cpu/writer.hpp>
#include <weft/detail/runtime/layout.hpp>

// A product fills a tile of sums that stays in the nearest cache, and calls its epilogue, the work that
// follows it, through a pointer. So each is compiled once, and not once for each of the other.

namespace weft::detail::kokkos {

/// The result of an SpMV is one row.
struct sums_tile {
    const void* sums;
    int64_t pitch;  ///< the sums from one row to the next
    int64_t first_row;
    int64_t last_row;
    int64_t first_column;
    int64_t last_column;
};

using epilogue = function_ref<void(const sums_tile&)>;

/// Fills the tiles of one block, and gives each to the epilogue.
using block_of_product = function_ref<void(int64_t block, epilogue finish, fault_note& fault)>;

struct epilogue_call {
    const block_of_product& product;
    bool use_packs;
    index_fault* faults;
};

template <class Statement, class T, int N>
void run_epilogue(const kernel& work, const epilogue_call& call, int64_t block, void* room) {
    typename output_for<Statement>::template with_totals<pairwise_totals> runs;
    auto kept_totals = start_totals<N>(runs);
    const auto shared_output = output_of<Statement>(work, call.faults);
    const auto finish = [&](const sums_tile& given) __attribute__((flatten)) {
        // No store can change these copies, so they stay in registers.
        const sums_tile tile = given;
        const auto output = shared_output;
        const bool use_packs = call.use_packs;
        auto totals = kept_totals;
        fault_note fault;
        const T* sums = static_cast<const T*>(tile.sums);
        for (int64_t row = tile.first_row; row < tile.last_row; ++row, sums += tile.pitch) {
            const auto line = output.writer.open(start_of_line(row, output.extents), fault);
            int64_t j = tile.first_column;
            const auto write_packs = [&]<int M>(std::integral_constant<int, M> /*length*/) {
                for (; j + M <= tile.last_column; j += M)
                    line.template write<M>(j, fault, totals, load_pack<M>(sums + (j - tile.first_column)));
            };
            if (use_packs) {
                if constexpr (N > 1) write_packs(std::integral_constant<int, N>{});
                if constexpr (N > 4 && Statement::rank == 2 && total_count<Statement> == 0)
                    write_packs(std::integral_constant<int, 4>{});
            }
            write_packs(std::integral_constant<int, 1>{});
        }
        kept_totals = totals;
        fault.report(output.faults);
    };
    fault_note fault;
    call.product(block, finish, fault);
    fault.report(call.faults);
    leave_totals(kept_totals, room);
}

struct epilogue_code {
    void (*run)(const kernel&, const epilogue_call&, int64_t block, void* room_for_totals);
    block_results results;
};

/// For sums of type T, in packs of N.
template <class Statement, class T, int N>
inline constexpr epilogue_code epilogue_code_of{run_epilogue<Statement, T, N>,
                                                results_of(totals_of<Statement>{})};

/// What a thread does before it takes a block of the product: see row_totals.hpp.
using block_prologue = function_ref<void(int64_t block)>;

epilogue_call call_of(const kernel& work, const block_of_product& product, index_fault* faults);

void launch_product(std::string_view name, int64_t blocks, const kernel& work, const epilogue_code& code,
                    const block_of_product& product, const block_prologue* prologue = nullptr);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE epilogue_call call_of(const kernel& work, const block_of_product& product,
                                       index_fault* faults) {
    const bool has_long_lines = work.rank() > 1 || work.domain[0] >= least_rows_for_packs;
    return {product, has_long_lines && allows_packs(work, 1), faults};
}

WEFT_OUT_OF_LINE void launch_product(std::string_view name, int64_t blocks, const kernel& work,
                                     const epilogue_code& code, const block_of_product& product,
                                     const block_prologue* prologue) {
    const epilogue_call call = call_of(work, product, fault_log<backend::cpu>::record_for(work));
    run_kernel_blocks(name, work.domain.front() == 0 || work.domain.back() == 0 ? 0 : blocks, work,
                      code.results, [&](int64_t block, void* room) {
                          if (prologue != nullptr) (*prologue)(block);
                          code.run(work, call, block, room);
                      });
}

#endif

}  // namespace weft::detail::kokkos
