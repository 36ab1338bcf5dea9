#pragma once

#include <weft/backends/kokkos/cpu/epilogue.hpp>
#include <weft/backends/kokkos/cpu/slice_blocks.hpp>
#include <weft/backends/kokkos/cpu/slice_sums.hpp>
#include <weft/backends/kokkos/cpu/spmv_rows.hpp>

#include <array>
#include <optional>

namespace weft::detail::kokkos {

/// SpMV over a frozen matrix's slices.
template <class Factors>
class cpu_sliced_spmv {
public:
    cpu_sliced_spmv(const Factors& factors, const pattern_facts& facts, bool has_totals)
        : factors_(factors),
          facts_(facts),
          slices_(factors, facts),
          blocks_(facts, factors.offsets, 1, has_totals) {}

    [[nodiscard]] int64_t blocks() const { return blocks_.count(); }

    void operator()(int64_t block, epilogue finish, fault_note& fault) const {
        alignas(cache_line) std::array<typename Factors::value_type, slice_window>
            room;  // NOLINT(*-member-init)
        blocks_.for_windows(block, [&](int64_t first, int64_t last) {
            slices_.add_up(first, last, room.data(), fault);
            auto* const sums = room.data() + first % slice_window;
            std::optional<row_sums<Factors>> by_rows;
            blocks_.for_long_rows(first, last, [&](int64_t row) {
                if (!by_rows)
                    by_rows.emplace(factors_, facts_.cols, first, last,
                                    comes_from_memory<Factors>(facts_.rows + facts_.entries), true);
                by_rows->add_up(row, row + 1, sums + (row - first), fault);
            });
            finish({sums, 0, 0, 1, first, last});
        });
    }

private:
    const Factors& factors_;
    const pattern_facts& facts_;
    slice_sums<Factors> slices_;
    slice_blocks<typename Factors::index_type> blocks_;
};

}  // namespace weft::detail::kokkos
