#pragma once

#include <weft/backends/kokkos/cuda/elements.hpp>

namespace weft::detail::kokkos {

/// A scatter-add into few elements: see `bin_grid`.
template <int N, class T, class Output>
struct team_bins {
    static constexpr const char* name = "weft::bins";
    static constexpr int resident_teams = 6;

    struct shared_memory {
        T sums[team_bin_bytes / sizeof(T)];
    };

    bin_grid grid;
    Output output;
    int offset;  ///< of the target in shared memory
    T* bins;     ///< in the target's own

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        // Minus zero changes no sum, not even another.
        const T nothing = std::is_floating_point_v<T> ? static_cast<T>(-0.0) : T{};
        for (int i = team.thread(); i < grid.bins * grid.copies; i += team_size) shared.sums[i] = nothing;
        team.barrier();

        team_output<Output> to{output, nullptr, 0, 0, nullptr};
        to.output.writer.target.first = shared.sums + offset + (team.thread() & (grid.copies - 1));
        team_writer<Output> writer(to);
        const element_grid& packs = grid.elements;
        const int64_t first = team.number() * packs.packs_per_thread * team_size;
        const int64_t last = smaller(packs.packs, first + packs.packs_per_thread * team_size);
        for (int64_t item = first + team.thread(); item < last; item += team_size) {
            const auto position = digits_of(static_cast<std::uint32_t>(item), packs.bases, output.extents);
            writer.template write_up_to<N>(static_cast<int>(packs.length), position,
                                           static_cast<std::uint32_t>(position[0]),
                                           lanes_apart{static_cast<std::uint32_t>(packs.lane_step)});
        }
        writer.fault.report(output.faults);
        team.barrier();

        for (int bin = team.thread(); bin < grid.bins; bin += team_size) {
            T sum = nothing;
            for (int i = 0; i < grid.copies; ++i)
                add_alone(&sum, shared.sums[bin * grid.copies + ((bin + i) & (grid.copies - 1))]);
            add_at(bins + bin, sum);
        }
    }
};

}  // namespace weft::detail::kokkos
