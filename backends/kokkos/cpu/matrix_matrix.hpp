#pragma once

#include <weft/backends/kokkos/cpu/row_blocks.hpp>
#include <weft/backends/kokkos/cpu/writer.hpp>

#include <array>
#include <utility>

namespace weft::detail::kokkos {

/// A row's sums stay in the first-level cache while its entries' dense rows stream past, four at a time.
template <class Factors, int N>
struct cpu_matrix_matrix {
    static constexpr const char* name = "weft::matrix_matrix";
    static constexpr int pack_length = N;
    using T = typename Factors::value_type;

    Factors factors;
    row_blocks rows;
    int64_t entries;
    int64_t width;
    bool use_packs;

    [[nodiscard]] int64_t blocks() const { return rows.count(); }

    template <class Output, class Writer>
    void run(int64_t block, const Output& output, Writer& writer, fault_note& fault) const {
        const cpu_matrix_matrix local = *this;  // which no store can change
        const int64_t last_row = rows.first_row(block + 1, factors.offsets);
        alignas(64) std::array<T, tile_width> sums;  // NOLINT(*-member-init): add_row clears what it uses

        for (int64_t row = rows.first_row(block, factors.offsets); row < last_row; ++row) {
            for (int64_t first = 0; first < local.width; first += tile_width) {
                const tile part{first, smaller(tile_width, local.width - first), sums.data()};
                local.add_row(row, part, fault);
                write_line<N>(output, writer, start_of_row(row), first, first + part.count, local.use_packs, fault,
                              [&](int64_t j, auto length) { return load_pack<length()>(part.sums + (j - first)); });
            }
        }
    }

private:
    static constexpr int64_t tile_width = 512;
    static constexpr int64_t prefetched_bytes = 4096;

    struct tile {
        int64_t first;
        int64_t count;
        T* sums;
    };

    void add_row(int64_t row, const tile& part, fault_note& fault) const {
        for (int64_t j = 0; j < part.count; j += N) store_pack<N>(part.sums + j, Factors::template zero<N>());
        const int64_t end = factors.offsets[row + 1];
        int64_t entry = factors.offsets[row];
        for (; entry + 4 <= end; entry += 4) add_entries(entry, part, fault, std::make_integer_sequence<int, 4>{});
        for (; entry < end; ++entry) add_entries(entry, part, fault, std::make_integer_sequence<int, 1>{});
    }

    auto dense_row(int64_t entry, fault_note& fault) const {
        return open_line(factors.operand, start_of_row(factors.columns[entry]), fault);
    }

    template <int... I>
    void add_entries(int64_t entry, const tile& part, fault_note& fault, std::integer_sequence<int, I...>) const {
        const int64_t ahead = entry + std::clamp<int64_t>(prefetched_bytes / sizeof(T) / part.count, 4, 32);
        if (ahead + static_cast<int64_t>(sizeof...(I)) <= entries) {
            fault_note ignored;
            (dense_row(ahead + I, ignored).prefetch(part.first, part.count), ...);
        }

        const std::array lines{dense_row(entry + I, fault)...};
        const std::array values{factors.values[entry + I]...};
        const auto add_at = [&]<int M>(int64_t j, std::integral_constant<int, M>) {
            auto sum = load_pack<M>(part.sums + j);
            ((sum = Factors::template plus<M>(
                  sum, Factors::template times<M>(values[I], lines[I].template read<M>(part.first + j, fault, no_product{})))),
             ...);
            store_pack<M>(part.sums + j, sum);
        };
        int64_t j = 0;
        for (; use_packs && j + N <= part.count; j += N) add_at(j, std::integral_constant<int, N>{});
        for (; j < part.count; ++j) add_at(j, std::integral_constant<int, 1>{});
    }
};

}  // namespace weft::detail::kokkos
