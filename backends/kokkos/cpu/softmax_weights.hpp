#pragma once

#include <weft/backends/kokkos/cpu/epilogue.hpp>
#include <weft/backends/kokkos/cpu/row_blocks.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>
#include <weft/backends/kokkos/kernel/softmax.hpp>

#include <array>
#include <cmath>

namespace weft::detail::kokkos {

/// The softmax weights of a product's next entries. They are found a window of whole rows at a time, so that
/// the exponentials of short rows fill vector registers. A row that is longer is read twice.
template <class Factors>
class softmax_weights {
public:
    using T = typename Factors::value_type;

    // NOLINTNEXTLINE(*-member-init): each refill sets the window
    softmax_weights(const Factors& factors, int64_t first_row, int64_t last_row)
        : factors_(factors), last_row_(last_row), begin_(factors.offsets[first_row]), end_(begin_) {}

    /// Those of up to `longest_run` entries of a row. Calls must follow the entries' order.
    const T* of(int64_t row, int64_t first, int64_t last, fault_note& fault) {
        if (last > end_) refill(row, first, fault);
        return window_.data() + (first - begin_);
    }

private:
    using total = softmax_total<Factors>;
    using add = typename Factors::add;
    static constexpr int64_t capacity = 4 * int64_t{longest_run};
    static constexpr auto length = static_cast<int>(register_bytes / sizeof(T));

    [[gnu::noinline, gnu::flatten]] void refill(int64_t row, int64_t first, fault_note& fault) {
        const auto* offsets = factors_.offsets;
        begin_ = first;
        if (offsets[row + 1] - offsets[row] > capacity) {
            if (first == offsets[row]) long_row_ = total_of(row, fault);
            end_ = smaller<int64_t>(first + capacity, offsets[row + 1]);
            read_scores(row, first, end_, window_.data(), fault);
            exponentiate(end_ - first, long_row_.most, 1 / long_row_.sum);
            return;
        }
        int64_t last_row = row;
        for (; last_row < last_row_ && offsets[last_row + 1] - first <= capacity; ++last_row) {
            T* scores = window_.data() + (offsets[last_row] - first);
            const int64_t count = offsets[last_row + 1] - offsets[last_row];
            const T most = read_scores(last_row, offsets[last_row], offsets[last_row + 1], scores, fault);
            for (int64_t i = 0; i < count; ++i) scores[i] -= most;
        }
        end_ = offsets[last_row];
        exponentiate(end_ - first, 0, 1);
        for (; row < last_row; ++row) {
            T* terms = window_.data() + (offsets[row] - first);
            const int64_t count = offsets[row + 1] - offsets[row];
            const T scale = 1 / sum_of(terms, count);
            for (int64_t i = 0; i < count; ++i) terms[i] *= scale;
        }
    }

    /// Returns their maximum. A NaN needs no care here, since it makes the sum NaN.
    T read_scores(int64_t row, int64_t first, int64_t last, T* scores, fault_note& fault) const {
        const int64_t shift = factors_.shift_of(row);
        T most = total::least;
        for (int64_t entry = first + shift; entry < last + shift; ++entry) {
            const T score = factors_.value_at({row, entry}, factors_.columns[entry], fault);
            most = score > most ? score : most;
            *scores++ = score;
        }
        return most;
    }

    void exponentiate(int64_t count, T most, T scale) {
        std::fill(window_.begin() + count, window_.begin() + divide_up(count, length) * length, most);
        for (T* terms = window_.data(); terms < window_.data() + count; terms += length) {
            const auto exponents =
                Factors::template plus<length>(load_pack<length>(terms), splat<length>(-most));
            store_pack<length>(
                terms, Factors::template times<length>(scale, total::template exp<length>(exponents)));
        }
    }

    static T sum_of(const T* terms, int64_t count) {
        pack<T, length> sums{};
        int64_t i = 0;
        for (; i + length <= count; i += length)
            sums = Factors::template plus<length>(sums, load_pack<length>(terms + i));
        T sum = i == 0 ? 0 : combine_lanes<add, T, length>(sums);
        for (; i < count; ++i) sum += terms[i];
        return sum;
    }

    /// In double, which needs no low part.
    total total_of(int64_t row, fault_note& fault) {
        T most = total::least;
        double sum = 0;
        for (int64_t first = factors_.offsets[row]; first < factors_.offsets[row + 1]; first += capacity) {
            const auto count = smaller<int64_t>(capacity, factors_.offsets[row + 1] - first);
            const T piece_most = read_scores(row, first, first + count, window_.data(), fault);
            if (piece_most > most) sum *= std::exp(double{std::exchange(most, piece_most)} - piece_most);
            exponentiate(count, most, 1);
            sum += sum_of(window_.data(), count);
        }
        return {most, static_cast<T>(sum)};
    }

    const Factors& factors_;
    int64_t last_row_;
    int64_t begin_;  ///< the entries in the window
    int64_t end_;
    total long_row_;
    alignas(64) std::array<T, capacity> window_;
};

/// Stands in for those in any other product.
struct no_weights {
    template <class Factors>
    no_weights(const Factors& /*factors*/, int64_t /*first_row*/, int64_t /*last_row*/) {}
};

template <class Factors>
using weights_for = std::conditional_t<Factors::weighs_by_softmax, softmax_weights<Factors>, no_weights>;

/// An SpMV with such weights.
template <class Factors>
struct cpu_softmax_spmv {
    using T = typename Factors::value_type;

    Factors factors;
    row_blocks rows;

    [[gnu::flatten]] void operator()(int64_t block, epilogue finish, fault_note& fault) const {
        const int64_t first_row = rows.first_row(block, factors.offsets);
        const int64_t last_row = rows.first_row(block + 1, factors.offsets);
        softmax_weights<Factors> weights(factors, first_row, last_row);
        std::array<T, 128> sums;  // NOLINT(*-member-init)
        for (int64_t first = first_row; first < last_row; first += std::ssize(sums)) {
            const int64_t last = smaller<int64_t>(first + std::ssize(sums), last_row);
            for (int64_t row = first; row < last; ++row)
                sums.data()[row - first] = sum_of(row, weights, fault);
            finish({sums.data(), 0, 0, 1, first, last});
        }
    }

private:
    T sum_of(int64_t row, softmax_weights<Factors>& weights, fault_note& fault) const {
        const auto* columns = factors.columns + factors.shift_of(row);
        const int64_t end = factors.offsets[row + 1];
        T high = 0;
        T low = 0;
        for (int64_t entry = factors.offsets[row]; entry < end;) {
            const auto dense = open_line(factors.operand, per_axis<1>{}, fault);
            const int64_t last = smaller(end, entry + longest_run);
            for (const T* weight = weights.of(row, entry, last, fault); entry < last; ++entry)
                low += *weight++ * dense.template read<1>(columns[entry], fault, unit_strides{});
            if (entry < end) carry<typename Factors::add, T, 1>(high, low);
        }
        return high + low;
    }
};

}  // namespace weft::detail::kokkos
