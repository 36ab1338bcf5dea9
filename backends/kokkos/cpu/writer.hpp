#pragma once

#include <weft/backends/kokkos/kernel/lower.hpp>

#include <array>
#include <bit>
#include <cstdint>

namespace weft::detail::kokkos {

/// Combines a stream of values pairwise, like the carries of a binary counter.
template <class Combine, class T>
class pairwise_total {
public:
    void add(T value) {
        std::size_t level = 0;
        for (; ((count_ >> level) & 1U) != 0; ++level) value = Combine::apply(levels_[level], value);
        levels_[level] = value;
        ++count_;
    }

    [[nodiscard]] T result() const {
        T total = identity_of<Combine, T>();
        for (std::uint64_t rest = count_; rest != 0; rest &= rest - 1) {
            total = Combine::apply(levels_[static_cast<std::size_t>(std::countr_zero(rest))], total);
        }
        return total;
    }

private:
    std::array<T, 64> levels_{};
    std::uint64_t count_ = 0;
};

/// Takes a block's results in packs of N or of one, and stores them.
template <class Output, int N>
class storing_writer {
public:
    explicit storing_writer(const Output& output) : output_(output) {}

    template <int M, std::size_t Rank>
    void put(const per_axis<Rank>& line, int64_t j, const pack<typename Output::value_type, M>& values) {
        output_.template store<M>(line, j, values);
    }

private:
    // A copy of its own, which the compiler knows that the stores cannot change.
    Output output_;
};

/// Takes a block's results in packs of N or of one. Short runs are combined in registers, and then pairwise.
template <class Combine, class T, int N>
class reducing_writer {
public:
    explicit reducing_writer(pairwise_total<Combine, T>& total) : total_(total) {}

    template <int M, std::size_t Rank>
    void put(const per_axis<Rank>& /*line*/, int64_t /*j*/, const pack<T, M>& values) {
        if constexpr (M == N) {
            packs_ = combine<Combine, T, N>(packs_, values);
        } else {
            singles_ = Combine::apply(singles_, values);
        }
        if (++run_ == run_length) flush();
    }

    void flush() {
        total_.add(Combine::apply(combine_lanes<Combine, T, N>(packs_), singles_));
        packs_ = identity_of<Combine, T, N>();
        singles_ = identity_of<Combine, T>();
        run_ = 0;
    }

private:
    static constexpr int run_length = 32;

    pack<T, N> packs_ = identity_of<Combine, T, N>();
    T singles_ = identity_of<Combine, T>();
    int run_ = 0;
    pairwise_total<Combine, T>& total_;
};

/// Writes columns [first, last) of one line. `product(j, length)` gives the row sums from column j on.
template <int N, class Output, class Writer, std::size_t Rank, class Product>
void write_line(const Output& output, Writer& writer, const per_axis<Rank>& position, int64_t first,
                int64_t last, bool use_packs, fault_note& fault, const Product& product) {
    const auto line = open_line(output.value, position, fault);
    int64_t j = first;
    if constexpr (N > 1) {
        for (; use_packs && j + N <= last; j += N) {
            writer.template put<N>(
                position, j, line.template read<N>(j, fault, product(j, std::integral_constant<int, N>{})));
        }
    }
    for (; j < last; ++j) {
        writer.template put<1>(position, j,
                               line.template read<1>(j, fault, product(j, std::integral_constant<int, 1>{})));
    }
}

}  // namespace weft::detail::kokkos
