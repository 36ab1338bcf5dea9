#pragma once

#include <weft/backends/kokkos/cpu/extremes.hpp>
#include <weft/backends/kokkos/kernel/apply.hpp>
#include <weft/backends/kokkos/kernel/bundle.hpp>

#include <array>
#include <bit>
#include <cstdint>

namespace weft::detail::kokkos {

/// Combines a stream of values pairwise, like the carries of a binary counter.
template <class Combine, class T>
class pairwise_total {  // NOLINT(*-member-init): a level is written before it is read
public:
    void add(T value) {
        std::size_t level = 0;
        for (; ((count_ >> level) & 1U) != 0; ++level) value = Combine::apply(levels_[level], value);
        levels_[level] = value;
        ++count_;
    }

    /// The total so far. The next value starts another.
    T take() {
        T total = identity_of<Combine, T>();
        for (; count_ != 0; count_ &= count_ - 1)
            total = Combine::apply(levels_[static_cast<std::size_t>(std::countr_zero(count_))], total);
        return total;
    }

private:
    std::array<T, 64> levels_;
    std::uint64_t count_ = 0;
};

/// Takes terms in packs of N, in triples of those, or singly. Short runs are combined in registers, and then
/// pairwise, unless they are integers.
template <class Combine, class T, int N>
class running_total {
public:
    /// The runs' totals are kept apart from this object, so that the compiler keeps this one in registers.
    explicit running_total(pairwise_total<Combine, T>& runs) : runs_(&runs) {}

    template <int M>
    void add(const pack<T, M>& values) {
        if constexpr (M == N) {
            packs_ = combine<Combine, T, N>(packs_, values);
        } else if constexpr (is_triple<M>) {
            for (const auto& part : values.parts) packs_ = combine<Combine, T, N>(packs_, part);
        } else {
            singles_ = Combine::apply(singles_, values);
        }
        if (std::is_integral_v<T> || --room_ % run_length != 0) [[likely]] {
            return;
        }
        // Combining a pack's lanes takes as long as half a run.
        if (N > 1)
            earlier_ = combine<Combine, T, N>(earlier_, std::exchange(packs_, identity_of<Combine, T, N>()));
        if (M == 1 || room_ == 0) runs_->add(end_run());
    }

    T take() { return Combine::apply(runs_->take(), end_run()); }

private:
    static constexpr unsigned run_length = 32;
    static constexpr unsigned runs_together = 8;

    T end_run() {
        const T total =
            Combine::apply(combine_lanes<Combine, T, N>(combine<Combine, T, N>(earlier_, packs_)), singles_);
        packs_ = earlier_ = identity_of<Combine, T, N>();
        singles_ = identity_of<Combine, T>();
        room_ = runs_together * run_length;
        return total;
    }

    pack<T, N> packs_ = identity_of<Combine, T, N>();
    pack<T, N> earlier_ = packs_;
    T singles_ = identity_of<Combine, T>();
    unsigned room_ = runs_together * run_length;
    pairwise_total<Combine, T>* runs_;
};

/// An argmin or an argmax does not round, so it needs no runs.
template <class Combine, class V, int N>
class running_total<Combine, ranked<V>, N> {
public:
    using operation = Combine;

    explicit running_total(pairwise_total<Combine, ranked<V>>& /*runs*/) {}

    template <int M>
    void add(const pack<ranked<V>, M>& values) {
        for (int lane = 0; lane < M; ++lane)
            best_ = Combine::apply(best_, lane_of<ranked<V>, M>(values, lane));
    }

    [[nodiscard]] V best() const { return best_.value; }

    ranked<V> take() { return std::exchange(best_, identity_of<Combine, ranked<V>>()); }

private:
    ranked<V> best_ = identity_of<Combine, ranked<V>>();
};

template <class... Totals>
using total_values = bundle<typename Totals::value_type...>;

template <class... Totals>
using pairwise_totals = bundle<pairwise_total<typename Totals::operation, typename Totals::value_type>...>;

/// What a block's writer adds its reductions' terms to.
template <int N, class... Running>
struct block_totals {
    bundle<Running...> running;

    template <std::size_t Slot, int M, class Pack>
    void add(const Pack& values) {
        item_of<Slot>(running).template add<M>(values);
    }

    template <std::size_t Slot, int M, class Line>
    using search =
        extreme_search<typename std::remove_cvref_t<decltype(item_of<Slot>(running))>::operation, Line, M>;

    /// Whether a pack of an argmin's or an argmax's terms can be skipped.
    template <std::size_t Slot, int M, class Line, class Scope>
        requires search<Slot, M, Line>::applies
    bool is_beaten(const Line& terms, int64_t j, fault_note& fault, const Scope& scope) const {
        return search<Slot, M, Line>::beats_all(splat<M>(item_of<Slot>(running).best()),
                                                item_of<0>(terms.operands).template read<M>(j, fault, scope));
    }
};

template <int N, class Combine, class T>
running_total<Combine, T, N> start_running(pairwise_total<Combine, T>& runs) {
    return running_total<Combine, T, N>(runs);
}

template <int N, std::size_t... I, class... Pairwise>
auto start_totals([[maybe_unused]] bundle_of<std::index_sequence<I...>, Pairwise...>& runs) {
    return block_totals<N, decltype(start_running<N>(item_of<I>(runs)))...>{
        make_bundle(start_running<N>(item_of<I>(runs))...)};
}

template <std::size_t... I, class... Totals>
auto take_totals([[maybe_unused]] bundle_of<std::index_sequence<I...>, Totals...>& totals) {
    return make_bundle(item_of<I>(totals).take()...);
}

}  // namespace weft::detail::kokkos
