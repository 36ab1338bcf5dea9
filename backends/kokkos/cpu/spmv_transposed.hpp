#pragma once

#include <weft/backends/kokkos/cpu/column_spans.hpp>
#include <weft/backends/kokkos/cpu/epilogue.hpp>
#include <weft/backends/kokkos/cpu/look_ahead.hpp>
#include <weft/backends/kokkos/cpu/repeating_rows.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/runtime/transposed_origin.hpp>

#include <algorithm>
#include <array>
#include <span>

// Transposed SpMV as a scatter. Reading a cached transpose by rows gathers its values from all over the
// original matrix, a cache line each. This streams the original instead, and adds each term to the sum of its
// column.

namespace weft::detail::kokkos {

/// The first launch accumulates each part's rows into private sums. The second adds those across the parts,
/// and applies the epilogue.
template <class Factors>
struct cpu_transposed_spmv {
    using T = typename Factors::value_type;
    using index = typename Factors::index_type;
    using stored_type = typename Factors::stored_type;

    struct part : row_span {
        T* sums;  ///< from column `left` on
    };

    Factors factors;
    int64_t length;  ///< of the result
    const index* offsets;
    const index* columns;
    const stored_type* stored;
    std::span<const repeating_rows> known_runs;  ///< none, or one for each of `block_spans`
    std::span<const row_span> block_spans;
    std::vector<part> parts{};

    void add_terms(const part& own, index_fault* faults) const {
        // Clearing sums just before a band reaches them saves a pass over memory.
        int64_t cleared = 0;
        const auto clear_up_to = [&](int64_t column) {
            const int64_t end = std::clamp(column - own.left, cleared, own.width());
            std::fill(own.sums + cleared, own.sums + end, Factors::template zero<1>());
            cleared = end;
        };
        for (std::size_t i = 0; i != known_runs.size(); ++i) {
            const repeating_rows& block = known_runs[i];
            if (block.first_row < own.first_row || block.last_row > own.last_row) continue;
            clear_up_to(block_spans[i].right);
            const part within{{block.first_row, block.last_row, own.left, own.right}, own.sums};
            block.runs.empty() ? add_rows(within, faults) : add_runs(within, block, faults);
        }
        clear_up_to(own.right);
        if (known_runs.empty()) add_rows(own, faults);
    }

    /// Takes entry i of many rows before entry i + 1. Adjacent rows add to the same sums, so row by row each
    /// addition would wait for the previous row's store.
    [[gnu::flatten, gnu::noinline]] void add_runs(const part own, const repeating_rows& block,
                                                  index_fault* faults) const {
        constexpr int lanes = run_lanes<T>;
        constexpr int64_t most_rows = 64;
        fault_note fault;
        const auto dense = open_line(factors.operand, per_axis<1>{}, fault);
        const auto value = [&](stored_type element, int64_t row, int64_t column) {
            return factors.value_from(element, column, row, fault);
        };
        const auto add = [&]<int N>(const run_part<stored_type>& rows, int64_t i,
                                    std::integral_constant<int, N>) {
            T* sum = own.sums + (rows.columns[i] + rows.shift - own.left);
            store_pack<N>(sum, Factors::template add_terms<N>(
                                   load_pack<N>(sum), rows.template values_at<T, N>(i, value),
                                   dense.template read<N>(rows.row, fault, any_strides{})));
        };
        run_cursor cursor(block, stored + offsets[own.first_row]);
        for (int64_t first = own.first_row; first < own.last_row; first += most_rows) {
            cursor.advance_to(smaller(first + most_rows, own.last_row), [&](const auto& run, int64_t count) {
                const stored_type* ahead = run.stored + count * run.length;
                for (int64_t i = 0; i < run.length; ++i) {
                    int64_t k = 0;
                    for (; run.step == 1 && k + lanes <= count; k += lanes, ahead += lanes) {
                        prefetch_in_order(ahead);
                        add(run.after(k), i, std::integral_constant<int, lanes>{});
                    }
                    for (; k < count; ++k, ++ahead) add(run.after(k), i, std::integral_constant<int, 1>{});
                }
            });
        }
        fault.report(faults);
    }

