#pragma once

#include <weft/backends/kokkos/kernel/lower.hpp>
#include <weft/detail/schedule/team_launch.hpp>

#include <type_traits>

// The skeletons in this folder are written for one thread of a team. `Team` provides number(), thread(),
// threads() and barrier(), and each skeleton names the memory that its team shares.

namespace weft::detail::kokkos {

/// A load of what no thread will read again, which should not push the dense operand out of the cache.
template <class T>
WEFT_KERNEL_FUNCTION T load_once(const T* address) {
#if defined(__CUDA_ARCH__)
    if constexpr (!std::is_same_v<T, bool>) return __ldcs(address);
#endif
    return *address;
}

/// Combines `count` of a team's values, `stride` apart, in two rounds. Thread `place` of those holding a
/// value owns `values[place * stride]`. Every thread of the team must call this; place 0 gets the result.
template <class Combine, class T, int N, class Team>
WEFT_KERNEL_FUNCTION pack<T, N> combine_across(const Team& team, pack<T, N>* values, int place, int count,
                                               int stride, pack<T, N> own) {
    constexpr int fan_in = 16;
    values[place * stride] = own;
    team.barrier();
    if (place < fan_in) {
        for (int other = place + fan_in; other < count; other += fan_in)
            own = combine<Combine, T, N>(own, values[other * stride]);
        values[place * stride] = own;
    }
    team.barrier();
    if (place == 0) {
        for (int other = 1; other < smaller(count, int{fan_in}); ++other)
            own = combine<Combine, T, N>(own, values[other * stride]);
    }
    return own;
}

/// Where a launch's results go.
template <class Output>
struct team_output {
    using value_type = typename Output::value_type;

    struct shared_memory {
        value_type totals[Output::reduces ? team_size : 1];
    };

    Output output;
    value_type* totals;  ///< one for each team, or null to store the total as the result
};

template <class Kernel>
auto team_output_of(const Kernel& work, const team_step& step) {
    auto* totals = static_cast<typename Kernel::value_type*>(step.totals);
    return team_output<decltype(output_of(work, nullptr))>{
        output_of(work, step.faults), totals == nullptr ? totals : totals + step.first_total};
}

/// One thread's way out: it applies the fused work, then stores or reduces.
template <class Output>
class team_writer {
public:
    using T = typename Output::value_type;
    fault_note fault;

    WEFT_KERNEL_FUNCTION explicit team_writer(const team_output<Output>& to) : to_(to) {
        if constexpr (Output::reduces) total_ = identity_of<typename Output::reduction, T>();
    }

    template <int N, std::size_t Rank, class Product>
    WEFT_KERNEL_FUNCTION void write(const per_axis<Rank>& line, int64_t j, const Product& product) {
        const pack<T, N> values =
            open_line(to_.output.value, line, fault).template read<N>(j, fault, product);
        if constexpr (Output::reduces) {
            using reduction = typename Output::reduction;
            total_ = reduction::apply(total_, combine_lanes<reduction, T, N>(values));
        } else {
            to_.output.template store<N>(line, j, values);
        }
    }

    /// Every thread of the team must call this, last.
    template <class Team>
    WEFT_KERNEL_FUNCTION void finish(const Team& team, typename team_output<Output>::shared_memory& shared) {
        fault.report(to_.output.faults);
        if constexpr (Output::reduces) {
            const T total = combine_across<typename Output::reduction, T, 1>(
                team, shared.totals, team.thread(), team.threads(), 1, total_);
            if (team.thread() != 0) return;
            if (to_.totals == nullptr) {
                to_.output.store_total(total);
            } else {
                to_.totals[team.number()] = total;
            }
        }
    }

private:
    const team_output<Output>& to_;
    T total_{};
};

}  // namespace weft::detail::kokkos
