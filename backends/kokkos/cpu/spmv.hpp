#pragma once

#include <weft/backends/kokkos/cpu/epilogue.hpp>
#include <weft/backends/kokkos/cpu/repeating_rows.hpp>
#include <weft/backends/kokkos/cpu/row_blocks.hpp>
#include <weft/backends/kokkos/cpu/spmv_rows.hpp>
#include <weft/backends/kokkos/cpu/spmv_runs.hpp>

#include <array>
#include <optional>
#include <vector>

namespace weft::detail::kokkos {

template <class Index>
std::vector<repeating_rows> runs_of_blocks(const Index* offsets, const Index* columns,
                                           const row_blocks& rows) {
    return run_finder(offsets, columns).find(rows.count(), [&](int64_t block) {
        return rows.first_row(block, offsets);
    });
}

/// SpMV, in blocks of whole rows with equal work.
template <class Factors>
class cpu_spmv {
public:
    /// Row totals take the blocks of the product that uses them, which is `width` wide.
    cpu_spmv(const Factors& factors, const pattern_facts& facts, int64_t width = 1)
        : factors_(factors),
          rows_(facts.rows, facts.entries, width),
          cols_(facts.cols),
          is_large_(comes_from_memory<Factors>(facts.rows + facts.entries)),
          longest_row_(facts.longest_row) {
        if constexpr (may_use_runs) {
            if (!is_large_) return;
            const auto& runs =
                facts.repeating([&] { return runs_of_blocks(factors.offsets, factors.columns, rows_); });
            if (!runs.empty()) runs_ = runs.data();
        }
    }

    [[nodiscard]] int64_t blocks() const { return rows_.count(); }

    void operator()(int64_t block, epilogue finish, fault_note& fault) const {
        const repeating_rows* known = runs_ != nullptr ? runs_ + block : nullptr;
        const int64_t first_row = known ? known->first_row : rows_.first_row(block, factors_.offsets);
        const int64_t last_row = known ? known->last_row : rows_.first_row(block + 1, factors_.offsets);
        const row_sums by_rows(factors_, cols_, first_row, last_row, is_large_,
                               longest_row_ > row_sums<Factors>::longest_plain_row);
        std::optional<run_sums<Factors>> by_runs;
        if constexpr (may_use_runs) {
            if (known && has_only_short_runs(*known)) by_runs.emplace(factors_, *known);
        }

        std::array<typename Factors::value_type, together> stored;  // NOLINT(*-member-init)
        auto* sums = stored.data();
        for (int64_t first = first_row; first < last_row; first += together) {
            const int64_t last = smaller(first + together, last_row);
            if (!by_runs) by_rows.add_up(first, last, sums, fault);
            if constexpr (may_use_runs) {
                if (by_runs) by_runs->add_up(first, last, sums, fault);
            }
            finish({sums, 0, 0, 1, first, last});
        }
    }

private:
    static constexpr int64_t together = 128;
    static constexpr bool may_use_runs =
        !Factors::shifted && !Factors::adds_pairwise && !Factors::gathers_values;

    /// A run's rows have one accumulator each.
    [[nodiscard]] bool has_only_short_runs(const repeating_rows& block) const {
        const auto is_long = [](const row_run& run) { return run.length > longest_run; };
        return !block.runs.empty() &&
               !(longest_row_ > longest_run && std::any_of(block.runs.begin(), block.runs.end(), is_long));
    }

    const Factors& factors_;
    row_blocks rows_;
    int64_t cols_;
    bool is_large_;
    int64_t longest_row_;
    const repeating_rows* runs_ = nullptr;  ///< one for each block
};

}  // namespace weft::detail::kokkos