    /// Where the linker put this loop within a cache line changed its speed by a tenth.
    [[gnu::flatten, gnu::noinline, gnu::aligned(64)]] void add_rows(const part own,
                                                                    index_fault* faults) const {
        const Factors local = factors;  // a copy that no store can change, so it stays in registers
        fault_note fault;
        const auto dense = open_line(local.operand, per_axis<1>{}, fault);
        const int64_t last_entry = offsets[own.last_row];
        const int64_t fetched_until =
            are_far_apart(columns + offsets[own.first_row], last_entry - offsets[own.first_row], own.width(),
                          sizeof(T))
                ? last_entry - gathers_ahead - 4
                : 0;

        for (int64_t row = own.first_row; row < own.last_row; ++row) {
            const int64_t end = offsets[row + 1];
            int64_t entry = offsets[row];
            if (entry == end) continue;
            const T factor = dense.template read<1>(row, fault, unit_strides{});
            const auto add = [&](int64_t place) {
                const int64_t column = columns[place];
                T& sum = own.sums[column - own.left];
                sum = Factors::template add_term<1>(sum, local.value_from(stored[place], column, row, fault),
                                                    factor);
            };
            const auto fetch = [&] {
                prefetch_in_order(columns + entry);
                prefetch_in_order(stored + entry);
                for (int i = 0; entry < fetched_until && i < 4; ++i)
                    prefetch_cache_line(own.sums + (columns[entry + gathers_ahead + i] - own.left));
            };
            for (fetch(); entry + 4 <= end; entry += 4, fetch()) {
                for (int i = 0; i < 4; ++i) add(entry + i);
                asm("" : "+r"(entry));  // hides the trip count, which costs as much as a short row to find
            }
            if (entry + 2 <= end) {
                add(entry++);
                add(entry++);
            }
            if (entry < end) add(entry);
        }
        fault.report(faults);
    }

    [[nodiscard]] int64_t blocks() const { return divide_up(length, sums_in_block); }

    void operator()(int64_t block, epilogue finish, fault_note& /*fault*/) const {
        const int64_t first = block * sums_in_block;
        const int64_t last = smaller(length, first + sums_in_block);
        std::array<T, sums_in_block> whole;  // NOLINT(*-member-init)
        whole.fill(Factors::template zero<1>());
        T* sums = whole.data();
        for (const part& each : parts) {
            for (int64_t i = larger(first, each.left), end = smaller(last, each.right); i < end; ++i)
                sums[i - first] = Factors::template plus<1>(sums[i - first], each.sums[i - each.left]);
        }
        finish({sums, 0, 0, 1, first, last});
    }

private:
    static constexpr int64_t sums_in_block = 2048;
};

/// Runs the transposed SpMV. Returns false, with no result written, if the private sums would be too large.
template <class Factors>
bool ran_by_columns(const kernel& work, const epilogue_code& code, const Factors& factors,
                    const csr_pattern<typename Factors::index_type>& pattern) {
    using T = typename Factors::value_type;
    const auto& origin = *pattern.origin;  // NOLINT(*-optional-access): such a pattern has one
    const auto& measured = pattern.origin_spans([&] { return measure_spans(origin, pattern.rows); });
    const std::vector<row_span> spans = join_spans(measured, worker_count(), pattern.entries / 2);
    if (spans.empty()) return false;

    const auto* offsets = first_element(origin.offsets);
    const auto* columns = first_element(origin.columns);
    const auto& runs = pattern.origin_runs([&] {
        return run_finder(offsets, columns).find(std::ssize(measured), [&](int64_t span) {
            return span == 0 ? 0 : measured[static_cast<std::size_t>(span - 1)].last_row;
        });
    });
    const auto* stored = work.product_operands[csr_part::stored].first<typename Factors::stored_type>();
    cpu_transposed_spmv<Factors> product{factors, pattern.rows, offsets, columns, stored, runs, measured};
    std::vector<buffer> copies;
    try {
        for (const row_span& span : spans) {
            copies.push_back(allocate<backend::cpu, T>(span.width()));
            product.parts.push_back({span, static_cast<T*>(copies.back().handle())});
        }
    } catch (const memory_error&) {
        return false;
    }
    index_fault* faults = fault_log<backend::cpu>::record_for(work);
    run_blocks("weft::spmv_transposed", std::ssize(spans), [&](int64_t number) {
        product.add_terms(product.parts[static_cast<std::size_t>(number)], faults);
    });
    ++counters<backend::cpu>().launches;
    launch_product("weft::spmv_transposed", product.blocks(), work, code, product);
    return true;
}

}  // namespace weft::detail::kokkos
