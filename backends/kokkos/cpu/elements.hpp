#pragma once

#include <weft/backends/kokkos/cpu/writer.hpp>
#include <weft/detail/graph/cost.hpp>
#include <weft/detail/schedule/layout.hpp>
#include <weft/detail/schedule/overlap.hpp>

namespace weft::detail::kokkos {

/// Whether arithmetic, and not memory, limits a kernel.
template <class Kernel>
concept heavy = kernel_total<arithmetic_cost, Kernel> > 4 * most_fused_cost;

struct count_outside_registers {
    template <class Node, class T = typename Node::value_type>
    static constexpr int of =
        std::is_floating_point_v<T> || is_scaled<T> || std::is_same_v<T, bool> || std::is_same_v<T, nothing>
            ? 0
            : 1;
};

/// Each step of a long computation waits for the last, so the processor is given three to overlap.
template <class Kernel>
inline constexpr bool takes_triples =
    has_registers && Kernel::rank > 0 && heavy<Kernel>&& kernel_total<count_outside_registers, Kernel> == 0;

/// Elementwise work, in blocks of consecutive elements that may start and end in the middle of a line.
template <int N, bool Triples>
struct cpu_elements {
    static constexpr std::string_view name = "weft::elements";
    static constexpr int pack_length = N;

    int64_t count;
    bool is_contiguous;  ///< checking each stride would take as long as the work
    bool streams = false;
    int64_t block_size = 16384;

    [[nodiscard]] int64_t blocks() const { return count <= block_size ? 1 : divide_up(count, block_size); }

    template <class Output, class Totals>
    void run(int64_t block, const Output& output, Totals& totals, fault_note& fault) const {
        const int64_t first = block * block_size;
        int64_t left = smaller(block_size, count - first);
        const auto write = [&](const auto& position, int64_t j, int64_t last) {
            const auto line = output.writer.open(position, fault);
            if constexpr (Triples) {
                for (; is_contiguous && j + 3 * N <= last; j += 3 * N)
                    line.template write<3 * N>(j, fault, totals, contiguous{});
            }
            for_packs<N>(
                j, last, is_contiguous && !Triples,
                [&](int64_t column, auto length, auto scope) {
                    line.template write<length()>(column, fault, totals, scope);
                },
                may_stream{streams});
        };
        if constexpr (Output::rank < 2) {
            write(per_axis<Output::rank>{}, first, first + left);
        } else {
            const int64_t length = output.extents[0];
            auto position = start_of_line(first / length, output.extents);
            for (int64_t j = first % length; left > 0; left -= length - j, j = 0) {
                write(position, j, smaller(length, j + left));
                to_next_line(position, output.extents);
            }
        }
        if (streams) finish_streaming();
    }
};

/// Whether a kernel's results are too many for the cache to keep, and are not among its operands. Where
/// arithmetic is the limit, stores past the cache only slow it.
template <class Kernel>
bool is_worth_streaming([[maybe_unused]] const Kernel& work) {
    if constexpr (node_of<Kernel, node_kind::sequence> || writes_total<Kernel> || heavy<Kernel>) {
        return false;
    } else {
        return !any_target(work, [&]<class Target>(const Target& target, auto /*is_total*/) {
            return element_count(target.shape) < least_streamed_bytes / element_bytes<Target> ||
                   reads_from<false, false>(work, target, typename Kernel::child_numbers{});
        });
    }
}

}  // namespace weft::detail::kokkos
