#pragma once

#include <weft/backends/kokkos/cpu/writer.hpp>

namespace weft::detail::kokkos {

/// Elementwise work, in blocks of consecutive elements that may start and end in the middle of a line.
template <int N>
struct cpu_elements {
    static constexpr const char* name = "weft::elements";
    static constexpr int pack_length = N;
    static constexpr int64_t block_size = 16384;

    int64_t count;
    int64_t length;  ///< of a line
    bool use_packs;

    [[nodiscard]] int64_t blocks() const { return divide_up(count, block_size); }

    template <class Output, class Writer>
    void run(int64_t block, const Output& output, Writer& writer, fault_note& fault) const {
        const int64_t end = smaller(count, (block + 1) * block_size);
        int64_t line = block * block_size / length;
        for (int64_t j = block * block_size % length; line * length < end; ++line, j = 0) {
            write_line<N>(output, writer, start_of_line(line, output.extents), j,
                          smaller(length, end - line * length), use_packs, fault,
                          [](auto...) { return no_product{}; });
        }
    }
};

}  // namespace weft::detail::kokkos
