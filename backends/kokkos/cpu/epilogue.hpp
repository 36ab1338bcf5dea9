#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/cpu/writer.hpp>
#include <weft/detail/runtime/layout.hpp>

#if WEFT_DEFINITIONS
#include <weft/backends/kokkos/cpu/write_combining.hpp>
#endif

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
    int64_t joined_width;  ///< of rows that it can take as one line, or -1
    index_fault* faults;
};

template <class Statement, class T, int N>
void run_epilogue(const kernel& work, const epilogue_call& call, int64_t block, void* room) {
    typename output_for<Statement>::template with_totals<pairwise_totals> runs;
    auto kept_totals = start_totals<N>(runs);
    const auto shared_output = output_of<Statement>(work, call.faults);
    const auto finish = [&](const sums_tile& given) __attribute__((flatten)) {
        // No store can change these copies, so they stay in registers.
        sums_tile tile = given;
        if (Statement::rank == 2 && tile.pitch == call.joined_width) {
            tile.last_column += (tile.last_row - tile.first_row - 1) * tile.pitch;
            tile.last_row = tile.first_row + 1;
        }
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
    bool only_stores;  ///< its one target takes the sums as they are
};

template <class Statement>
concept stores_bare_product =
    node_of<Statement, node_kind::write> && std::is_void_v<typename Statement::op_type::operation> &&
    !scatters<Statement> && node_of<child_type<0, Statement>, node_kind::product> &&
    std::same_as<typename child_type<0, Statement>::value_type,
                 typename child_type<1, Statement>::value_type>;

/// For sums of type T, in packs of N.
template <class Statement, class T, int N>
inline constexpr epilogue_code epilogue_code_of{
    run_epilogue<Statement, T, N>, results_of(totals_of<Statement>{}), stores_bare_product<Statement>};

/// What a thread does before it takes a block of the product: see row_totals.hpp.
using block_prologue = function_ref<void(int64_t block)>;

epilogue_call call_of(const kernel& work, const block_of_product& product, index_fault* faults);

void launch_product(std::string_view name, int64_t blocks, const kernel& work, const epilogue_code& code,
                    const block_of_product& product, const block_prologue* prologue = nullptr);

/// The same, for tiles that are whole rows with no gaps, and that fill cache lines. A result that is too
/// large for the cache is stored past it.
void launch_packed_product(std::string_view name, int64_t blocks, const kernel& work,
                           const epilogue_code& code, const block_of_product& product);

#if WEFT_DEFINITIONS

/// Whether what follows a product can take several of its rows as one line.
inline bool has_joined_rows(const kernel& work) {
    if (!work.is(kernel_kind::sparse_product) || work.rank() != 2 || work.extent(0) < 2) return false;
    for (const operand& each : work.operands) {
        if (each.is(role::in_matrix | role::in_factor | role::total)) continue;
        if (!each.is_load() || each.type->gathers > 0 || each.stride(1) != work.extent(0) * each.stride(0))
            return false;
    }
    return true;
}

WEFT_OUT_OF_LINE epilogue_call call_of(const kernel& work, const block_of_product& product,
                                       index_fault* faults) {
    const bool has_long_lines = work.rank() > 1 || work.domain[0] >= least_rows_for_packs;
    return {product, has_long_lines && allows_packs(work, 1), has_joined_rows(work) ? work.extent(0) : -1,
            faults};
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

WEFT_OUT_OF_LINE void launch_packed_product(std::string_view name, int64_t blocks, const kernel& work,
                                            const epilogue_code& code, const block_of_product& product) {
    const operand& target = work.operands.back();
    const int64_t size = target.element_bytes();
    const bool streams = can_stream && code.only_stores &&
                         work.positions() * size >= caches().least_streamed_bytes && target.stride(0) == 1 &&
                         (work.rank() == 1 || target.stride(1) == work.extent(0));
    if (!streams) return launch_product(name, blocks, work, code, product);

    std::byte* const result = static_cast<std::byte*>(target.storage->handle()) + target.offset * size;
    const auto store = [&](const sums_tile& tile) {
        const int64_t count = (tile.last_row - tile.first_row) * (tile.last_column - tile.first_column);
        copy_past_cache(result + (tile.first_row * tile.pitch + tile.first_column) * size,
                        static_cast<const std::byte*>(tile.sums), count * size);
    };
    index_fault* const faults = fault_log<backend::cpu>::record_for(work);
    run_kernel_blocks(name, blocks, work, {}, [&](int64_t block, void* /*room*/) {
        fault_note fault;
        product(block, store, fault);
        fault.report(faults);
    });
}

#endif

}  // namespace weft::detail::kokkos
