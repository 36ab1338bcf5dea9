#pragma once

#include <weft/backends/kokkos/cpu/row_blocks.hpp>
#include <weft/backends/kokkos/cpu/writer.hpp>

namespace weft::detail::kokkos {

template <class Factors>
struct cpu_matrix_vector {
    static constexpr const char* name = "weft::matrix_vector";
    static constexpr int pack_length = 1;

    Factors factors;
    row_blocks rows;
    int64_t entries;

    [[nodiscard]] int64_t blocks() const { return rows.count(); }

    template <class Output, class Writer>
    void run(int64_t block, const Output& output, Writer& writer, fault_note& fault) const {
        const auto [offsets, columns, values, operand] = factors;
        const auto dense = open_line(operand, per_axis<1>{}, fault);
        const auto result = open_line(output.value, per_axis<1>{}, fault);

        const int64_t last_row = rows.first_row(block + 1, offsets);
        for (int64_t row = rows.first_row(block, offsets); row < last_row; ++row) {
            auto sum = Factors::template zero<1>();
            const int64_t end = offsets[row + 1];
            for (int64_t entry = offsets[row]; entry < end; ++entry) {
                sum = Factors::template plus<1>(sum, Factors::template times<1>(values[entry], dense.template read<1>(columns[entry], fault, no_product{})));
            }
            writer.template put<1>(per_axis<1>{}, row, result.template read<1>(row, fault, sum));
        }
    }
};

}  // namespace weft::detail::kokkos
